"""From counts to a fitted model: the start, and then EM."""

import warnings
from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.display import counted
from termwise.base.errors import ConvergenceWarning, TermwiseError, check_share, check_whole
from termwise.base.progress import progress
from termwise.base.wording import worded
from termwise.topics.blas import serial_blas
from termwise.topics.data import TopicData
from termwise.topics.em import run_em
from termwise.topics.kernels.padded import FLOOR, Dense
from termwise.topics.logistic_normal import LogisticNormal, softmax
from termwise.topics.model import Model
from termwise.topics.start import spectral_start

MOST_TOPICS = 1000
# Each word's imagined count in each topic, so long as together they are a small share of the text.
# Without it a word that a topic has lost takes hundreds of iterations to return, and rare words
# in new documents are thought impossible.
_SMOOTHING, _MOST_SMOOTHED = 0.05, 0.01


@dataclass(frozen=True)
class Settings:
    tolerance: float = 1e-5
    max_iterations: int = 500
    start: Floats | None = None  # topics × words, in place of our own

    def __post_init__(self) -> None:
        check_share("tolerance", self.tolerance)
        check_whole("max_iterations", self.max_iterations)


@dataclass(frozen=True)
class Estimate:
    """A fit. The shares and the last bound are those of exactly this model."""

    model: Model
    shares: Floats  # documents × K: θ
    mean_covariance: Floats  # of η under the documents' posteriors: the mean ν
    bounds: list[float]
    converged: bool
    repaired: int


def check_k(data: TopicData, k: int) -> None:
    check_whole("k, the number of topics,", k, 2)
    if k > MOST_TOPICS:
        raise TermwiseError(f"k can be at most {MOST_TOPICS:,}; got {k:,}.")
    if k > len(data):
        raise TermwiseError(
            f"{k} topics cannot be found in {counted(len(data), 'document')}. Lower `k=`, or cut "
            "long texts into passages with `segment=`."
        )
    if k > (words := int(np.count_nonzero(data.word_counts))):
        raise TermwiseError(
            f"{k} topics cannot be made of {counted(words, 'term')}. "
            "Lower `k=` or `min_documents=`."
        )


def estimate(data: TopicData, k: int, settings: Settings) -> Estimate:
    with serial_blas(), progress(f"Fitting {k} topics") as show:
        start, smoothing = settings.start, FLOOR
        if start is None:
            start = spectral_start(data, k)
            smoothing = min(_SMOOTHING, _MOST_SMOOTHED * float(data.word_counts.mean()) / k)
        added = np.where(data.word_counts > 0, smoothing, FLOOR)
        documents = LogisticNormal(data, k, shortcuts=settings.start is None)
        topics, bounds, converged = run_em(
            documents,
            lambda expected: expected.normalise(added),
            Dense.of(start.T + FLOOR),
            settings.tolerance,
            settings.max_iterations,
            show,
        )
        mean_covariance = (documents.moments - documents.modes.T @ documents.modes) / len(data)
        coefficients = documents.regression.in_design_units(documents.coefficients)
    if not converged:
        message = (
            f"The {k}-topic model was still changing after {settings.max_iterations} iterations. "
            "Raise `max_iterations=`."
        )
        warnings.warn(worded(message), ConvergenceWarning, stacklevel=3)
    model = Model(np.ascontiguousarray(topics.values.T), coefficients, documents.covariance)
    shares, repaired = softmax(documents.modes), int(documents.repaired.sum())
    return Estimate(model, shares, mean_covariance, bounds, converged, repaired)
