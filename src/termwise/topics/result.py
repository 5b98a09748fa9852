"""A fitted topic model, and all that can be asked of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.display import Grid, counted
from termwise.base.errors import TermwiseError, check_choice, check_share
from termwise.base.files import PathLike
from termwise.base.names import matching
from termwise.base.notes import note
from termwise.base.result import Result
from termwise.columns.formulas.design import Design
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.labels.label import label
from termwise.labels.result import Labels
from termwise.text.words import WordRules
from termwise.topics.covariates import (
    check_varied,
    find_missing,
    given_table,
    read_formula,
    typed_columns,
)
from termwise.topics.effects.draws import global_moments
from termwise.topics.effects.tables import Analysis, read_clusters
from termwise.topics.inputs import spread_over
from termwise.topics.kernels.simd import in_lanes
from termwise.topics.posterior import Parameters, infer_shares, serial_blas

SHORT_TEXT = 25


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Topics(Result):
    """What `termwise.fit_topics` returns. Topics are numbered from 0."""

    topic_word: Floats  # topics × words; each row sums to 1
    vocabulary: list[str]
    word_counts: Ints
    theta: Floats  # documents × topics, at each posterior mode
    gamma: Floats  # the design's columns × (K - 1), against the last topic
    sigma: Floats
    bounds: tuple[float, ...]  # at each iteration, and at the end
    converged: bool
    repaired: int  # documents whose Hessian was at some step not positive definite
    rows: Ints  # each document's number in the input, from 1
    metadata: pl.DataFrame
    covariates: pl.DataFrame  # the columns that the formula uses, as numbers, dates or labels
    dropped: pl.DataFrame  # each other row, with its reason
    design: Design
    rules: WordRules
    keys: list[str]  # as `Corpus.keys`
    description: str  # of what was read and left out
    mean_covariance: Floats  # of η under the documents' posteriors
    seeds: Ints  # of each document's draws
    draw_locally: Callable[[], Floats]
    corpus: Corpus | None = None  # None in a model opened from a file
    positions: Ints | None = None  # of the documents in the corpus
    _labelled: dict[float, Labels] = field(default_factory=dict, init=False)  # by FREX's weight

    @property
    def k(self) -> int:
        return len(self.topic_word)

    @property
    def bound(self) -> float:
        """The approximate lower bound on the log-likelihood, as R's stm reports it."""
        return self.bounds[-1]

    @property
    def iterations(self) -> int:
        return len(self.bounds) - 1

    @property
    def prevalence(self) -> str | None:
        return self.design.formula if self.design.terms else None

    @property
    def shares(self) -> Floats:
        """Each topic's mean share of a document."""
        return np.asarray(self.theta.mean(axis=0))

    @property
    def document_topic(self) -> pl.DataFrame:
        """`row`, the metadata, and `topic_0`, `topic_1` and so on."""
        return _share_table(self.rows, self.metadata, self.theta)

    @cached_property
    def global_moments(self) -> Floats:
        """The posterior mean and variance of every share: 2 × documents × topics."""
        return global_moments(self.theta, self.mean_covariance, self.seeds)

    @cached_property
    def local_moments(self) -> Floats:
        """The same with each document's own posterior covariance, in place of the mean one."""
        return self.draw_locally()

    @property
    def has_short_texts(self) -> bool:
        """Whether the documents are so short that effects come out too small."""
        return bool(self.word_counts.sum() < SHORT_TEXT * len(self.rows))

    @property
    def labels(self) -> Labels:
        return self.label()

    def label(self, frequency_weight: float = 0.5, names: Any = None) -> Labels:
        """The topics' words, quality and representative documents, by `termwise.label`."""
        check_share("frequency_weight", frequency_weight)
        if frequency_weight not in self._labelled:
            theta = self.theta
            if self.corpus is not None and self.positions is not None:
                theta = spread_over(self.corpus, self.positions, self.theta)
            self._labelled[frequency_weight] = label(
                self.topic_word,
                self.corpus,
                self.vocabulary,
                self.word_counts,
                frequency_weight=frequency_weight,
                document_topic=theta,
            )
        labels = self._labelled[frequency_weight]
        return labels if names is None else labels.named(names)

    @property
    def table(self) -> pl.DataFrame:
        return self.labels.table

    def top(self, n: int = 10, measure: str | None = None, topics: Any = None) -> pl.DataFrame:
        """Each topic's best `n` words: `topic, measure, rank, term, value`."""
        return self.labels.top(n, measure, topics)

    def documents(self, n: int = 3, topics: Any = None) -> pl.DataFrame:
        """The `n` documents in which each topic has the largest share."""
        return self.labels.documents(n, topics)

    def effects(
        self,
        formula: str | None = None,
        *,
        topics: Any = None,
        uncertainty: str = "global",
        errors: str = "robust",
        cluster: Any = None,
        level: float = 0.95,
    ) -> pl.DataFrame:
        """How each covariate changes each topic's share, with the shares' uncertainty carried in.

        Columns: `topic, covariate, estimate, std_error, low, high, p_value, q_value`. A q-value
        corrects for testing its covariate in all topics, whichever `topics` are shown. `formula`
        defaults to the model's. `errors` is "robust" or "classical"; `cluster` names a column.
        Draws use the documents' mean posterior covariance, or with "local" each one's own.
        """
        return self._only(
            topics, self._analysis(formula, uncertainty, errors, cluster, level).coefficients()
        )

    def predict(
        self,
        over: str,
        by: str | None = None,
        *,
        values: Any = None,
        formula: str | None = None,
        topics: Any = None,
        uncertainty: str = "global",
        errors: str = "robust",
        cluster: Any = None,
        level: float = 0.95,
    ) -> pl.DataFrame:
        """Each topic's expected share at `values` of the column `over`, and at each level of `by`.

        Columns: `topic, value`, `by` if given, `share, std_error, low, high`. Other covariates
        stay as they are in each document. The other arguments are those of `effects`.
        """
        analysis = self._analysis(formula, uncertainty, errors, cluster, level)
        return self._only(topics, analysis.predictions(over, by, values))

    def correlations(self, method: str = "shares") -> pl.DataFrame:
        """`topic, other, correlation`, for every ordered pair.

        "shares" correlates the documents' shares. "model" correlates centred log shares under the
        prior, which is what remains once the covariates are accounted for.
        """
        check_choice("method", method, ("shares", "model"))
        centring = np.eye(self.k)[:, :-1] - 1 / self.k
        with serial_blas():
            spread = (
                np.cov(self.theta.T) if method == "shares" else centring @ self.sigma @ centring.T
            )
        scale = np.sqrt(np.maximum(spread.diagonal(), 1e-30))
        correlations = np.clip(spread / np.outer(scale, scale), -1, 1)
        np.fill_diagonal(correlations, 1)
        topic, other = np.divmod(np.arange(self.k**2), self.k)
        return pl.DataFrame({"topic": topic, "other": other, "correlation": correlations.ravel()})

    def transform(self, corpus: Corpus, prevalence: Any = None) -> pl.DataFrame:
        """New documents' shares, as a table like `document_topic`. The topics stay as they are.

        Words are cut as the model's were. Covariates come from the corpus's metadata, or from
        `prevalence` (a table or matrix); with `prevalence=False`, the average document's prior
        serves for all.
        """
        check_corpus(corpus)
        counts = corpus.counts_for(self.rules, self.keys)
        if not counts.nnz:
            raise TermwiseError("These documents hold none of the model's words.")
        if unknown := int((np.diff(counts.indptr) == 0).sum()):
            note(f"The prior's shares stand for {counted(unknown, 'document')} with no known word.")
        table = None
        if prevalence is not False:
            table = corpus.metadata if prevalence is None else given_table(prevalence, corpus)
        return _share_table(corpus.rows, corpus.metadata, self.infer(counts, table, corpus.rows))

    def infer(self, counts: Sparse, table: pl.DataFrame | None, rows: Ints) -> Floats:
        """`transform` for counts over the model's words. `rows` number them in messages."""
        if counts.shape != (len(rows), len(self.vocabulary)):
            raise TermwiseError(
                f"Expected a column for each of the model's words; got {counts.shape}."
            )
        fix = "Give it, or ignore the covariates with prevalence=False (--no-prevalence)."
        if table is None:
            average = self.design.matrix(self.covariates, self.rows).mean(axis=0)
            matrix = np.tile(average, (len(rows), 1))
        elif lacking := [one for one in self.design.columns if not matching(one, table.columns)]:
            raise TermwiseError(f"The model needs the covariate {lacking[0]!r}. {fix}")
        elif table.width and table.height != len(rows):
            raise TermwiseError(f"The covariates have {table.height:,} rows, not {len(rows):,}.")
        else:
            covariates = typed_columns(self.design.terms, table, rows)
            find_missing(covariates, rows, fix)
            matrix = self.design.matrix(covariates, rows)
        parameters = Parameters(in_lanes(self.topic_word.T), self.gamma, self.sigma)
        return infer_shares(counts, matrix, parameters)

    def save(self, path: PathLike) -> None:
        """Write a file for `termwise.load`, with no text and no metadata but the covariates."""
        from termwise.topics.saving import as_saved

        as_saved(self).write(path, () if self.corpus is None else self.corpus.origin.files)

    def summary(self) -> str:
        """What was read, left out and fitted."""
        prevalence = f", prevalence ~ {self.prevalence.lstrip('~ ')}" if self.prevalence else ""
        ending = "Converged after" if self.converged else "Stopped, unconverged, at"
        repairs = f" Steps were repaired for {counted(self.repaired, 'document')} on the way."
        return (
            f"{self.description} Fitted {self.k} topics{prevalence}. {ending} "
            f"{counted(self.iterations, 'iteration')}, with bound {self.bound:,.0f}."
            + (repairs if self.repaired else "")
        )

    def grids(self) -> list[Grid]:
        return [Grid([], [], self.summary()), *self.labels.grids()]

    def _analysis(
        self, formula: str | None, uncertainty: str, errors: str, cluster: Any, level: float
    ) -> Analysis:
        check_choice("uncertainty", uncertainty, ("global", "local"))
        design, covariates = self.design, self.covariates
        table = pl.DataFrame({**self.metadata.to_dict(), **covariates.to_dict()})
        if formula is not None:
            if not isinstance(formula, str):
                raise TermwiseError(
                    f"formula must be text; got {formula!r}. For topics, use topics=."
                )
            terms = read_formula(formula, table)
            covariates = typed_columns(terms, table, self.rows)
            find_missing(covariates, self.rows, "Fill it in, or fit with it and drop_missing=True.")
            check_varied(covariates)
            design, _ = Design.learn(formula, terms, covariates, self.rows)
            if new := [name for name in design.columns if name not in self.design.columns]:
                note(f"The model was fitted without {new[0]!r}, so its effects come out too small.")
        if not design.terms:
            raise TermwiseError(
                'This model has no covariates. Fit it with some, as in prevalence="party" '
                "(--prevalence party)."
            )
        clusters = read_clusters(cluster, table, self.rows)
        if self.has_short_texts:
            note(f"With under {SHORT_TEXT} kept words a document, effects come out too small.")
        moments = self.global_moments if uncertainty == "global" else self.local_moments
        return Analysis(design, covariates, self.rows, moments, errors, clusters, level)

    def _only(self, topics: Any, table: pl.DataFrame) -> pl.DataFrame:
        if topics is None:
            return table
        return pl.concat(table.filter(topic=topic) for topic in self.labels.select(topics).topics)


def _share_table(rows: Ints, metadata: pl.DataFrame, theta: Floats) -> pl.DataFrame:
    shares = {f"topic_{topic}": column for topic, column in enumerate(theta.T)}
    columns: dict[str, Any] = {"row": rows}
    for column in metadata:
        name = column.name
        while name in columns or name in shares:
            name += "_"
        columns[name] = column
    return pl.DataFrame(columns | shares)
