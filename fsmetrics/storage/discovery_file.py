"""A discovery as one file."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.search.discover import Discovery
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.records import Format
from fsmetrics.storage import upgrades
from fsmetrics.storage.bundle import opened, pack

_TABLES = ("features", "table", "points")


@dataclass(frozen=True)
class _DiscoveryHeader:
    """The fields of `Discovery` that aren't tables."""

    settings: DiscoverySettings
    binary: bool
    outcome_rule: str
    candidates: int
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    marks_filled: bool = False


DISCOVERY = Format("discovery", "discovery", _DiscoveryHeader, (upgrades.discovery_from_1,))


def discovery_bytes(found: Discovery) -> bytes:
    about = {item.name: getattr(found, item.name) for item in fields(_DiscoveryHeader)[:-1]}
    header = _DiscoveryHeader(**about, marks_filled=found.filled is not None)
    members: dict[str, Any] = {
        "discovery.json": DISCOVERY.write(header),
        "definitions.json": found.fitted.to_json(),
    }
    tables = {name: getattr(found, name) for name in _tables_of(header)}
    tables |= {f"example-{number}": found.examples[name] for number, name in enumerate(found.fitted.names)}
    for name, table in tables.items():
        members |= {f"{name}.parquet": table, f"{name}-rows.npy": np.asarray(table.index, dtype=np.int64)}
    return pack(members)


def read_discovery(source: Path | bytes) -> Discovery:
    with opened(source, "discovery.json", DISCOVERY) as (header, bundle):

        def table(name: str) -> pd.DataFrame:
            return bundle[f"{name}.parquet"].set_axis(bundle[f"{name}-rows.npy"])

        fitted = FittedFeatures.from_json(bundle["definitions.json"])
        examples = {name: table(f"example-{number}") for number, name in enumerate(fitted.names)}
        tables = {name: table(name) for name in _tables_of(header)}
        about = {name: value for name, value in vars(header).items() if name != "marks_filled"}
        return Discovery(fitted=fitted, examples=examples, **tables, **about)


def _tables_of(header: _DiscoveryHeader) -> tuple[str, ...]:
    return (*_TABLES, "filled") if header.marks_filled else _TABLES
