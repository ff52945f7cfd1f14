"""The first lesson: forward selection itself."""

from collections.abc import Sequence

from fsmetrics.lessons.lesson import Control, Lesson, LessonAnswer, lesson_settings
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.charts.style import axis
from fsmetrics.reporting.views.path import path_chart
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.tables.simulation import SimulatedClass

_FEATURES, _USEFUL = 6, 3


def _one_search(step: float, seed: int) -> list[Recipe]:
    design = SimulatedClass(students=600, features=_FEATURES, useful=_USEFUL, signal=2.0, seed=seed)
    more = {"imbalance": "none", "repeats": 1, "patience": _FEATURES, "seed": seed}
    return [Recipe.simulated(design, lesson_settings(("logreg",), ("auc",), ("macro",), **more))]


def _step_by_step(runs: Sequence[Run], value: float) -> LessonAnswer:
    step, path = int(value), runs[0].path(fold=0)
    scores = [0.5, *path["inner_score"].round(3)]
    name, gain = path["feature"][step - 1], scores[step] - scores[step - 1]
    tried = f"each of {_FEATURES - step + 1} features" if step < _FEATURES else "the last feature"
    sentence = (
        f"Step {step} tries {tried}, and adds {name}. AUC goes from {scores[step - 1]:.3f} to "
        f"{scores[step]:.3f}."
    )
    if is_useful := name.startswith("useful"):
        moral = (
            f"{name} tells the model something new about who is at risk, so it raises AUC more than any other "
            "feature. Move the slider to take the next step."
        )
    else:
        change = "can still rise a little, by chance" if gain > 0 else "does not rise"
        moral = (
            f"{name} is noise, so AUC {change}. The search must add something at each step, and so in the end it "
            f"keeps the features of the step with the best AUC: step {path['kept'].sum()}."
        )
    chart = path_chart(path, runs[0].metric("auc"), shown=step, runners_up=False)
    title = axis("AUC with the features so far (0.5 is chance)")["title"]
    chart.update_layout(xaxis_title=title, xaxis_range=[0.5, max(scores) + 0.03])
    table = path.loc[: step - 1, ["step", "feature", "inner_score"]].rename(columns={"inner_score": "auc"})
    return LessonAnswer(
        View("lesson-selection", "Forward selection", sentence, chart, table), int(not is_useful), moral
    )


SELECTION = Lesson(
    "Forward selection",
    f"There are {_USEFUL} useful features, and {_FEATURES - _USEFUL} of noise. We start with none, "
    "and at each step add "
    "the one that raises AUC most. What does step {} add?",
    ("A useful feature", "Noise"),
    Control("Step", tuple(range(1, _FEATURES + 1)), 1),
    _one_search,
    _step_by_step,
)
