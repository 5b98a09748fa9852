"""Words that describe the topics of any model: FREX and its relatives, and topic quality."""

from termwise.scoring.frex import james_stein
from termwise.scoring.measures import lift, score

__all__ = ["james_stein", "lift", "score"]
