"""The Structural Topic Model as a scikit-learn transformer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from termwise.base.arrays import Floats, Sparse
from termwise.base.errors import TermwiseError
from termwise.corpus.corpus import Corpus
from termwise.corpus.matrices import check_counts
from termwise.topics.fit import fit_topics
from termwise.topics.prevalence import as_table
from termwise.topics.result import infer


class StructuralTopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Counts in, topic shares out; it takes the place of `LatentDirichletAllocation`.

    `covariates`, given to `fit` and `transform`, is a table or matrix with a row for each
    document. `prevalence` is a formula over its columns; without one, each column is a term.
    A model that transforms without covariates uses the average document's prior.

    After fitting, `components_` holds each topic's word probabilities, and `topics_` is the whole
    `fit_topics` result, with effects and correlations.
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
        if self.prevalence is not None and covariates is None:
            raise TermwiseError("prevalence is a formula over covariates: pass covariates= to fit.")
        counts = self._counts(X, reset=True)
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
        """A row of shares for every row of `X`; an empty document gets its prior's."""
        check_is_fitted(self)
        counts = self._counts(X, reset=False)
        table = None if covariates is None else as_table(covariates)
        return infer(self.topics_._model, counts, table, np.arange(1, counts.shape[0] + 1))

    def fit_transform(self, X: Any, y: Any = None, covariates: Any = None) -> Floats:
        return self.fit(X, covariates=covariates).transform(X, covariates)

    def _counts(self, X: Any, reset: bool) -> Sparse:
        X = validate_data(self, X, accept_sparse="csr", reset=reset)
        check_non_negative(X, type(self).__name__)
        return check_counts(X)[0]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
