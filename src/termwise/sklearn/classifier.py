"""Naive Bayes with the log-log model."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import TermwiseError
from termwise.io.frames import check_same_order, index_of
from termwise.loglog.group_models import GroupModels, fit_groups
from termwise.scoring.checks import as_numbers
from termwise.sklearn.calibration import (
    UNCALIBRATED,
    Scores,
    calibrated,
    fit_calibration,
    held_out_folds,
)
from termwise.sklearn.counts import OnCounts, rounded


class LogLogClassifier(ClassifierMixin, OnCounts):  # type: ignore[misc]
    """Naive Bayes with a log-log distribution for each word in each class.

    It takes raw counts, in the place of `MultinomialNB` or `ComplementNB`.

    Parameters
    ----------
    spread : float, default 0.7
        How far a class's beta for a word is expected to lie from the pooled beta, as a standard
        deviation. A smaller one smooths more.
    complement : float, default 3
        How much it counts against a class that a document fits all the other classes. 0 is plain
        naive Bayes.
    length_exponent : float, optional
        γ, from 0 to 1: how counts grow with a document's length. It is learned unless given.
    fit_prior : bool, default True
        Take the classes' shares of the training documents as their prior, not equal ones.

    Attributes
    ----------
    classes_, class_count_, class_log_prior_ : ndarray
        The classes, their training documents, and their log prior.
    alpha_, length_exponent_ : float
        The parameters that all classes share.

    Examples
    --------
    >>> from termwise.sklearn import LogLogClassifier
    >>> model = LogLogClassifier().fit(corpus.counts, corpus.metadata["party"])
    >>> print(model.score(corpus.counts, corpus.metadata["party"]) > 0.95)
    True
    """

    def __init__(
        self,
        spread: float = 0.7,
        *,
        complement: float = 3.0,
        length_exponent: float | None = None,
        fit_prior: bool = True,
    ) -> None:
        self.spread = spread
        self.complement = complement
        self.length_exponent = length_exponent
        self.fit_prior = fit_prior

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "LogLogClassifier":
        """Fit each class's model, and calibrate the probabilities.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.
        y : array_like
            Each document's class.
        sample_weight : array_like, optional
            How many documents each one counts as; it may be a fraction. Weights that average
            less than 1 are scaled up to that.

        Returns
        -------
        LogLogClassifier
            This estimator.

        Examples
        --------
        >>> from termwise.sklearn import LogLogClassifier
        >>> model = LogLogClassifier().fit(corpus.counts, corpus.metadata["party"])
        >>> model.classes_.tolist()
        ['Green', 'Labour', 'Tory']
        """
        for name, least in ("spread", 1e-6), ("complement", 0):
            value = getattr(self, name)
            if not isinstance(value, Real) or not least <= float(value) <= 1e6:
                raise TermwiseError(f"{name} must be a number from {least} to 1e6; got {value!r}.")
        check_same_order(index_of(X), y, "y")
        check_same_order(index_of(X), sample_weight, "sample_weight")
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        counts, lengths = self._counts(X)
        self.classes_, labels = np.unique(y, return_inverse=True)
        weights = _check_weights(sample_weight, len(labels))
        if not weights.all():
            kept = weights > 0
            counts, lengths, labels, weights = (
                counts[kept],
                lengths[kept],
                labels[kept],
                weights[kept],
            )
        n_classes, spread = len(self.classes_), float(self.spread)
        self.class_count_ = np.bincount(labels, weights, n_classes)
        weights = weights / min(weights.mean(), 1)  # those of boosting add up to one document
        shares = self.class_count_ if self.fit_prior else np.ones(n_classes)
        self.class_log_prior_ = np.log(np.maximum(shares / shares.sum(), 1e-300))
        training = counts, lengths, labels, weights
        self.models_ = fit_groups(*training, n_classes, spread, self.length_exponent)
        self.alpha_ = self.models_.shape.alpha
        self.length_exponent_ = self.models_.shape.length_exponent
        self.repetition_ = np.quantile(
            _repetition(counts, lengths),
            [0.5, 0.99],
            method="inverted_cdf",
            weights=weights * (lengths > 0),
        )
        self.calibration_ = self._calibrate(*training)
        return self

    def _counts(self, X: Any) -> tuple[Sparse, Ints]:
        return super()._counts(rounded(X))

    def _calibrate(self, counts: Sparse, lengths: Ints, labels: Ints, weights: Floats) -> Floats:
        """Score some training documents by models that have not seen them."""
        evidence, sizes = np.zeros((len(labels), len(self.classes_))), np.zeros(len(labels), int)
        for fold in held_out_folds(counts):
            if fold.any() and lengths[~fold].any():
                rest = counts[~fold], lengths[~fold], labels[~fold], weights[~fold]
                models = fit_groups(
                    *rest, len(self.classes_), float(self.spread), self.models_.shape
                )
                evidence[fold], sizes[fold] = self._scores(models, counts[fold], lengths[fold])
        used = sizes > 0
        scores = Scores(evidence[used], sizes[used])
        return fit_calibration(scores, self.class_log_prior_, labels[used], weights[used])

    def _scores(self, models: GroupModels, counts: Sparse, lengths: Ints) -> Scores:
        counts, lengths = self._without_repetition(counts, lengths)
        known = counts[:, models.words] if len(models.words) < counts.shape[1] else counts
        own, others = np.hsplit(models.log_likelihood(known, lengths), 2)
        # Complements differ 1 / (K-1) as much as classes do. Dividing that out keeps the scale of
        # a log-likelihood, which the class prior is on.
        scale = 1 + self.complement / max(len(self.classes_) - 1, 1)
        return Scores((own - self.complement * others) / scale, np.diff(known.indptr))

    @property
    def beta_(self) -> Floats:
        """Each class's beta for each word, which is NaN for a word that never occurred."""
        beta = np.full((len(self.classes_), self.n_features_in_), np.nan)
        beta[:, self.models_.words] = self.models_.beta.T[: len(self.classes_)]
        return beta

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """Each class's score, before calibration.

        At `complement=0` it is log P(document, class), over the words that occurred in fitting.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.

        Returns
        -------
        ndarray
            Documents × classes.

        Examples
        --------
        >>> from termwise.sklearn import LogLogClassifier
        >>> model = LogLogClassifier().fit(corpus.counts, corpus.metadata["party"])
        >>> model.predict_joint_log_proba(corpus.counts).shape
        (180, 3)
        """
        new = self._new_counts(X)
        joint: Floats = self._scores(self.models_, *new).evidence + self.class_log_prior_
        return joint

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.

        Returns
        -------
        ndarray
            Documents × classes.

        Examples
        --------
        >>> from termwise.sklearn import LogLogClassifier
        >>> model = LogLogClassifier().fit(corpus.counts, corpus.metadata["party"])
        >>> model.predict_log_proba(corpus.counts).shape
        (180, 3)
        """
        new = self._new_counts(X)
        scores = self._scores(self.models_, *new)
        parameters = getattr(self, "calibration_", UNCALIBRATED)  # pickles of 0.1.0 have none
        return calibrated(parameters, scores, self.class_log_prior_)

    def predict_proba(self, X: Any) -> Floats:
        """Each class's calibrated probability.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.

        Returns
        -------
        ndarray
            Documents × classes, in the order of `classes_`.

        Examples
        --------
        >>> from termwise.sklearn import LogLogClassifier
        >>> model = LogLogClassifier().fit(corpus.counts, corpus.metadata["party"])
        >>> model.predict_proba(corpus.counts[:1]).round(1)
        array([[1., 0., 0.]])
        """
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Any:
        """Each document's likeliest class.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.

        Returns
        -------
        ndarray
            One of `classes_` for each document.

        Examples
        --------
        >>> from termwise.sklearn import LogLogClassifier
        >>> model = LogLogClassifier().fit(corpus.counts, corpus.metadata["party"])
        >>> model.predict(corpus.counts[:2]).tolist()
        ['Green', 'Labour']
        """
        best = self.predict_joint_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _without_repetition(self, counts: Sparse, lengths: Ints) -> tuple[Sparse, Ints]:
        """Scale down a document that repeats itself more than 99% of the training ones did.

        Otherwise a text pasted 100 times would read as a long one that lacks nearly every word.
        """
        (typical, most), found = self.repetition_, _repetition(counts, lengths)
        for row in np.flatnonzero(found > most):
            own = counts.data[counts.indptr[row] : counts.indptr[row + 1]]
            # In a text that is merely long or bursty, a quarter of the words still occur once.
            copies = min(found[row] / typical, np.quantile(own, 0.25))
            own[:] = np.maximum(np.rint(own / copies), 1)
            lengths[row] = own.sum()
        return counts, lengths

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on Gaussian blobs, as for every model of counts
        return tags


def _check_weights(sample_weight: Any, n_documents: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_documents)
    weights = as_numbers(sample_weight, "sample_weight").astype(np.float64)
    if weights.shape not in ((), (n_documents,)):
        raise TermwiseError(
            f"sample_weight must hold one number for each of the {n_documents:,} documents; "
            f"got shape {weights.shape}."
        )
    if not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise TermwiseError("sample_weight must hold numbers of zero or more, and not only zero.")
    return weights + np.zeros(n_documents)


def _repetition(counts: Sparse, lengths: Ints) -> Floats:
    """Each document's occurrences for each distinct word."""
    ratios: Floats = lengths / np.maximum(np.diff(counts.indptr), 1)
    return ratios
