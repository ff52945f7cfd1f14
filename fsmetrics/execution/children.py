"""Start one of our modules as a process of its own.

multiprocessing won't do: spawning re-runs the caller's script, and forking a server hangs it.
"""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fsmetrics import paths

_NICENESS = 10
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def start_module(
    module: str, *arguments: str, variables: Mapping[str, str] | None = None, **streams: Any
) -> "subprocess.Popen[bytes]":
    """The child is outside our process group, so Ctrl-C in a terminal doesn't reach it."""
    environment = {**os.environ, **_ONE_THREAD, **(variables or {})}
    if not paths.IS_INSTALLED:
        environment["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(paths.ROOT), os.environ.get("PYTHONPATH")])
        )
    if sys.platform == "win32":
        apart = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        streams["creationflags"] = apart | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, env=environment, start_new_session=True, **streams)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def give_way() -> None:
    """Let pages have the processor before this process does. On Windows it was started that way."""
    if sys.platform != "win32":
        os.nice(max(0, _NICENESS - os.nice(0)))
        # Linux may share time between sessions first, and each child has a session of its own.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(_NICENESS))
