"""Thin scikit-learn estimators. This package is the only importer of scikit-learn."""

from termwise.base.errors import import_extra

import_extra("sklearn", "sklearn", "termwise.sklearn", package="scikit-learn")

from termwise.sklearn.classifier import LogLogClassifier  # noqa: E402
from termwise.sklearn.topics import StructuralTopicModel  # noqa: E402
from termwise.sklearn.transformer import LogLogTransformer  # noqa: E402

__all__ = ["LogLogClassifier", "LogLogTransformer", "StructuralTopicModel"]
