"""Would more students help? A model's score when it is trained on a part of each training set."""

from dataclasses import dataclass

from fsmetrics.scoring.score import Score


@dataclass(frozen=True)
class LearningCurve:
    model: str
    students: tuple[int, ...]
    """In a training set, on average. Each is about twice the one before."""
    scores: tuple[Score, ...]
    """The outcome's quality, on the same tested rows."""
    gain: Score
    """From the last doubling."""
