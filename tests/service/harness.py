"""Start real processes, plant faults in them, and see what they did."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache

import psutil

from fsmetrics.execution.executors import InProcess
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import make_settings
from fsmetrics.storage.bundle import pack
from fsmetrics.storage.run_file import read_run
from fsmetrics.tables.options import Roles
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study
from tests.samples import assert_same_results, loading, small_class, spec_of

PATIENCE_SECONDS = 180
ROLES = Roles("passed", "student")
TINY = {"classifiers": "nb,logreg", "metrics": "auc,mcc", "repeats": 1, "outer_folds": 2}
CSV = small_class().to_csv(index=False).encode()
A_RESULT = pack({"run.json": {}})


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return value


def study_request(manager, content=CSV, **options):
    source = manager.upload("class.csv", content).source
    return Recipe(source, ROLES, make_settings(**TINY | options))


def ended(manager, run_id):
    until(lambda: not manager.status(run_id).is_active)
    return manager.status(run_id)


def result(manager, run_id):
    status = ended(manager, run_id)
    assert status.state == "finished", status
    return read_run(manager.workspace.result_path(run_id))


def compute(executor=None, cache=None, watch=lambda progress: None, **options):
    resources = Resources(loading(small_class()), lambda seconds: executor or InProcess(), cache, watch)
    return run_study(spec_of(**TINY | options), resources)


@cache
def unbroken(**options):
    return compute(**options)


def assert_unbroken(run, **options):
    assert_same_results(run, unbroken(**options))


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Faults:
    """The test's side of injected/sitecustomize.py.

    A point is a classifier's name or `patience-N` (as a task begins), `intervals`, or a file's name (when its
    draft is written but not yet in place).
    """

    def __init__(self, folder):
        self.folder, self._children = folder, []
        folder.mkdir()

    def plant(self, fault, point):
        """`fault` is 'hold', 'crash' or 'raise'."""
        (self.folder / f"{fault}-{point}").touch()

    def lift(self, fault, point):
        (self.folder / f"{fault}-{point}").unlink()

    def log(self, name):
        path = self.folder / f"{name}.log"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def held(self, point, count=1):
        """Wait until so many have come to this point, and return their process ids."""
        until(lambda: len(self._at(point)) >= count)
        return self._at(point)

    def _at(self, point):
        return [pid for pid, reached in self.log("held") if reached == point]

    def searches(self, classifier=None):
        """One item for each time that a search was computed."""
        done = self.log("computed")
        return [
            (name, search) for _, name, searches in done for search in searches if classifier in (None, name)
        ]

    def assert_nothing_computed_twice(self):
        assert 0 < len(self.searches()) == len(set(self.searches()))

    def alive(self, command=""):
        """This test's processes. An id that has passed to another process is told by its environment."""
        found = []
        for pid, started_as in self.log("started"):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                is_ours = not is_gone(process) and process.environ().get("FAULTS") == str(self.folder)
                if is_ours and command in started_as:
                    found.append(process)
        return found

    def kill(self, pid):
        (process,) = [process for process in self.alive() if process.pid == pid]
        process.kill()
        until(lambda: is_gone(process))

    def assert_all_end(self):
        until(lambda: not self.alive())

    def python(self, *arguments, output=subprocess.PIPE, **variables):
        command = [sys.executable, *map(str, arguments)]
        child = subprocess.Popen(command, env=os.environ | variables, stdout=output, stderr=output, text=True)
        self._children.append(child)
        return child

    def end_all(self):
        for process in self.alive():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for child in self._children:
            with child:
                child.kill()


def finish(child):
    """Its exit code, output and errors."""
    output, errors = child.communicate(timeout=PATIENCE_SECONDS)
    assert "Traceback" not in errors, errors
    return child.returncode, output, errors


def start_run_command(faults, *more, **variables):
    file = faults.folder / "class.csv"
    file.write_bytes(CSV)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in TINY.items()]
    roles = ["--label", ROLES.label, "--student", ROLES.student]
    return faults.python("-m", "fsmetrics", "run", file, *roles, *flags, *more, **variables)


def stored_bytes(home):
    contents = {}
    for path in home.rglob("*"):
        with suppress(OSError):
            contents[path] = path.read_bytes()
    return contents
