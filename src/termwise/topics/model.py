"""The parameters of a topic model."""

from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Floats


@dataclass(frozen=True)
class Model:
    """What a document's posterior depends on, besides its words and covariates.

    The prior's centre is softmax(design · Γ, 0). On long texts the prior is logistic normal, with
    covariance Σ. On short texts it is Dirichlet, with a `concentration`, and Σ only describes how
    the documents' shares vary around the centre.
    """

    topics: Floats  # topics × words; with a content covariate, averaged over its levels
    coefficients: Floats  # design columns × (K - 1): Γ
    covariance: Floats  # Σ
    concentration: float | None = None
    level_topics: Floats | None = None  # content levels × topics × words


def softmax(log_ratios: Floats) -> Floats:
    """Shares from their log ratios to the last one."""
    shares = np.column_stack([log_ratios, np.zeros(len(log_ratios))])
    shares -= shares.max(axis=1, keepdims=True)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares
