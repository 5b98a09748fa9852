"""`topics.check()`: do the topics and effects survive other samples and other K?"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats, Ints, Keys
from termwise.base.discoveries import FALSE_DISCOVERY_RATE, HOLDS
from termwise.base.display import Grid
from termwise.base.executor import run_each
from termwise.base.notes import collect_notes
from termwise.base.progress import progress, quiet
from termwise.base.result import Displayed
from termwise.topics.blas import serial_blas
from termwise.topics.data import TopicData, shuffled_ranks
from termwise.topics.effects.least_squares import estimate_contrasts
from termwise.topics.effects.tables import Analysis, corrected
from termwise.topics.effects.terms import effects_of
from termwise.topics.effects.unshrunk import shares_under
from termwise.topics.estimate import Settings, estimate
from termwise.topics.fitted import FittedModel
from termwise.topics.printing import check_grids
from termwise.topics.stability import RECURS, match

SAMPLE_SHARE = 0.9


@dataclass(frozen=True, repr=False, eq=False)
class TopicCheck(Displayed):
    """What `Topics.check` returns.

    Attributes
    ----------
    table : polars.DataFrame
        `topic`; `samples`, the share of fits to 90% samples in which it comes back; and whether it
        does with `fewer` topics, and with `more`.
    effects : polars.DataFrame
        `topic, covariate, estimate, q_value` of each effect that holds, and the same three columns.
        An effect comes back if its topic does, and it holds there with the same sign.
    shuffles : polars.DataFrame
        Each `covariate` of the formula, and the share of shuffles in which it `finds` any effect.
    ks : tuple of int
        The fewer and the more topics that were tried. Either is None where there can be none.

    Examples
    --------
    >>> tw.fit_topics(corpus, 3, "party").check(1, 10).ks
    (2, 4)
    """

    table: pl.DataFrame
    effects: pl.DataFrame
    shuffles: pl.DataFrame
    ks: tuple[int | None, int | None]
    _headings: dict[int, str]

    def grids(self) -> list[Grid]:
        return check_grids(self.table, self.effects, self.shuffles, self.ks, self._headings)


def check(
    model: FittedModel,
    data: TopicData,
    analysis: Analysis | None,
    headings: dict[int, str],
    samples: int,
    shuffles: int,
) -> TopicCheck:
    # A start that the user gave would bring every topic back by itself.
    settings = replace(model.settings or Settings(), start=None)
    k, step = len(model.parameters.topics), max(1, round(len(model.parameters.topics) / 10))
    least, most = max(2, len(settings.seeds or ())), min(len(data), len(model.keys))
    fewer, more = (size if least <= size <= most else None for size in (k - step, k + step))
    reruns = [("samples", k, seed) for seed in range(1, samples + 1)]
    reruns += [(kind, size, 0) for kind, size in (("fewer", fewer), ("more", more)) if size]

    topics = pl.DataFrame({"topic": range(len(model.groups))})
    found: dict[str, list[Bools]] = {"samples": [], "fewer": [], "more": []}
    held: dict[str, list[Bools]] = {kind: [] for kind in found}
    effects = pl.DataFrame(schema=_EFFECTS)
    with collect_notes(), progress("Checking") as show:
        if analysis is not None:
            effects = analysis.effects()
        for done, (kind, size, seed) in enumerate(reruns):
            show(f"fit {done + 1} of {len(reruns)}")
            with quiet():
                sample = data.sample(SAMPLE_SHARE, seed) if seed else data
                other = estimate(sample, size, settings).model.topics
            order, cosines = match(model.parameters.topics, other)
            found[kind].append(model.merged(1.0 * (cosines <= RECURS)) == 0)
            if analysis is not None:
                shares = model.merged(shares_under(other, data)[:, order])
                again = replace(
                    analysis, outcome=replace(analysis.outcome, shares=shares)
                ).effects()
                is_alike = again["estimate"].sign() == effects["estimate"].sign()
                holds = (is_alike & (again["q_value"] <= FALSE_DISCOVERY_RATE)).fill_null(False)
                held[kind].append(holds.to_numpy() & found[kind][-1][effects["topic"]])
    effects = effects.with_columns(_survival(held)).filter(HOLDS, pl.col("unit").is_not_null())
    return TopicCheck(
        topics.with_columns(_survival(found)),
        effects.select("topic", "covariate", "estimate", "q_value", *found),
        _shuffled(analysis, data.hashes, shuffles),
        (fewer, more),
        headings,
    )


_EFFECTS = {"topic": int, "covariate": str, "estimate": float, "q_value": float, "unit": str}


def _survival(runs: dict[str, list[Bools]]) -> list[pl.Expr]:
    columns = []
    for kind, results in runs.items():
        values = pl.lit(pl.Series(np.mean(results, axis=0)) if results else None, pl.Float64)
        columns.append((values if kind == "samples" else values > 0).alias(kind))
    return columns


def _shuffled(analysis: Analysis | None, hashes: Keys, shuffles: int) -> pl.DataFrame:
    """The topics stay as they are, and the covariates go to other documents, all together."""
    schema = {"covariate": pl.String, "finds": pl.Float64}
    if analysis is None:
        return pl.DataFrame(schema=schema)
    effects = [effect for effect in effects_of(analysis.margins) if effect.family]
    contrasts, families = np.array([e.contrast for e in effects]), [e.family for e in effects]
    shuffle = _Shuffler(analysis.matrix, analysis.outcome.clusters, hashes)

    def finds(seed: int) -> Bools:
        p_values = estimate_contrasts(shuffle(seed), contrasts, analysis.outcome).p_values()
        return np.asarray((corrected(p_values, families) <= FALSE_DISCOVERY_RATE).any(axis=1))

    with serial_blas():
        found = np.array(run_each(finds, range(shuffles)))
    rates = {name: found[:, np.array(families) == name].any(axis=1).mean() for name in families}
    return pl.DataFrame(list(rates.items()), schema, orient="row")


class _Shuffler:
    """Where a cluster's documents all have the same covariates, they keep them in common."""

    def __init__(self, matrix: Floats, clusters: Ints | None, hashes: Keys) -> None:
        self.units = shuffled_ranks(hashes, 0)  # so that the order of the rows plays no part
        self.rows = matrix[np.argsort(self.units)]
        if clusters is not None:
            _, firsts, units = np.unique(clusters, return_index=True, return_inverse=True)
            if np.array_equal(matrix[firsts][units], matrix):
                self.rows, self.units = matrix[firsts], units

    def __call__(self, seed: int) -> Floats:
        return np.random.default_rng(seed).permutation(self.rows)[self.units]
