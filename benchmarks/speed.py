"""The compiled engine beside mlxtend on `math`: CPU time per requested fit, core for core.

FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.speed [--classifiers nb rf] [--all-folds]
"""

import argparse
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import peer
from fsmetrics.engine.cv.study import Study
from fsmetrics.engine.tasks import Search, Task, TaskResult, make_task, run_task, searches_of
from fsmetrics.recipe.settings import make_settings
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.options import ReadOptions, Roles
from fsmetrics.tables.reading import load_table

FOLDS = {"nb": 4, "logreg": 4, "svm": 1, "rf": 1}
"""The outer folds to run, of four, for a benchmark of a few minutes."""
SAMPLED_STEPS = 16
SAMPLED_CANDIDATES = 3
FULL_SEARCH = Search(point=0, metric="auc", averaging="macro")


@dataclass
class Timing:
    requested: int = 0
    computed: int = 0
    seconds: float = 0.0
    peer_fits: int = 0
    peer_seconds: float = 0.0

    @property
    def peer_pace(self) -> float:
        return self.peer_seconds / self.peer_fits


def math_study(folder: Path) -> Study:
    table = load_table(folder / "student-performance" / "student-mat.csv", ReadOptions())
    dataset = make_dataset(table, Roles("G3", split="median", exclude=("G1", "G2")))
    return Study(dataset, make_settings(paper=True))


def run(task: Task) -> TaskResult:
    """The search, the scoring and the refits, with no cache to answer for any of it."""
    return run_task(task, lambda share: None)


def sample_peer(
    task: Task, result: TaskResult, random: np.random.Generator
) -> list[Callable[[], peer.PeerSearch]]:
    """Jobs in which the peer redoes a few candidates of one of our steps. Each requested fit is equally likely."""
    features = task.training.matrix.shape[1]
    steps = [
        (search, [step.block for step in finding.steps[:taken] if step.block is not None])
        for search, finding in zip(task.searches, result.results, strict=True)
        if search.selects
        for taken in range(len(finding.steps))
    ]
    # Evenly spaced by size, which estimates the mean better than independent draws would.
    steps = sorted((steps[place] for place in random.permutation(len(steps))), key=lambda step: len(step[1]))
    ends = np.cumsum([features - len(start) for _, start in steps])
    searches = []
    for place in ends.searchsorted((np.arange(SAMPLED_STEPS) + 0.5) / SAMPLED_STEPS * ends[-1]):
        search, start = steps[place]
        offered = random.permutation(np.setdiff1d(np.arange(features), start))[:SAMPLED_CANDIDATES].tolist()
        model = (str(task.classifier), task.grid[search.point], search.metric)
        searches.append(partial(peer.search, task.training, *model, steps=1, candidates=offered, start=start))
    return [searches[place] for place in random.permutation(len(searches))]


def in_turns(
    task: Task, jobs: list[Callable[[], peer.PeerSearch]], expected: float
) -> tuple[float, list[peer.PeerSearch]]:
    """Our CPU seconds, with the peer's jobs spread among them, since a shared machine's speed drifts."""
    done, began, theirs = [], time.thread_time(), 0.0

    def give_a_turn(share: float) -> None:
        nonlocal theirs
        now = time.thread_time()
        if len(done) < len(jobs) and now - began - theirs > expected * (len(done) + 0.5) / len(jobs):
            done.append(jobs[len(done)]())
            theirs += time.thread_time() - now

    seconds = run_task(task, give_a_turn).seconds - theirs
    return seconds, done + [job() for job in jobs[len(done) :]]


def time_classifier(study: Study, classifier: str, folds: int) -> Timing:
    timing, random = Timing(), np.random.default_rng(0)
    for fold in islice(study.folds(), folds):
        task = make_task(fold.arrays(), study.settings, classifier, searches_of(study.settings, classifier))
        peer.search(task.training, classifier, task.grid[0], "auc", steps=1, candidates=[0, 1])  # imports
        result = run(task)
        seconds, sample = in_turns(task, sample_peer(task, result, random), result.seconds)
        timing.requested += sum(finding.fits_requested for finding in result.results)
        timing.computed += result.fits
        timing.seconds += seconds
        timing.peer_fits += sum(search.fits for search in sample)
        timing.peer_seconds += sum(search.seconds for search in sample)
    return timing


def print_ratios(study: Study, folds: dict[str, int]) -> dict[str, Timing]:
    print("Paper grids, nine metrics, both averagings.\n")
    print(
        "| Classifier | Outer folds | Fits requested | Fits computed | Ours, in all | Ours, per requested fit "
        "| mlxtend, fits timed | mlxtend, per fit | mlxtend, in all (extrapolated) | Ratio |"
    )
    print("|---" + "|--:" * 9 + "|")
    timings = {}
    for classifier, count in folds.items():
        timing = timings[classifier] = time_classifier(study, classifier, count)
        pace = timing.seconds / timing.requested
        print(
            f"| {classifier} | {count} | {timing.requested:,} | {timing.computed:,} "
            f"| {timing.seconds:.1f} s | {pace * 1e6:.1f} us | {timing.peer_fits} "
            f"| {timing.peer_pace * 1e3:.1f} ms | {timing.peer_pace * timing.requested / 60:,.0f} min "
            f"| {timing.peer_pace / pace:,.0f}x |",
            flush=True,
        )
    print(
        "\nOur side runs in full. mlxtend's total is its mean time on a sample of our steps (the same "
        "subsets, grid points and metrics) times the fits requested. It has no micro averaging, so that "
        "is priced as macro."
    )
    return timings


def print_full_search(study: Study, classifier: str, timing: Timing) -> None:
    task = make_task(next(study.folds()).arrays(), study.settings, classifier, [FULL_SEARCH])
    result, point = run(task), task.grid[FULL_SEARCH.point]
    ours, every_column = result.results[0], range(task.training.matrix.shape[1])
    theirs = peer.search(
        task.training, classifier, point, FULL_SEARCH.metric, steps=len(ours.steps), candidates=every_column
    )
    shared = len({step.block for step in ours.steps[: ours.kept]} & set(theirs.columns))
    print(f"\nOne search in full on both sides: {classifier}, macro AUC, first outer fold.\n")
    print("| Side | Fits | CPU time | Features kept | Inner AUC |\n|---|--:|--:|--:|--:|")
    print(
        f"| ours | {ours.fits_requested:,} | {result.seconds:.3f} s | {len(ours.columns)} | {ours.inner_score:.3f} |"
    )
    print(
        f"| mlxtend | {theirs.fits:,} | {theirs.seconds:.1f} s | {len(theirs.columns)} | {theirs.score:.3f} |"
    )
    print(
        f"\nWith no other search to share fits with, the ratio is {theirs.seconds / result.seconds:,.0f}x. "
        f"The sample above predicts {timing.peer_pace * theirs.fits:.1f} s for mlxtend, which has no "
        f"patience and is given our number of steps. SMOTE's draws differ, "
        f"and the sides share {shared} features."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--classifiers", nargs="+", choices=list(FOLDS), default=list(FOLDS))
    parser.add_argument("--all-folds", action="store_true", help="the whole study for svm and rf too")
    options = parser.parse_args()
    if not (folder := os.environ.get("FSMETRICS_TEST_DATA")):
        parser.error("Set FSMETRICS_TEST_DATA to the folder of real data sets.")
    study = math_study(Path(folder))
    every_fold = study.settings.outer_folds
    folds = {name: every_fold if options.all_folds else FOLDS[name] for name in options.classifiers}
    with threadpool_limits(1):
        timings = print_ratios(study, folds)
        print_full_search(study, options.classifiers[0], timings[options.classifiers[0]])


if __name__ == "__main__":
    main()
