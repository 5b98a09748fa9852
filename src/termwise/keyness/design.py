"""What is asked, and which documents answer it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.columns.tags import Tags
from termwise.corpus.corpus import Corpus
from termwise.keyness.along import Scale
from termwise.keyness.clusters import each_its_own, is_the_grouping
from termwise.keyness.contrasts import MIN_UNITS
from termwise.keyness.grouping import Grouping
from termwise.keyness.reference import Reference
from termwise.keyness.units import Labelling


@dataclass(frozen=True)
class Question:
    """The question in the user's words, for headings. A name is None where it does not apply."""

    by: str | None = None
    along: str | None = None
    tags: str | None = None
    against: str | None = None
    near: str | None = None
    adjust: str | None = None
    cluster: str | None = None
    assumed: bool = False  # the cluster was not given, but is a column that names authors
    crossing: bool = False  # some cluster has documents in several groups
    ordered: bool = False  # the groups are bins, numbers, dates or ordered categories
    per: str | None = None  # the unit of a trend: "year", "doubling", "10"


@dataclass(frozen=True)
class Study(Grouping):
    """Arrays have an entry for each document."""

    question: Question
    dropped: pl.DataFrame
    clusters: Ints | None = None
    covariates: Floats | None = None
    scale: Scale | None = None
    tags: Tags | None = None
    reference: Reference | None = None

    def corpora(self, corpus: Corpus) -> list[Corpus]:
        """The corpora through whose documents a labelling runs."""
        return [corpus] if self.reference is None else [corpus, self.reference.corpus]

    def labelling(self, family: range) -> Labelling:
        groups, clusters, covariates = self.codes(family), self.clusters, self.covariates
        if self.tags is not None:
            parent = self.tags.parent_places()[family.start]
            among = (self.membership == parent if parent >= 0 else self.membership >= 0).any(axis=0)
            groups = np.where(groups < 0, np.where(among, 1, -1), 0)
            others = self.tags.members[:, self.tags.held_equal(family.start)]
            sizes = others[among].sum(axis=0)
            others = others[:, (sizes >= MIN_UNITS) & (sizes < among.sum())]
            if others.size:
                covariates = np.hstack([others, *([] if covariates is None else [covariates])])
                covariates = covariates.astype(float)
        if self.question.assumed and clusters is not None and is_the_grouping(clusters, groups):
            clusters = None
        if self.reference is not None:
            other = self.reference.corpus
            groups = np.append(groups, np.ones(len(other), groups.dtype))
            if clusters is not None:
                clusters = np.append(clusters, clusters.max() + 1 + each_its_own(other))
        along = None if self.scale is None else self.scale.values
        against_list = self.reference is not None and self.reference.is_list
        return Labelling(groups, self.shown_in(family), clusters, covariates, along, against_list)
