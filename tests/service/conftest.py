import os
from pathlib import Path

import pytest

from fsmetrics import paths
from fsmetrics.service.manager import RunManager
from fsmetrics.service.runner_control import stop_runner
from fsmetrics.storage.workspace import Workspace
from tests.service.harness import Faults


@pytest.fixture
def faults(home, tmp_path, monkeypatch):
    faults = Faults(tmp_path / "faults")
    monkeypatch.setenv("FAULTS", str(faults.folder))
    monkeypatch.setenv("PYTHONPATH", f"{Path(__file__).parent / 'injected'}{os.pathsep}{paths.ROOT}")
    monkeypatch.setenv("FSMETRICS_JOBS", "1")
    yield faults
    stop_runner(home)
    faults.end_all()


@pytest.fixture
def manager(faults):
    return RunManager(Workspace())
