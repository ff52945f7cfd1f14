"""Split rows into folds by student."""

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints, Labels
from fsmetrics.errors import InputError, Remedy, counted

_MOST_STUDENTS_TO_SWAP = 300
"""With more students than this, dealing alone balances the folds."""


def derived_seed(*parts: int) -> int:
    # The length is part of the seed, because SeedSequence ignores trailing zeros.
    return int(np.random.SeedSequence([len(parts), *parts]).generate_state(1)[0])


def assign_folds(students: Ints, labels: Labels, folds: int, seed: int) -> Ints:
    """Each row's fold: a student stays whole, and the folds are about equal in rows and in each class."""
    student_of_row = np.unique(students, return_inverse=True)[1]
    classes = (True, False) if labels.dtype == bool else np.unique(labels)
    in_each = (np.bincount(student_of_row, weights=labels == own) for own in classes)
    counts = np.column_stack([np.bincount(student_of_row), *in_each])
    shares = counts / counts.sum(axis=0).clip(min=1)
    fold_of_student = _deal(shares, folds, np.random.default_rng(seed))
    if len(shares) <= _MOST_STUDENTS_TO_SWAP:
        _swap_toward_balance(shares, fold_of_student, folds)
    return fold_of_student[student_of_row]


def _kinds(shares: Floats) -> tuple[Floats, Ints]:
    """The distinct rows in order, and each row's number among them. `np.unique` is slow at this."""
    order = np.lexsort(shares.T[::-1])
    is_new = np.r_[True, np.diff(shares[order], axis=0).any(axis=1)]
    numbers = np.empty(len(shares), np.int64)
    numbers[order] = is_new.cumsum() - 1
    return shares[order[is_new]], numbers


def _deal(shares: Floats, folds: int, random: np.random.Generator) -> Ints:
    """Give each student, roughly the largest first, to the fold where squared shares grow least."""
    kinds, kind_of_student = _kinds(shares)
    # Without the jitter, students who all differ in size would get the same folds under every seed.
    order = np.argsort(-np.linalg.norm(kinds, axis=1) * random.uniform(0.5, 1.5, len(kinds)))
    loads = np.zeros((folds, shares.shape[1]))
    fold_of_student = np.empty(len(shares), dtype=np.int64)
    for kind in order:
        share, alike = kinds[kind], random.permutation(np.flatnonzero(kind_of_student == kind))
        costs = (loads * share).sum(axis=1) + np.arange(len(alike))[:, None] * (share * share).sum()
        cheapest = np.argsort(costs.round(14), axis=None, kind="stable")[: len(alike)] % folds
        fold_of_student[alike] = cheapest
        loads += np.bincount(cheapest, minlength=folds)[:, None] * share
    return fold_of_student


def _swap_toward_balance(shares: Floats, fold_of_student: Ints, folds: int) -> None:
    """Swap two students, or move one, while that lowers the folds' squared shares."""
    students = len(shares)
    shares = np.vstack([shares, np.zeros((folds, shares.shape[1]))])  # a swap with a blank is a move
    kinds = _kinds(shares)[1]
    while True:
        homes = np.concatenate([fold_of_student, np.arange(folds)])
        # Of like students in one fold, the first stands for all.
        firsts = np.sort(np.unique(kinds * folds + homes, return_index=True)[1])
        loads = np.array([shares[homes == fold].sum(axis=0) for fold in range(folds)])[homes[firsts]]
        gains = shares[None, firsts] - shares[firsts, None]
        changes = (gains * (gains + loads[:, None] - loads[None, :])).sum(axis=2).round(14)
        if changes.min() >= 0:
            return
        pair = firsts[list(divmod(int(changes.argmin()), len(firsts)))]
        homes[pair] = homes[pair[::-1]]
        fold_of_student[:] = homes[:students]


def check_folds(students: Ints, labels: Flags, fold_of_row: Ints, folds: int, level: str) -> None:
    """Refuse folds that leak or can't be fitted. `level` is 'outer' or 'inner'."""
    available = len(np.unique(students))
    if available < folds:
        where = "The data have" if level == "outer" else "A training set has"
        raise InputError(
            f"{where} too few students: {counted(available, 'student')} for {folds} {level} folds. "
            "Use fewer folds or more students, and check that the student column is the right one.",
            Remedy(f"{level}_folds"),
            Remedy("student"),
        )
    for fold in range(folds):
        test = fold_of_row == fold
        if not test.any() or np.intersect1d(students[test], students[~test]).size:
            raise InputError(
                f"The {level} fold {fold} is empty or shares a student with another. Use other folds.",
                Remedy(f"{level}_folds"),
            )
        positives, negatives = int(labels[~test].sum()), int((~labels[~test]).sum())
        if not (positives and negatives):
            raise InputError(
                f"An {level} training set would have only one class ({positives:,} positive and "
                f"{negatives:,} negative rows), because too few students have the rarer one. It takes at "
                "least 3 such students. Choose another positive value or split, or add data."
            )
