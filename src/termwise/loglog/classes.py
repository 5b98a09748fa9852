"""Opens the models inside a classifier that was pickled with termwise 0.1.0."""

from typing import Any

import numpy as np

from termwise.loglog.group_models import GroupModels
from termwise.loglog.model import LogLogModel


class ClassModels(GroupModels):
    def __setstate__(self, state: dict[str, Any]) -> None:
        if "shape" not in state:
            alpha, exponent, no_words = (
                state.pop("alpha"),
                state.pop("length_exponent"),
                np.zeros(0),
            )
            state["shape"] = LogLogModel(alpha, no_words, exponent, no_words, True, 0)
        vars(self).update(state)
