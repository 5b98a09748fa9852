"""What a page says of the texts, and of how they were read."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from termwise.base.display import counted
from termwise.corpus.corpus import Corpus
from termwise.report.views import Page, origin_of
from termwise.text.languages import NAMES


def described(
    result: Any, page: Page, title: str | None, settings: Mapping[str, Any], private: bool
) -> dict[str, Any]:
    """What every page shows. A `private` one withholds the values by which rows were kept."""
    corpus, _ = origin_of(result)
    source = f" in {corpus.origin.name}" if corpus is not None and corpus.origin.name else ""
    given = {name: value for name, value in settings.items() if value is not None}
    if private and "Rows kept" in given:
        given["Rows kept"] = "by a condition that this page withholds"
    return {
        "title": page.context["subject"] + source if title is None else title,
        "summary": result.summary(),
        "notes": [note for note in result.notes if not (private and "`where=" in note)],
        "settings": given | page.context.get("settings", {}) | _word_settings(corpus),
        "quoted": page.tables["quotes"]["row"].n_unique() if "quotes" in page.tables else 0,
    }


def in_parts(text: str, spans: Iterable[Sequence[int]]) -> list[str]:
    """`text` cut so that every second part is a span. A browser counts offsets in another way."""
    cuts = [0, *(end for span in spans for end in span), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def _word_settings(corpus: Corpus | None) -> dict[str, str]:
    if corpus is None:
        return {}
    if not corpus.has_texts:
        return {"Words": "given as counts"}
    rules = corpus.rules
    return {
        "Words": "cut by the user" if rules.own_tokens else "cut by termwise, in lower case",
        "Language": NAMES[rules.language].title() if rules.language else "none given",
        "Stemming": "Snowball" if rules.stemmer else "none",
        "Longest term": counted(rules.ngrams, "word"),
        "Numbers": "kept" if rules.numbers else "removed",
        **({"Passages": f"about {counted(rules.segment, 'word')}"} if rules.segment else {}),
    }
