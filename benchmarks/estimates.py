"""The time estimate against the time taken, and a worker's peak memory, in whole searches on each shape of table.

    FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.estimates [math:rf:paper 530x2304:nb:default ...]

A run is a number of like outer folds, so one fold is timed, in CPU seconds, in a process of its own. Two run
at a time, with the quick grid. The cost model was fitted to other shapes and seeds than the usual ones here.
"""

import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.memory import peak_bytes
from fsmetrics.engine.tasks import Task, run_task

SEED = 11


class Case(NamedTuple):
    table: str
    """`math`, `dropout`, or the rows and features to simulate."""
    classifier: str
    protocol: str


CASES = [
    Case(table, classifier, protocol)
    for table, too_slow in {
        "20000x25": ("svm", "rf"),
        "600x300": ("rf",),
        "3000x20": (),
        "800x50": (),
        "300x25": (),
    }.items()
    for classifier in ("rf", "svm", "tree", "linear-svm", "logreg", "nb")
    if classifier not in too_slow
    for protocol in ("default", "paper")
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
        students, features = map(int, table.split("x"))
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

    given = {"default": {}, "paper": PAPER_PROTOCOL}[case.protocol] | {
        "classifiers": case.classifier,
        "grid": "quick",
    }
    settings = of_metrics_alone(make_settings(**given, repeats=1, seed=SEED))
    prepared = prepare_study(replace(spec_of(), settings=settings), data_of(case.table))
    arrays, searches = next(prepared.study.folds()).arrays(), searches_of(settings, case.classifier)
    expected = prepared.estimate(1).cpu_seconds / settings.outer_folds
    return make_task(arrays, settings, case.classifier, searches), expected


def measure(case: Case, task: Task, expected: float) -> float:
    seconds = run_task(task, lambda share: None).seconds
    print(
        f"| {' | '.join(case)} | {expected:,.1f} s | {seconds:,.1f} s | {expected / seconds:.2f} "
        f"| {peak_bytes() / 1e6:,.0f} MB |",
        flush=True,
    )
    return expected / seconds


def main() -> None:
    cases = [Case(*text.split(":")) for text in sys.argv[1:]] or CASES
    print("| Table | Classifier | Protocol | Estimated | Taken | Ratio | Peak memory |")
    print("|---|---|---" + "|--:" * 4 + "|", flush=True)
    with (
        tempfile.TemporaryDirectory() as home,  # without a pace that was learnt from earlier runs
        ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        os.environ.update(FSMETRICS_HOME=home, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        pending = {case: pool.submit(measure, case, *first_fold(case)) for case in cases}
        for protocol in dict.fromkeys(case.protocol for case in cases):
            ratios = [pending[case].result() for case in cases if case.protocol == protocol]
            close = sum(1 / 1.5 <= ratio <= 1.5 for ratio in ratios)
            print(f"{protocol}: {close} of {len(ratios)} within 1.5; {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
