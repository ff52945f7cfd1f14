"""`fsmetrics simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fsmetrics.cli.groups import FlagGroup
from fsmetrics.errors import counted
from fsmetrics.reporting.folder import write_file
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.tables import simulation
from fsmetrics.tables.simulation import SimulatedClass


class DesignOptions(FlagGroup):
    spec = SimulatedClass


def simulate(out: Annotated[Path, Option(help="The CSV file to write.")], design: DesignOptions) -> None:
    """Make up a class whose useful features are known."""
    table = simulation.simulate(SimulatedClass.of(design.values()))
    write_file(out, csv_bytes(table))
    print(f"Wrote {counted(len(table), 'row')}, with base rate {table['label'].mean():.3f}.")
