"""What a lesson is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fsmetrics.engine.settings import PAPER_PROTOCOL, Settings, of_metrics_alone
from fsmetrics.recipe.record import Recipe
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
    moral: str
    """Written from the numbers, since the control can take the effect away."""


@dataclass(frozen=True)
class Lesson:
    topic: str
    """It doesn't give the answer away."""
    question: str
    """With {} for the control's value."""
    guesses: tuple[str, ...]
    control: Control
    recipes: Callable[[float, int], list[Recipe]]
    """From the control's value and a seed."""
    explain: Callable[[Sequence[Run], float], LessonAnswer]
    """From those recipes' runs, and the control's value."""

    def question_at(self, value: float) -> str:
        return self.question.format(self.control.form.format(value))


def base_rate_control(usual: float) -> Control:
    return Control("Base rate", (0.05, 0.1, 0.2, 0.3, 0.5), usual, "{:.0%}")


def auc_of(run: Run) -> float:
    """Of a run with one model, rounded as it is shown, so that a quoted difference adds up."""
    return round(run.scores.query("judged_by == 'auc'")["score"].item(), 2)


def compared(auc: float, other: float) -> int:
    """0 if it is worse than the other, 1 if within 0.02, and 2 if better."""
    gap = round(auc - other, 2)
    return 1 + int(gap > 0.02) - int(gap < -0.02)


def lesson_settings(
    classifiers: tuple[str, ...], metrics: tuple[str, ...], averaging: tuple[str, ...], **more: Any
) -> Settings:
    """Unless told otherwise, under the paper's SMOTE and threshold."""
    given: dict[str, Any] = {**PAPER_PROTOCOL, "averaging": averaging, **more}
    return of_metrics_alone(Settings(classifiers, metrics, **given))
