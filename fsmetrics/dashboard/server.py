"""What happens once for each server, rather than once for each page view."""

import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fsmetrics import paths
from fsmetrics.dashboard.shell.messages import show_failure
from fsmetrics.service.runner_control import wake_runner

SHELL = Path(__file__).with_name("page_view.py")


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    wake_runner(paths.home())
    threading.Thread(target=_get_ready, daemon=True).start()
    yield


def _get_ready() -> None:
    """Import what pages need while the browser is still opening."""
    importlib.import_module("fsmetrics.dashboard.widgets.results")


def show_error(error: Exception) -> bool:
    show_failure(error)
    return True
