import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from fsmetrics.execution.workers import give_way
from fsmetrics.workflows import refitting, resources

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        # The product's workers give way to other processes, and beside busy tests they would starve.
        if sys.platform != "win32":
            os.setsid()  # or the terminal's whole session would give way
        give_way()
    elif getattr(config.option, "numprocesses", None):
        os.environ.update(OMP_WAIT_POLICY="passive", OPENBLAS_THREAD_TIMEOUT="4")  # idle threads would spin
        compile_kernels()


def compile_kernels():
    """Once, rather than in every process that first needs them."""
    code = (
        "import sys; from fsmetrics.engine.warming import warm_up; [warm_up(name, 'compiled', 251) for "
        "name in sys.argv[1:]]"
    )
    for process in [
        subprocess.Popen([sys.executable, "-c", code, *names])
        for names in (["nb", "logreg", "svm"], ["rf", "reference models"])
    ]:
        process.wait()


def pytest_collection_finish():
    """Every module is loaded by now, and the collector would search them all again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The longest tests start first, in different processes, so that all end together."""
    for item in items:
        if "real_data" in item.fixturenames or item.path.parent.name in ("browser", "service"):
            item.add_marker("slow")
    first = ["test_three_jobs.py", "test_main_path.py", "test_as_of_a_day.py", "browser", "service", "cli"]
    items.sort(key=lambda item: [name not in item.path.parts[-2:] for name in first])
    # Each process starts with a run of neighbouring tests, and others take work only from that run's end.
    count = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
    long = [item for item in items if {*first[:3]} & {item.path.name} and item.get_closest_marker("slow")]
    rest = [item for item in items if item not in long]
    dealt = []
    for number in range(count):
        own = long[number::count]
        dealt += own + rest[: (taken := max(0, len(items) // count - len(own)))]
        rest = rest[taken:]
    items[:] = dealt + rest


def pytest_sessionstart():
    """Only tests/paper reads an equation's intervals or a learning curve, and it asks for them."""
    refitting.USUAL_REFITS, refitting.SMALLER_SHARES = 0, ()


def skip_outside_ci(reason):
    """CI must run everything, so what is missing there is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that docs/architecture.md describes."""
    folder = os.environ.get("FSMETRICS_TEST_DATA")
    if not folder:
        skip_outside_ci("FSMETRICS_TEST_DATA does not name the folder of real data sets")
    return Path(folder)


@pytest.fixture(autouse=True)
def one_worker(request, monkeypatch):
    """Starting workers takes longer than a small study. The tests of the service, and any that give `jobs`,
    have more."""
    if request.path.parent.name != "service":
        monkeypatch.setattr(resources, "available_cores", lambda: 1)
        monkeypatch.setenv("FSMETRICS_JOBS", "1")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own runs and task cache."""
    monkeypatch.setenv("FSMETRICS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
