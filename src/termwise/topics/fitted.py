"""The plain data that a fit hands over, and that a saved file holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats, Ints
from termwise.columns.formulas.design import Design
from termwise.corpus.corpus import Corpus
from termwise.labels.content import ContentEffects
from termwise.text.words import WordRules
from termwise.topics.data import TopicData
from termwise.topics.effects.clusters import Clusters
from termwise.topics.estimate import Settings
from termwise.topics.model import Model


@dataclass(frozen=True)
class Deferred:
    """An array that takes a while to find, so it is found when first needed."""

    find: Callable[[], Floats]

    @cached_property
    def values(self) -> Floats:
        return self.find()


@dataclass(frozen=True)
class Content:
    """The covariate that changes the topics' wording."""

    column: str
    levels: list[str]
    codes: Ints  # each document's place in `levels`
    kappa: dict[str, Floats]  # "topic", "level" and "interaction", each with words last
    q_values: Deferred  # levels × topics × words: of the level using the word more in the topic


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FittedModel:
    """A topic model's numbers. `Topics` is what users see of it.

    The fields are of the topics as they were fitted. The properties are of the topics as the user
    has merged them: topic k is the sum of the fitted topics `groups[k]`.
    """

    parameters: Model
    groups: list[list[int]]
    names: tuple[str | None, ...]  # of the groups
    content: Content | None
    seeds: dict[str, list[str]]  # the terms that each seeded topic was given

    vocabulary: list[str]
    keys: list[str]  # as `Corpus.keys`
    rules: WordRules
    word_counts: Ints

    rows: Ints  # each document's number in the input, from 1
    fitted_theta: Floats  # documents × topics
    unshrunk: Floats | None  # likewise; None in a file of format 1
    mean_covariance: Floats | None  # of η under the documents' posteriors; None on short texts
    local_moments: Deferred
    draw_seeds: Ints  # from the documents' hashes
    metadata: pl.DataFrame
    covariates: pl.DataFrame  # the columns that the formula uses, as numbers, dates or labels
    design: Design
    authors: Clusters | None  # where the metadata has a column of them
    dropped: pl.DataFrame  # each other row, with its reason

    # Without refits, these three are None.
    stability: Floats | None  # the share of refits in which each topic came back
    word_stability: Floats | None  # topics × words: likewise, for a word in its topic
    refit_mixing: Floats | None  # refits × topics × topics; see `unshrunk.mixing`

    bounds: tuple[float, ...]  # at each iteration, and at the end
    converged: bool
    repaired: int  # documents whose Hessian was at some step not positive definite
    description: str  # of what was read and left out
    notes: tuple[str, ...]

    # A model opened from a file has none of these.
    corpus: Corpus | None = None
    positions: Ints | None = None  # of the documents in the corpus
    data: TopicData | None = None
    settings: Settings | None = None

    @property
    def is_merged(self) -> bool:
        return len(self.groups) < len(self.parameters.topics)

    def merged(self, values: Floats) -> Floats:
        """Add up the last axis, which runs over the fitted topics, within each group."""
        if not self.is_merged:
            return values
        return np.stack([values[..., group].sum(axis=-1) for group in self.groups], axis=-1)

    def mixed(self, values: Floats) -> Floats:
        """Average the first axis, which runs over the fitted topics, by the topics' sizes."""
        if not self.is_merged:
            return values
        sizes = self.fitted_theta.sum(axis=0)
        return np.stack([np.average(values[group], 0, sizes[group]) for group in self.groups])

    @cached_property
    def theta(self) -> Floats:
        return self.merged(self.fitted_theta)

    @cached_property
    def topic_word(self) -> Floats:
        return self.mixed(self.parameters.topics)

    @property
    def level_topics(self) -> Floats | None:
        """Levels × topics × words."""
        by_level = self.parameters.level_topics
        return None if by_level is None else np.stack([self.mixed(topics) for topics in by_level])

    @property
    def recurring_words(self) -> Bools | None:
        """Topics × words: whether the word stayed with the topic in half of the refits or more."""
        return None if self.word_stability is None else self.mixed(self.word_stability) >= 0.5

    @property
    def content_effects(self) -> ContentEffects | None:
        if self.content is None:
            return None
        kappa = self.content.kappa
        interaction = np.stack([self.mixed(one) for one in kappa["interaction"]])
        return ContentEffects(
            self.content.levels, self.mixed(kappa["topic"]), kappa["level"], interaction
        )

    @property
    def topic_stability(self) -> Floats | None:
        """A merged topic is taken to be as stable as the least stable of its parts."""
        if self.stability is None:
            return None
        return np.array([self.stability[group].min() for group in self.groups])

    @cached_property
    def columns(self) -> pl.DataFrame:
        """Every column that a formula, `cluster` or `weights` can name."""
        return pl.DataFrame({**self.metadata.to_dict(), **self.covariates.to_dict()})
