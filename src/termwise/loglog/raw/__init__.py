"""The log-log law of raw counts (Rennie 2005, equation 1), which knows nothing of length.

    P(x) = (x + q)^-(a+1) / ζ(a+1, q),   x = 0, 1, 2, ...   with a = e^α + 1 and q = e^β

Functions have SciPy's method names, and every argument broadcasts.
"""

from termwise.loglog.raw.distribution import cdf, logpmf, logsf, mean, pmf, ppf, rvs, sf
from termwise.loglog.raw.model import RawModel, fit

__all__ = ["RawModel", "cdf", "fit", "logpmf", "logsf", "mean", "pmf", "ppf", "rvs", "sf"]
