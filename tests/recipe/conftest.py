from pathlib import Path

from tests.cli.conftest import fsmetrics  # noqa: F401

CASES = Path(__file__).parents[1] / "cases"
