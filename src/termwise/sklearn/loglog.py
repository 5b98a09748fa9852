"""The log-log model as a scikit-learn classifier and as a term weighting."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import TermwiseError, check_choice
from termwise.corpus.matrices import check_counts
from termwise.loglog.bands import QUICK_SHAPE_CELLS, Bands, fit_banded
from termwise.loglog.fit import tally_matrix
from termwise.loglog.group_models import fit_groups


class _OnCounts(BaseEstimator):  # type: ignore[misc]
    """An estimator whose input is a documents × words matrix. A length is a row's sum."""

    def _counts(self, X: Any) -> tuple[Sparse, Ints]:
        check_non_negative(X, type(self).__name__)
        return check_counts(X)

    def _new_counts(self, X: Any) -> tuple[Sparse, Ints]:
        check_is_fitted(self)
        return self._counts(validate_data(self, X, accept_sparse="csr", reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.input_tags.categorical = True  # scikit-learn's only tag for whole numbers
        return tags


class LogLogClassifier(ClassifierMixin, _OnCounts):  # type: ignore[misc]
    """Naive Bayes with a log-log distribution for each word in each class.

    It takes raw counts, in the place of `MultinomialNB` or `ComplementNB`. `spread` is how far a
    class's beta is expected to lie from the pooled beta, as a standard deviation: a smaller one
    smooths more. A document counts against a class as far as it fits all the other classes, with
    the weight `complement`; 0 is plain naive Bayes. `length_exponent` is learned unless given.
    Without `fit_prior`, all classes are equally likely beforehand.

    After fitting, `beta_` is classes × words, and NaN for a word that never occurred.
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

    def fit(self, X: Any, y: Any) -> "LogLogClassifier":
        for name, least in ("spread", 1e-6), ("complement", 0):
            value = getattr(self, name)
            if not isinstance(value, Real) or not least <= float(value) <= 1e6:
                raise TermwiseError(f"{name} must be a number from {least} to 1e6; got {value!r}.")
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        counts, lengths = self._counts(X)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.class_count_ = np.bincount(labels)
        shares = self.class_count_ if self.fit_prior else np.ones(len(self.classes_))
        self.class_log_prior_ = np.log(shares / shares.sum())
        self.models_ = fit_groups(counts, lengths, labels, float(self.spread), self.length_exponent)
        self.repetition_ = np.quantile(_repetition(counts, lengths)[lengths > 0], [0.5, 0.99])
        self.alpha_, self.length_exponent_ = self.models_.alpha, self.models_.length_exponent
        return self

    @property
    def beta_(self) -> Floats:
        beta = np.full((len(self.classes_), self.n_features_in_), np.nan)
        beta[:, self.models_.words] = self.models_.beta.T[: len(self.classes_)]
        return beta

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """Each class's score. At `complement=0` it is log P(document, class), over the words that
        occurred in fitting."""
        counts, lengths = self._without_repetition(*self._new_counts(X))
        own, others = np.hsplit(self.models_.log_likelihood(counts, lengths), 2)
        # Complements differ 1 / (K-1) as much as classes do. Dividing that out keeps the scale of
        # a log-likelihood, which the class prior is on.
        scale = 1 + self.complement / max(len(self.classes_) - 1, 1)
        joint: Floats = (own - self.complement * others) / scale + self.class_log_prior_
        return joint

    def predict_log_proba(self, X: Any) -> Floats:
        joint = self.predict_joint_log_proba(X)
        joint -= joint.max(axis=1, keepdims=True)
        joint -= np.log(np.exp(joint).sum(axis=1, keepdims=True))
        return joint

    def predict_proba(self, X: Any) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Any:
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


def _repetition(counts: Sparse, lengths: Ints) -> Floats:
    """Each document's occurrences for each distinct word."""
    ratios: Floats = lengths / np.maximum(np.diff(counts.indptr), 1)
    return ratios


class LogLogTransformer(OneToOneFeatureMixin, TransformerMixin, _OnCounts):  # type: ignore[misc]
    """Weigh counts as evidence, in the place of `TfidfTransformer`.

    One occurrence weighs 1, and each further one less: much less for a rare word in a short
    document. `use_idf` and `norm` are as in `TfidfTransformer`. `length_exponent` is learned
    unless given. After fitting, `model_` is the `LogLogModel`.
    """

    def __init__(
        self, *, norm: str | None = "l2", use_idf: bool = True, length_exponent: float | None = None
    ) -> None:
        self.norm = norm
        self.use_idf = use_idf
        self.length_exponent = length_exponent

    def fit(self, X: Any, y: Any = None) -> "LogLogTransformer":
        self._fit(X)
        return self

    def transform(self, X: Any) -> Sparse:
        return self._weigh(*self._new_counts(X))

    def fit_transform(self, X: Any, y: Any = None) -> Sparse:
        return self._weigh(*self._fit(X))

    def _fit(self, X: Any) -> tuple[Sparse, Ints]:
        if self.norm is not None:
            check_choice("norm", self.norm, ("l1", "l2"))
        counts, lengths = self._counts(validate_data(self, X, accept_sparse="csr"))
        bands = Bands.of(lengths)
        tally = tally_matrix(counts, bands.of_document)
        self.model_ = fit_banded(tally, bands, self.length_exponent, shape_cells=QUICK_SHAPE_CELLS)
        self.idf_ = np.log((1 + len(lengths)) / (1 + counts.getnnz(axis=0))) + 1
        return counts, lengths

    def _weigh(self, counts: Sparse, lengths: Ints) -> Sparse:
        weights = self.model_.weights(counts, lengths)
        if self.use_idf:
            weights.data *= self.idf_[weights.indices]
        return normalize(weights, self.norm, copy=False) if self.norm else weights
