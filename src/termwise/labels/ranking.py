"""Each topic's best words by each measure."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.labels.matrix import TopicMatrix
from termwise.scoring.frex import Frex, sum_rows
from termwise.scoring.measures import floored_log, log_token_shares
from termwise.scoring.ranks import scratch

MEASURES = ("prob", "frex", "lift", "score", "robust_frex")


def best_words(values: Floats, candidates: Ints | None, n: int, alphabet: Ints) -> Ints:
    """The `n` words of highest value, best first. `alphabet` gives each word's place in a tie."""
    among = values if candidates is None else values[candidates]
    # A sample's nth best is a bound that few words pass, and far cheaper than the true nth best.
    sample = among[:: max(1, math.isqrt(len(among) // (16 * n)))]
    lowest = np.partition(sample, -n)[-n] if n < len(sample) else -np.inf
    words: Ints = np.flatnonzero((among >= lowest) if lowest > -np.inf else (among > lowest))
    if candidates is not None:
        words = candidates[words]
    if len(words) > n:
        words = words[values[words] >= np.partition(values[words], -n)[-n]]
    return words[np.lexsort((alphabet[words], -values[words]))[:n]]


def used_words(probabilities: Floats) -> Ints | None:
    """The words that a topic uses; None stands for all of them."""
    return None if probabilities.min() > 0 else np.flatnonzero(probabilities > 0)


def likeliest_words(matrix: TopicMatrix, terms: pl.Series, n: int) -> list[Ints]:
    """Each topic's `n` most probable words."""
    alphabet = terms.rank("ordinal").to_numpy()

    def one(k: int) -> Ints:
        probabilities = matrix.row(k)
        return best_words(probabilities, used_words(probabilities), n, alphabet)

    return matrix.map(one)


@dataclass(frozen=True)
class Ranking:
    """Works out the lists to any depth, a topic at a time."""

    matrix: TopicMatrix
    terms: pl.Series
    frex: Frex
    word_counts: Floats  # or numbers in proportion to them
    frequency_weight: float
    robust: Frex | None
    usage: pl.DataFrame | None  # a row for each word, given a corpus

    @cached_property
    def alphabet(self) -> Ints:
        return self.terms.rank("ordinal").to_numpy()

    @property
    def measures(self) -> tuple[str, ...]:
        return MEASURES if self.robust else MEASURES[:-1]

    def lists(self, rows: Ints, depth: int) -> pl.DataFrame:
        """Columns `row`, `measure`, `rank`, `word` (its column in the matrix) and `value`."""
        _ = self.alphabet, self._baselines  # work these out before the threads need them

        found = list(chain.from_iterable(self.matrix.map(partial(self._rank, depth=depth), rows)))
        n_measures = len(self.measures)
        sizes = np.array([len(words) for words, _ in found])
        source = np.repeat(np.arange(len(found)), sizes)
        return pl.DataFrame(
            {
                "row": rows[source // n_measures],
                "measure": pl.Series(self.measures).gather(source % n_measures),
                "rank": np.arange(len(source)) - (np.cumsum(sizes) - sizes)[source] + 1,
                "word": np.concatenate([words for words, _ in found]),
                "value": np.concatenate([values for _, values in found]),
            }
        )

    @cached_property
    def _baselines(self) -> tuple[Floats, Floats]:
        """What lift and score subtract from a word's log probability."""
        logs = sum_rows(lambda k: floored_log(self.matrix.row(k)), len(self.matrix))
        return log_token_shares(self.word_counts), logs / len(self.matrix)

    def _rank(self, k: int, depth: int) -> list[tuple[Ints, Floats]]:
        probabilities = self.matrix.row(k)
        used, logs = used_words(probabilities), floored_log(probabilities)
        token_logs, mean_logs = self._baselines

        def best(values: Floats, candidates: Ints | None = used) -> tuple[Ints, Floats]:
            words = best_words(values, candidates, depth, self.alphabet)
            return words, values[words]

        work = scratch("values", len(logs))

        def frex(ranker: Frex, row: Floats) -> Floats:
            return ranker.scores(row, self.frequency_weight, work)

        lists = [best(probabilities), best(frex(self.frex, probabilities))]
        np.subtract(logs, token_logs, out=work)
        if self.matrix.is_rescaled:
            # Among counts, all words of one topic alone have the same lift, but for our rounding.
            work.round(12, out=work)
        lists.append(best(work))
        logs -= mean_logs
        lists.append(best(np.multiply(logs, probabilities, out=logs)))
        if self.robust is not None and self.usage is not None:
            seen = used_words(probabilities * self.usage["count"].to_numpy())
            lists.append(best(frex(self.robust, self.robust.row(k)), seen))
        return lists
