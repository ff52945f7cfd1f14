"""The finished run that a first visit shows. `make example` computes it."""

from fsmetrics import paths

EXAMPLE_ID = "example"
EXAMPLE_NAME = "Example: Economics course"
EXAMPLE_PATH = paths.ROOT / "data" / "example-run.zip"
