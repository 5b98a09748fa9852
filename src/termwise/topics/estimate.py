"""From counts to a fitted model: refits, the start, and then EM."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.display import counted
from termwise.base.errors import ConvergenceWarning, TermwiseError, check_share, check_whole
from termwise.base.progress import progress
from termwise.base.wording import worded
from termwise.topics.blas import serial_blas
from termwise.topics.content import ContentWords
from termwise.topics.data import TopicData
from termwise.topics.dirichlet import Dirichlet
from termwise.topics.em import WordParameters, run_em
from termwise.topics.infer import infer_shares
from termwise.topics.kernels.padded import FLOOR, Dense
from termwise.topics.logistic_normal import LogisticNormal
from termwise.topics.model import Model, softmax
from termwise.topics.seeds import Seeds, held_to_seeds, note_drift, seeded_topics, with_seeded
from termwise.topics.stability import Refits, RoughFits
from termwise.topics.start import spectral_start

MAX_TOPICS, MAX_REFITS = 1000, 200
# Texts are short if they have fewer words than the first on average; or than the second, and the
# bound for long texts collapses on them.
_SHORT_TEXT, _MEDIUM_TEXT = 50, 130
# Each word's imagined count in each topic, so long as together they are a small share of the text.
# Without it a word that a topic has lost takes hundreds of iterations to return, and rare words
# in new documents are thought impossible.
_SMOOTHING, _MAX_SMOOTHED = 0.05, 0.01
_ROUGH_POWER_STEPS, _ROUGH_LONG, _ROUGH_SHORT = 3, 8, 35  # the last two are iterations
_CONCENTRATION_ROUNDS, _ROUND = 4, 10


@dataclass(frozen=True)
class Settings:
    tolerance: float = 1e-5
    max_iterations: int = 500
    start: Floats | None = None  # topics × words, in place of our own
    refits: int = 16
    seeds: Seeds | None = None

    def __post_init__(self) -> None:
        check_share("tolerance", self.tolerance)
        check_whole("max_iterations", self.max_iterations)
        check_whole("refits", self.refits, 0)
        if self.refits > MAX_REFITS:
            raise TermwiseError(f"refits can be at most {MAX_REFITS}; got {self.refits:,}.")


@dataclass(frozen=True)
class Estimate:
    model: Model
    shares: Floats  # documents × K: θ at the mode on long texts, and its mean on short ones
    mean_covariance: Floats | None  # on long texts, of η under the documents' posteriors
    bounds: list[float]  # before each iteration, and at the end
    converged: bool
    repaired: int
    kappa: dict[str, Floats] | None
    refits: Refits | None = None


def check_k(data: TopicData, k: int) -> None:
    check_whole("k, the number of topics,", k, 2)
    if k > MAX_TOPICS:
        raise TermwiseError(f"k can be at most {MAX_TOPICS:,}; got {k:,}.")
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
    seeds, is_short = settings.seeds or {}, bool(data.lengths.mean() < _SHORT_TEXT)
    if k < len(seeds):
        raise TermwiseError(f"There are {len(seeds)} seeded topics, so `k=` must be at least that.")
    with serial_blas(), progress(f"Fitting {k} topics") as show:
        start, rough = settings.start, None
        if settings.refits:
            needed = np.concatenate([np.empty(0, np.int64), *seeds.values()])
            fit = partial(_rough_fit, k=k, seeds=seeds, is_short=is_short)
            rough = RoughFits(data, settings.refits, needed, fit, show)
        if start is None:
            start = spectral_start(data, k) if rough is None else rough.consensus()
        found = (_fit_short if is_short else _fit_long)(data, start, settings, show)
        if rough is not None:
            found = replace(found, refits=rough.compared_with(found.model.topics))
    if seeds:
        note_drift(found.model.topics, seeds)
    if not found.converged:
        message = (
            f"The {k}-topic model was still changing after {settings.max_iterations} iterations. "
            "Raise `max_iterations=`."
        )
        warnings.warn(worded(message), ConvergenceWarning, stacklevel=3)
    return found


def _fit_long(
    data: TopicData, start: Floats, settings: Settings, show: Callable[[str], None]
) -> Estimate:
    is_own_start = settings.start is None  # from another, the fit should lead where R's would
    documents = LogisticNormal(data, len(start), shortcuts=is_own_start)
    word_model, words = _word_model(data, start, settings.seeds, smooth=is_own_start)
    words, bounds, converged, collapsed = run_em(
        documents, word_model, words, settings.tolerance, settings.max_iterations, show
    )
    if collapsed and is_own_start and data.lengths.mean() < _MEDIUM_TEXT:
        return _fit_short(data, start, settings, show)
    bound, expected = documents.expect(words.topics, 0, True)
    topics, level_topics = _by_level(words.topics, expected, data)
    coefficients = documents.regression.in_design_units(documents.prior[0])
    return Estimate(
        Model(topics, coefficients, documents.prior[1], None, level_topics),
        softmax(documents.modes),
        (documents.moments - documents.modes.T @ documents.modes) / len(data),
        [*bounds, bound],
        converged,
        int(documents.repaired.sum()),
        words.kappa,
    )


def _fit_short(
    data: TopicData, start: Floats, settings: Settings, show: Callable[[str], None]
) -> Estimate:
    # 1. The concentration, by turns with the topics.
    documents = Dirichlet(data, len(start))
    word_model, words = _word_model(data, start, settings.seeds)
    iterations = min(_ROUND, settings.max_iterations)
    for _ in range(_CONCENTRATION_ROUNDS):
        words = run_em(documents, word_model, words, settings.tolerance, iterations, show).words
        documents.learn_concentration(words.topics)
    # 2. The topics.
    words, bounds, converged, _ = run_em(
        documents, word_model, words, settings.tolerance, settings.max_iterations, show
    )
    bound, expected = documents.expect(words.topics, 0, True)
    topics, level_topics = _by_level(words.topics, expected, data)
    # 3. Prevalence, and the shares.
    model = Model(topics, *documents.fit_prevalence(words.topics), level_topics)
    shares = infer_shares(model, data)
    return Estimate(model, shares, None, [*bounds, bound], converged, 0, words.kappa)


def _rough_fit(
    counts: Sparse, words: Ints, *, k: int, seeds: Seeds, is_short: bool
) -> tuple[Floats, Floats]:
    """A refit's topics, and their sizes. `counts` has only these of the model's `words`."""
    data = first = TopicData.plain(counts)
    if not is_short:  # a word that one document repeats must not decide which topics there are
        damped = counts.astype(np.float64)
        damped.data = 1 + np.log(damped.data)
        first = TopicData.plain(damped)
    seeds = {name: np.searchsorted(words, own) for name, own in seeds.items()}
    word_model, found = _word_model(data, spectral_start(first, k, _ROUGH_POWER_STEPS), seeds)
    documents = Dirichlet(first, k) if is_short else LogisticNormal(first, k, shortcuts=True)
    iterations = _ROUGH_SHORT if is_short else _ROUGH_LONG
    for iteration in range(iterations):
        documents.data = first if iteration < iterations - 2 else data
        found = word_model(documents.expect(found.topics, iteration, False)[1])
        documents.maximise(iteration, False)
    return found.topics.values.T, documents.sizes()


def _word_model(
    data: TopicData, start: Floats, seeds: Seeds | None, smooth: bool = True
) -> tuple[Callable[[Dense], WordParameters], WordParameters]:
    """The topics' M-step, which takes the expected counts; and where it starts."""
    k, levels = len(start), data.level_count
    smoothing = min(_SMOOTHING, _MAX_SMOOTHED * float(data.word_counts.mean()) / k) * smooth
    added = (data.word_counts > 0) * smoothing + FLOOR
    content = ContentWords(data.word_counts, levels, k) if data.levels is not None else None
    seeded = seeded_topics(data, seeds) if seeds else None
    start = start if seeded is None else with_seeded(start, seeded)

    def maximise(expected: Dense) -> WordParameters:
        expected = expected if seeded is None else held_to_seeds(expected, seeded)
        return WordParameters(expected.normalise(added)) if content is None else content(expected)

    return maximise, WordParameters(Dense.of(np.tile(start.T + FLOOR, (levels, 1))))


def _by_level(topics: Dense, expected: Dense, data: TopicData) -> tuple[Floats, Floats | None]:
    """Topics × words, averaged over the content levels by their words; and each level's own."""
    shape = (-1, data.width, topics.width)
    own = np.ascontiguousarray(topics.values.reshape(shape).transpose(0, 2, 1))
    if data.levels is None:
        return own[0], None
    sizes = expected.values.reshape(shape).sum(axis=1) + FLOOR
    return np.einsum("ak,akw->kw", sizes / sizes.sum(axis=0), own), own
