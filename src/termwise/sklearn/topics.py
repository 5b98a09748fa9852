"""The Structural Topic Model as a scikit-learn transformer."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from termwise.base.arrays import Floats, Sparse
from termwise.base.errors import TermwiseError
from termwise.corpus.corpus import Corpus
from termwise.io.frames import check_same_order, index_of
from termwise.sklearn.counts import OnCounts
from termwise.topics.choose import log_likelihoods
from termwise.topics.fit import fit_topics
from termwise.topics.prevalence import as_table
from termwise.topics.transform import infer


class StructuralTopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, OnCounts):  # type: ignore[misc]
    """Counts in, topic shares out, in the place of `LatentDirichletAllocation`.

    Parameters
    ----------
    n_components : int, default 10
        The number of topics.
    prevalence : str, optional
        A formula over the columns of `covariates`. Without one, each column is a term.
    tol : float, default 1e-5
        The fit stops when its bound changes by less than this share.
    max_iter : int, default 500
        The most iterations that the fit may take.

    Attributes
    ----------
    components_ : ndarray
        Word probabilities, topics × words.
    topics_ : Topics
        The whole result of `fit_topics`, with effects and correlations.

    Examples
    --------
    >>> from termwise.sklearn import StructuralTopicModel
    >>> model = StructuralTopicModel(3).fit(corpus.counts)
    >>> len(model.components_)
    3
    """

    def __init__(
        self,
        n_components: int = 10,
        prevalence: str | None = None,
        *,
        tol: float = 1e-5,
        max_iter: int = 500,
    ) -> None:
        self.n_components = n_components
        self.prevalence = prevalence
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any = None, covariates: Any = None) -> "StructuralTopicModel":
        """Find the topics.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.
        y : ignored
            Accepted so that a pipeline can pass it.
        covariates : table or matrix, optional
            A row for each document.

        Returns
        -------
        StructuralTopicModel
            This estimator.

        Examples
        --------
        >>> from termwise.sklearn import StructuralTopicModel
        >>> model = StructuralTopicModel(3, "party")
        >>> model.fit(corpus.counts, covariates=corpus.metadata).topics_.k
        3
        """
        if self.prevalence is not None and covariates is None:
            raise TermwiseError("`prevalence=` is a formula: give its `covariates=` to fit.")
        counts = self._sorted_counts(X, covariates, reset=True)
        words = getattr(self, "feature_names_in_", [f"x{j}" for j in range(counts.shape[1])])
        has_formula = self.prevalence is not None
        self.topics_ = fit_topics(
            Corpus.from_counts(counts, words, covariates if has_formula else None),
            self.n_components,
            self.prevalence if has_formula else covariates,
            tolerance=self.tol,
            max_iterations=self.max_iter,
        )
        self.components_ = self.topics_.topic_word
        self.bound_, self.n_iter_ = self.topics_.bound, self.topics_.iterations
        self._n_features_out = self.topics_.k
        return self

    def transform(self, X: Any, covariates: Any = None) -> Floats:
        """Find documents' topic shares.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.
        covariates : table or matrix, optional
            A row for each document. Without it, each gets the average document's prior.

        Returns
        -------
        ndarray
            Topic shares, documents × topics. An empty document gets its prior's.

        Examples
        --------
        >>> from termwise.sklearn import StructuralTopicModel
        >>> model = StructuralTopicModel(3).fit(corpus.counts)
        >>> model.transform(corpus.counts[:2]).shape
        (2, 3)
        """
        check_is_fitted(self)
        return self._infer(self._sorted_counts(X, covariates, reset=False), covariates)

    def fit_transform(self, X: Any, y: Any = None, covariates: Any = None) -> Floats:
        """`fit`, and then `transform` the same documents.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.
        y : ignored
            Accepted so that a pipeline can pass it.
        covariates : table or matrix, optional
            A row for each document.

        Returns
        -------
        ndarray
            Topic shares, documents × topics. An empty document gets its prior's.

        Examples
        --------
        >>> from termwise.sklearn import StructuralTopicModel
        >>> StructuralTopicModel(3).fit_transform(corpus.counts).shape
        (180, 3)
        """
        return self.fit(X, covariates=covariates).transform(X, covariates)

    def score(self, X: Any, y: Any = None, covariates: Any = None) -> float:
        """How well a random half of each document's words predicts the other half.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.
        y : ignored
            Accepted so that a pipeline can pass it.
        covariates : table or matrix, optional
            A row for each document. Without it, each gets the average document's prior.

        Returns
        -------
        float
            The other half's log-likelihood. Higher is better.

        Examples
        --------
        >>> from termwise.sklearn import StructuralTopicModel
        >>> model = StructuralTopicModel(3).fit(corpus.counts)
        >>> model.score(corpus.counts) < 0
        True
        """
        return self._complete(X, covariates)[0]

    def perplexity(self, X: Any, covariates: Any = None) -> float:
        """`score` as a perplexity.

        Parameters
        ----------
        X : array_like or sparse matrix
            Raw counts, documents × words.
        covariates : table or matrix, optional
            A row for each document. Without it, each gets the average document's prior.

        Returns
        -------
        float
            exp(-score / words). Lower is better.

        Examples
        --------
        >>> from termwise.sklearn import StructuralTopicModel
        >>> model = StructuralTopicModel(3).fit(corpus.counts)
        >>> model.perplexity(corpus.counts) < len(corpus.vocabulary)
        True
        """
        log_likelihood, words = self._complete(X, covariates)
        return float(np.exp(-log_likelihood / max(words, 1)))

    def _complete(self, X: Any, covariates: Any) -> tuple[float, int]:
        check_is_fitted(self)
        seen = self._sorted_counts(X, covariates, reset=False)
        unseen, known = seen.copy(), self.topics_.word_counts[seen.indices] > 0
        unseen.data[:] = np.random.default_rng(0).binomial(seen.data, 0.5) * known
        shares = self._infer(seen - unseen, covariates)
        topics = np.maximum(self.components_.T, 1e-12)
        return float(log_likelihoods(unseen, shares, topics).sum()), int(unseen.sum())

    def _infer(self, counts: Sparse, covariates: Any) -> Floats:
        table = None if covariates is None else as_table(covariates)
        return infer(self.topics_._model, counts, table, np.arange(1, counts.shape[0] + 1))

    def _sorted_counts(self, X: Any, covariates: Any, reset: bool) -> Sparse:
        check_same_order(index_of(X), covariates, "`covariates=`")
        counts, _ = self._counts(validate_data(self, X, accept_sparse="csr", reset=reset))
        return counts.sorted_indices()
