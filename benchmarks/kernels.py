"""The kernels beside those of another checkout, and the linear SVM beside the RBF one. All in CPU time.

    FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.kernels OTHER_CHECKOUT [--parts fits compiling linear-svm]

The two checkouts take turns at each step of a search, and a step counts at its fastest.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

SIZES = (2, 4, 6, 8, 10, 12)
TALL_SIZES = (3, 7, 13)
ROUNDS = 3
TABLES = ("math", "5,000 rows", "50,000 rows")


def worker_in(checkout: Path) -> ProcessPoolExecutor:
    """This file imports fsmetrics only inside functions, so that each worker finds its own."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), prefer, (str(checkout),))


def prefer(checkout: str) -> None:
    sys.path.insert(0, checkout)


@cache
def table(name: str) -> tuple[Any, Any]:
    import pandas as pd

    folder = Path(os.environ["FSMETRICS_TEST_DATA"])
    if name == "math":
        frame = pd.read_csv(folder / "student-performance" / "student-mat.csv", sep=";")
        features = pd.get_dummies(frame.drop(columns=["G1", "G2", "G3"]))
        return features.to_numpy(float), frame.G3.gt(frame.G3.median()).to_numpy()
    from benchmarks.growth import dropout, mixed

    shape = dropout(folder) if name == "dropout" else mixed(int(name.split()[0].replace(",", "")), 43)
    return shape.matrix, shape.labels


def fitter_for(classifier: str, matrix: Any, labels: Any, is_test: Any, grid: str) -> Any:
    from fsmetrics.engine.classifiers import CLASSIFIERS
    from fsmetrics.kernels.registry import FITTERS
    from fsmetrics.kernels.split import Split

    split = Split.prepare(matrix[~is_test], labels[~is_test], matrix[is_test], "smote", 0)
    return FITTERS[classifier](CLASSIFIERS[classifier].grid(grid), split)


def time_step(classifier: str, name: str, size: int) -> tuple[float, Any]:
    """On an inner fold. Searches soon part, so each subset is wanted at one grid point. Returns the time of a fit."""
    matrix, labels = (part[: len(part) * 3 // 4] for part in table(name))
    grid = "paper" if name == "math" else "quick"
    fitter = fitter_for(classifier, matrix, labels, np.arange(len(labels)) % 4 == 0, grid)
    random, subsets = np.random.default_rng(size), []
    for _ in range(4 if name == "math" else 1):
        columns = random.permutation(matrix.shape[1])
        subsets += [sorted([*columns[: size - 1], column]) for column in columns[size - 1 :]]
    batch = np.array(subsets[:1] if classifier == "rf" and name != "math" else subsets)
    wanted = np.eye(len(fitter.grid), dtype=bool)[np.arange(len(batch)) % len(fitter.grid)]
    began = time.process_time()
    answers = fitter.probabilities(batch, wanted)
    return (time.process_time() - began) / len(batch), answers


def print_fits(checkouts: list[Path]) -> None:
    print(
        "| Table | Classifier | Other, per fit | Ours | Speed-up | Largest difference |\n|---|---|--:|--:|--:|--:|"
    )
    with worker_in(checkouts[0]) as other, worker_in(checkouts[1]) as ours:
        for name in TABLES:
            for classifier in ("nb", "logreg", "svm", "rf") if name == "math" else ("nb", "logreg", "rf"):
                sizes = SIZES if name == "math" else TALL_SIZES
                seconds, difference = np.full((len(sizes), 2), np.inf), 0.0
                for _ in range(ROUNDS):
                    for number, size in enumerate(sizes):
                        steps = [
                            side.submit(time_step, classifier, name, size).result() for side in (other, ours)
                        ]
                        seconds[number] = np.minimum(seconds[number], [step[0] for step in steps])
                        difference = max(difference, np.abs(steps[0][1] - steps[1][1]).max())
                before, after = seconds.mean(axis=0) * 1e6
                print(
                    f"| {name} | {classifier} | {before:,.1f} us | {after:,.1f} us | {before / after:.2f}x "
                    f"| {difference:g} |",
                    flush=True,
                )


def time_start(cache_folder: str) -> float:
    """What a worker spends on the default run's kernels."""
    os.environ["NUMBA_CACHE_DIR"] = cache_folder
    import fsmetrics.kernels.registry  # noqa: F401
    from fsmetrics.engine.tasks import warm_up_for, warm_up_task

    began = time.process_time()
    for classifier in ("nb", "logreg"):
        warm_up_for(warm_up_task(classifier, is_tall=False))
    return time.process_time() - began


def print_compiling(checkouts: list[Path]) -> None:
    """The checkouts run at the same time, so that other load slows both alike."""
    print("| CPU time | Other | Ours | Share |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for title, count in (("One worker compiles", 1), ("It loads", 1), ("The busier of two workers", 2)):
            sides = [[worker_in(checkout) for _ in range(count)] for checkout in checkouts]
            starts = [
                [worker.submit(time_start, f"{folder}/{side}-{count}") for worker in workers]
                for side, workers in enumerate(sides)
            ]
            other, ours = (max(start.result() for start in side) for side in starts)
            for worker in chain(*sides):
                worker.shutdown()
            print(f"| {title} | {other:.2f} s | {ours:.2f} s | {ours / other:.2f} |", flush=True)


def print_linear_svm() -> None:
    from sklearn.metrics import roc_auc_score

    print("| Table | Classifier | AUC of all features, over four folds | Per fit |\n|---|---|--:|--:|")
    for name in ("math", "dropout", "15,000 rows"):
        matrix, labels = table(name)
        for classifier in ("svm", "linear-svm"):
            scores, seconds = [], []
            for fold in range(4):
                is_test = np.arange(len(labels)) % 4 == fold
                fitter, began = fitter_for(classifier, matrix, labels, is_test, "quick"), time.process_time()
                answers = fitter.probabilities(np.arange(matrix.shape[1])[np.newaxis], np.ones((1, 1), bool))
                seconds.append(time.process_time() - began)
                scores.append(roc_auc_score(labels[is_test], answers[0]))
            print(
                f"| {name} | {classifier} | {np.mean(scores):.3f} | {min(seconds) * 1e3:,.1f} ms |",
                flush=True,
            )


def main() -> None:
    parts = ("fits", "compiling", "linear-svm")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if "FSMETRICS_TEST_DATA" not in os.environ:
        parser.error("Set FSMETRICS_TEST_DATA to the folder of real data sets.")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    checkouts = [options.other.resolve(), Path(__file__).parent.parent]
    if "fits" in options.parts:
        print_fits(checkouts)
    if "compiling" in options.parts:
        print_compiling(checkouts)
    if "linear-svm" in options.parts:
        print_linear_svm()


if __name__ == "__main__":
    main()
