"""Where things live, in a checkout and once installed."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
IS_INSTALLED = (PACKAGE / "pages").is_dir()
ROOT = PACKAGE if IS_INSTALLED else PACKAGE.parent
"""The folder of `app.py`, `pages` and `data`. A wheel carries them inside the package."""


def user_cache() -> Path:
    return platformdirs.user_cache_path("fsmetrics")


def kernel_cache() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache() / "kernels")


def home() -> Path:
    """The folder for runs, uploads and the task cache."""
    if chosen := os.environ.get("FSMETRICS_HOME"):
        return Path(chosen).expanduser().resolve()
    return platformdirs.user_data_path("fsmetrics") if IS_INSTALLED else ROOT / "cache"
