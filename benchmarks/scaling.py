"""Two local workers against one on `math`, and the paper study's expected time on a hundred.

FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.scaling [--workers 1 10 100] [--sample-seconds 60]
"""

import argparse
import heapq
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.speed import math_study, run
from fsmetrics.engine.cv.study import Study
from fsmetrics.engine.tasks import ReportShare, SearchResult, Task, TaskResult, warm_up_task
from fsmetrics.execution.executors import Executor, Processes
from fsmetrics.execution.grouping import PlannedTask, plan_tasks
from fsmetrics.execution.searching import Execution
from fsmetrics.recipe.settings import make_settings
from fsmetrics.storage.task_cache import TaskCache

DRAWS = 200


def time_searches(study: Study, executor: Executor) -> float:
    """Wall time from an empty task cache."""
    folds = list(study.folds())
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        Execution(study.settings, folds, executor, TaskCache(Path(home))).run(lambda progress: None)
        return time.perf_counter() - began


def time_on_workers(study: Study, workers: int) -> float:
    with closing(Processes(workers)) as executor, ThreadPoolExecutor(workers) as threads:
        for name in study.settings.classifiers:
            tasks = [warm_up_task(name, is_tall=False)] * workers
            list(threads.map(lambda task: executor.run(task, lambda share: None, 0), tasks))
        return time_searches(study, executor)


def print_two_against_one(paper: Study) -> None:
    study = Study(paper.dataset, make_settings(paper=True, grid="quick", repeats=2))
    one, two = (time_on_workers(study, workers) for workers in (1, 2))
    print("Measured: all four classifiers, the quick grid and two repeats, on warm local workers.\n")
    print("| Workers | Wall time | Speed |\n|--:|--:|--:|")
    print(f"| 1 | {one:.1f} s | 1.00x |\n| 2 | {two:.1f} s | {one / two:.2f}x |", flush=True)


@dataclass
class Instant:
    """Answers at once, which leaves the time that the submitting process spends on each task."""

    slots: int
    finding: SearchResult

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        return TaskResult((self.finding,) * len(task.searches), 0, 0.0)

    def close(self) -> None:
        pass


def sample_tasks(
    study: Study, groups: list[PlannedTask], seconds: float, random: np.random.Generator
) -> dict[int, float]:
    """CPU seconds by position. Each classifier gets its share of the time, and at least one task."""
    expected = np.array([group.seconds(study.settings) for group in groups])
    measured = {}
    for name in study.settings.classifiers:
        positions = np.flatnonzero([group.classifier == name for group in groups])
        left = seconds * expected[positions].sum() / expected.sum()
        for position in random.permutation(positions):
            measured[position] = run(groups[position].task(study.settings)).seconds
            if (left := left - measured[position]) <= 0:
                break
    return measured


def draw_times(
    study: Study, groups: list[PlannedTask], measured: dict[int, float], random: np.random.Generator
) -> np.ndarray:
    """Draws by tasks. A task that was not run is off its estimate as much as a sampled one of its classifier."""
    expected = np.array([group.seconds(study.settings) for group in groups])
    times = np.empty((DRAWS, len(groups)))
    for position, group in enumerate(groups):
        peers = (
            [position]
            if position in measured
            else [p for p in measured if groups[p].classifier == group.classifier]
        )
        times[:, position] = expected[position] * random.choice(
            [measured[p] / expected[p] for p in peers], DRAWS
        )
    return times


def wall_time(task_seconds: np.ndarray, workers: int, handling: float) -> float:
    """Each task goes to the first free worker, from a process that handles one task at a time."""
    free_at, handed_at = [0.0] * workers, 0.0
    for seconds in task_seconds:
        handed_at = max(handed_at, heapq.heappop(free_at)) + handling
        heapq.heappush(free_at, handed_at + seconds)
    return max(free_at)


def print_expected_scaling(study: Study, counts: list[int], sample_seconds: float) -> None:
    folds, random = list(study.folds()), np.random.default_rng(0)
    finding = run(plan_tasks(folds, study.settings, 1)[0].task(study.settings)).results[0]
    print("\nExpected: the paper study, grouped as it would be for each number of workers.\n")
    print("| Workers | Tasks | Tasks timed | CPU time | Handling a task | Wall time | Workers busy | Speed |")
    print("|--:|--:|--:|--:|--:|--:|--:|--:|")
    first = None
    for workers in counts:
        groups = plan_tasks(folds, study.settings, workers)
        measured = sample_tasks(study, groups, sample_seconds, random)
        times = draw_times(study, groups, measured, random)
        handling = time_searches(study, Instant(workers, finding)) / len(groups)
        cpu, wall = times.sum(axis=1).mean(), np.mean([wall_time(draw, workers, handling) for draw in times])
        first = first or wall
        print(
            f"| {workers} | {len(groups)} | {len(measured)} | {cpu:,.0f} s | {handling * 1e3:.0f} ms "
            f"| {wall:,.1f} s | {cpu / (workers * wall):.0%} | {first / wall:.1f}x |",
            flush=True,
        )
    print(
        "\nThe timed tasks are a random sample, run one at a time here; the others are extrapolated from them. "
        "Handling (building a task and caching its findings) is measured for every task. Wall time is simulated, "
        "and leaves out the network, Dask's own overhead and start-up. Speed is against the first row, so it "
        "carries the sampling error of both rows; raise --sample-seconds to lessen it."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--workers", nargs="+", type=int, default=[1, 100], help="the sizes to simulate")
    parser.add_argument("--sample-seconds", type=float, default=60, help="CPU time to sample for each size")
    parser.add_argument("--expected-only", action="store_true", help="skip two workers against one")
    options = parser.parse_args()
    if not (folder := os.environ.get("FSMETRICS_TEST_DATA")):
        parser.error("Set FSMETRICS_TEST_DATA to the folder of real data sets.")
    study = math_study(Path(folder))
    with threadpool_limits(1):
        if not options.expected_only:
            print_two_against_one(study)
        print_expected_scaling(study, options.workers, options.sample_seconds)


if __name__ == "__main__":
    main()
