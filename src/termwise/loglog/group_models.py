"""A log-log model for each class of documents, and each document's likelihood under each.

Classes share alpha and the length exponent. A class's beta for a word has a normal prior around
the pooled beta. Every function of a log scale is read from a table, by straight lines.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.compiled import helper, kernel
from termwise.base.executor import blocks, run_each, stream
from termwise.loglog.bands import Bands, fit_shape
from termwise.loglog.fit import weighted_tally
from termwise.loglog.model import LogLogModel
from termwise.loglog.probability import log_step, log_step_slope, log_zero, score
from termwise.loglog.tables import Nodes, table_counts, table_rows

_STEP = 1 / 32
_POOLED_SPREAD = 3.0  # wide enough only to steady the search
_RUN_CELLS = 100_000
_BLOCK_DOCUMENTS = 512


@dataclass(frozen=True, eq=False)
class GroupModels:
    """Models 0 to K-1 are those of the K classes; model K + c is that of all classes but c."""

    shape: LogLogModel  # whose alpha and length exponent all share
    words: Ints  # the columns that occurred in fitting; any other says nothing of the class
    beta: Floats  # (words, models), in single precision
    nodes: Nodes
    node_words: Floats  # (models, nodes): how many words have their beta at each node

    def log_likelihood(self, counts: Sparse, lengths: Ints) -> Floats:
        """Documents × models, for a checked matrix of `words`."""
        tail = self.shape.tail
        log_lengths = np.log(np.maximum(lengths, 1))
        # The likelihood of no word at all is smooth in the log length.
        sizes = Nodes.covering(log_lengths.min(), log_lengths.max(), 1 / 8)
        log_scales = self.nodes.values + self.shape.length_exponent * sizes.values[:, None]
        zero = log_zero(np.exp(sizes.values[:, None]), log_scales, tail)
        totals = sizes.look_up(np.einsum("ln,mn->lm", zero, self.node_words), log_lengths)
        totals[lengths == 0] = 0

        wide = Nodes.covering(log_scales.min(), log_scales.max(), _STEP)
        distinct, rows = table_rows(counts.data)
        table = log_step(distinct[:, None], wide.values, tail)
        table = _with_changes(table - table[0])
        offsets = wide.position(self.shape.length_exponent * log_lengths)
        bounds, words = counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False)

        def add_up(block: slice) -> None:
            own = bounds[block.start : block.stop + 1]
            _add_cells(table, self.beta, offsets[block], own, words, rows, totals[block])

        run_each(add_up, blocks(len(lengths), _BLOCK_DOCUMENTS))
        return totals


def fit_groups(
    counts: Sparse,
    lengths: Ints,
    labels: Ints,
    weights: Floats,
    n_classes: int,
    spread: float,
    shape: LogLogModel | float | None,
) -> GroupModels:
    """Fit a checked matrix, whose rows have `labels` from 0 and `weights` above 0.

    `spread` is the prior's standard deviation. `shape` is a model whose shared parameters to
    keep; or else the length exponent, which None leaves to be learned.
    """
    bands = Bands.of(lengths, weights=weights)
    sizes = np.bincount(labels, weights, n_classes).astype(float)
    n_bands, filled = len(bands.lengths), lengths > 0
    strata = labels * n_bands + bands.of_document  # of no meaning where a row has no cells
    documents = np.bincount(strata[filled], weights[filled], n_classes * n_bands)
    tally = weighted_tally(counts, strata, weights)
    words = np.flatnonzero(tally.sizes)
    if not isinstance(shape, LogLogModel):
        shape = fit_shape(tally, np.tile(bands.lengths, n_classes), documents, words, shape)

    tail, shifts = shape.tail, shape.length_exponent * np.log(bands.lengths)
    nodes = bands.beta_nodes(tail, shape.length_exponent, _STEP)
    at_nodes = bands.lengths[:, None], nodes.values + shifts[:, None], tail
    by_class = np.vstack([documents.reshape(n_classes, n_bands), bands.documents])  # and pooled
    zero_slopes = _with_changes(np.einsum("cb,bn->cn", by_class, score(0, *at_nodes)))
    # How many documents would hold a word at each node.
    frequencies = np.einsum("b,bn->n", bands.documents, -np.expm1(log_zero(*at_nodes)))
    frequencies = np.maximum.accumulate(frequencies)

    wide = Nodes.covering(nodes.values[0] + shifts[0], nodes.values[-1] + shifts[-1], _STEP)
    offsets = np.tile(wide.position(nodes.values[0] + shifts), n_classes)
    distinct = table_counts(counts.data)
    slopes = log_step_slope(distinct[:, None], np.exp(wide.values), tail)
    tables = zero_slopes, _with_changes(slopes - slopes[0]), offsets
    # A word that a class lacks settles where the zeros' pull down equals the prior's pull up.
    places = np.arange(len(frequencies) - 1.0)
    balances = np.maximum.accumulate(places - zero_slopes[:-1, :-1, 0] * spread**2 / _STEP, axis=1)
    absent = _with_changes(np.column_stack([np.interp(places, b, places) for b in balances]), 0)
    beta = np.empty((len(words), 2 * n_classes), np.float32)

    def fit_run(run: Ints) -> Floats:
        cells, first = tally.cells(run), np.searchsorted(words, run[0])
        starts = np.interp(cells.sums(cells.documents), frequencies[:-2], places[:-1])
        positions = np.empty((len(run), 2 * n_classes))
        node_words = np.zeros((2 * n_classes, len(frequencies)))
        each_cell = cells.strata, np.searchsorted(distinct, cells.counts), cells.documents
        _fit_words(tables, each_cell, cells.bounds, starts, spread, absent, positions)
        _add_complements(frequencies, sizes, positions, node_words)
        positions *= _STEP
        np.add(positions, nodes.values[0], out=beta[first : first + len(run)])
        return node_words

    node_words = reduce(np.add, stream(fit_run, tally.runs(words, _RUN_CELLS)))
    return GroupModels(shape, words, beta, nodes, node_words)


def _with_changes(values: Floats, axis: int = -1) -> Floats:
    """A table with each entry's change to the next node beside it, on a new last axis."""
    return np.stack([values, np.diff(values, axis=axis, append=values.take([-1], axis))], axis=-1)


@helper
def _posterior_mode(
    tables: tuple[Floats, Floats, Floats],
    cells: tuple[Ints, Ints, Ints],
    first: int,
    last: int,
    label: int,
    centre: float,
    spread: float,
) -> float:
    """The mode of one beta, in units of nodes, by Newton steps inside a bracket."""
    zero_slopes, cell_slopes, offsets = tables
    strata, rows, documents = cells
    at, low, high, pull = centre, 0.0, zero_slopes.shape[1] - 2.0, _STEP / spread**2
    for _ in range(60):
        node = int(at)
        curvature = zero_slopes[np.uint64(label), np.uint64(node), 1]
        slope = zero_slopes[np.uint64(label), np.uint64(node), 0] + (at - node) * curvature
        for cell in range(np.uint64(first), np.uint64(last)):
            there, row = at + offsets[np.uint64(strata[cell])], np.uint64(rows[cell])
            node = int(there)
            change = cell_slopes[row, np.uint64(node), 1]
            slope += documents[cell] * (
                cell_slopes[row, np.uint64(node), 0] + (there - node) * change
            )
            curvature += documents[cell] * change
        slope -= pull * (at - centre)
        low, high = (at, high) if slope > 0 else (low, at)
        step = min(max(slope / (pull + abs(curvature)), -0.5 / _STEP), 0.5 / _STEP)
        at = at + step if low <= at + step <= high else (low + high) / 2
        if abs(step) < 0.5:
            break
    return at


@kernel
def _fit_words(
    tables: tuple[Floats, Floats, Floats],
    cells: tuple[Ints, Ints, Ints],
    bounds: Ints,
    starts: Floats,
    spread: float,
    absent: Floats,
    positions: Floats,
) -> None:
    """Each word's pooled beta, and from it each class's. Cells come sorted by class."""
    n_classes, strata = len(tables[0]) - 1, cells[0]
    n_bands = len(tables[2]) // n_classes
    for word in range(len(starts)):
        last, end = bounds[word], bounds[word + 1]
        pooled = _posterior_mode(tables, cells, last, end, n_classes, starts[word], _POOLED_SPREAD)
        node = int(pooled)
        for label in range(n_classes):
            first = last
            while last < end and strata[np.uint64(last)] < (label + 1) * n_bands:
                last += 1
            if first < last:
                at = _posterior_mode(tables, cells, first, last, label, pooled, spread)
            else:
                at = absent[node, label, 0] + (pooled - node) * absent[node, label, 1]
            positions[word, label] = at


@kernel
def _add_complements(
    frequencies: Floats, sizes: Floats, positions: Floats, node_words: Floats
) -> None:
    """Place each complement where as many documents hold the word as in the other classes."""
    n_classes, n_documents = len(sizes), 0.0
    for size in sizes:
        n_documents += size
    for word in range(len(positions)):
        total = 0.0
        for label in range(n_classes):
            node = int(positions[word, label])
            share = positions[word, label] - node
            own = sizes[label] * (
                frequencies[node] + share * (frequencies[node + 1] - frequencies[node])
            )
            positions[word, n_classes + label], total = own, total + own
        node = int(positions[word, 0])
        for label in range(n_classes):
            rest = (total - positions[word, n_classes + label]) / max(n_documents - sizes[label], 1)
            while node > 0 and frequencies[node] > rest:  # the last class's node is seldom far off
                node -= 1
            while node < len(frequencies) - 3 and frequencies[node + 1] < rest:
                node += 1
            share = (rest - frequencies[node]) / max(
                frequencies[node + 1] - frequencies[node], 1e-300
            )
            positions[word, n_classes + label] = node + min(max(share, 0.0), 1.0)
        for model in range(2 * n_classes):
            node = int(positions[word, model])
            node_words[model, np.uint64(node)] += node + 1 - positions[word, model]
            node_words[model, np.uint64(node + 1)] += positions[word, model] - node


@kernel
def _add_cells(
    table: Floats,
    beta: Floats,
    offsets: Floats,
    bounds: Ints,
    words: Ints,
    rows: Ints,
    totals: Floats,
) -> None:
    """Add log P(count) - log P(0) for each cell and model."""
    for document in range(len(offsets)):
        offset = offsets[document]
        for cell in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
            word, row = np.uint64(words[cell]), np.uint64(rows[cell])
            for model in range(beta.shape[1]):
                at = offset + beta[word, model] / _STEP
                node = int(at)
                change = table[row, np.uint64(node), 1]
                totals[document, model] += table[row, np.uint64(node), 0] + (at - node) * change
