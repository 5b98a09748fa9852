"""Labels whose order everyone knows: English months, weekdays and answers on a rating scale."""

import polars as pl

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_AGREEMENT = (
    "strongly disagree,disagree,somewhat disagree,neither agree nor disagree,neutral,"
    "somewhat agree,agree,strongly agree"
)
_SCALES = [
    *([name[:size] for name in names.split()] for names in (_MONTHS, _WEEKDAYS) for size in (9, 3)),
    _AGREEMENT.split(","),
    ["never", "rarely", "sometimes", "often", "always"],
]


def known_scale(keys: pl.Series) -> list[str] | None:
    """The scale, in order, that holds all of these lower-case labels, if there are 3 or more."""
    present = keys.drop_nulls().unique()
    fitting = (scale for scale in _SCALES if len(present) >= 3 and present.is_in(scale).all())
    return next(fitting, None)
