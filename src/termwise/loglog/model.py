"""A fitted log-log model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import TermwiseError
from termwise.base.executor import blocks, run_each
from termwise.base.files import PathLike
from termwise.base.saved import Saved
from termwise.corpus.matrices import check_counts
from termwise.loglog.laws import log_likelihoods
from termwise.loglog.likelihood import zero_step
from termwise.loglog.probability import log_step, log_zero, saturating_weight
from termwise.loglog.sampling import simulate
from termwise.loglog.tables import Nodes

_BLOCK_CELLS = 16_384


@dataclass(frozen=True, eq=False)
class LogLogModel:
    """One shared `alpha` and `length_exponent` (γ), and one `beta` for each word."""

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
        """Each document's log probability, which is minus equation 4."""
        matrix, lengths = check_columns(counts, lengths, len(self.beta))
        return log_likelihoods(RateLaw(self), matrix, lengths, 1 / 32)[0]

    def weights(self, counts: Any, lengths: Any = None) -> Sparse:
        """Counts as evidence: 0 for none, 1 for one, and ever less for each further occurrence.

        With u = ∂ log P / ∂β, the weight of x is (u(x) - u(0)) / (u(1) - u(0)).
        """
        matrix, lengths = check_columns(counts, lengths, len(self.beta))
        shifts = self.length_exponent * np.log(np.maximum(lengths, 1))
        repeated, values = np.flatnonzero(matrix.data > 1), np.ones(matrix.nnz)
        cell_shifts = np.repeat(shifts, np.diff(np.searchsorted(repeated, matrix.indptr)))

        def fill(block: slice) -> None:
            cells = repeated[block]
            log_scale = self.beta[matrix.indices[cells]] + cell_shifts[block]
            values[cells] = saturating_weight(matrix.data[cells], log_scale, self.tail)

        run_each(fill, blocks(len(repeated), _BLOCK_CELLS))
        return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)

    def simulate(self, lengths: Any, seed: Any = None) -> Sparse:
        """Draw a document of each length. Words are drawn independently, so a row's sum is not
        its length: pass `lengths` along with the counts."""
        return simulate(lengths, self.alpha, self.beta, self.length_exponent, seed)

    def save(self, path: PathLike) -> None:
        """Write one file of plain arrays and JSON, for `termwise.load`."""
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
