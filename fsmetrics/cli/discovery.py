"""`fsmetrics discover`."""

from pathlib import Path
from typing import Annotated

from fsmetrics.cli.data_options import read_once
from fsmetrics.cli.groups import option
from fsmetrics.cli.options import DiscoveryOptions, File, ReadingOptions, RoleOptions, TableOptions
from fsmetrics.cli.stored import stored_first
from fsmetrics.cli.terminal import print_notes, print_table, progress_display
from fsmetrics.discovery.spec import DiscoverySpec
from fsmetrics.errors import counted
from fsmetrics.execution.workers import available_cores
from fsmetrics.reporting.folder import check_writable, write_files
from fsmetrics.reporting.outputs import discovery_files
from fsmetrics.storage.discovery_file import discovery_bytes
from fsmetrics.workflows.discover import discover_features
from fsmetrics.workflows.resources import Resources

_SHOWN = ["score", "predictiveness", "interpretability", "test_rmse_decrease", "description"]


def discover(
    *,
    file: File,
    out: Annotated[
        Path | None, option("Output", "A folder for the features, the table and the definitions.")
    ] = None,
    columns: RoleOptions,
    seed: Annotated[int, option("Discovery: search", "For the held-out students. Default: 0.")] = 0,
    tables: TableOptions,
    discovery: DiscoveryOptions,
    reading: ReadingOptions,
) -> None:
    """Find readable features in a raw log."""
    discovery.require_one_time()
    sources = tables.sources(reading.source(file))
    names, load = read_once(sources)
    recipe = DiscoverySpec(
        sources, discovery.settings(columns.roles(sources.log, names, is_log=True), seed, names)
    )
    if out is not None:
        check_writable(out)
    with progress_display() as watch:
        found = discover_features(recipe, Resources(load, watch=watch, threads=available_cores()))
    rate = f", base rate {found.points['outcome'].mean():.3f}" if found.binary else ""
    print(
        f"Outcome: {found.outcome_rule}\n{counted(len(found.points), 'row')}{rate}, "
        f"{counted(found.candidates, 'candidate')}\n"
    )
    print_table(found.features[_SHOWN])
    print_notes(found.notes)
    for warning in found.warnings:
        print(f"Warning: {warning}")
    with stored_first(discovery_bytes(found), "", recipe):
        if out is not None:
            write_files(out, discovery_files(found), "discovery")
