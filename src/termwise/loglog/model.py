"""A fitted log-log model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import TermwiseError
from termwise.base.executor import blocks, run_each
from termwise.base.files import PathLike
from termwise.base.saved import Saved
from termwise.corpus.reading.matrices import check_counts
from termwise.loglog.laws import log_likelihoods
from termwise.loglog.likelihood import zero_step
from termwise.loglog.probability import log_step, log_zero, saturating_weight
from termwise.loglog.sampling import simulate
from termwise.loglog.tables import Nodes, look_up_counts, table_counts

_BLOCK_DOCUMENTS = 2_048


@dataclass(frozen=True, eq=False)
class LogLogModel:
    """A fitted log-log model, from `fit_loglog`, `terms` or `load`.

    Attributes
    ----------
    alpha : float
        The shape that all words share. A lower one means more bursts.
    beta, beta_error : ndarray
        Each word's level, which is higher for a commoner word, and its standard error.
    length_exponent : float
        γ: how counts grow with a document's length.
    converged : bool
        Whether the fit reached its maximum.
    iterations : int
        How many steps the fit took.
    vocabulary : list of str or None
        The word of each beta, in a model that `Terms.save` wrote.

    Examples
    --------
    >>> model = tw.fit_loglog(corpus.counts, corpus.lengths)
    >>> 0 <= model.length_exponent <= 1
    True
    """

    alpha: float
    beta: Floats
    length_exponent: float
    beta_error: Floats  # standard errors, given alpha and the length exponent
    converged: bool
    iterations: int
    vocabulary: list[str] | None = field(default=None, repr=False)  # the word of each beta

    @property
    def tail(self) -> float:
        """a = e^α + 1. The chance of x or more occurrences falls off as x^-a."""
        return float(np.exp(self.alpha) + 1)

    def log_likelihood(self, counts: Any, lengths: Any = None) -> Floats:
        """Each document's log probability.

        Parameters
        ----------
        counts : array_like or sparse matrix
            Raw counts, documents × words.
        lengths : array_like, optional
            Each document's number of words before any pruning; by default, its row's sum.

        Returns
        -------
        ndarray
            One value for each document.

        Examples
        --------
        >>> model = tw.fit_loglog(corpus.counts, corpus.lengths)
        >>> model.log_likelihood(corpus.counts, corpus.lengths).shape
        (180,)
        """
        matrix, lengths = check_columns(counts, lengths, len(self.beta))
        return log_likelihoods(RateLaw(self), matrix, lengths, 1 / 32)[0]

    def weights(self, counts: Any, lengths: Any = None) -> Sparse:
        """Counts as evidence: 1 for one occurrence, and ever less for each further one.

        With u = ∂ log P / ∂β, a count x weighs (u(x) - u(0)) / (u(1) - u(0)).

        Parameters
        ----------
        counts : array_like or sparse matrix
            Raw counts, documents × words.
        lengths : array_like, optional
            Each document's number of words before any pruning; by default, its row's sum.

        Returns
        -------
        sparse matrix
            The weights, documents × words.

        Examples
        --------
        >>> model = tw.fit_loglog(corpus.counts, corpus.lengths)
        >>> print(model.weights(corpus.counts).sum() < corpus.counts.sum())
        True
        """
        return weigh(self, *check_columns(counts, lengths, len(self.beta)))

    def simulate(self, lengths: Any, seed: Any = None) -> Sparse:
        """Draw random documents from the model.

        Words are drawn independently, so a row's sum is not its length. Pass `lengths` along with
        the counts.

        Parameters
        ----------
        lengths : array_like
            The number of words in each document to draw.
        seed : int or numpy.random.Generator, optional
            The source of random numbers.

        Returns
        -------
        sparse matrix
            Counts, documents × words.

        Examples
        --------
        >>> model = tw.fit_loglog(corpus.counts, corpus.lengths)
        >>> model.simulate([20, 50, 100], seed=0).shape[0]
        3
        """
        return simulate(lengths, self.alpha, self.beta, self.length_exponent, seed)

    def save(self, path: PathLike) -> None:
        """Write one file of plain arrays and JSON, which `termwise.load` opens.

        Parameters
        ----------
        path : str or path
            The file to write.

        Examples
        --------
        >>> model = tw.fit_loglog(corpus.counts, corpus.lengths)
        >>> model.save("words.termwise")
        >>> tw.load("words.termwise").alpha == model.alpha
        True
        """
        as_saved("rate", self).write(path)


@dataclass(frozen=True)
class RateLaw:
    """A model as `log_likelihoods` takes it."""

    model: LogLogModel

    def log_zeros(self, lengths: Floats) -> Floats:
        beta, tail = self.model.beta, self.model.tail
        nodes = Nodes.covering(beta.min(), beta.max(), zero_step(tail) / 2)
        log_scales = nodes.values[:, None] + self.model.length_exponent * np.log(lengths)
        return nodes.look_up(log_zero(lengths, log_scales, tail), beta)

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        log_scales = self.model.beta[words] + self.model.length_exponent * np.log(lengths)
        return log_step(counts, log_scales, self.model.tail) - log_step(
            0, log_scales, self.model.tail
        )


def weigh(
    model: LogLogModel, counts: Sparse, lengths: Ints, factors: Floats | None = None
) -> Sparse:
    """`model.weights` of a checked matrix, times any `factors`, which are one for each word."""
    by_word = np.ones(len(model.beta)) if factors is None else factors
    beta, shifts = model.beta, model.length_exponent * np.log(np.maximum(lengths, 1))
    nodes = Nodes.covering(beta.min(), beta.max() + shifts.max(initial=0), 1 / 16)
    distinct, values = table_counts(counts.data), np.empty(counts.nnz)
    table = saturating_weight(distinct[:, None], nodes.values, model.tail)
    positions, shifts = nodes.position(beta), shifts / nodes.step
    bounds, words = counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False)

    def fill(block: slice) -> None:
        own = shifts[block], bounds[block.start : block.stop + 1]
        look_up_counts(table, distinct, by_word, positions, *own, words, counts.data, values)

    run_each(fill, blocks(len(lengths), _BLOCK_DOCUMENTS))
    return type(counts)((values, counts.indices, counts.indptr), counts.shape)


def check_columns(counts: Any, lengths: Any, n_words: int) -> tuple[Sparse, Ints]:
    """`check_counts`, for a model of `n_words` words."""
    matrix, lengths = check_counts(counts, lengths)
    if matrix.shape[1] != n_words:
        raise TermwiseError(
            f"The model has {n_words:,} words, but counts has {matrix.shape[1]:,} "
            "columns. Count with the vocabulary that the model was fitted on."
        )
    return matrix, lengths


def as_saved(law: str, model: Any) -> Saved:
    """A model's fields, by name. `saving.restore` must open this in every later release."""
    arrays = {name: value for name, value in vars(model).items() if isinstance(value, np.ndarray)}
    settings = {name: value for name, value in vars(model).items() if name not in arrays}
    return Saved("loglog", {"law": law, **settings}, arrays)
