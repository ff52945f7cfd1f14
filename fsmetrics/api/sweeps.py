"""What each metric finds in a simulated class, as its base rate changes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fsmetrics.api.options import taking
from fsmetrics.api.runs import FinishedRun
from fsmetrics.api.studies import WORTH_WORKERS_SECONDS, warn_if_hopeless
from fsmetrics.api.viewed import Viewed
from fsmetrics.engine.settings import of_metrics_alone
from fsmetrics.errors import InputError
from fsmetrics.recipe.options import given_for
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import make_settings
from fsmetrics.reporting.model_documents import notebook_html
from fsmetrics.reporting.views.features import truth_view
from fsmetrics.reporting.views.sweep import SWEEP_SETTINGS, SWEPT_RATES, sweep_view
from fsmetrics.reporting.views.view import QUANTITIES, View
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables.simulation import SimulatedClass
from fsmetrics.workflows.resources import on_this_machine
from fsmetrics.workflows.study import run_study


class Sweep(Viewed):
    """The result of `sweep_base_rate`. `runs` holds a run for each base rate.

    Its views are `sweep-QUANTITY`, such as `sweep-predicted-rate`, and `truth-RATE`, such as `truth-0.35`.
    """

    def __init__(self, runs: dict[float, FinishedRun], useful: int) -> None:
        self.runs, self._useful = runs, useful

    def _views(self) -> list[View]:
        return [
            *(sweep_view(list(self.runs.values()), name) for name in QUANTITIES),
            *(
                replace(truth_view(run, self._useful), name=f"truth-{rate}")
                for rate, run in self.runs.items()
            ),
        ]

    def _repr_html_(self) -> str:
        view = sweep_view(list(self.runs.values()), "predicted_rate")
        return notebook_html("A simulated class", "", [replace(view, figure=None)], [])


@taking(SimulatedClass, but=["base_rate"])
def sweep_base_rate(
    base_rates: Sequence[float] = SWEPT_RATES,
    *,
    classifiers: Sequence[str] = ("logreg",),
    metrics: Sequence[str] | None = None,
    repeats: int = SWEEP_SETTINGS["repeats"],
    jobs: int | None = None,
    **options: Any,
) -> Sweep:
    """Run one simulated class at several base rates, as the dashboard's Simulated class does.

    Args:
        base_rates: The shares of positive rows.
        classifiers: Their names.
        metrics: Their names. Default: the paper's nine.
        repeats: Of each study's cross-validation.
        jobs: Local workers. Default: every core, unless the studies are brief.
    """
    if isinstance(base_rates, float | int) or not len(base_rates):
        raise InputError("A sweep takes a list of base rates, such as base_rates=[0.1, 0.3, 0.5].")
    design = SimulatedClass.of(given_for(SimulatedClass, options))
    chosen: dict[str, Any] = {**SWEEP_SETTINGS, "repeats": repeats}
    settings = of_metrics_alone(make_settings(classifiers=classifiers, metrics=metrics, **chosen))
    designs = {rate: replace(design, base_rate=rate) for rate in sorted(map(float, base_rates))}
    runs = {}
    for rate, swept in designs.items():
        with on_this_machine(Workspace().load, jobs, None, WORTH_WORKERS_SECONDS) as local:
            run = run_study(Recipe.simulated(swept, settings), replace(local, announce=warn_if_hopeless))
        runs[rate] = FinishedRun.of(run)
    return Sweep(runs, design.useful)
