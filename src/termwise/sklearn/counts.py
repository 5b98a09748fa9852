"""What the estimators share: their input is a matrix of counts."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from termwise.base.arrays import Ints, Sparse
from termwise.corpus.reading.matrices import check_counts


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


def rounded(X: Any) -> Any:
    """Round fractional counts, as oversampling makes them. A word that is there stays there.

    Rows scaled to a norm of 1, such as TF-IDF's, have lost their counts. They are left as they
    are, to be refused.
    """
    values = X.data if sparse.issparse(X) else X
    if X.dtype.kind != "f" or np.array_equal(values, np.rint(values)):
        return X
    if values.min() < 0 or row_norms(X).max() < 1.001:
        return X
    message = "The counts hold fractions, which were rounded. Give raw counts, not weights."
    warnings.warn(message, DataConversionWarning, stacklevel=4)
    counts = sparse.csr_matrix(X, copy=True)
    counts.data = np.maximum(np.rint(counts.data), counts.data > 0)
    return counts
