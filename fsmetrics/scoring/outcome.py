"""What is predicted. It settles which metrics apply, and which one stands for how good a model is."""

from dataclasses import dataclass

from fsmetrics.scoring.metrics import PAPER_METRICS


@dataclass(frozen=True)
class Outcome:
    usual_metrics: tuple[str, ...]
    """Those that a study selects by, unless others are named."""
    quality: str
    """The metric that says how good a model is, whatever it was selected by. Higher is better."""
    chance: float
    """That metric's score for a model without skill."""
    reported: tuple[str, ...]
    """Every run is scored by these."""


BINARY = Outcome(PAPER_METRICS, quality="auc", chance=0.5, reported=("auc", "rmse"))
"""A yes or a no, for which a classifier gives the probability of yes."""
