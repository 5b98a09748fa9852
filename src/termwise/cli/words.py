"""The options that say how texts are cleaned and cut into words."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from termwise.cli.options import Option


@dataclass(frozen=True)
class WordFlags:
    """The arguments of `termwise.read` that concern words."""

    language: Annotated[
        str | None, Option(metavar="CODE", help="Remove stop words and stem: en, de, ru, zh, ...")
    ] = None
    stop_words: Annotated[
        str | None, Option(metavar="FILE", help="Also remove the words in this file.")
    ] = None
    no_stem: Annotated[bool, Option(help="With --language, do not stem.")] = False
    lemmas: Annotated[
        bool, Option(help="With --language, use dictionary forms in place of stems.")
    ] = False
    no_numbers: Annotated[bool, Option(help="Remove numbers.")] = False
    ngrams: Annotated[
        int, Option(min=1, max=3, metavar="N", help="Also count phrases of up to N words.")
    ] = 1
    tokens: Annotated[
        bool, Option(help="The texts are cut already: split at spaces, and no more.")
    ] = False
    min_documents: Annotated[
        int | None, Option(min=1, metavar="N", help="Keep words in at least N documents.")
    ] = None
    max_terms: Annotated[
        int | None, Option(min=1, metavar="N", help="Keep the N terms in most documents.")
    ] = None
    segment: Annotated[
        int | None, Option(min=1, metavar="N", help="Cut documents into passages of N words.")
    ] = None
    keep: Annotated[
        list[str] | None,
        Option(metavar="KINDS", help="Count these too: links, mentions, emails, rt."),
    ] = None
    drop: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Remove what this regular expression matches."),
    ] = None
    dictionary: Annotated[
        str | None, Option(metavar="FILE", help="Count these named lists of words as the terms.")
    ] = None
    keep_duplicates: Annotated[bool, Option(help="Count every copy of a text or passage.")] = False
    no_clean: Annotated[bool, Option(help="Take texts as they are, with their HTML and links.")] = (
        False
    )

    def arguments(self) -> dict[str, Any]:
        options = asdict(self)
        options |= {
            "stem": not options.pop("no_stem"),
            "clean": not options.pop("no_clean"),
            "numbers": not options.pop("no_numbers"),
            "tokenizer": str.split if options.pop("tokens") else None,
        }
        return options
