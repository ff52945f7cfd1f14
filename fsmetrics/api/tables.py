"""Read a table, or make one up."""

from pathlib import Path
from typing import Any

import pandas as pd

from fsmetrics.api.options import taking
from fsmetrics.recipe.options import given_for
from fsmetrics.tables import reading
from fsmetrics.tables.examples import example_path, find_example
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass


@taking(ReadOptions)
def read_table(file: str | Path, **options: Any) -> pd.DataFrame:
    """Read a table as the commands do. The result's `attrs["notes"]` say what was assumed.

    Args:
        file: A path, or `example:NAME`.
    """
    example = find_example(str(file))
    return reading.read_table(file if example is None else example_path(example), **options)


@taking(SimulatedClass)
def simulate_class(**options: Any) -> pd.DataFrame:
    """Make up a class, as `fsmetrics simulate` does: `student`, `label`, and features named for what they are.

    Args:
    """
    return simulate(SimulatedClass.of(given_for(SimulatedClass, options)))
