"""A study's peak memory beside its estimate. Each study is stopped once its first tasks are well under way.

python -m benchmarks.footprint
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

CPU_SECONDS = 15
CASES = [
    (400, 0, "nb,logreg", 2),
    (8_000, 1_500, "nb", 1),
    (8_000, 1_500, "logreg", 2),
    (8_000, 1_500, "rf", 1),
    (8_000, 0, "svm", 1),
    (20_000, 5_000, "nb", 1),
]


def table(rows, levels):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(3)).add_prefix("x")
    label = frame["x0"] + random.normal(size=rows) > 0.7
    return frame.assign(school=[f"s{row % max(1, levels)}" for row in range(rows)], label=label.astype(int))


def peak_bytes(command, cpu_seconds):
    """Of the command and its workers together."""
    peak = used = 0
    while command.poll() is None and used < cpu_seconds:
        with suppress(psutil.Error):
            family = [command, *command.children()]
            peak = max(peak, sum(process.memory_info().rss for process in family))
            used = sum(sum(process.cpu_times()[:2]) for process in family)
        time.sleep(0.05)
    with suppress(psutil.NoSuchProcess):
        command.kill()
    return peak


def main():
    print("rows  levels  classifiers  jobs  expected GB  measured GB")
    for rows, levels, classifiers, jobs in CASES:
        with tempfile.TemporaryDirectory() as folder:
            table(rows, levels).to_csv(file := Path(folder, "class.csv"), index=False)
            flags = f"--label label --include school --anyway --repeats 1 --classifiers {classifiers} --jobs {jobs}"
            command = psutil.Popen(
                [sys.executable, "-m", "fsmetrics", "run", str(file), *flags.split()],
                env=os.environ | {"FSMETRICS_HOME": folder},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
            peak = peak_bytes(command, CPU_SECONDS * max(jobs, rows * levels / 25e6))
            expected = re.search(r"about ([\d.]+) GB", command.communicate()[1])[1]
            print(rows, levels, classifiers, jobs, expected, f"{peak / 2**30:.2f}", sep="  ", flush=True)


if __name__ == "__main__":
    main()
