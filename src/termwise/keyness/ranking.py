"""Score each group's words, and put them in order."""

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.discoveries import HOLDS
from termwise.keyness.classic import MEASURES, TwoByTwo
from termwise.keyness.comparison import RATIOS, Comparison
from termwise.keyness.contrasts import TAIL
from termwise.keyness.raw_counts import poisson_test
from termwise.scoring.frex import Frex

METHODS = ("loglog", "counts", *MEASURES)
_TIED_DIGITS = 12  # scores that agree this far differ only by rounding
_USED = pl.col("count") > 0


def rank_words(
    comparison: Comparison,
    rows: pl.DataFrame,
    method: str,
    frequency_weight: float,
    alphabet: pl.Series,
    shared_out: tuple[Floats, Floats] | None = None,
) -> pl.DataFrame:
    """Some of the comparison's pairs, in full and in order; absences stay only if they hold.

    Rows gain `rank`, `score`, FREX's two parts `frequency` and `exclusivity`, `favoured` (the word
    leans the group's way) and `candidate` (its whole interval does). `alphabet` is each term's
    place in alphabetical order, which breaks ties. `shared_out` is for a tag: each term's uses and
    log2 ratio, once documents' words are shared out among their tags.
    """
    rows = _with_rough_tests(comparison.in_full(rows.filter(_USED | HOLDS)), comparison)
    rows = rows.with_columns(
        favoured=_USED & (pl.col("log_ratio") > 0), candidate=_USED & (pl.col("log_ratio_low") > 0)
    )
    if method == "counts":
        rows = _with_raw_ranks(rows, comparison)
    else:
        rows = _with_parts(rows, comparison, shared_out)
    if method in MEASURES:
        rows = rows.with_columns(score=MEASURES[method](two_by_two(rows, comparison.words)))
    return in_order(rows, method, frequency_weight, alphabet)


def in_order(
    rows: pl.DataFrame, method: str, frequency_weight: float, alphabet: pl.Series
) -> pl.DataFrame:
    """Sort each group's rows and number them in `rank`. FREX is scored at this weight."""
    if method not in MEASURES:
        cost = frequency_weight / pl.col("frequency") + (1 - frequency_weight) / pl.col(
            "exclusivity"
        )
        rows = rows.with_columns(score=(1 / cost).fill_null(0))
    key = pl.when(_USED).then(0).otherwise(1e300) - pl.col("score")
    if method == "loglog":
        # Other words than candidates run from those that lean the group's way to those it avoids.
        leaning = pl.when("favoured").then("p_value").otherwise(4 - _USED - pl.col("p_value"))
        leaning = pl.col("rank") if "rank" in rows else leaning  # as they were at another weight
        key = pl.when("candidate").then(-pl.col("score") - HOLDS).otherwise(leaning)
    keys = rows.select("group", key=key.round(_TIED_DIGITS), term=alphabet.gather(rows["word"]))
    rows = rows[keys.select(pl.arg_sort_by(keys.columns)).to_series()]
    groups = rows["group"].to_numpy()
    sizes = np.bincount(groups)
    rows = rows.with_columns(rank=np.arange(1, len(groups) + 1) - (sizes.cumsum() - sizes)[groups])
    if method == "loglog":  # a word that does not hold scores no more than those that do
        return rows.with_columns(pl.col("score").cum_min().over("group"))
    return rows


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


def _with_parts(
    rows: pl.DataFrame, comparison: Comparison, shared_out: tuple[Floats, Floats] | None
) -> pl.DataFrame:
    """FREX's two parts for the candidates, each from 0 to 1.

    Frequency is the log of a word's damped uses, over that of the group's commonest candidate.
    Exclusivity is the group's share of the two sides' rates less the other's, (ρ - 1) / (ρ + 1),
    at the least ratio ρ in the interval. These stand in for ranks, which a thousand scraps from a
    few odd documents would crowd.
    """
    # The documents that hold a word are damped as if each had the mean count and the mean length.
    shares = comparison.words / comparison.documents / comparison.words.sum()
    chosen = np.flatnonzero(rows["candidate"].to_numpy())
    names = "group", "word", "count", "count_elsewhere", "documents", "log_ratio_low"
    groups, words, count, elsewhere, documents, low = (rows[n].to_numpy()[chosen] for n in names)
    scale = (TAIL - 1) * (count + elsewhere) * shares[groups]
    uses = count * (scale + 1) / (count / documents + scale)
    least = low.astype(float) * comparison.span
    if shared_out is not None:
        own_uses, ratios = (one[words] for one in shared_out)
        uses, least = np.minimum(uses, own_uses), np.minimum(least, np.maximum(ratios, 1e-6))
    most, parts = np.zeros(len(shares)), np.full((2, rows.height), np.nan)
    np.maximum.at(most, groups, uses)
    parts[0, chosen] = np.log1p(uses) / np.log1p(most)[groups]
    parts[1, chosen] = np.tanh(least * np.log(2) / 2)
    frequency, exclusivity = (pl.Series(part, nan_to_null=True) for part in parts)
    return rows.with_columns(frequency=frequency, exclusivity=exclusivity)


def _with_raw_ranks(rows: pl.DataFrame, comparison: Comparison) -> pl.DataFrame:
    """FREX's ranks as R stm finds them: over raw rates, among all words."""
    terms, pairs = comparison.terms, comparison.pairs.select("group", "place", "count")
    own = {group: part for (group,), part in pairs.partition_by("group", as_dict=True).items()}

    def rates(group: int) -> Floats:
        part = own.get(group, pairs.clear())
        counts = np.bincount(part["place"], part["count"], terms.height)
        return counts / max(int(counts.sum()), 1)

    ranker, ranked = Frex(rates, len(comparison.words), terms["count"].to_numpy()), []
    for part in rows.partition_by("group") or [rows]:
        ranks = ranker.ranks(part["group"][0] if part.height else 0, part["place"].to_numpy())
        ranked.append(part.with_columns(frequency=ranks[0], exclusivity=ranks[1]))
    return pl.concat(ranked)
