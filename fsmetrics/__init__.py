"""See what choosing features by each metric does to a student model."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that a worker or `fsmetrics --help` doesn't wait for pandas and scikit-learn.
_HOMES = {
    "FeatureDiscoverer": "estimators.discoverer",
    "ForwardSelector": "estimators.selector",
    "InputError": "errors",
    "add_groups": "api.runs",
    "compare_by_day": "api.studies",
    "compare_metrics": "api.studies",
    "compare_runs": "api.comparisons",
    "discover_features": "api.discoveries",
    "fit_model": "api.models",
    "load_features": "estimators.discoverer",
    "load_model": "api.models",
    "load_run": "api.runs",
    "make_metric": "scoring.metrics",
    "metric_map": "api.maps",
    "read_table": "api.tables",
    "run_batch": "api.comparisons",
    "simulate_class": "api.tables",
    "sweep_base_rate": "api.sweeps",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fsmetrics' has no attribute '{name}'")
    return getattr(import_module(f"fsmetrics.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
