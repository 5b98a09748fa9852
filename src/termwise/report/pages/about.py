"""What a page says of the texts, and of how they were read."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from termwise.base.display import counted
from termwise.corpus.corpus import Corpus
from termwise.text.languages import NAMES


def has_texts(corpus: Corpus | None) -> bool:
    return corpus is not None and corpus.origin.batches is not None


def in_parts(text: str, spans: Iterable[Sequence[int]]) -> list[str]:
    """`text` cut so that every second part is a span. A browser counts offsets in another way."""
    cuts = [0, *(end for span in spans for end in span), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def heading(subject: str, corpus: Corpus | None) -> str:
    name = None if corpus is None else corpus.origin.name
    return f"{subject} in {name}" if name else subject


def word_settings(corpus: Corpus | None) -> dict[str, str]:
    if corpus is None:
        return {}
    if not has_texts(corpus):
        return {"Words": "given as counts"}
    rules = corpus.rules
    stop_words = len(rules.stop_words | rules.own_stop_words)
    return {
        "Words": "cut by the user" if rules.own_tokens else "cut by termwise, in lower case",
        "Language": NAMES[rules.language].title() if rules.language else "none given",
        "Stemming": "Snowball" if rules.stemmer else "none",
        "Stop list": counted(stop_words, "word") if stop_words else "none",
        "Longest term": counted(rules.ngrams, "word"),
        "Numbers": "kept" if rules.numbers else "removed",
        **({"Passages": f"about {counted(rules.segment, 'word')}"} if rules.segment else {}),
    }
