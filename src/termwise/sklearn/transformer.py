"""The log-log model as a term weighting."""

from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import validate_data

from termwise.base.arrays import Ints, Sparse
from termwise.base.errors import check_choice
from termwise.loglog.model import weigh
from termwise.loglog.moments import fit_quickly
from termwise.sklearn.counts import OnCounts


class LogLogTransformer(  # type: ignore[call-arg]
    OneToOneFeatureMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    OnCounts,
    auto_wrap_output_keys=None,  # weights stay sparse when other steps give data frames
):
    """Weigh counts as evidence, in the place of `TfidfTransformer`.

    One occurrence weighs 1, and each further one less: much less for a rare word in a short
    document.

    Parameters
    ----------
    norm : {"l2", "l1"} or None, default "l2"
        The norm that each row is scaled to have 1 in.
    use_idf : bool, default True
        Multiply by the smoothed inverse document frequency.
    length_exponent : float, optional
        γ, from 0 to 1: how counts grow with a document's length. It is learned unless given.

    Attributes
    ----------
    model_ : LogLogModel
        The model behind the weights.
    idf_ : ndarray
        Each word's inverse document frequency.

    Examples
    --------
    >>> from termwise.sklearn import LogLogTransformer
    >>> LogLogTransformer().fit_transform(corpus.counts).shape == corpus.counts.shape
    True
    """

    def __init__(
        self, *, norm: str | None = "l2", use_idf: bool = True, length_exponent: float | None = None
    ) -> None:
        self.norm = norm
        self.use_idf = use_idf
        self.length_exponent = length_exponent

    def fit(self, X: Any, y: Any = None) -> "LogLogTransformer":
        """Fit the model, and count the documents that hold each word.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.
        y : ignored
            Accepted so that a pipeline can pass it.

        Returns
        -------
        LogLogTransformer
            This estimator.

        Examples
        --------
        >>> from termwise.sklearn import LogLogTransformer
        >>> LogLogTransformer().fit([[1, 2], [0, 1]]).idf_.round(2)
        array([1.41, 1.  ])
        """
        self._fit(X)
        return self

    def transform(self, X: Any) -> Sparse:
        """Weigh documents' counts.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.

        Returns
        -------
        sparse matrix
            Weights, documents × words.

        Examples
        --------
        >>> from termwise.sklearn import LogLogTransformer
        >>> LogLogTransformer().fit([[1, 2], [0, 1]]).transform([[1, 1]]).toarray().round(2)
        array([[0.81, 0.58]])
        """
        return self._weigh(*self._new_counts(X))

    def fit_transform(self, X: Any, y: Any = None) -> Sparse:
        """`fit`, and then `transform` the same documents.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.
        y : ignored
            Accepted so that a pipeline can pass it.

        Returns
        -------
        sparse matrix
            Weights, documents × words.

        Examples
        --------
        >>> from termwise.sklearn import LogLogTransformer
        >>> LogLogTransformer().fit_transform([[1, 1], [0, 1]]).toarray().round(2)
        array([[0.81, 0.58],
               [0.  , 1.  ]])
        """
        return self._weigh(*self._fit(X))

    def _fit(self, X: Any) -> tuple[Sparse, Ints]:
        if self.norm is not None:
            check_choice("norm", self.norm, ("l1", "l2"))
        counts, lengths = self._counts(validate_data(self, X, accept_sparse="csr"))
        self.model_, document_frequency = fit_quickly(
            lambda: [counts], lengths, self.length_exponent
        )
        self.idf_ = np.log((1 + len(lengths)) / (1 + document_frequency)) + 1
        return counts, lengths

    def _weigh(self, counts: Sparse, lengths: Ints) -> Sparse:
        weights = weigh(self.model_, counts, lengths, self.idf_ if self.use_idf else None)
        return normalize(weights, self.norm, copy=False) if self.norm else weights
