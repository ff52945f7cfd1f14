import shutil
from pathlib import Path

import pytest

from fsmetrics.service import runner_control
from fsmetrics.storage.workspace import Workspace
from tests.cli.conftest import fsmetrics  # noqa: F401

RELEASES = {name: Path(__file__).with_name(name) for name in ("7f833c2", "781da25")}
"""Written by each release, with its reports emptied. These files must always open, so never write them again."""


@pytest.fixture
def old_workspace(home, monkeypatch, request):
    monkeypatch.setattr(runner_control, "ensure_runner", lambda home: None)
    shutil.copytree(RELEASES[getattr(request, "param", "7f833c2")] / "home", home)
    return Workspace()
