"""The languages that have a stop list or a stemmer."""

from functools import cache
from importlib import resources

from termwise.base.errors import TermwiseError, import_extra
from termwise.base.names import loosely, suggestion

# A language's English name is also that of its Snowball stemmer and of its file of stop words.
NAMES = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "eo": "esperanto",
    "es": "spanish",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "he": "hebrew",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "it": "italian",
    "ja": "japanese",
    "lt": "lithuanian",
    "ne": "nepali",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "sv": "swedish",
    "ta": "tamil",
    "th": "thai",
    "tr": "turkish",
    "uk": "ukrainian",
    "yi": "yiddish",
    "zh": "chinese",
}
_CODES = {"nb": "no", "nn": "no"} | {name: code for code, name in NAMES.items()}

_WITHOUT_STEMMER = ("he", "ja", "th", "uk", "zh")
# In these an apostrophe parts two words, as in "l'eau".
ELIDING = ("ca", "fr", "it")


def language_code(language: str) -> str:
    """The two-letter code of a language given as "de", "de-AT" or "German"."""
    name = loosely(str(language)).replace("_", "-").split("-")[0]
    if name in NAMES or name in _CODES:
        return _CODES.get(name, name)
    raise TermwiseError(
        f"There is no language {language!r} for `language=`.{suggestion(name, NAMES.values())} "
        f"Choose from {', '.join(NAMES)}; or leave it out, which works for any language."
    )


@cache
def stop_list(language: str) -> frozenset[str]:
    """A language's function words, in lower case. Empty where there is no list."""
    file = resources.files("termwise.text") / "stop_lists" / f"{NAMES[language_code(language)]}.txt"
    return frozenset(file.read_text("utf-8").split() if file.is_file() else ())


def stemmer_name(language: str) -> str | None:
    code = language_code(language)
    return None if code in _WITHOUT_STEMMER else NAMES[code]


def stem_words(words: list[str], stemmer: str) -> list[str]:
    import Stemmer

    if stemmer not in Stemmer.algorithms():
        raise TermwiseError(
            f"This PyStemmer has no stemmer for {stemmer.title()}. "
            "Upgrade it with: pip install -U pystemmer"
        )
    stems: list[str] = Stemmer.Stemmer(stemmer, 0).stemWords(words)  # no cache: each comes once
    return stems


def check_lemmas(language: str | None) -> None:
    if language is None:
        raise TermwiseError("`lemmas=True` needs the texts' language. Give `language=` too.")
    try:
        lemmatise(["word"], language)
    except ValueError as error:
        if isinstance(error, TermwiseError):
            raise
        raise TermwiseError(
            f"There is no dictionary of lemmas for {NAMES[language].title()}. "
            "Leave out `lemmas=True`, or give a `tokenizer=` that lemmatises."
        ) from error


def lemmatise(words: list[str], language: str | None) -> list[str]:
    """Each word's dictionary form, in lower case. A word that is not known stays as it is."""
    simplemma = import_extra("simplemma", "lemmas", "`lemmas=True`")
    code = {"no": "nb", "sr": "hbs"}.get(language or "", language)

    def lemma(word: str) -> str:
        # German's dictionary has its nouns in capitals only: "haus" would become "hausen".
        is_noun = code == "de" and simplemma.lemmatize(word.title(), code).lower() == word
        return word if is_noun else str(simplemma.lemmatize(word, code)).lower()

    return [lemma(word) if word[:1].isalpha() and len(word) > 1 else word for word in words]
