"""Where chunks of counts wait: in memory, on disk or on a Dask cluster."""
