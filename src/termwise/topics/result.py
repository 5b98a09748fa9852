"""A fitted topic model, and all that can be asked of it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.display import Grid, counted
from termwise.base.errors import TermwiseError, check_share, check_whole
from termwise.base.files import PathLike
from termwise.base.result import Result
from termwise.base.saved import Saved
from termwise.corpus.corpus import Corpus
from termwise.labels.printing import topic_headings
from termwise.labels.result import Labels
from termwise.topics import diagnostics, printing, transform
from termwise.topics.check import TopicCheck, check
from termwise.topics.data import TopicData
from termwise.topics.effects.arguments import analysis_of
from termwise.topics.effects.draws import draw_shares
from termwise.topics.fitted import FittedModel
from termwise.topics.labelling import label_topics
from termwise.topics.merging import merge
from termwise.topics.saving import as_saved, from_saved
from termwise.topics.with_corpus import with_corpus
from termwise.topics.wording import wording_table


class Topics(Result):
    """What `termwise.fit_topics` returns. Topics are numbered from 0.

    Attributes
    ----------
    topic_word, vocabulary, word_counts
        Topics × words probabilities, the words, and their counts.
    theta, rows, shares
        Documents × topics shares, the documents' rows in the input, and each topic's mean share.
    prevalence, content, covariates, design
        The formula, the content covariate's name, the formula's columns, and (as `design.names`)
        its coefficients.
    gamma, sigma
        The prior's coefficients and covariance, against the last topic and before any merge.
    bound, bounds, iterations, converged, repaired
        The course of the fit.
    names : dict
        The name of each topic that has one.
    dropped : polars.DataFrame
        Each row that was left out, with its reason.

    Examples
    --------
    >>> topics = tw.fit_topics(corpus, 3, "party")
    >>> topics.k, topics.theta.shape
    (3, (180, 3))
    """

    def __init__(self, model: FittedModel) -> None:
        self._model = model
        self._labelled: dict[float, Labels] = {}  # by FREX's weight
        self.k, self.topic_word, self.theta = len(model.groups), model.topic_word, model.theta
        self.names = {topic: name for topic, name in enumerate(model.names) if name}
        self.shares: Floats = self.theta.mean(axis=0)
        self.vocabulary, self.word_counts = model.vocabulary, model.word_counts
        self.rows, self.dropped, self.covariates = model.rows, model.dropped, model.covariates
        self.design = model.design
        self.gamma, self.sigma = model.parameters.coefficients, model.parameters.covariance
        self.prevalence = model.design.text if model.design.terms else None
        self.content = model.content.column if model.content else None
        self.bounds, self.converged, self.repaired = model.bounds, model.converged, model.repaired
        self.bound, self.iterations = model.bounds[-1], len(model.bounds) - 1

    @property
    def notes(self) -> list[str]:
        """What a reader should know of this model, as sentences."""
        return list(self._model.notes)

    def summary(self) -> str:
        """One line on what was read, left out and fitted.

        Examples
        --------
        >>> "Fitted 3 topics" in tw.fit_topics(corpus, 3).summary()
        True
        """
        prevalence = f", prevalence ~ {self.prevalence.lstrip('~ ')}" if self.prevalence else ""
        content = f", content ~ {self.content}" if self.content else ""
        ending = "Converged after" if self.converged else "Stopped, unconverged, at"
        return (
            f"{self._model.description} Fitted {len(self._model.parameters.topics)} topics"
            f"{prevalence}{content}. {ending} {counted(self.iterations, 'iteration')}, "
            f"with bound {self.bound:,.0f}."
        )

    def grids(self) -> list[Grid]:
        overview = printing.overview_grid(self._model, self.labels, 10)
        return [Grid([], [], self.summary(), " ".join(self.notes)), overview]

    @property
    def labels(self) -> Labels:
        """`label()`, with its defaults."""
        return self.label()

    @property
    def quality(self) -> pl.DataFrame:
        """The quality of `termwise.label`, and `stability`: how often each topic comes back."""
        return self.labels.quality

    @property
    def table(self) -> pl.DataFrame:
        """Each topic's first 100 words by each measure."""
        return self.labels.table

    @property
    def document_topic(self) -> pl.DataFrame:
        """`row`, the metadata, and `topic_0`, `topic_1` and so on; a name follows its number."""
        return self._share_table(self.theta)

    @property
    def unshrunk_shares(self) -> pl.DataFrame:
        """Like `document_topic`, with the noisy but unbiased shares that `effects` regresses."""
        if self._model.unshrunk is None:
            raise TermwiseError(
                "This file is too old to hold unshrunk shares. Fit the model again."
            )
        return self._share_table(self._model.merged(self._model.unshrunk))

    def label(self, frequency_weight: float = 0.5, names: Any = None) -> Labels:
        """The topics' words, quality and representative documents, by `termwise.label`.

        Parameters
        ----------
        frequency_weight : float
            FREX's weight on frequency; the rest is on exclusivity.
        names : dict or list, optional
            Names for these labels only. Those of `named` last.

        Returns
        -------
        Labels

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).label(0.7).frequency_weight
        0.7
        """
        check_share("frequency_weight", frequency_weight)
        if frequency_weight not in self._labelled:
            self._labelled[frequency_weight] = label_topics(self._model, frequency_weight)
        labels = self._labelled[frequency_weight]
        return labels if names is None else labels.named(names)

    def top(self, n: int = 10, measure: str | None = None, topics: Any = None) -> pl.DataFrame:
        """Each topic's best words.

        Parameters
        ----------
        n : int
            How many words.
        measure : str, optional
            Only this one, such as "frex" or "prob".
        topics : optional
            Only these, by number or name.

        Returns
        -------
        polars.DataFrame
            `topic, measure, rank, term, value`, and the other columns of `Labels.top`.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).top(2, "frex").height
        6
        """
        return self.labels.top(n, measure, topics)

    def documents(self, n: int = 3, topics: Any = None) -> pl.DataFrame:
        """The documents in which each topic has the largest share.

        Parameters
        ----------
        n : int
            How many for each topic.
        topics : optional
            Only these, by number or name.

        Returns
        -------
        polars.DataFrame
            `topic, rank, share, row, document`, and `id` and `text` where there are any.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).documents(2, topics=0).height
        2
        """
        return self.labels.documents(n, topics)

    def named(self, names: Mapping[Any, str | None] | Iterable[str | None]) -> "Topics":
        """This model with names, which every table, chart and saved file then carries.

        Parameters
        ----------
        names : dict or list
            {number: name}, or a name for each topic. None takes a name away.

        Returns
        -------
        Topics

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).named({0: "Health"}).names
        {0: 'Health'}
        """
        given = self.labels.named(names).names
        return Topics(replace(self._model, names=tuple(map(given.get, range(self.k)))))

    def merged(self, topics: Iterable[Iterable[Any]]) -> "Topics":
        """This model with some topics joined, and their shares added up. Nothing is refitted.

        Parameters
        ----------
        topics : list of lists
            Each list, of numbers or names, becomes one topic at the lowest of its numbers. Later
            topics move down to close the gaps.

        Returns
        -------
        Topics

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).merged([[0, 2]]).k
        2
        """
        sets = list(topics) if isinstance(topics, Iterable) else [topics]
        if not all(isinstance(one, Iterable) and not isinstance(one, str) for one in sets):
            raise TermwiseError("Give a list of topics for each merge, as in [[0, 3], [5, 6]].")
        numbers = [self.labels.select(one).topics for one in sets]
        return Topics(merge(self._model, numbers)) if numbers else self

    def effects(
        self,
        formula: str | None = None,
        *,
        topics: Any = None,
        uncertainty: str | None = None,
        errors: str = "robust",
        cluster: Any = None,
        weights: Any = None,
        level: float = 0.95,
    ) -> pl.DataFrame:
        """How each covariate changes each topic's share.

        Parameters
        ----------
        formula : str, optional
            Over any columns of the metadata. By default, the model's own.
        topics : optional
            Show only these, by number or name. The q-values still correct for all.
        uncertainty : {"global", "local"}, optional
            Use R stm's method, which regresses draws of the shares, and understates effects.
        errors : {"robust", "classical"}
            "classical" gives R stm's errors and, on long texts, its method too.
        cluster, weights : str or sequence, optional
            A column's name or a value for each row: clusters, such as authors; survey weights.
            By default a column that names authors is the cluster; "none" turns that off.
        level : float
            Of the intervals.

        Returns
        -------
        polars.DataFrame
            `topic, covariate, estimate, std_error, low, high, p_value, q_value`; whether the effect
            is `stable` across refits; and its `unit`. Under an interaction, average effects lead.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3, "party").effects(topics=0)["covariate", "unit"].row(1)
        ('party[Labour]', 'against Green')
        """
        analysis = analysis_of(self._model, formula, uncertainty, errors, cluster, weights, level)
        return self._shown(analysis.effects(), topics)

    def predict(
        self,
        over: str,
        by: str | None = None,
        *,
        values: Any = None,
        topics: Any = None,
        **options: Any,
    ) -> pl.DataFrame:
        """Each topic's mean share if every document had one value of `over`, and kept its others.

        Parameters
        ----------
        over, by : str
            Columns of the formula. Each value of `over` is predicted at each level of `by`.
        values : sequence, optional
            Of `over`. By default every level, or up to 50 values across the range.
        topics, **options
            As in `effects`.

        Returns
        -------
        polars.DataFrame
            `topic, value`, `by` if given, `share, std_error, low, high`.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3, "party").predict("party", topics=0)["value"].to_list()
        ['Green', 'Labour', 'Tory']
        """
        analysis = analysis_of(self._model, **options)
        return self._shown(analysis.predictions(over, by, values), topics)

    def contrasts(
        self,
        over: str,
        by: str | None = None,
        *,
        values: Any = None,
        topics: Any = None,
        **options: Any,
    ) -> pl.DataFrame:
        """The differences between the shares that `predict` gives, with their intervals.

        Parameters
        ----------
        over, by : str
            Columns of the formula. Values of `over` are compared at each level of `by`.
        values : sequence, optional
            Each is set against each earlier one. By default every level, or a number's 10th and
            90th percentiles.
        topics, **options
            As in `effects`.

        Returns
        -------
        polars.DataFrame
            `topic, value, against`, `by` if given, and the figures of `effects`.

        Examples
        --------
        >>> topics = tw.fit_topics(corpus, 3, "party")
        >>> topics.contrasts("party", values=["Labour", "Tory"])["value", "against"].row(0)
        ('Tory', 'Labour')
        """
        analysis = analysis_of(self._model, **options)
        return self._shown(analysis.contrasts(over, by, values), topics)

    def draws(self, n: int = 20, seed: int = 0) -> pl.DataFrame:
        """Plausible shares for each document, for a regression that has shares as predictors.

        Parameters
        ----------
        n : int
            How many times to draw every document.
        seed : int
            Of the random numbers.

        Returns
        -------
        polars.DataFrame
            `draw`, from 1, and the columns of `document_topic`, which is their mean.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).draws(5).height
        900
        """
        drawn = enumerate(draw_shares(self._model, n, seed), 1)
        return pl.concat(
            self._share_table(theta, draw=np.full(len(theta), n)) for n, theta in drawn
        )

    def correlations(self, method: str = "shares") -> pl.DataFrame:
        """Which topics occur together.

        Parameters
        ----------
        method : {"shares", "model"}
            Correlate the documents' shares; or centred log shares under the prior, which is what
            remains once the covariates are accounted for.

        Returns
        -------
        polars.DataFrame
            `topic, other, correlation`, for every ordered pair.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).correlations().row(0)
        (0, 0, 1.0)
        """
        table = self._shown(diagnostics.correlations(self._model, method), None)
        if not self.names:
            return table
        return table.with_columns(other_name=self._name_of("other"))

    def wording(self, topics: Any = None, n: int = 20) -> pl.DataFrame:
        """The words that each level of the content covariate uses more, within a topic.

        Parameters
        ----------
        topics : optional
            Only these, by number or name.
        n : int
            Every word that holds is listed, and then others up to `n` for each level.

        Returns
        -------
        polars.DataFrame
            `topic, level, rank, term`; its `probability` there, and its `log_ratio` (base 2)
            against the other levels; the keywords' test's `q_value`, and whether it `holds`.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3, content="party").wording(0).columns[:4]
        ['topic', 'level', 'rank', 'term']
        """
        check_whole("n", n)
        return self._shown(wording_table(self._model, n), topics)

    def check(self, samples: int = 5, shuffles: int = 100, **options: Any) -> TopicCheck:
        """Refit to 90% samples and with a tenth fewer and more topics; and shuffle covariates.

        Parameters
        ----------
        samples, shuffles : int
            How many of each.
        **options
            `formula`, `cluster` and `weights`, as in `effects`.

        Returns
        -------
        TopicCheck
            It prints itself, and has the tables `table`, `effects` and `shuffles`.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3, "party").check(2, 10).table["samples"].to_list()
        [1.0, 1.0, 1.0]
        """
        check_whole("samples", samples)
        check_whole("shuffles", shuffles)
        has_effects = self.prevalence or options.get("formula")
        analysis = analysis_of(self._model, **options) if has_effects else None
        headings = topic_headings(self.labels, 3)
        return check(self._model, self._data(), analysis, headings, samples, shuffles)

    def dispersion(self) -> diagnostics.Dispersion:
        """How much more the counts vary than the model says, as R stm's `checkResiduals` tests.

        Returns
        -------
        Dispersion
            `dispersion`, which falls towards 1 as K comes to suffice; `p_value` and
            `degrees_of_freedom`.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).dispersion().dispersion < 2
        True
        """
        return diagnostics.dispersion(self._model, self._data())

    def transform(self, corpus: Any, prevalence: Any = None) -> pl.DataFrame:
        """New documents' shares. The topics stay fixed, and words are cut as the model's were.

        Parameters
        ----------
        corpus : Corpus, str or list of str
            The documents.
        prevalence : table, matrix or False, optional
            Their covariates; by default a corpus's metadata. With False, or for plain texts, each
            is taken to be an average document.

        Returns
        -------
        polars.DataFrame
            Like `document_topic`, with each document's `unknown_share` of words, stop words aside,
            and `mostly_unknown` where that is over half.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).transform("Zebras graze.")["mostly_unknown"].to_list()
        [True]
        """
        return transform.transform(self._model, corpus, prevalence)

    def with_corpus(self, corpus: Corpus) -> "Topics":
        """A saved model with its documents again, for coherence, quotations, `check` and metadata.

        Parameters
        ----------
        corpus : Corpus
            The one that it was fitted to.

        Returns
        -------
        Topics

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).save("model.termwise")
        >>> tw.load("model.termwise").with_corpus(corpus).documents(1).height
        3
        """
        return Topics(with_corpus(self._model, corpus))

    def save(self, path: PathLike) -> None:
        """Write a file for `termwise.load`, with no text and no metadata but the covariates.

        Parameters
        ----------
        path : str or path
            Where to write. It is never one of the inputs.

        Examples
        --------
        >>> tw.fit_topics(corpus, 3).save("model.termwise")
        """
        corpus = self._model.corpus
        as_saved(self._model).write(path, () if corpus is None else corpus.origin.files)

    def _data(self) -> TopicData:
        if self._model.data is None:
            raise TermwiseError(
                "That needs the documents, which a saved model does not hold. Give them too: as "
                "FILE on the command line, or by with_corpus()."
            )
        return self._model.data

    def _share_table(self, theta: Floats, **first: Any) -> pl.DataFrame:
        model = self._model
        return transform.share_table(
            first | {"row": model.rows}, model.metadata, theta, model.names
        )

    def _name_of(self, column: str) -> pl.Expr:
        return pl.col(column).replace_strict(self.names, default=None, return_dtype=pl.String)

    def _shown(self, table: pl.DataFrame, topics: Any) -> pl.DataFrame:
        """The rows of some topics, or of all, with their names if any topic has one."""
        if topics is not None:
            table = pl.concat(table.filter(topic=one) for one in self.labels.select(topics).topics)
        return table.with_columns(name=self._name_of("topic")) if self.names else table


def restore(saved: Saved) -> Topics:
    return Topics(from_saved(saved))
