"""What a user waits for, in Chromium against a real server: starts, runs, views, what-ifs, cancelling and lessons.

FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.waiting
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import sync_playwright

from fsmetrics.engine.settings import Settings
from fsmetrics.lessons import LESSONS
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.spec import settings_of
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from tests.browser.driving import Server, Visitor, launch
from tests.samples import math_file

VIEWS = {
    "Summary": "aim-accurate",
    "Ranks": "ranks",
    "Calibration": "calibration",
    "Predicted rate": "predicted-rate",
    "Feature paths": "path",
}
WATCH = """() => {
    const app = document.querySelector("[data-testid=stApp]");
    window.began = window.ended = 0;
    new MutationObserver(() => {
        if (app.dataset.testScriptState == "running") window.began ||= performance.now();
        else if (window.began) window.ended = performance.now();
    }).observe(app, {attributeFilter: ["data-test-script-state"]});
    new MutationObserver(changes => {
        if (changes.some(change => change.target.closest(".main-svg"))) window.ended = performance.now();
    }).observe(app, {childList: true, subtree: true});
}"""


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
    report(f"{title}: click to the first chart", until(visitor, chart("ranks"), began))
    report(f"{title}: click to the finished run", until(visitor, chart("aim-accurate"), began))


def time_views(visitor: Visitor) -> None:
    times: dict[str, list[float]] = {title: [] for title in VIEWS}
    for _ in range(3):
        for title, name in reversed(VIEWS.items()):
            visitor.settle().main.get_by_role("link", name=title, exact=True).first.click()
            times[title].append(until(visitor, chart(name), time.monotonic()))
    for title, seconds in times.items():
        report(f"Open '{title}', to its first chart (median of 3)", statistics.median(seconds))


def time_changes(visitor: Visitor, what: str, change: Callable[[Any], object], values: Sequence[Any]) -> None:
    """By the browser's clock, from the page's request until the answer has come and its charts are drawn."""
    seconds = []
    for value in values:
        visitor.settle().page.evaluate(WATCH)
        change(value)
        seconds.append(visitor.settle().page.evaluate("(window.ended - window.began) / 1000"))
    report(f"{what} (slowest of {len(values)})", max(seconds))


def time_what_ifs(visitor: Visitor) -> None:
    time_changes(visitor, "A new aim", visitor.press, ["All-round", "Calibrated", "Few features"])
    visitor.go("Models").press("Performance").press("Calibration curve")
    models = ["Small model of 2 features", "Small model of 5 features", "Lasso"]
    time_changes(visitor, "A new model in focus", partial(visitor.choose, "Model in focus"), models)
    visitor.press("Whom to flag")
    time_changes(
        visitor,
        "A new threshold",
        partial(visitor.slide, "Flag a row when its probability is above"),
        [1, 1, 1],
    )
    visitor.press("Cost")
    time_changes(
        visitor, "A new cost", partial(visitor.enter, settings_of(Settings)["cost_ratio"].title), [2, 3, 8]
    )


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
    math = math_file(Path(os.environ["FSMETRICS_TEST_DATA"]))
    print("| Wait | Time |\n|---|--:|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["NUMBA_CACHE_DIR"] = f"{folder}/kernels"
        browser, began = launch(playwright), time.monotonic()
        with Server(Path(folder, "home")) as server:
            visitor = Visitor(browser, server.url)
            visitor.page.goto(server.url)
            report("First-ever start: command to the first chart", until(visitor, ".main-svg", began))
            visitor.go("Data").upload("Upload a table", math).sees("Columns to leave out")
            visitor.choose("Columns to leave out", "G1").choose("Columns to leave out", "G2")
            visitor.choose("Predict it", "Above the median").press("Choose what to run")
            time_default_run(visitor, "The default run on math, with no kernels yet")
            wait_until_idle()
            visitor.go("Run").expand("Advanced settings").enter("Seed", 1)
            time_default_run(visitor, "The same, with another seed")
            time_views(visitor)
            time_what_ifs(visitor)
            visitor.go("Lessons")
            for number, (name, lesson) in enumerate(LESSONS.items(), 1):
                visitor.press(f"{number}. {lesson.topic}")
                began = click(visitor, "Find out")
                report(f"Lesson {number}", until(visitor, chart(f"lesson-{name}"), began))
            time_cancel(visitor, server, Path(folder, "wide.csv"))


if __name__ == "__main__":
    main()
