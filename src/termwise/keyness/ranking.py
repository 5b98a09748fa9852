"""Score each group's words, and put them in order."""

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.keyness.classic import MEASURES, TwoByTwo
from termwise.keyness.comparison import RATIOS, Comparison
from termwise.keyness.contrasts import poisson_test
from termwise.scoring.frex import Frex

METHODS = ("loglog", "counts", *MEASURES)
HOLDS = (pl.col("q_value") <= FALSE_DISCOVERY_RATE).fill_null(False)
TIED_DIGITS = 12  # scores that agree this far differ only by rounding
_USED = pl.col("count") > 0


def rank_words(
    comparison: Comparison,
    rows: pl.DataFrame,
    method: str,
    frequency_weight: float,
    alphabet: pl.Series,
    measures: tuple[Floats, Floats] | None = None,
) -> pl.DataFrame:
    """Some groups' `rows`, with q-values, in order; absences that are not significant are dropped.

    Rows gain `rank`, `score`, FREX's two ranks `frequency` and `exclusivity`, `favoured` (the word
    leans the group's way) and `candidate` (its whole interval does). `alphabet` is each term's
    place in alphabetical order, which breaks ties. `measures` are each term's frequency and
    exclusivity, where a model of their own gives them.
    """
    rows = _with_rough_tests(rows.filter(_USED | HOLDS), comparison)
    rows = rows.with_columns(
        favoured=_USED & (pl.col("log_ratio") > 0), candidate=_USED & (pl.col("log_ratio_low") > 0)
    )
    last = pl.when(_USED).then(0).otherwise(1e300)
    if method == "loglog":
        rows = _with_candidates_ranks(rows, measures).with_columns(score=frex(frequency_weight))
        # The other words run from those that lean the group's way to those that it avoids.
        leaning = pl.when("favoured").then("p_value").otherwise(4 - _USED - pl.col("p_value"))
        order = pl.when("candidate").then(-pl.col("score")).otherwise(leaning)
    elif method == "counts":
        rows = _with_raw_ranks(rows, comparison).with_columns(score=frex(frequency_weight))
        order = last - pl.col("score")
    else:
        none = pl.lit(None, pl.Float64)
        scores = MEASURES[method](two_by_two(rows, comparison.words))
        rows = rows.with_columns(score=scores, frequency=none, exclusivity=none)
        order = last - pl.col("score")
    return in_order(rows, order, alphabet).drop("holders")


def frex(frequency_weight: float) -> pl.Expr:
    """The harmonic mean of the two ranks; 0 for a word that has none."""
    parts = frequency_weight / pl.col("frequency"), (1 - frequency_weight) / pl.col("exclusivity")
    return (1 / (parts[0] + parts[1])).fill_null(0)


def in_order(rows: pl.DataFrame, key: pl.Expr, alphabet: pl.Series) -> pl.DataFrame:
    """Sort each group's rows by `key`, and number them in `rank`."""
    keys = rows.select("group", key=key.round(TIED_DIGITS), term=alphabet.gather(rows["word"]))
    rows = rows[keys.select(pl.arg_sort_by(keys.columns)).to_series()]
    groups = rows["group"].to_numpy()
    sizes = np.bincount(groups)
    return rows.with_columns(rank=np.arange(1, len(groups) + 1) - (sizes.cumsum() - sizes)[groups])


def two_by_two(rows: pl.DataFrame, words: Floats) -> TwoByTwo:
    own, other = (rows[name].to_numpy().astype(float) for name in ("count", "count_elsewhere"))
    size = words[rows["group"].to_numpy()]
    return TwoByTwo(own, other, size, words.sum() - size, len(words))


def _with_rough_tests(rows: pl.DataFrame, comparison: Comparison) -> pl.DataFrame:
    """A group that is too small to test is ranked as if each use of a word were independent."""
    untested = pl.col("q_value").is_null()
    if not rows["q_value"].has_nulls():
        return rows
    table = two_by_two(small := rows.filter(untested), comparison.words)
    counts, words = [table.count, table.count_elsewhere], [table.words, table.words_elsewhere]
    found = poisson_test(np.array(counts), np.array(words), np.ones(small.height))
    ratios = dict(zip(RATIOS, (found[:3] / np.log(2)).astype(np.float32), strict=True))
    return pl.concat([rows.filter(~untested), small.with_columns(**ratios, p_value=found[3])])


def _with_candidates_ranks(
    rows: pl.DataFrame, measures: tuple[Floats, Floats] | None
) -> pl.DataFrame:
    """Rank each group's candidates by their documents, and by the lower end of their intervals.

    Both ranks put the words that hold above the others, so those come first at any weight.
    """
    own = rows.filter("candidate")
    # Among a few long texts many words are in every one, so counts break ties.
    values = [pl.col("documents") - 1 / (1 + pl.col("count")), pl.col("log_ratio_low")]
    if measures is not None:
        values = [pl.lit(pl.Series(measure[own["word"].to_numpy()])) for measure in measures]
    own = own.select("group", holds=HOLDS, frequency=values[0], exclusivity=values[1])
    holds = pl.col("holds")
    ranks = pl.col("frequency", "exclusivity").rank().over("group", "holds")
    own = own.select((ranks + holds * (~holds).sum().over("group")) / pl.len().over("group"))
    places = rows.select(pl.when("candidate").then(pl.col("candidate").cum_sum() - 1)).to_series()
    return rows.with_columns(column.gather(places) for column in own)


def _with_raw_ranks(rows: pl.DataFrame, comparison: Comparison) -> pl.DataFrame:
    """FREX's ranks as R stm finds them: over raw rates, among all words."""
    words = comparison.rows["word"].unique().sort()
    parts = comparison.rows.with_columns(place=words.search_sorted(comparison.rows["word"]))
    own = {group: part for (group,), part in parts.partition_by("group", as_dict=True).items()}

    def rates(group: int) -> Floats:
        part = own.get(group, parts.clear())
        counts = np.bincount(part["place"], part["count"], len(words))
        return counts / max(int(counts.sum()), 1)

    ranker = Frex(rates, len(comparison.words), np.bincount(parts["place"], parts["count"]))
    ranked = []
    for part in rows.partition_by("group") or [rows]:
        group, places = (
            part["group"][0] if part.height else 0,
            words.search_sorted(part["word"]).to_numpy(),
        )
        frequency, exclusivity = ranker.ranks(group, places)
        ranked.append(part.with_columns(frequency=frequency, exclusivity=exclusivity))
    return pl.concat(ranked)
