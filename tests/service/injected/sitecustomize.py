"""Loaded by every Python process that a test starts. It records the process, and plants the test's faults.

The folder that FAULTS names holds a file for each fault in force, and the logs. See `Faults` in harness.py.
"""

import hashlib
import json
import os
import sys
import time
from importlib.machinery import PathFinder
from pathlib import Path

FOLDER = Path(os.environ["FAULTS"])


def log(name, *values):
    with (FOLDER / f"{name}.log").open("a") as file:
        file.write(json.dumps([os.getpid(), *values]) + "\n")


def pass_point(point, while_held=lambda: None):
    if (FOLDER / f"crash-{point}").exists():
        log("crashed", point)
        os._exit(9)
    if (FOLDER / f"raise-{point}").exists():
        raise ZeroDivisionError("planted fault")
    if (FOLDER / f"hold-{point}").exists():
        log("held", point)
        try:
            while (FOLDER / f"hold-{point}").exists():
                while_held()
                time.sleep(0.02)
        finally:
            log("left", point)


def watch_tasks(module):
    genuine = module.run_task

    def run_task(task, report):
        if not task.searches:
            log("warmed", task.classifier)
            return module.TaskResult((), 0, 0.0)  # no test should wait for every kernel to compile
        for point in (task.classifier, f"patience-{task.settings.patience}"):
            pass_point(point, lambda: report(0.5))
        result = genuine(task, report)
        fold = hashlib.sha256(task.training.matrix.tobytes()).hexdigest()
        if "LARGEST_FILE" not in os.environ:
            log(
                "computed",
                task.classifier,
                [f"{fold} {task.settings.patience} {search}" for search in task.searches],
            )
        return result

    run_task.__module__, run_task.__qualname__ = module.__name__, "run_task"
    module.run_task = run_task


def watch_writes(module):
    genuine = module.move

    def move(source, target):
        pass_point(target.name)
        genuine(source, target)

    module.move = move


def watch_intervals(module):
    genuine = module.with_bootstrap

    def with_bootstrap(run, report=lambda share: None, threads=1):
        pass_point("intervals", lambda: report(0.5))
        pass_point(f"intervals-seed-{run.settings['seed']}")
        return genuine(run, report)

    module.with_bootstrap, module.DRAWS, module.FEWEST_DRAWS = with_bootstrap, 5, 5


def make_patience_nine_long(module):
    module.PlannedTask.seconds = lambda group, settings: 60.0 if settings.patience == 9 else 0.01


def change_version(module):
    if other := os.environ.get("OTHER_ENGINE"):
        module.engine_version = lambda: other


PATCHES = {
    "fsmetrics.engine.tasks": watch_tasks,
    "fsmetrics.engine.version": change_version,
    "fsmetrics.files": watch_writes,
    "fsmetrics.results.uncertainty.bootstrap": watch_intervals,
    "fsmetrics.execution.grouping": make_patience_nine_long,
}


class Patcher:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "fsmetrics" and os.environ.get("WITHOUT_FSMETRICS"):
            raise ModuleNotFoundError("No module named 'fsmetrics'", name=name)
        if name not in PATCHES:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), PATCHES[name](module))
        return spec


sys.meta_path.insert(0, Patcher)
log("started", " ".join(sys.orig_argv))
if most_bytes := os.environ.get("LARGEST_FILE"):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (int(most_bytes), resource.RLIM_INFINITY))
