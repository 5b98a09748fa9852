"""The stops of the FREX slider.

The best words at each are found among all words, so a page is right although it holds only some.
"""

from termwise.report.charts.scatters import LEADING_WORDS
from termwise.text.words import WordRules

_STEPS = 20


def stops(own_weight: float) -> list[float]:
    return sorted({float(own_weight), *(step / _STEPS for step in range(_STEPS + 1))})


def depths(n: int, rules: WordRules | None) -> list[int]:
    """The lengths of the top lists to join, for one of `n` that starts with the terminal's ten.

    A phrase far down a long list can replace a word that a short list has.
    """
    has_phrases = rules is not None and rules.ngrams > 1
    return [LEADING_WORDS, n] if has_phrases and n > LEADING_WORDS else [n]
