"""Time and peak memory of `fsmetrics predict` on a large file, against a plain pandas and scikit-learn script.

    python -m benchmarks.scoring [--rows 1000000] [--features 20]

The model is a logistic regression on every feature. The command reads the file, checks it for drift and
doubtful values, and writes ids, ranks and three reasons for each flagged row. The peer only reads, scores
and writes. Each has its own process, and its time is CPU time with the imports.
"""

import argparse
import atexit
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.memory import peak_bytes

TRAINING_ROWS = 2000
TRACKS = ["arts", "science", "trade", "sport"]


def make_class(rows: int, features: int, seed: int) -> pd.DataFrame:
    """Nearly every number is distinct, so that few reasons can be shared. About half the rows are flagged."""
    random = np.random.default_rng(seed)
    numbers = random.normal(50, 15, size=(rows, features - 1)).round(4)
    table = pd.DataFrame(numbers, columns=[f"measure_{n}" for n in range(features - 1)])
    table["track"] = random.choice(TRACKS, rows)
    table["failed"] = ((numbers - 50).sum(axis=1) / 40 + random.logistic(size=rows) > 0).astype(int)
    return table.assign(student=np.arange(rows) + 10_000_000)


def run_command(folder: Path) -> None:
    from fsmetrics.cli import main

    sys.argv = [
        "fsmetrics",
        "predict",
        f"{folder}/model.zip",
        f"{folder}/new.csv",
        "--out",
        f"{folder}/list.csv",
    ]
    main()


def run_peer(folder: Path) -> None:
    from sklearn.linear_model import LogisticRegression

    def features(table: pd.DataFrame) -> pd.DataFrame:
        return pd.get_dummies(table.drop(columns=["student", "failed"]))

    training, new = pd.read_csv(folder / "training.csv"), pd.read_csv(folder / "new.csv")
    model = LogisticRegression(max_iter=1000).fit(features(training), training["failed"])
    new[["student"]].assign(probability=model.predict_proba(features(new))[:, 1]).to_csv(folder / "peer.csv")


def measured(which: str, folder: Path) -> tuple[float, float, float]:
    """CPU seconds, megabytes, and seconds on the clock."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "benchmarks.scoring", "--measure", which, str(folder)]
    seconds, peak = json.loads(subprocess.check_output(command).splitlines()[-1])
    return seconds, peak / 2**20, time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--features", type=int, default=20)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        atexit.register(lambda: print(json.dumps([time.process_time(), peak_bytes()])))
        return {"command": run_command, "peer": run_peer}[arguments.measure[0]](Path(arguments.measure[1]))

    from fsmetrics import fit_model

    with tempfile.TemporaryDirectory() as name:
        folder, training = Path(name), make_class(TRAINING_ROWS, arguments.features, 0)
        training.to_csv(folder / "training.csv", index=False)
        make_class(arguments.rows, arguments.features, 1).to_csv(folder / "new.csv", index=False)
        every = list(training.columns.drop(["student", "failed"]))
        model = fit_model(
            training, "failed", student="student", classifier="logreg", metric="auc", force=every
        )
        model.save(folder / "model.zip")
        ours, peer = measured("command", folder), measured("peer", folder)
        listed = pd.read_csv(folder / "list.csv", usecols=["predicted", "reason_1"])
    assert (listed["predicted"] == 1).equals(listed["reason_1"].notna())
    print(f"{len(listed):,} rows, {listed['predicted'].sum():,} of them flagged and given reasons")
    print("| | CPU seconds | Peak, MB | Seconds on the clock |\n|---|---|---|---|")
    for title, figures in (("fsmetrics predict", ours), ("pandas and scikit-learn", peer)):
        print(f"| {title} | {figures[0]:.1f} | {figures[1]:.0f} | {figures[2]:.1f} |")
    print(f"| Ratio | {ours[0] / peer[0]:.1f} | {ours[1] / peer[1]:.1f} | {ours[2] / peer[2]:.1f} |")


if __name__ == "__main__":
    main()
