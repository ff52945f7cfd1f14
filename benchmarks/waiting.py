"""What a user waits for, in Chromium against a real server: starts, runs, views, cancelling and lessons.

    FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.waiting [--paper-run RUN.zip]

`--paper-run` is a finished `--paper` study to time the views on. Without it they use the bundled example.
"""

import argparse
import os
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from fsmetrics.lessons import LESSONS
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.storage.run_file import EXAMPLE_PATH
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from tests.browser.driving import Server, Visitor, launch
from tests.samples import math_file

VIEWS = {
    "Which metric?": "aim-all-round",
    "Ranks": "ranks",
    "Calibration": "calibration",
    "Predicted rate": "predicted-rate",
    "Feature paths": "path",
    "Whom to flag": "threshold-scores",
}


def report(what: str, seconds: float) -> None:
    print(f"| {what} | {seconds:.2f} s |", flush=True)


def until(visitor: Visitor, selector: str, since: float) -> float:
    visitor.page.wait_for_function("selector => document.querySelector(selector)", arg=selector, polling=20)
    return time.monotonic() - since


def chart(name: str) -> str:
    return f".st-key-chart-{name} .main-svg"


def click(visitor: Visitor, name: str) -> float:
    visitor.main.get_by_role("button", name=name).first.click()
    return time.monotonic()


def wait_until_idle() -> None:
    while psutil.cpu_percent(1.5) > 15:
        pass


def time_default_run(visitor: Visitor, title: str) -> None:
    began = click(visitor, "Start")
    report(f"{title}: click to the first charts", until(visitor, chart("baselines"), began))
    visitor.page.wait_for_function(
        "() => /Logistic regression\\. The intervals|What matters most/.test(document.body.innerText)",
        polling=100,
    )
    report(f"{title}: click to the charts of both classifiers", time.monotonic() - began)
    report(
        f"{title}: click to the finished run, with intervals", until(visitor, chart("aim-all-round"), began)
    )


def time_views(visitor: Visitor) -> None:
    times: dict[str, list[float]] = {title: [] for title in VIEWS}
    for _ in range(3):
        for title, name in VIEWS.items():
            visitor.settle().page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
            times[title].append(until(visitor, chart(name), time.monotonic()))
    for title, seconds in times.items():
        report(f"Open '{title}', to its first chart (median of 3)", statistics.median(seconds))


def is_busy(worker: psutil.Process) -> bool:
    try:
        return worker.cpu_percent(0.05) > 50
    except psutil.NoSuchProcess:
        return False


def time_cancel(visitor: Visitor, server: Server, file: Path) -> None:
    file.write_bytes(csv_bytes(simulate(SimulatedClass(students=530, features=2304))))
    visitor.go("Data").upload("Upload a table", file).sees("2,304").press("Choose what to run").press("Start")
    visitor.sees("selecting features")
    bar, changes, last = visitor.main.get_by_test_id("stProgress"), [time.monotonic()], ""
    while time.monotonic() - changes[0] < 10:
        if (text := bar.inner_text()) != last:
            changes.append(time.monotonic())
            last = text
        time.sleep(0.1)
    report(
        "530 x 2,304: longest pause in the progress shown",
        max(b - a for a, b in pairwise([*changes, time.monotonic()])),
    )
    workers = [
        p for p in psutil.Process(server.process.pid).children(recursive=True) if "worker" in str(p.cmdline())
    ]
    began = click(visitor, "Cancel")
    while any(map(is_busy, workers)):
        pass
    report("530 x 2,304: Cancel to idle workers", time.monotonic() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--paper-run", type=Path, default=EXAMPLE_PATH)
    paper_run, math = parser.parse_args().paper_run, math_file(Path(os.environ["FSMETRICS_TEST_DATA"]))
    print("| Wait | Time |\n|---|--:|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["NUMBA_CACHE_DIR"] = f"{folder}/kernels"
        browser, began = launch(playwright), time.monotonic()
        with Server(Path(folder, "home")) as server:
            visitor = Visitor(browser, server.url)
            visitor.page.goto(server.url)
            report("First-ever start: command to the example's chart", until(visitor, chart("ranks"), began))
            visitor.go("Data").upload("Upload a table", math).sees("Base rate")
            visitor.choose("Columns to leave out", "G1").choose("Columns to leave out", "G2").press(
                "Choose what to run"
            )
            time_default_run(visitor, "Default run on math, straight after that")
            report("First-ever start: command to that finished run", time.monotonic() - began)
            wait_until_idle()
            visitor.go("Run").expand("Advanced settings")
            for seed in (1, 2):
                visitor.enter("Seed", seed)
                time_default_run(visitor, f"Default run on math, warm (seed {seed})")
                visitor.go("Run").expand("Advanced settings")
            visitor.go("Lessons")
            for number, (name, lesson) in enumerate(LESSONS.items(), 1):
                visitor.press(f"{number}. {lesson.topic}")
                report(
                    f"Lesson {number}", until(visitor, chart(f"lesson-{name}"), click(visitor, "Find out"))
                )
            visitor.go("Stored runs").upload(
                "A file from Report and export, or run.zip from an output folder", paper_run
            )
            visitor.sees("What matters most").go("Run")
            time_views(visitor)
            time_cancel(visitor, server, Path(folder, "wide.csv"))


if __name__ == "__main__":
    main()
