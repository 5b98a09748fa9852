"""Where pickles made with termwise 0.1.0 look for these estimators."""

from termwise.sklearn.classifier import LogLogClassifier
from termwise.sklearn.transformer import LogLogTransformer

__all__ = ["LogLogClassifier", "LogLogTransformer"]
