"""Recall at capacity beside AUC, in CPU time on `math`; and how often whole studies find a gap between random groups.

FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.groups speed
python -m benchmarks.groups level [--data-sets 200]
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from fsmetrics import compare_metrics, read_table
from fsmetrics.engine.cv.study import Study
from fsmetrics.engine.settings import PAPER_PROTOCOL
from fsmetrics.engine.tasks import Search, make_task, run_task
from fsmetrics.recipe.settings import make_settings
from fsmetrics.results.groups.sliced import LEVEL
from fsmetrics.results.outer_scores import evaluated
from fsmetrics.scoring.metrics import AT_CAPACITY, METRICS
from fsmetrics.scoring.resampled import DRAWS
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import table_from_frame

TRIES = 3


def seconds_per_fit(study: Study, classifier: str, metric: str) -> float:
    """For each fit, since the two metrics' paths differ in length."""
    searches = [Search(0, metric, averaging) for averaging in study.settings.averaging]
    tasks = [
        make_task(fold.arrays(), study.settings, classifier, searches) for fold in islice(study.folds(), 2)
    ]
    results = [run_task(task, lambda share: None) for task in tasks]
    return sum(result.seconds for result in results) / sum(result.fits for result in results)


def seconds_to_judge(labels: np.ndarray, metric: str) -> float:
    """A bootstrap of as many models as one repeat of a default run has."""
    random = np.random.default_rng(0)
    probabilities, folds = random.random((1, 2, 2, 9, len(labels))), np.arange(len(labels))[None] % 4
    copies = random.poisson(1, (len(labels), DRAWS)).astype(np.float64)
    began = time.process_time()
    evaluated(
        labels, probabilities, probabilities > 0.5, folds, ["macro", "micro"], [METRICS[metric]], copies
    )
    return time.process_time() - began


def speed() -> None:
    table = read_table(Path(os.environ["FSMETRICS_TEST_DATA"]) / "student-performance" / "student-mat.csv")
    dataset = make_dataset(table_from_frame(table), Roles("G3", split="median", exclude=("G1", "G2")))
    study = Study(dataset, make_settings(**PAPER_PROTOCOL, repeats=1, capacity=0.2))
    jobs = {
        "Selecting, naive Bayes": lambda metric: seconds_per_fit(study, "nb", metric),
        "Selecting, logistic regression": lambda metric: seconds_per_fit(study, "logreg", metric),
        "Judging, with the bootstrap": lambda metric: seconds_to_judge(dataset.labels, metric),
    }
    for name, job in jobs.items():
        own, auc = np.min([[job(AT_CAPACITY), job("auc")] for _ in range(TRIES)], axis=0)
        print(f"{name}: {own / auc:.2f} of AUC's time")


def level(data_sets: int) -> None:
    counts: Counter[str] = Counter()
    for seed in range(data_sets):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(150, 4)), columns=list("abcd"))
        table["label"] = table["a"] + table["b"] + random.logistic(size=150) > 0.5
        for name in ("left out", "a feature"):
            table[name] = random.choice(["x", "y"], 150, p=[0.7, 0.3])
        options = {
            "classifiers": "nb",
            "metrics": "auc,mcc,rmse",
            "imbalance": "smote",
            "repeats": 1,
            "jobs": 1,
        }
        run = compare_metrics(
            table, "label", exclude=["left out"], groups=["left out", "a feature"], **options
        )
        for by, adjusted in run.gaps.groupby("by")["p_adjusted"]:
            counts[f"A gap, where the column is {by}"] += bool((adjusted <= LEVEL).any())
        counts["A winner for the aim 'fair'"] += run.decision.evidence.verdict("fair").winner is not None
    for name, count in counts.items():
        print(f"{name}: {count} of {data_sets}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "level"])
    parser.add_argument("--data-sets", type=int, default=200)
    given = parser.parse_args()
    with threadpool_limits(1), tempfile.TemporaryDirectory() as home:
        os.environ["FSMETRICS_HOME"] = home
        speed() if given.what == "speed" else level(given.data_sets)
