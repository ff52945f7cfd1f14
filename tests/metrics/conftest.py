from tests.cli.conftest import fsmetrics  # noqa: F401
