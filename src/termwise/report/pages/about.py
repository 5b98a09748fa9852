"""What a page says of the texts, and of how they were read."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from termwise.base.display import counted
from termwise.corpus.corpus import Corpus
from termwise.report.methods import methods, references
from termwise.report.views import Page, origin_of
from termwise.text.languages import NAMES


def shared_context(
    result: Any,
    page: Page,
    title: str | None,
    settings: Mapping[str, Any],
    options: Mapping[str, Any],
) -> dict[str, Any]:
    """What every page shows. A private one withholds the values by which rows were kept."""
    corpus, private = origin_of(result)[0], is_private(options)
    source = f" in {corpus.origin.name}" if corpus is not None and corpus.origin.name else ""
    given = {name: value for name, value in settings.items() if value is not None}
    if corpus is not None and corpus.origin.where:
        given["Rows kept"] = "by a condition that is withheld" if private else corpus.origin.where
    removed = [] if corpus is None else _removed(corpus, private)
    paragraph = methods(result, **options)
    return {
        "title": page.context["subject"] + source if title is None else title,
        "summary": result.summary(),
        "notes": [note for note in result.notes if not (private and "`where=" in note)],
        "settings": given | page.context.get("settings", {}) | _word_settings(corpus),
        "removed": removed,
        "methods": paragraph,
        "references": references(paragraph),
        "quoted": _quoted(page, removed),
    }


def is_private(options: Mapping[str, Any]) -> bool:
    return options.get("excerpts") == 0


def in_parts(
    text: str, spans: Iterable[Sequence[int]], cut_before: bool = False, cut_after: bool = False
) -> list[str]:
    """`text` cut so that every second part is a span. A browser counts offsets in another way."""
    cuts = [0, *(end for span in spans for end in span), len(text)]
    parts = [text[start:end] for start, end in pairwise(cuts)]
    parts[0] = "…" * cut_before + parts[0]
    parts[-1] += "…" * cut_after
    return parts


def _removed(corpus: Corpus, private: bool) -> list[dict[str, Any]]:
    return (corpus.removed_totals if private else corpus.removed).to_dicts()


def _quoted(page: Page, removed: list[dict[str, Any]]) -> str:
    """How much of the texts the page has, as in "12 documents"; empty if it has none."""
    amounts = {
        "document": page.tables["quotes"]["row"].n_unique() if "quotes" in page.tables else 0,
        "repeated passage": sum(row["passage"] is not None for row in removed),
    }
    return " and ".join(counted(amount, noun) for noun, amount in amounts.items() if amount)


def _word_settings(corpus: Corpus | None) -> dict[str, str]:
    if corpus is None:
        return {}
    if not corpus.has_texts:
        return {"Words": "given as counts"}
    rules = corpus.rules
    return {
        "Words": "cut by the user" if rules.own_tokens else "cut by termwise, in lower case",
        "Language": NAMES[rules.language].title() if rules.language else "none given",
        "Stemming": "lemmas" if rules.lemmas else "Snowball" if rules.stemmer else "none",
        "Longest term": counted(rules.ngrams, "word"),
        "Numbers": "kept" if rules.numbers else "removed",
        **({"Passages": f"about {counted(rules.segment, 'word')}"} if rules.segment else {}),
    }
