"""How the cost of a fit and a worker's memory grow with the number of features and of rows.

    FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.growth [--classifiers nb rf] [--tables mixed] [--rounds N]

Paths differ between tables, so every table gets the same work instead: search steps to subsets of fixed
sizes on the quick grid, scored for nine metrics and both averagings.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.memory import peak_bytes
from fsmetrics.arrays import Flags, Floats
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.cv.inner import InnerValidation, TrainingSet
from fsmetrics.engine.search.protocol import SearchSpace
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.warming import get_ready
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.metrics import METRICS, PAPER_METRICS

SIZES = (1, 3, 5, 7, 9, 11, 13, 15)
PARENTS = 2
"""For each size, drawn from the columns that all tables have, so that a pair of tables shares them."""
SHARED_COLUMNS = 36
SECONDS_PER_PARENT = 0.15
ROUNDS = 3
"""The two tables take turns, and each step counts at its fastest, since other load only ever adds time."""
TABLES = ("wide", "dropout", "mixed", "continuous")
WHOLE_STEPS = ("nb", "logreg")
"""Quick enough to be timed on every candidate of a step, however tall the table."""
MOST_SVM_ROWS = 5_000
"""Above this the SVM is timed on one size of subset, which is enough to show its memory."""


class Shape(NamedTuple):
    name: str
    matrix: Floats
    labels: Flags

    def every_tenth_row(self) -> "Shape":
        return Shape(self.name, self.matrix[::10], self.labels[::10])


class Cost(NamedTuple):
    seconds_per_fit: Floats
    """For each step."""
    longest_silence: float
    """Between two chances to report progress or to cancel."""
    peak_bytes: int


def continuous(rows: int, features: int) -> Shape:
    """Independent normal columns, the hardest for a neighbour search. A third of the rows are positive."""
    matrix = np.random.default_rng(0).normal(size=(features, rows)).T
    labels = matrix[:, :6].sum(axis=1) / 2 + np.random.default_rng(1).logistic(size=rows) > 0.9
    return Shape("continuous", matrix, labels)


def mixed(rows: int, features: int) -> Shape:
    """Continuous, five-point and binary columns take turns."""
    _, matrix, labels = continuous(rows, features)
    matrix[:, 1::3] = matrix[:, 1::3].round().clip(-2, 2)
    matrix[:, 2::3] = matrix[:, 2::3] > 0.5
    return Shape("mixed", matrix, labels)


def dropout(folder: Path) -> Shape:
    from fsmetrics.tables.reading import read_table  # workers import this module, and have no need of pandas

    table = read_table(folder / "dropout" / "data.csv")
    return Shape(
        "dropout", table.drop(columns="Target").to_numpy(float), (table.Target == "Dropout").to_numpy()
    )


def parents_for(sizes: tuple[int, ...]) -> list[list[int]]:
    random = np.random.default_rng(0)
    return [random.permutation(SHARED_COLUMNS)[: size - 1].tolist() for size in sizes for _ in range(PARENTS)]


def time_step(
    inner: InnerValidation, features: int, parent: list[int], candidates: int, tick: Callable[[float], None]
) -> float:
    """CPU seconds per fit of a step: repeated if fits are quick, or cut short if they are slow."""
    offered = [
        column
        for column in np.random.default_rng(parent).permutation(features).tolist()
        if column not in parent
    ]
    deadline, paces = time.process_time() + SECONDS_PER_PARENT, []
    while (began := time.process_time()) < deadline:
        subsets = [tuple(sorted([*parent, column])) for column in offered[:candidates]]
        inner.score(subsets, np.ones((len(subsets), 1, len(inner.criteria)), dtype=bool), tick)
        paces.append((time.process_time() - began) / (len(subsets) * len(inner.fitters)))
        candidates *= 8
    return float(np.median(paces))


def measure(shape: Shape, name: str, sizes: tuple[int, ...], imbalance: str) -> Cost:
    """On one outer fold's training rows, in a process of its own."""
    rows, features = len(shape.labels) * 3 // 4, shape.matrix.shape[1]
    training = TrainingSet(
        shape.matrix[:rows], shape.labels[:rows], np.arange(rows) % 4, SearchSpace(()), seed=0
    )
    criteria = [(METRICS[metric], averaging) for metric, averaging in product(PAPER_METRICS, AVERAGINGS)]
    get_ready(name, Settings(imbalance=imbalance), is_tall=True)
    ticks = [time.perf_counter()]
    classifier = CLASSIFIERS[name]
    inner = InnerValidation(
        training, classifier, classifier.quick_grid, criteria, Settings(imbalance=imbalance)
    )
    first_candidates = features if name in WHOLE_STEPS else 1
    paces = [
        time_step(inner, features, parent, first_candidates, lambda share: ticks.append(time.perf_counter()))
        for parent in parents_for(sizes)
    ]
    return Cost(np.array(paces), float(np.diff([*ticks, time.perf_counter()]).max()), peak_bytes())


def print_pair(small: Shape, large: Shape, name: str, turns: int, imbalance: str) -> None:
    sizes = (5,) if name == "svm" and len(large.labels) > MOST_SVM_ROWS else SIZES
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        rounds = [
            [pool.submit(measure, shape, name, sizes, imbalance).result() for shape in (small, large)]
            for _ in range(1 if name == "svm" else turns)
        ]
    before, after = np.min([[cost.seconds_per_fit for cost in pair] for pair in rounds], axis=0).mean(axis=1)
    silence, peak = (
        max(pair[1].longest_silence for pair in rounds),
        max(pair[1].peak_bytes for pair in rounds),
    )
    shapes = " to ".join("{:,} x {:,}".format(*shape.matrix.shape) for shape in (small, large))
    print(
        f"| {large.name}, {shapes} | {name} | {before * 1e6:,.0f} us | {after * 1e6:,.0f} us | {after / before:.1f}x "
        f"| {silence:.2f} s | {peak / 1e6:,.0f} MB |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--classifiers", nargs="+", choices=list(CLASSIFIERS), default=list(CLASSIFIERS))
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--imbalance", choices=("none", "smote"), default="none")
    options = parser.parse_args()
    if not (folder := os.environ.get("FSMETRICS_TEST_DATA")):
        parser.error("Set FSMETRICS_TEST_DATA to the folder of real data sets.")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    pairs = [(mixed(530, 43), mixed(530, 2304))]
    pairs += [
        (tall.every_tenth_row(), tall)
        for tall in (dropout(Path(folder)), mixed(100_000, 43), continuous(100_000, 43))
    ]
    pairs = [pair for name, pair in zip(TABLES, pairs, strict=True) if name in options.tables]
    print(
        "| Rows x features | Classifier | Per fit, small | Per fit, large | Growth "
        "| Longest wait for progress | Peak memory of a worker |"
    )
    print("|---|---" + "|--:" * 5 + "|")
    for (small, large), name in product(pairs, options.classifiers):
        print_pair(small, large, name, options.rounds, options.imbalance)
    print(
        f"\nA fit's cost is the mean over subsets of {', '.join(map(str, SIZES))} features, scoring included."
    )
    print(f"Above {MOST_SVM_ROWS:,} rows, the SVM is timed on 5 features only.")


if __name__ == "__main__":
    main()
