"""Sentences on how texts became counts."""

from collections.abc import Iterator

from termwise.base.display import counted
from termwise.corpus.corpus import Corpus
from termwise.corpus.repeats.passages import MIN_DOCUMENTS
from termwise.corpus.repeats.shingles import SHINGLE
from termwise.corpus.search.near import Surroundings
from termwise.text.addresses import KIND_NAMES
from termwise.text.languages import NAMES
from termwise.text.words import WordRules


def sentences(corpus: Corpus) -> Iterator[str]:
    rules = corpus.rules
    if not corpus.has_texts:
        yield "The documents were given as word counts."
        return
    if rules.segment:
        yield f"Texts were cut into passages of about {counted(rules.segment, 'word')}."
    if rules.clean and not rules.own_tokens:
        yield "HTML, wrongly decoded characters and words broken at line ends were mended."
        kinds = "".join(f", {name}" for kind, name in KIND_NAMES.items() if kind not in rules.keep)
        yield f"Placeholders{kinds} and stock notices were left out."
    if rules.drop:
        yield f"Text that matched {counted(len(rules.drop), 'given pattern')} was removed."
    if not rules.keep_duplicates:
        yield (
            f"Copies of a text were counted once, as were passages of {SHINGLE} words or more that "
            f"{MIN_DOCUMENTS} or more documents shared."
        )
    yield from word_rules(rules)
    if rules.dictionary:
        lists = counted(len(rules.dictionary), "list")
        yield f"The terms were a dictionary’s {lists} of words, out of each document’s full length."
    if isinstance(corpus, Surroundings):
        yield f"“Near” means within {counted(corpus.window, 'word')} of “{corpus.word}”."
    if rules.ngrams > 1:
        yield f"Phrases of up to {rules.ngrams} words were counted too."


def word_rules(rules: WordRules) -> Iterator[str]:
    language = NAMES[rules.language].title() if rules.language else ""
    stop_words = len(rules.stop_words | rules.own_stop_words)
    case = "taken as they were given" if rules.own_tokens else "put in lower case"
    if rules.lemmas:
        yield f"Words were {case}, and reduced to their {language} lemmas by simplemma."
    elif rules.stemmer:
        yield f"Words were {case}, and stemmed by the Snowball stemmer for {language}."
    else:
        yield f"Words were {case}, and were not stemmed."
    if stop_words:
        yield f"A stop list of {counted(stop_words, 'word')} was applied."
    if not rules.numbers:
        yield "Numbers were removed."
