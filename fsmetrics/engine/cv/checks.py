"""What a study's folds can't support, said before any fit."""

import numpy as np

from fsmetrics.arrays import Flags, Ints
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, Remedy, counted
from fsmetrics.kernels.split import MOST_NEIGHBOURS


def fold_notes(labels: Flags, outer: Ints, inner: Ints, settings: Settings) -> list[str]:
    """`outer` is repeats by rows, and `inner` repeats by outer folds by rows."""
    levels = {
        "outer": np.array([class_counts(labels, folds) for folds in outer]),
        "inner": np.array([class_counts(labels, folds) for folds in inner.reshape(-1, len(labels))]),
    }
    notes = [note for level, counts in levels.items() for note in macro_notes(counts, level, settings)]
    if settings.imbalance.startswith("smote"):
        whole = levels["inner"].sum(axis=1)
        notes += _smote_notes(np.concatenate([whole, *(whole[:, None] - levels["inner"])]))
    if (tested := int((outer[0] >= 0).sum())) < settings.window:
        notes.append(
            f"CAL is undefined, because {tested} rows don't fill one window of {settings.window}. "
            "Choose a smaller window."
        )
    if (settings.capacity or 0) >= tested:
        raise InputError(
            f"A capacity of {settings.capacity:,.0f} reaches all {tested:,} tested rows, whatever the model. "
            "Give a smaller count, or a share such as 0.2."
        )
    return notes


def class_counts(labels: Flags, folds: Ints) -> Ints:
    """Folds by (positives, negatives)."""
    return np.array([[labels[folds == f].sum(), (~labels[folds == f]).sum()] for f in range(folds.max() + 1)])


def macro_notes(counts: Ints, level: str, settings: Settings) -> list[str]:
    """`counts` holds the `class_counts` of each cross-validation at this level."""
    left_out: dict[int, list[str]] = {}
    names = dict.fromkeys(settings.metrics + (settings.judges if level == "outer" else ()))
    for metric in map(settings.metric, names if "macro" in settings.averaging else ()):
        defined = np.array([[metric.is_defined_for(*fold) for fold in folds] for folds in counts.tolist()])
        if not defined.any(axis=1).all():
            raise InputError(
                f"Macro {metric.title} is undefined, because no {level} test fold holds {metric.needs}. "
                "Use micro averaging, or fewer folds.",
                Remedy("averaging"),
                Remedy(f"{level}_folds"),
            )
        if not defined.all():
            left_out.setdefault(int((~defined).sum()), []).append(metric.title)
    return [
        f"Left out of the macro mean of {', '.join(titles)}: "
        f"{counted(folds, f'{level} test fold')} with only one class."
        for folds, titles in left_out.items()
    ]


def _smote_notes(training_counts: Ints) -> list[str]:
    rarer = training_counts.min(axis=1)[training_counts[:, 0] != training_counts[:, 1]]
    notes = []
    if skipped := int((rarer < 2).sum()):
        notes.append(
            f"SMOTE was skipped in {counted(skipped, 'training set')} with one row of the rarer class."
        )
    if lowered := int(((rarer >= 2) & (rarer <= MOST_NEIGHBOURS)).sum()):
        notes.append(
            f"SMOTE used fewer than {MOST_NEIGHBOURS} neighbours in {counted(lowered, 'training set')} "
            "with few rows of the rarer class."
        )
    return notes
