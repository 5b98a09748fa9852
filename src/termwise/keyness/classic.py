"""The keyness measures that readers know. They treat every occurrence as independent."""

from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Floats


@dataclass(frozen=True)
class TwoByTwo:
    """Some words' counts in a group and in the rest, and the number of words on each side."""

    count: Floats
    count_elsewhere: Floats
    words: Floats
    words_elsewhere: Floats
    n_groups: int

    @property
    def excess(self) -> Floats:
        """Positive where the group uses a word more than the rest does."""
        return self.count * self.words_elsewhere - self.count_elsewhere * self.words


def g2(table: TwoByTwo) -> Floats:
    """Dunning's (1993) log-likelihood ratio over all four cells, signed."""
    share = (table.count + table.count_elsewhere) / (table.words + table.words_elsewhere)
    total = np.zeros(len(share))
    for count, words in (table.count, table.words), (table.count_elsewhere, table.words_elsewhere):
        for seen, expected in (count, words * share), (words - count, words * (1 - share)):
            total += seen * np.log(np.divide(seen, expected, np.ones(len(seen)), where=seen > 0))
    return 2 * np.maximum(total, 0) * np.sign(table.excess)  # type: ignore[no-any-return]


def chi2(table: TwoByTwo) -> Floats:
    """Pearson's χ² without Yates's correction, signed."""
    count, words = table.count + table.count_elsewhere, table.words + table.words_elsewhere
    margins = table.words * table.words_elsewhere * count * np.maximum(words - count, 1)
    return words * table.excess * np.abs(table.excess) / margins


def log_odds(table: TwoByTwo) -> Floats:
    """The z-score of Monroe, Colaresi and Quinn (2008), with the pooled counts as the prior."""
    prior, prior_words = table.count + table.count_elsewhere, table.words + table.words_elsewhere
    own, other = table.count + prior, table.count_elsewhere + prior
    own_odds = own / np.maximum(table.words + prior_words - own, 1)
    other_odds = other / np.maximum(table.words_elsewhere + prior_words - other, 1)
    return np.log(own_odds / other_odds) / np.sqrt(1 / own + 1 / other)


def tfidf(table: TwoByTwo) -> Floats:
    """Class-based TF-IDF (Grootendorst 2022): rate × log(1 + mean group size / total count)."""
    mean_words = (table.words + table.words_elsewhere) / table.n_groups
    return table.count / table.words * np.log1p(mean_words / (table.count + table.count_elsewhere))


MEASURES = {"g2": g2, "chi2": chi2, "log-odds": log_odds, "tfidf": tfidf}
