"""The time estimate against the time taken, and a worker's peak memory, in whole searches on each shape of table.

    FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.estimates [tall wide:rf ...]

A run is a number of like outer folds, so one fold is timed, in CPU seconds, in a process of its own. Two run
at a time. The cost model was tuned on seeds 0 and 1, so change SEED for a fresh test.
"""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.memory import peak_bytes
from fsmetrics.engine.tasks import Task, run_task

SEED = 1


class Case(NamedTuple):
    table: str
    classifier: str
    grid: str = "quick"
    metrics: str | None = None
    """Where the nine metrics with both averagings would take an hour or more, these with one."""


# The longest come first, so that both processes end together.
CASES = [
    Case("tall", "rf", metrics="auc"),
    Case("wide", "rf", metrics="accuracy,auc,kappa"),
    Case("wide", "svm", metrics="accuracy,auc,kappa,rmse"),
    *(Case("dropout", name) for name in ("svm", "rf", "logreg", "nb")),
    *(Case(table, name) for table in ("wide", "tall") for name in ("logreg", "nb")),
    *(Case("math", name, "paper") for name in ("rf", "svm", "logreg")),
    *(Case("math", name) for name in ("rf", "svm", "logreg", "nb")),
]


@cache
def data_of(table: str):
    # Workers import this module, and would count pandas in their memory.
    from fsmetrics import read_table
    from fsmetrics.tables.options import Roles
    from fsmetrics.tables.scenarios import simulate
    from fsmetrics.tables.simulation import SimulatedClass
    from tests.samples import MATH_ROLES, math_table, study_data

    folder = Path(os.environ["FSMETRICS_TEST_DATA"])
    if table == "math":
        frame, roles = math_table(folder), Roles(**MATH_ROLES)
    elif table == "dropout":
        frame, roles = read_table(folder / "dropout" / "data.csv"), Roles("Target", positive=("Dropout",))
    else:
        students, features = (530, 2304) if table == "wide" else (50_000, 43)
        frame = simulate(SimulatedClass(students=students, features=features, useful=8, seed=SEED))
        roles = Roles("label", "student")
    return study_data(frame, roles)


def first_fold(case: Case) -> tuple[Task, float]:
    """With its share of the estimate that a user is shown."""
    from fsmetrics.engine.settings import PAPER_PROTOCOL, of_metrics_alone
    from fsmetrics.engine.tasks import make_task, searches_of
    from fsmetrics.recipe.settings import make_settings
    from fsmetrics.workflows.study import prepare_study
    from tests.samples import spec_of

    fewer = {"metrics": case.metrics, "averaging": "macro"} if case.metrics else {}
    given = PAPER_PROTOCOL | fewer | {"classifiers": case.classifier, "grid": case.grid}
    settings = of_metrics_alone(make_settings(**given, repeats=1, seed=SEED))
    prepared = prepare_study(replace(spec_of(), settings=settings), data_of(case.table))
    arrays, searches = next(prepared.study.folds()).arrays(), searches_of(settings, case.classifier)
    return make_task(arrays, settings, case.classifier, searches), prepared.estimate(
        1
    ).cpu_seconds / settings.outer_folds


def measure(case: Case, task: Task, expected: float) -> None:
    seconds = run_task(task, lambda share: None).seconds
    print(
        f"| {case.table} | {case.classifier} | {case.grid} | {sum(search.selects for search in task.searches)} "
        f"| {expected:,.1f} s | {seconds:,.1f} s | {expected / seconds:.2f} | {peak_bytes() / 1e6:,.0f} MB |",
        flush=True,
    )


def main() -> None:
    only = set(sys.argv[1:])
    cases = [case for case in CASES if not only or {case.table, f"{case.table}:{case.classifier}"} & only]
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print("| Table | Classifier | Grid | Searches | Estimated | Taken | Ratio | Peak memory |")
    print("|---|---|---" + "|--:" * 5 + "|", flush=True)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for pending in [pool.submit(measure, case, *first_fold(case)) for case in cases]:
            pending.result()


if __name__ == "__main__":
    main()
