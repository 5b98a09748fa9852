"""The log-likelihood of a matrix of counts, under any law of a word's count in a document.

It is that of every count being 0, plus what each non-zero cell changes. The first part is smooth in
a document's length, so it is worked out at a few lengths only.
"""

from typing import Protocol

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.executor import blocks, run_each, stream
from termwise.loglog.tables import Nodes

_BLOCK_CELLS = 32_768


class Law(Protocol):
    def log_zeros(self, lengths: Floats) -> Floats:
        """log P(0), words × lengths."""

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        """log P(count) - log P(0), for cells given one by one."""


def log_likelihoods(
    law: Law, counts: Sparse, lengths: Ints, step: float = 0.3
) -> tuple[Floats, Floats]:
    """The sums by document and by word. `step` is between the log lengths worked out."""
    nodes, weights = length_nodes(lengths, step)
    by_node, by_word = np.empty(len(weights)), np.zeros(counts.shape[1])
    parts = blocks(len(weights), _BLOCK_CELLS // len(by_word) + 4)
    tables = stream(law.log_zeros, [np.exp(nodes.values[part]) for part in parts])
    for part, table in zip(parts, tables, strict=True):
        by_node[part] = np.einsum("wl->l", table)
        by_word += np.einsum("wl,l->w", table, weights[part])
    by_document = nodes.look_up(by_node[:, None], np.log(np.maximum(lengths, 1)))[:, 0]
    owners = np.repeat(np.arange(len(lengths)), np.diff(counts.indptr))

    def change(cells: slice) -> Floats:
        cell_lengths = lengths[owners[cells]].astype(float)
        return law.log_change(counts.indices[cells], cell_lengths, counts.data[cells])

    changes = np.concatenate([np.empty(0), *run_each(change, blocks(counts.nnz, _BLOCK_CELLS))])
    return (
        by_document * (lengths > 0) + np.bincount(owners, changes, len(lengths)),
        by_word + np.bincount(counts.indices, changes, len(by_word)),
    )


def length_nodes(lengths: Ints, step: float) -> tuple[Nodes, Floats]:
    """Nodes in log length, and weights with which they stand for all documents that have words."""
    distinct, documents = np.unique(lengths[lengths > 0], return_counts=True)
    nodes = Nodes.covering(0, np.log(lengths.max(initial=1)), step)
    each = nodes.look_up(np.eye(len(nodes.values)), np.log(distinct))
    return nodes, np.einsum("dn,d->n", each, documents)
