"""What happens once for each server, rather than once for each page view."""

import gc
import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from fsmetrics import paths
from fsmetrics.dashboard.shell.messages import show_failure
from fsmetrics.service.runner_control import wake_runner
from fsmetrics.service.server_settings import ServerSettings, is_loopback

SHELL = Path(__file__).with_name("page_view.py")


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    wake_runner(paths.home())
    threading.Thread(target=_get_ready, daemon=True).start()
    yield


def _get_ready() -> None:
    """Import what pages need while the browser is still opening."""
    importlib.import_module("fsmetrics.dashboard.widgets.results")
    gc.freeze()  # or each full collection would hold up every page, to look through what the imports keep


def show_error(error: Exception) -> bool:
    show_failure(error)
    return True


_LOOPBACK_NAMES = ["localhost", "*.localhost", "127.0.0.1", "[::1]"]


def host_check() -> list[Middleware]:
    """A web page can point its own name at this machine, and would then read the dashboard as if it were its own.

    Whoever serves a class, or listens beyond this machine, has chosen to answer to other names.
    """
    address = st.get_option("server.address") or "127.0.0.1"
    if ServerSettings.from_environment().classroom or not is_loopback(address):
        return []
    names = [*_LOOPBACK_NAMES, address, *st.get_option("server.allowedHosts")]
    return [Middleware(TrustedHostMiddleware, allowed_hosts=names, www_redirect=False)]
