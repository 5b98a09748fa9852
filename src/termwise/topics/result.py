"""A fitted topic model, and all that can be asked of it."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.display import Grid, counted
from termwise.base.errors import TermwiseError, check_choice, check_share
from termwise.base.executor import check_not_forked
from termwise.base.files import PathLike
from termwise.base.names import matching
from termwise.base.notes import note
from termwise.base.result import Result
from termwise.base.saved import Saved
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import Formula, find_missing
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.labels.label import label
from termwise.labels.result import Labels
from termwise.topics.blas import serial_blas
from termwise.topics.data import TopicData
from termwise.topics.effects.draws import global_moments
from termwise.topics.effects.tables import Analysis, read_clusters
from termwise.topics.fitted import FittedModel
from termwise.topics.infer import infer_shares
from termwise.topics.inputs import spread_over
from termwise.topics.model import Model
from termwise.topics.prevalence import given_table
from termwise.topics.saving import as_saved, from_saved


class Topics(Result):
    """What `termwise.fit_topics` returns. Topics are numbered from 0."""

    def __init__(self, model: FittedModel) -> None:
        self._model = model
        self._labelled: dict[float, Labels] = {}  # by FREX's weight
        self.k, self.topic_word, self.theta = len(model.topic_word), model.topic_word, model.theta
        self.vocabulary, self.word_counts = model.vocabulary, model.word_counts
        self.rows, self.dropped, self.covariates = model.rows, model.dropped, model.covariates
        self.design, self.gamma, self.sigma = model.design, model.gamma, model.sigma
        self.prevalence = model.design.text if model.design.terms else None
        self.bounds, self.converged, self.repaired = model.bounds, model.converged, model.repaired
        self.bound, self.iterations = model.bounds[-1], len(model.bounds) - 1

    @property
    def notes(self) -> list[str]:
        return list(self._model.notes)

    @property
    def shares(self) -> Floats:
        """Each topic's mean share of a document."""
        return np.asarray(self.theta.mean(axis=0))

    @property
    def document_topic(self) -> pl.DataFrame:
        """`row`, the metadata, and `topic_0`, `topic_1` and so on."""
        return _share_table(self.rows, self._model.metadata, self.theta)

    @cached_property
    def _global_moments(self) -> Floats:
        return global_moments(self.theta, self._model.mean_covariance, self._model.seeds)

    @property
    def labels(self) -> Labels:
        return self.label()

    def label(self, frequency_weight: float = 0.5, names: Any = None) -> Labels:
        """The topics' words, quality and representative documents, by `termwise.label`."""
        check_share("frequency_weight", frequency_weight)
        if frequency_weight not in self._labelled:
            model, theta = self._model, self.theta
            if model.corpus is not None and model.positions is not None:
                theta = spread_over(model.corpus, model.positions, theta)
            self._labelled[frequency_weight] = label(
                self.topic_word,
                model.corpus,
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
        check_not_forked()
        check_corpus(corpus)
        counts = corpus.counts_for(self._model.rules, self._model.keys)
        if not counts.nnz:
            raise TermwiseError("These documents hold none of the model's words.")
        if unknown := int((np.diff(counts.indptr) == 0).sum()):
            note(f"The prior's shares stand for {counted(unknown, 'document')} with no known word.")
        table = None
        if prevalence is not False:
            table = corpus.metadata if prevalence is None else given_table(prevalence, corpus)
        theta = infer(self._model, counts, table, corpus.rows)
        return _share_table(corpus.rows, corpus.metadata, theta)

    def save(self, path: PathLike) -> None:
        """Write a file for `termwise.load`, with no text and no metadata but the covariates."""
        corpus = self._model.corpus
        as_saved(self._model).write(path, () if corpus is None else corpus.origin.files)

    def summary(self) -> str:
        """One line on what was read, left out and fitted."""
        prevalence = f", prevalence ~ {self.prevalence.lstrip('~ ')}" if self.prevalence else ""
        ending = "Converged after" if self.converged else "Stopped, unconverged, at"
        return (
            f"{self._model.description} Fitted {self.k} topics{prevalence}. {ending} "
            f"{counted(self.iterations, 'iteration')}, with bound {self.bound:,.0f}."
        )

    def grids(self) -> list[Grid]:
        return [Grid([], [], self.summary()), *self.labels.grids()]

    def _analysis(
        self, formula: str | None, uncertainty: str, errors: str, cluster: Any, level: float
    ) -> Analysis:
        check_choice("uncertainty", uncertainty, ("global", "local"))
        design, covariates = self.design, self.covariates
        table = pl.DataFrame({**self._model.metadata.to_dict(), **covariates.to_dict()})
        if formula is not None:
            other = Formula.read(formula, table.columns, "formula")
            covariates = other.covariates(table, self.rows)
            find_missing(covariates, self.rows, "Fill it in, or fit with `drop_missing=True`.")
            design, _ = Design.learn(other, covariates, self.rows)
            if new := [name for name in design.columns if name not in self.design.columns]:
                note(f"The model was fitted without {new[0]!r}, so its effects come out too small.")
        if not design.terms:
            raise TermwiseError('This model has no covariates. Fit it with `prevalence="party"`.')
        clusters = read_clusters(cluster, table, self._model)
        moments = self._global_moments if uncertainty == "global" else self._model.draw_locally()
        return Analysis(design, covariates, self.rows, moments, errors, clusters, level)

    def _only(self, topics: Any, table: pl.DataFrame) -> pl.DataFrame:
        if topics is None:
            return table
        return pl.concat(table.filter(topic=topic) for topic in self.labels.select(topics).topics)


def restore(saved: Saved) -> Topics:
    return Topics(from_saved(saved))


def infer(model: FittedModel, counts: Sparse, table: pl.DataFrame | None, rows: Ints) -> Floats:
    """Shares for counts over the model's words. `rows` number the documents in messages."""
    design, fix = model.design, "Give it, or ignore the covariates with `prevalence=False`."
    if table is None:
        matrix = np.tile(design.matrix(model.covariates, model.rows).mean(axis=0), (len(rows), 1))
    elif lacking := [one for one in design.columns if not matching(one, table.columns)]:
        raise TermwiseError(f"The model needs the covariate {lacking[0]!r}. {fix}")
    elif table.width and table.height != len(rows):
        raise TermwiseError(f"The covariates have {table.height:,} rows, not {len(rows):,}.")
    else:
        covariates = design.covariates(table, rows)
        find_missing(covariates, rows, fix)
        matrix = design.matrix(covariates, rows)
    parameters = Model(model.topic_word, model.gamma, model.sigma)
    return infer_shares(parameters, TopicData.of(counts, matrix))


def _share_table(rows: Ints, metadata: pl.DataFrame, theta: Floats) -> pl.DataFrame:
    shares = {f"topic_{topic}": column for topic, column in enumerate(theta.T)}
    columns: dict[str, Any] = {"row": rows}
    for column in metadata:
        name = column.name
        while name in columns or name in shares:
            name += "_"
        columns[name] = column
    return pl.DataFrame(columns | shares)
