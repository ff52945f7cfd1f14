"""What a lesson is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fsmetrics.engine.spec import StudySpec
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run


@dataclass(frozen=True)
class Control:
    label: str
    values: tuple[float, ...]
    usual: float
    form: str = "{:g}"


@dataclass(frozen=True)
class LessonAnswer:
    view: View
    answer: int
    """Which of the lesson's guesses the numbers bear out."""


@dataclass(frozen=True)
class Lesson:
    topic: str
    """It doesn't give the answer away."""
    question: str
    guesses: tuple[str, ...]
    control: Control
    specs: Callable[[float, int], list[StudySpec]]
    """From the control's value and a seed."""
    explain: Callable[[Sequence[Run]], LessonAnswer]
    moral: str


BASE_RATES = (0.05, 0.1, 0.2, 0.3, 0.5)
