"""`termwise.compare_models`: which model of word counts best predicts held-out documents."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

from termwise.base.arrays import Bools, Floats, Ints, Sparse
from termwise.base.display import Grid, counted
from termwise.base.errors import TermwiseError, check_share, check_whole
from termwise.base.notes import collect_notes, note
from termwise.base.progress import progress
from termwise.base.result import Result
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.corpus.repeats.shingles import SHINGLE
from termwise.loglog.laws import log_likelihoods
from termwise.profiles.baselines import MODELS, OURS, fit_laws
from termwise.profiles.printing import comparison_grids

_MIN_SAMPLED = 20  # texts, however long they are
_MIN_HELD_OUT = 10  # held-out texts; with fewer, a standard error means little
_MIN_DOCUMENTS = 2
_FREQUENCIES = {"under 0.1%": 0.0, "0.1% to 1%": 0.001, "1% to 10%": 0.01, "10% or more": 0.1}


@dataclass(frozen=True, repr=False, eq=False)
class ModelComparison(Result):
    """How well each model predicts held-out documents, from `termwise.compare_models`.

    Attributes
    ----------
    corpus : Corpus
        The documents.
    table : polars.DataFrame
        A row for each model, the best first. `nats_per_token` is minus `log_likelihood` over the
        held-out tokens, so lower is better. `difference` is that figure less ours, and `verdict`
        says whether the model is "better" or "worse" by two standard errors, or "unclear".
    by_frequency : polars.DataFrame
        The same figure for words grouped by the share of documents that hold them.
    training, held_out : ndarray
        The positions in the corpus of the documents on each side.
    words : ndarray
        The positions in its vocabulary of the words scored.
    tokens : int
        How often those occur in the held-out documents.
    notes : list of str
        What else a reader should know.

    Examples
    --------
    >>> len(tw.compare_models(corpus).held_out)
    54
    """

    corpus: Corpus
    table: pl.DataFrame
    by_frequency: pl.DataFrame
    training: Ints
    held_out: Ints
    words: Ints
    tokens: int
    notes: list[str]

    @property
    def best(self) -> str:
        """The name of the model with the highest held-out likelihood."""
        return str(self.table["model"][0])

    def summary(self) -> str:
        """One line on what was read and left out.

        Returns
        -------
        str
            The line.

        Examples
        --------
        >>> tw.compare_models(corpus).summary()[:18]
        'Read 180 documents'
        """
        return self.corpus.summary()

    def grids(self) -> list[Grid]:
        return comparison_grids(self.table, self.by_frequency)


def compare_models(
    corpus: Corpus, *, held_out: float = 0.3, seed: int = 0, max_words: int = 10_000_000
) -> ModelComparison:
    """Fit nine models of word counts to some documents, and score them on the others.

    The split follows `seed` and the texts, never the order of the rows. Copies of a long text stay
    on one side.

    Parameters
    ----------
    corpus : Corpus
        The documents.
    held_out : float, default 0.3
        The share of the documents to score on.
    seed : int, default 0
        Decides the split.
    max_words : int, default 10,000,000
        A larger corpus is sampled down to this many words.

    Returns
    -------
    ModelComparison
        The models, the best first.

    Examples
    --------
    >>> tw.compare_models(corpus).table.height
    9
    """
    check_corpus(corpus)
    check_share("held_out", held_out)
    if held_out in (0, 1):
        raise TermwiseError(f"held_out must leave documents on both sides; got {held_out!r}.")
    check_whole("seed", seed, 0)
    check_whole("max_words", max_words)
    documents, texts = _sample(corpus, seed, max_words)
    n_texts = int(texts[-1]) + 1
    if n_texts <= _MIN_DOCUMENTS:
        raise TermwiseError(
            f"Comparing models needs at least {_MIN_DOCUMENTS + 1} different documents; got "
            f"{n_texts}. Cut long texts into passages with `segment=`."
        )
    n_held_out = np.clip(round(held_out * n_texts), 1, n_texts - _MIN_DOCUMENTS)
    cut = int(np.searchsorted(texts, n_held_out))
    counts, lengths = _gather(corpus, documents), corpus.lengths[documents].astype(np.int64)
    # Choosing words by the training side alone leaks nothing, and leaves no model a word to guess.
    document_frequency = counts[cut:].getnnz(axis=0)
    words = np.flatnonzero(document_frequency >= _MIN_DOCUMENTS)
    train, test = counts[cut:][:, words], counts[:cut][:, words]
    if not test.nnz:
        raise TermwiseError(
            "The documents share too few words to compare models on. Give more documents, or "
            "cut long texts into passages with `segment=`."
        )

    by_text: dict[str, Floats] = {}
    by_word: dict[str, Floats] = {}
    with progress("Comparing models") as show:
        for name, law in fit_laws(train, lengths[cut:]):
            by_document, by_word[name] = log_likelihoods(law, test, lengths[:cut])
            by_text[name] = np.bincount(texts[:cut], by_document).astype(float)
            show(f"{len(by_word)} of {len(MODELS)}")
    text_tokens = np.bincount(texts[:cut], np.asarray(test.sum(axis=1)).ravel()).astype(np.int64)
    word_tokens = np.asarray(test.sum(axis=0)).ravel()
    with collect_notes(corpus.notes) as notes:
        if len(documents) < len(corpus):
            note(f"Compared on a random sample of {counted(len(documents), 'document')}.")
        note(
            f"Fitted to {counted(train.shape[0], 'document')} and scored on "
            f"{counted(cut, 'other')}: {counted(text_tokens.sum(), 'token')} of the "
            f"{counted(len(words), 'term')} in {_MIN_DOCUMENTS} or more fitted documents."
        )
        if n_held_out < _MIN_HELD_OUT:
            note("So few held-out documents cannot tell the models apart; try `segment=`.")
    return ModelComparison(
        corpus,
        _overall(by_text, text_tokens),
        _by_frequency(by_word, word_tokens, document_frequency[words] / train.shape[0]),
        np.sort(documents[cut:]),
        np.sort(documents[:cut]),
        words,
        int(text_tokens.sum()),
        notes,
    )


def _sample(corpus: Corpus, seed: int, max_words: int) -> tuple[Ints, Ints]:
    """Documents in random order, and a rising number for each that copies of a long text share."""
    order = np.argsort(corpus.hashes, kind="stable")
    hashes = corpus.hashes[order]
    is_new = np.append(True, hashes[1:] != hashes[:-1]) | (corpus.lengths[order] < SHINGLE)
    texts = np.random.default_rng(seed).permutation(is_new.sum())[np.cumsum(is_new) - 1]
    fitting = np.searchsorted(
        np.cumsum(np.bincount(texts, corpus.lengths[order])), max_words, "right"
    )
    kept = np.flatnonzero(texts < max(fitting, _MIN_SAMPLED))
    kept = kept[np.argsort(texts[kept], kind="stable")]
    return order[kept], texts[kept]


def _gather(corpus: Corpus, documents: Ints) -> Sparse:
    """The counts of some documents, in their order, from one pass."""
    wanted = np.zeros(len(corpus), np.bool_)
    wanted[documents] = True
    rows = corpus.map_chunks(partial(_rows, width=len(corpus.terms)), wanted)
    matrix = sparse.vstack(list(rows), "csr")
    # Transposing twice sorts each row's words, so that sums do not depend on the chunks.
    return matrix[np.searchsorted(np.sort(documents), documents)].tocsc().tocsr()


def _rows(chunk: Chunk, wanted: Bools, width: int) -> Sparse:
    return chunk.matrix(width)[wanted]


def _overall(by_text: dict[str, Floats], tokens: Ints) -> pl.DataFrame:
    rows, total, n = [], tokens.sum(), len(tokens)
    for name, values in by_text.items():
        gaps = by_text[OURS] - values
        difference, error = gaps.sum() / total, None
        if n >= _MIN_HELD_OUT:  # the standard error of a ratio of sums
            error = np.sqrt(np.sum((gaps - difference * tokens) ** 2) * n / (n - 1)) / total
        verdict = "worse" if difference > 0 else "better"
        if error is None or abs(difference) <= 2 * error:
            verdict = "unclear"
        rows.append(
            {
                "model": name,
                "description": MODELS[name][1],
                "parameters_per_word": MODELS[name][0],
                "log_likelihood": values.sum(),
                "nats_per_token": -values.sum() / total,
                "difference": difference,
                "difference_error": error,
                "verdict": "ours" if name == OURS else verdict,
            }
        )
    table = pl.DataFrame(rows, schema_overrides={"difference_error": pl.Float64})
    return table.sort("nats_per_token", "model").with_row_index("rank", 1).cast({"rank": pl.Int64})


def _by_frequency(by_word: dict[str, Floats], tokens: Ints, shares: Floats) -> pl.DataFrame:
    kinds = np.searchsorted(list(_FREQUENCIES.values()), shares, "right") - 1
    rows = []
    for kind, label in enumerate(_FREQUENCIES):
        own = kinds == kind
        if total := int(tokens[own].sum()):
            rows += [
                {
                    "in_documents": label,
                    "terms": int(own.sum()),
                    "tokens": total,
                    "model": name,
                    "nats_per_token": -values[own].sum() / total,
                }
                for name, values in by_word.items()
            ]
    return pl.DataFrame(rows)
