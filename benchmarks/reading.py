"""Time and peak memory of the reader at doubling sizes, against pandas.read_csv on the same files.

    python benchmarks/reading.py [--rows 5000000] [--columns 10000] [--steps 3]

Each reading has its own process. Time is the least CPU time of three, and memory is the peak above what the imports
took. Growth is linear if the figures per megabyte stay level. Needs Linux.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from fsmetrics.tables.reading import read_table

MEGABYTE = 2**20
ROWS_PER_WRITE = 250_000
WIDE_ROWS = 500
TRIES = 3
ACTIONS = ["hint", "attempt", "video", "forum", "quiz"]


def write_log(path: Path, rows: int) -> None:
    """Events of students, in which nearly every time is distinct."""
    rng = np.random.default_rng(0)
    for start in range(0, rows, ROWS_PER_WRITE):
        size = min(ROWS_PER_WRITE, rows - start)
        events = {
            "student": rng.integers(10_000, 40_000, size),
            "time": np.datetime64("2024-01-01") + rng.integers(0, 3e7, size).astype("m8[s]"),
            "action": rng.choice(ACTIONS, size),
            "seconds": rng.exponential(40, size).round(2),
            "attempt": rng.integers(1, 9, size),
            "correct": rng.integers(0, 2, size),
        }
        pd.DataFrame(events).to_csv(path, mode="a", header=start == 0, index=False)


def write_wide(path: Path, columns: int) -> None:
    """Counts, measurements and categories in turn."""
    rng = np.random.default_rng(0)
    makers = [
        lambda: rng.integers(0, 100, WIDE_ROWS),
        lambda: rng.normal(size=WIDE_ROWS).round(4),
        lambda: rng.choice(ACTIONS, WIDE_ROWS),
    ]
    pd.DataFrame({f"x{n}": makers[n % 3]() for n in range(columns)}).to_csv(path, index=False)


def resident_megabytes(field: str) -> float:
    # getrusage would report the parent's peak, which a child inherits.
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(reader: str, path: str) -> None:
    dates = ["time"] if Path(path).name.startswith("log") else None
    memory, start = resident_megabytes("VmRSS"), time.process_time()
    frame = read_table(path) if reader == "fsmetrics" else pd.read_csv(path, parse_dates=dates)
    print(json.dumps([time.process_time() - start, resident_megabytes("VmHWM") - memory, frame.shape]))


def measured(reader: str, path: Path) -> tuple[float, float, list[int]]:
    command = [sys.executable, __file__, "--measure", reader, str(path)]
    return min(json.loads(subprocess.check_output(command)) for _ in range(TRIES))


def compare(name: str, write: Callable[[Path, int], None], size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.csv"
        write(path, size)
        megabytes = path.stat().st_size / MEGABYTE
        seconds, memory, shape = measured("fsmetrics", path)
        pandas_seconds, pandas_memory, pandas_shape = measured("pandas", path)
    assert shape == pandas_shape
    return (
        f"| {name} | {shape[0]:,} x {shape[1]:,} | {megabytes:.0f} "
        f"| {seconds:.1f} | {seconds / megabytes:.3f} | {seconds / pandas_seconds:.1f} "
        f"| {memory:.0f} | {memory / megabytes:.1f} | {memory / pandas_memory:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=5_000_000, help="rows of the longest log")
    parser.add_argument("--columns", type=int, default=10_000, help="columns of the widest table")
    parser.add_argument("--steps", type=int, default=3, help="how many sizes, each half of the next")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        return measure(*arguments.measure)
    print("| Table | Shape | File, MB | Seconds | per MB | x pandas | Peak, MB | per MB | x pandas |")
    print("|---" * 9 + "|")
    for name, write, largest in (("log", write_log, arguments.rows), ("wide", write_wide, arguments.columns)):
        for halvings in reversed(range(arguments.steps)):
            print(compare(name, write, largest >> halvings), flush=True)


if __name__ == "__main__":
    main()
