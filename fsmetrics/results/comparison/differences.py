"""How runs' settings differ."""

import json
from collections.abc import Mapping
from typing import Any

from fsmetrics.results.run import Run
from fsmetrics.results.subsets import narrowed


def setting_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, Mapping):
        return json.dumps(value, ensure_ascii=False) if value else "none"
    return "none" if value is None else str(value)


def setting_key(value: Any) -> str:
    """Equal for settings that differ only in a list's order."""
    return setting_text(sorted(value) if isinstance(value, list) else value)


def shared_metrics(*runs: Run) -> list[str]:
    if len({run.outcome.kind for run in runs}) > 1:
        return []
    return [name for name in runs[0].metrics if all(name in run.metrics for run in runs)]


def on_shared_metrics(*runs: Run) -> list[Run]:
    """Ranks are comparable only among the same metrics. The runs must share at least one."""
    return [narrowed(run, metrics=shared_metrics(*runs)) for run in runs]
