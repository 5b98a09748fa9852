"""Units of evidence: documents, or each cluster's documents in one group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.ragged import dense_ranks
from termwise.keyness.damping import merge_strata
from termwise.loglog.cells import Cells

_BAND_WIDTH = 0.125  # in log length
_VERY_LONG = 8  # times its group's mean length, at which a unit has half the weight


@dataclass(frozen=True)
class Labelling:
    """What one comparison knows of each document."""

    groups: Ints  # from 0, or -1 to leave the document out
    shown: Ints  # the groups to test, each against all the others
    clusters: Ints | None = None
    covariates: Floats | None = None  # documents × columns to hold equal, without an intercept
    along: Floats | None = None  # a number to test in place of the groups, its high and low sides
    against_list: bool = False  # group 1 is a frequency list


@dataclass(frozen=True)
class Units:
    """Units in strata, which are sorted by group. Their order never depends on that of the rows.

    Documents that agree in all but a little of their length share a stratum, so that a tally by
    strata levels off as a corpus grows. With clusters, each stratum is one unit.
    """

    of_document: Ints  # -1 where it is left out
    groups: Ints
    sizes: Ints  # the units in each stratum
    lengths: Floats  # the mean length of those units
    clusters: Ints | None
    patterns: Ints  # strata with the same pattern have the same cluster and covariates
    covariates: Floats | None
    along: Floats | None

    @classmethod
    def of(cls, labelling: Labelling, lengths: Ints) -> "Units":
        used = np.flatnonzero(labelling.groups >= 0)
        groups, lengths = labelling.groups[used], np.maximum(lengths[used], 1)
        columns = [one[used] for one in (labelling.covariates, labelling.along) if one is not None]
        kinds = _number_rows(np.column_stack(columns)) if columns else np.zeros_like(groups)
        if labelling.clusters is None:
            strata, first = _combine(
                groups, kinds, (np.log(lengths) / _BAND_WIDTH).astype(np.int16)
            )
            sizes, clusters, patterns = np.bincount(strata), None, kinds[first]
        else:
            strata, first = _combine(groups, labelling.clusters[used])
            sizes, patterns = np.ones_like(first), np.arange(len(first))
            clusters = np.unique(labelling.clusters[used[first]], return_inverse=True)[1]
        words = np.bincount(strata, lengths)

        def means(values: Floats) -> Floats:
            if clusters is None:
                return values[used[first]]
            # Equal rows are pooled first, so that the sums run in a fixed order.
            pieces, one_of = _combine(strata, kinds)
            shares = np.bincount(pieces, lengths) / words[strata[one_of]]
            weighted = (values[used[one_of]].T * shares).T
            return np.add.reduceat(weighted, changes(strata[one_of]))

        of_document = np.full(len(labelling.groups), -1, np.int32)
        of_document[used] = strata
        covariates, along = (
            None if one is None else means(one) for one in (labelling.covariates, labelling.along)
        )
        groups = groups[first].astype(np.int64)
        return cls(of_document, groups, sizes, words / sizes, clusters, patterns, covariates, along)

    @cached_property
    def documents(self) -> Ints:
        return np.bincount(self.of_document[self.of_document >= 0])

    @cached_property
    def group_words(self) -> Floats:
        return np.bincount(self.groups, self.sizes * self.lengths).astype(float)

    @cached_property
    def weights(self) -> Floats:
        """Near 1, but less for a unit many times as long as is usual in its group."""
        usual = self.group_words / np.bincount(self.groups, self.sizes)
        return 1 / (1 + self.lengths / (_VERY_LONG * usual[self.groups]))

    @cached_property
    def exposures(self) -> Floats:
        """Each stratum's weighted words. Under the null, its counts are in proportion."""
        return self.sizes * self.lengths * self.weights

    @cached_property
    def crossing(self) -> bool:
        """Whether some cluster has documents in several groups."""
        return self.clusters is not None and bool(self.clusters.max() + 1 < len(self.clusters))

    def merge(self, cells: Cells) -> Cells:
        """Cells of documents as cells of units."""
        return cells if self.clusters is None else by_cluster(cells)[0]


def by_cluster(cells: Cells) -> tuple[Cells, Ints, Ints]:
    """A cell for each word and stratum; its documents' sum of squared counts; and their number."""
    bounds, merged = np.zeros_like(cells.bounds), np.empty((4, len(cells.counts)), np.int64)
    merge_strata(cells.bounds, cells.strata, cells.counts, cells.documents, bounds, merged)
    strata, counts, squares, holders = merged[:, : bounds[-1]]
    ones = np.ones(len(strata), np.uint32)
    return Cells(cells.words, bounds, strata, counts, ones), squares, holders


def changes(*columns: Ints) -> Ints:
    """The positions at which any of some parallel arrays takes a new value, 0 among them."""
    differs = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.append(0, np.flatnonzero(differs) + 1)


def numbered(values: pl.Series) -> Ints:
    """Each value's place among the distinct ones, in sorted order; -1 for a null."""
    return values.rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1


def _combine(*columns: Ints) -> tuple[Ints, Ints]:
    """Number the combinations that occur, in sorted order; also gives one position of each."""
    sizes = [int(column.max()) + 1 for column in columns]
    distinct, numbers = dense_ranks(np.ravel_multi_index(columns, sizes))
    positions = np.empty(len(distinct), np.int64)
    positions[numbers] = np.arange(len(numbers))
    return numbers, positions


def _number_rows(matrix: Floats) -> Ints:
    return numbered(pl.DataFrame(matrix, orient="row").hash_rows())
