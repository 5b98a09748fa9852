"""Charts, as Vega specifications."""
