"""The parameters of a topic model."""

from dataclasses import dataclass

from termwise.base.arrays import Floats


@dataclass(frozen=True)
class Model:
    """What a document's posterior depends on, besides its words and covariates."""

    topics: Floats  # topics × words
    coefficients: Floats  # design columns × (K - 1): Γ
    covariance: Floats  # Σ
