"""What each likely cause of our two differences from the paper changes, on `math`.

    python -m benchmarks.differences

Each variant runs the study again in this process, with one detail changed. The forest has its quick grid, and the
other three classifiers the paper's; averaging is macro. Features are counted for AUC and MCC.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from fsmetrics.engine.models.effects import EffectProbe
from fsmetrics.engine.search import protocol, scorer
from fsmetrics.engine.sklearn_fitter import fitted_rows
from fsmetrics.kernels.split import Split
from fsmetrics.scoring.ranks import TIE
from fsmetrics.tables.options import Roles
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study
from tests.samples import MATH_ROLES, loading, math_table, spec_of

_STUDY = {
    "paper": True,
    "averaging": "macro",
    "metrics": "auc,mcc,recall",
    "grid": {"rf": {"min_samples_split": [8], "max_features": ["sqrt"]}},
}
_prepare = Split.prepare


def _oversampled_once(train: Any, labels: Any, test: Any, imbalance: str, seed: int) -> Split:
    """SMOTE on all the features, before any are selected."""
    split = _prepare(train, labels, test, imbalance, seed)
    rows = fitted_rows(split, np.arange(train.shape[1]))
    return Split(np.asfortranarray(rows), split.fitted_labels, split.test, "none", seed)


@contextmanager
def _smote_once() -> Iterator[None]:
    """Effects aren't wanted, and can't be taken from an oversampled split."""
    no_effects = patch.object(EffectProbe, "effects", lambda self, columns, probe: (0.0,) * len(columns))
    with patch.object(Split, "prepare", _oversampled_once), no_effects:
        yield


def _last_best(scores: Any) -> int:
    return int(np.flatnonzero(np.array(scores) >= max(scores) - TIE)[-1])


VARIANTS: dict[str, tuple[dict[str, Any], Callable[[], AbstractContextManager[Any]]]] = {
    "As shipped": ({}, nullcontext),
    "Patience 2": ({"patience": 2}, nullcontext),
    "Patience 1": ({"patience": 1}, nullcontext),
    "A gain must exceed 0.005": ({}, lambda: patch.object(protocol, "TIE", 0.005)),
    "Ties go to the last column": ({}, lambda: patch.object(scorer, "first_best", _last_best)),
    "SMOTE once, on all features": ({}, _smote_once),
    "No SMOTE": ({"imbalance": "none"}, nullcontext),
    "No tuning (quick grids)": ({"grid": "quick"}, nullcontext),
}


def main() -> None:
    resources = Resources(loading(math_table(Path(os.environ["FSMETRICS_TEST_DATA"]))))
    print("| Variant | Features kept | Recall flags | nb | logreg | svm | rf |\n|---" + "|--:" * 6 + "|")
    for name, (options, change) in VARIANTS.items():
        with change():
            answers = run_study(spec_of(Roles(**MATH_ROLES), **_STUDY | options), resources).answers
        kept = answers.loc[answers["metric"] != "recall", "n_features"].mean()
        rates = answers.loc[answers["metric"] == "recall", "predicted_rate"]
        cells = " | ".join(f"{rate:.2f}" for rate in [rates.mean(), *rates])
        print(f"| {name} | {kept:.1f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
