"""A stamp that changes whenever a search's result could."""

import hashlib
from functools import cache
from importlib.metadata import version

from fsmetrics import paths

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "imbalanced-learn")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


@cache
def engine_version() -> str:
    """Taken from the source itself, so that no one has to remember to raise a number."""
    digest = hashlib.sha256(repr(library_versions()).encode())
    for folder in ("engine", "kernels", "scoring", "discovery"):
        for path in sorted((paths.PACKAGE / folder).rglob("*.py"), key=lambda path: path.parts):
            if path.name != "speeds.py":  # tuning an estimate must not empty the cache
                digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


def cache_key(*parts: object) -> str:
    return hashlib.sha256(repr((engine_version(), parts)).encode()).hexdigest()
