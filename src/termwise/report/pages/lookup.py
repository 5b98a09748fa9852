"""What a page needs to find a word as the corpus would, or to say why it has no such word."""

import unicodedata
import zlib

import polars as pl

from termwise.base.wording import worded
from termwise.corpus.corpus import Corpus
from termwise.report.views import Page
from termwise.text.addresses import KIND_NAMES
from termwise.text.words import WordRules

FORM_BUDGET = 150_000
# What a reader types for each kind of token that cleaning leaves out.
_LEFT_OUT = {"mentions": r"^@\S", "links": r"^(\w+://|www\.)\S", "emails": r"^\S+@\S+\.\S"}


def as_code(argument: str) -> str:
    """An argument as its reader would type it, in the backticks that a page sets as code."""
    return "`" + worded(f"`{argument}`").strip("`") + "`"


def how_to_read(corpus: Corpus | None) -> str:
    if corpus is None or not corpus.has_texts:
        return ""
    return f" `termwise concordance {corpus.origin.name or 'FILE'} WORD` shows every use."


def with_word_index(page: Page, corpus: Corpus | None, private: bool) -> Page:
    """`page`, with the tables and the data that static/lookup.js needs."""
    terms = page.tables["terms"]["term"]
    forms = _forms(terms, corpus)
    variants = forms.filter(pl.col("form") != pl.col("term"), pl.col("word").is_not_null())
    others = forms.filter(pl.col("word").is_null(), ~pl.col("form").is_in(terms.implode()))
    # Rare phrases are legion, and a private page must not confirm a guess at a rare name.
    is_rare = pl.col("reason") == "rare"
    others = others.filter(~(is_rare & (pl.col("form").str.contains(" ") | private)))
    is_complete = corpus is not None and not private and others.height <= FORM_BUDGET
    others = others.sort(is_rare, maintain_order=True).head(FORM_BUDGET)
    # Checksums take less room than the forms, and do not spell out what one document alone says.
    sums = pl.Series([zlib.crc32(form.encode()) for form in others["form"]], dtype=pl.Int64)
    others = others.with_columns(step=sums).sort("step")
    tables = {
        "forms": variants.select("form", "word"),
        "others": others.select("reason", pl.col("step") - pl.col("step").shift(fill_value=0)),
    }
    rules = WordRules(clean=False) if corpus is None else corpus.rules
    reasons, filters = _reasons(corpus, is_complete) | {"omitted": page.data["omitted"]}, {}
    for kind, pattern in _LEFT_OUT.items():
        if rules.clean and not rules.own_tokens and kind not in rules.keep:
            filters[kind], name = pattern, KIND_NAMES[kind]
            reasons[kind] = (
                f"was not counted: {name} are left out. {as_code(f'keep={kind!r}')} keeps them."
            )
    lookup = {"letters": _folded_letters(rules), "filters": filters, "reasons": reasons}
    return page + Page(page.name, {}, tables, {"lookup": lookup})


def _folded_letters(rules: WordRules) -> dict[str, str]:
    """The characters that `rules` spell otherwise than a browser's NFKC and lower case would."""
    letters = [*filter(str.strip, map(chr, [*range(0x21, 0x2100), *range(0xFB00, 0xFF10)]))]
    folded = rules.fold("\n".join(letters)).split("\n")
    return {
        letter: spelling
        for letter, spelling in zip(letters, folded, strict=True)
        if spelling != unicodedata.normalize("NFKC", letter).lower()
    }


def _forms(terms: pl.Series, corpus: Corpus | None) -> pl.DataFrame:
    """Each counted `form`, with its `term` and that term's place on the page, or a `reason`."""
    if corpus is None:
        return pl.DataFrame(schema={"form": str, "term": str, "word": int, "reason": str})
    forms = corpus.counted_forms()
    reason = pl.when("stopped").then(pl.lit("stopped")).when(pl.col("term").is_null())
    forms = forms.with_columns(term=corpus.terms.gather(forms["word"])).select(
        "form", "term", reason=reason.then(pl.lit("rare")).otherwise(pl.lit("omitted"))
    )
    if lists := corpus.rules.dictionary:  # an entry leads to its list
        entries = [
            (corpus.rules.fold(one), name, "omitted") for name in lists for one in lists[name]
        ]
        forms = forms.vstack(pl.DataFrame(entries[::-1], forms.schema, orient="row"))
    places = terms.alias("term").to_frame().with_row_index("word")
    return forms.join(places, "term", "left", maintain_order="left")


def _reasons(corpus: Corpus | None, is_complete: bool) -> dict[str, str]:
    if corpus is None:
        return dict.fromkeys(("absent", "phrase"), "is not among this page’s words.")
    if corpus.rules.dictionary:
        unlisted = "is neither a list of the dictionary nor an entry of one."
        return dict.fromkeys(("absent", "phrase"), unlisted) | {
            "rare": "is a list that no text uses."
        }
    keep_rare = f"{as_code('min_documents=1')} keeps rare terms."
    filters = {"where=": corpus.origin.where, "drop=": corpus.rules.drop}
    filtered = " or ".join(as_code(name) for name, given in filters.items() if given)
    filtered = filtered and f", but perhaps in what {filtered} left out"
    return {
        "absent": f"does not occur in the texts that were read{filtered}."
        if is_complete
        else f"does not occur in the texts, or is too rare to have been kept. {keep_rare}",
        "rare": f"occurs, but is too rare to have been kept. {keep_rare}{how_to_read(corpus)}",
        "stopped": "was removed as a stop word or a number. To keep it, leave out "
        f"{as_code('language=')}, {as_code('stop_words=')} or {as_code('numbers=False')}.",
        "phrase": f"is not a phrase that was kept. {keep_rare}"
        if corpus.rules.ngrams > 1
        else f"is read as several words. {as_code('ngrams=3')} counts phrases too.",
    }
