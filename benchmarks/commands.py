"""What a user waits for in a shell, beside another checkout in the same run. Linux only.

    FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.commands RELEASE [start warm cold tall output slow paper]
    [--rounds N]

RELEASE is a checkout of the code to compare with. The two take turns, and each counts at its fastest round.
CPU time includes the workers'. On a busy machine, only that column means anything.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from fsmetrics import paths
from tests.samples import MATH_FLAGS, math_file

PARTS = ("start", "warm", "cold", "tall", "output")
"""`slow` and `paper` run only when named."""


class Taken(NamedTuple):
    wall: float
    cpu: float
    promised: str = ""


def start(tree, words, home, **variables):
    environment = os.environ | {"PYTHONPATH": str(tree), "FSMETRICS_HOME": str(home), "PYTHONUNBUFFERED": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    command = [sys.executable, "-m", "fsmetrics", *map(str, words)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return psutil.Popen(command, cwd=tree, env=environment | variables, **streams)


def cpu_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(tree, words, home, code=0, **variables):
    began, before = time.monotonic(), cpu_of_children()
    command = start(tree, words, home, **variables)
    said = command.communicate()[0]
    assert command.returncode == code, said
    promised = re.search(r"Expected time: about (\d+ \w+)", said)
    return Taken(time.monotonic() - began, cpu_of_children() - before, promised[1] if promised else "")


def compare(what, measure, trees, rounds):
    taken = [[measure(tree) for tree in trees] for _ in range(rounds)]
    cells = [what]
    for field in ("wall", "cpu"):
        theirs, ours = (min(getattr(one, field) for one in times) for times in zip(*taken, strict=True))
        cells += [f"{theirs:.2f} s", f"{ours:.2f} s", f"{ours / theirs:.2f}"]
    print("|", " | ".join([*cells, taken[-1][1].promised]), "|", flush=True)


def writing(tree, file, folder):
    """CPU seconds from the printed result to the exit, and the peak memory in MB before and after."""
    words = ["run", file, "--label", "label", "--student", "student", "--jobs", 1, "--out", folder / "out"]
    command = start(tree, words, folder)
    next(line for line in command.stdout if "base rate" in line)
    cpu = sum(command.cpu_times()[:2])
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{command.pid}/status").read_text())[1])
    command.stdout.read()
    _, status, used = os.wait4(command.pid, 0)
    assert status == 0
    return used.ru_utime + used.ru_stime - cpu, peak >> 10, used.ru_maxrss >> 10


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    trees, math = (given.release.resolve(), paths.ROOT), math_file(Path(os.environ["FSMETRICS_TEST_DATA"]))
    print(
        "| Wait | Theirs | Ours | Ratio | Their CPU | Our CPU | Ratio | Our estimate |\n|---"
        + "|--:" * 7
        + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:

        def fresh():
            return Path(tempfile.mkdtemp(dir=scratch))

        def default_run(tree, *flags, **variables):
            return timed(tree, ["run", math, *MATH_FLAGS, *flags, "--out", fresh()], fresh(), **variables)

        # This compiles the kernels and the bytecode, and leaves a run to list.
        homes = {tree: fresh() for tree in trees}
        for tree in trees:
            timed(
                tree, ["run", math, *MATH_FLAGS, "--repeats", 1, "--metrics", "auc", "--jobs", 1], homes[tree]
            )
        for line, code in (("--help", 0), ("run --help", 0), ("runs list", 0), ("run x --lable y", 2)):
            if "start" in given.parts:

                def measure(tree, line=line, code=code):
                    return timed(tree, line.split(), homes[tree], code)

                compare(f"`{line}`", measure, trees, given.rounds)
        if "warm" in given.parts:
            compare("The default run on `math`, with `--out`", default_run, trees, given.rounds)
        if "cold" in given.parts:
            compare(
                "The same, with no kernels yet",
                lambda tree: default_run(tree, NUMBA_CACHE_DIR=str(fresh())),
                trees,
                given.rounds,
            )
        if "tall" in given.parts:
            file = fresh() / "tall.csv"
            timed(paths.ROOT, ["simulate", "--out", file, "--students", 5000, "--features", 30], fresh())
            words = ["run", file, "--label", "label", "--student", "student"]
            compare(
                "The default run on 5,000 x 30", lambda tree: timed(tree, words, fresh()), trees, given.rounds
            )
        if "slow" in given.parts:
            flags = ("--classifiers", "svm,rf", "--repeats", 1)
            compare(
                "`svm,rf` with one repeat and no kernels yet",
                lambda tree: default_run(tree, *flags, NUMBA_CACHE_DIR=str(fresh())),
                trees,
                1,
            )
        if "paper" in given.parts:
            for tree in trees:  # so that neither compiles
                default_run(tree, "--classifiers", "svm,rf", "--repeats", 1, "--metrics", "auc")
            compare("The full study on `math`", lambda tree: default_run(tree, "--paper"), trees, 1)
        if "output" in given.parts:
            file = fresh() / "tall.csv"
            timed(paths.ROOT, ["simulate", "--out", file, "--students", 40_000, "--features", 2], fresh())
            for name, tree in zip(("Theirs", "Ours"), trees, strict=True):
                seconds, before, after = writing(tree, file, fresh())
                print(
                    f"{name}: the output of 40,000 rows takes {seconds:.1f} CPU s; peak {before} MB, then {after} MB"
                )


if __name__ == "__main__":
    main()
