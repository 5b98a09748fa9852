"""Find words, phrases and `prefix*` patterns in texts, by the corpus's own word rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import polars as pl

from termwise.base.arrays import Ints, Keys, writable
from termwise.corpus.search.hits import Hits
from termwise.corpus.search.trie import find_patterns
from termwise.text.scan import adjoining
from termwise.text.spans import Words
from termwise.text.tokens import Tokens, tokenise
from termwise.text.words import WordRules

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_LAST_LETTER = "\U0010ffff"
# Entries such as :D and *ism cannot be found, as their signs are in no word; and to find only their
# letters would count something else. This pattern sees an entry with each word replaced by "w".
_NOT_WORDS = re.compile(rb"^[^w]*[:;=<>^+%$]|[=<>^+%$][^w]*$|[*?]w")


@dataclass(frozen=True)
class Step:
    """One word of a pattern."""

    word: str
    is_prefix: bool
    after_mark: bool  # punctuation stands before it, as in "covid-19", so some may in a text


@dataclass(frozen=True)
class Patterns:
    """Lists of patterns, as a trie whose edges are the forms of a corpus. Node 0 is the root."""

    edges: Ints  # the columns that `trie` names, in order of key and then node
    keys: Keys  # the fingerprint of the form that each edge accepts
    lists: Ints  # in order of the node at which one of their patterns ends
    node_lists: Ints  # where each node's part of `lists` starts
    first_forms: Ints  # the corpus's forms with which a hit can start
    unusable: list[str]  # entries such as ":)", which can match nothing

    @classmethod
    def of(cls, lists: Sequence[Sequence[str]], rules: WordRules, forms: pl.Series) -> "Patterns":
        rules = replace(rules, dictionary=None)
        entries = [(place, entry) for place, one in enumerate(lists) for entry in one]
        patterns = _parse([entry for _, entry in entries], rules, forms)
        children: dict[tuple[int, Step], int] = {}
        ends, unusable = [], []
        for (place, entry), steps in zip(entries, patterns, strict=True):
            node = 0
            for step in steps:
                node = children.setdefault((node, step), len(children) + 1)
            ends.append((node, place))
            unusable += [] if steps else [entry]
        edges = pl.DataFrame(
            [(node, child, *vars(step).values()) for (node, step), child in children.items()],
            {"node": pl.Int64, "child": pl.Int64, **Step.__annotations__},
            orient="row",
        )
        edges = _with_forms(edges, rules, forms).sort("key", "node")
        nodes, own_lists = np.array(sorted(ends)).T.copy()
        return cls(
            edges.select("node", "child", "after_mark").cast(pl.Int64).to_numpy(order="c"),
            edges["key"].to_numpy(),
            own_lists,
            nodes.searchsorted(np.arange(len(children) + 2)),
            edges.filter(node=0)["form"].to_numpy(),
            unusable,
        )

    def find(self, tokens: Tokens) -> Hits:
        """Every hit, with its list's number as the term.

        A hit that lies within another of the same list, as "tax" does in "income tax", is left out.
        """
        forms = np.ascontiguousarray(tokens.numbers[:, 0])
        adjoins = adjoining(tokens.written.data, tokens.written.spans)
        ranges = np.column_stack([self.keys.searchsorted(tokens.keys, side) for side in _SIDES])
        edges, lists, node_lists = writable(self.edges, self.lists, self.node_lists)
        room = 3 * len(forms)
        while True:
            hits = np.empty((4, room), np.int64)
            size = find_patterns(
                forms, tokens.bounds, adjoins, edges, ranges, lists, node_lists, hits
            )
            if size <= room:
                return Hits(*hits[:, :size])
            room = size


def _parse(entries: list[str], rules: WordRules, forms: pl.Series) -> list[list[Step]]:
    """Cut each entry into words as the texts were cut."""
    if rules.own_tokens:  # of which one may hold a space
        whole = set(forms.filter(forms.is_in(entries))) if rules.ngrams == 1 else set()
        cut = [[entry] if entry in whole else entry.split() for entry in entries]
        return [[Step(w.rstrip("*") or w, w[1:].endswith("*"), False) for w in one] for one in cut]
    typed = pl.Series(
        [entry.encode(errors="replace").decode() for entry in entries], dtype=pl.String
    )
    tokens = tokenise(typed, replace(rules, ngrams=1, segment=None, drop=frozenset()))
    data, spans = tokens.written.data, tokens.written.spans
    words = tokens.forms.take(tokens.numbers[:, 0]).series()
    after_mark = ~np.roll(adjoining(data, spans), 1)
    after_mark[tokens.bounds[:-1]] = False
    steps = list(map(Step, words, (data[spans[:, 1]] == ord("*")).tolist(), after_mark.tolist()))
    patterns: list[list[Step]] = [[] for _ in entries]
    for text, (start, stop) in zip(tokens.texts, pairwise(tokens.bounds), strict=True):
        cuts = [tokens.text_starts[text], *spans[start:stop].ravel(), tokens.text_starts[text + 1]]
        gaps = b"w".join(data[a:b].tobytes() for a, b in zip(cuts[::2], cuts[1::2], strict=True))
        patterns[text] = [] if _NOT_WORDS.search(gaps) else steps[start:stop]
    return patterns


def _with_forms(edges: pl.DataFrame, rules: WordRules, forms: pl.Series) -> pl.DataFrame:
    """A row for each form that an edge accepts: those of the same term, or with its prefix."""

    def terms(words: pl.Series) -> pl.Series:
        # A stop word is no term, and matches only itself.
        return rules.keys(words).fill_null(" " + words).alias("term")

    known = pl.DataFrame({"spelling": forms}).with_row_index("form")
    whole, prefixes = edges.filter(~pl.col("is_prefix")), edges.filter("is_prefix")
    matched = [
        whole.with_columns(terms(whole["word"])).join(known.with_columns(terms(forms)), "term")
    ]
    if prefixes.height:
        known, words = known.sort("spelling"), prefixes["word"]
        low, high = (known["spelling"].search_sorted(one) for one in (words, words + _LAST_LETTER))
        places = prefixes.with_columns(place=pl.int_ranges(low, high)).explode("place")
        matched.append(
            places.join(known.with_row_index("place").cast({"place": pl.Int64}), "place")
        )
    table = pl.concat(
        one.select("node", "child", "after_mark", "form", "spelling") for one in matched
    )
    keys = Words.from_series(table["spelling"]).fingerprints()
    return table.drop("spelling").with_columns(key=keys)
