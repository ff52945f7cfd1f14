import shutil
from pathlib import Path

import pytest

from fsmetrics.service import runner_control
from fsmetrics.storage.workspace import Workspace
from tests.cli.conftest import fsmetrics  # noqa: F401

RELEASE = Path(__file__).with_name("7f833c2")
"""Written by that release, with its reports emptied. These files must always open, so never write them again."""


@pytest.fixture
def old_workspace(home, monkeypatch):
    monkeypatch.setattr(runner_control, "ensure_runner", lambda home: None)
    shutil.copytree(RELEASE / "home", home)
    return Workspace()
