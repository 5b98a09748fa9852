"""Walk a trie of patterns from each word of some texts."""

import numpy as np

from termwise.base.arrays import Bools, Ints
from termwise.base.compiled import kernel

NODE, CHILD, AFTER_MARK = range(3)  # the columns of `edges`


@kernel
def find_patterns(
    forms: Ints,
    bounds: Ints,
    adjoins: Bools,
    edges: Ints,
    form_edges: Ints,
    lists: Ints,
    node_lists: Ints,
    hits: Ints,
) -> int:
    """Fill the four rows of `hits` with list, document, first word and last, while there is room.

    Gives the number of hits. Row f of `form_edges` is the range of `edges` that accept form f, in
    order of node. The lists that end at node n are `lists[node_lists[n] : node_lists[n + 1]]`.
    """
    nodes, children = np.empty(len(node_lists), np.int64), np.empty(len(node_lists), np.int64)
    latest = np.empty((lists.max() + 1, 3), np.int64)  # each list's last hit: first, last, place
    latest[:] = -1
    size = 0
    for document in range(len(bounds) - 1):
        for first in range(bounds[document], bounds[document + 1]):
            nodes[0], alive, last = 0, 1, first
            while alive > 0 and last < bounds[document + 1] and forms[last] >= 0:
                reached, adjoins_last = 0, last == first or adjoins[last - 1]
                for path in range(alive):
                    edge, stop = form_edges[forms[last], 0], form_edges[forms[last], 1]
                    while edge < stop and edges[edge, NODE] <= nodes[path]:
                        may_follow = adjoins_last or edges[edge, AFTER_MARK] > 0
                        if edges[edge, NODE] == nodes[path] and may_follow:
                            children[reached] = edges[edge, CHILD]
                            reached += 1
                        edge += 1
                for path in range(reached):
                    nodes[path] = node = children[path]
                    for end in range(node_lists[node], node_lists[node + 1]):
                        own = lists[end]
                        if last <= latest[own, 1]:  # it lies within that hit
                            continue
                        if first > latest[own, 0]:  # or else it takes the place of a shorter one
                            latest[own, 0], latest[own, 2] = first, size
                            size += 1
                        latest[own, 1], place = last, latest[own, 2]
                        if place < hits.shape[1]:
                            hits[0, place], hits[1, place] = own, document
                            hits[2, place], hits[3, place] = first, last
                alive, last = reached, last + 1
    return size
