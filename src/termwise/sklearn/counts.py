"""What the estimators share: their input is a matrix of counts."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from termwise.base.arrays import Ints, Sparse
from termwise.corpus.matrices import check_counts


class OnCounts(BaseEstimator):  # type: ignore[misc]
    """An estimator whose input is a documents × words matrix. A length is a row's sum."""

    def _counts(self, X: Any) -> tuple[Sparse, Ints]:
        check_non_negative(X, type(self).__name__)
        return check_counts(X, sort=False)

    def _new_counts(self, X: Any) -> tuple[Sparse, Ints]:
        check_is_fitted(self)
        return self._counts(validate_data(self, X, accept_sparse="csr", reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.input_tags.categorical = True  # scikit-learn's only tag for whole numbers
        return tags
