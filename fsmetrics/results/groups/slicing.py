"""Slice any models' predictions by one column's groups."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints, Labels
from fsmetrics.results.groups.sliced import FIGURES, LEVEL, GroupsRecord, Sliced, SlicedArrays
from fsmetrics.results.groups.statistics import (
    ErrorMeasurer,
    Measurer,
    gap_summaries,
    joint_test,
    largest,
    p_values,
    shuffled_groups,
)
from fsmetrics.scoring.calibration import WINDOW, CalOfMany
from fsmetrics.scoring.resampled import DRAWS, FEWEST_DRAWS, NORMAL_95, student_draws
from fsmetrics.tables.grouping import Grouping, students_in

PERMUTATIONS, FEWEST_PERMUTATIONS = 999, 199
CURVE_STRIPS = 25
_STEPS_IN_ALL = 100_000_000
"""A large run, or one with many pairs of groups, gets fewer permutations and draws."""
_STEPS_OF_A_PAIR = 10
_STEPS_OF_A_GROUP = 50


def permutation_count(steps: Any) -> int:
    """From about the number of predictions."""
    return int(np.clip(_STEPS_IN_ALL // steps, FEWEST_PERMUTATIONS, PERMUTATIONS))


def slice_predictions(
    labels: Labels,
    probabilities: Floats,
    predicted: Any,
    students: Ints,
    grouping: Grouping,
    window: int = WINDOW,
    seed: int = 0,
    *,
    permutations: int | None = None,
    draws: int | None = None,
    report: Callable[[float], None] = lambda share: None,
) -> Sliced:
    """Predictions are one model's rows, or have the repeat's axis, then any axes of choices, then the rows."""
    shape = probabilities.shape[:-1] or (1,)
    shown, count = grouping.codes >= 0, len(grouping.names)
    is_binary = labels.dtype == bool
    rows = (_Rows if is_binary else _RowsOfNumbers)(
        labels[shown],
        probabilities.reshape(-1, len(labels))[:, shown],
        (predicted if is_binary else probabilities).reshape(-1, len(labels))[:, shown],
        students[shown],
        grouping.codes[shown],
        count,
        shape[0],
        window,
    )
    steps = np.prod(shape) * (
        len(labels) + _STEPS_OF_A_GROUP * count + _STEPS_OF_A_PAIR * count * (count - 1) // 2
    )
    permutations = permutations or permutation_count(steps)
    # By the predictions alone, so that every column is resampled by the same draws.
    draws = draws or int(np.clip(_STEPS_IN_ALL // 5 // probabilities.size, FEWEST_DRAWS, DRAWS))

    def copies(count: int) -> Iterator[Ints]:
        for done, drawn in enumerate(islice(student_draws(students, seed), count)):
            report(done / count / 3)
            yield drawn[shown]

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of figures that are undefined
        figures, gap_draws, margins = rows.bootstrap(copies(draws))
        chance, p, pair_tests, findable = rows.tests(
            permutations, seed, lambda share: report((1 + 2 * share) / 3)
        )
    curves = rows.observed.curves if is_binary else np.empty(0)
    curves = curves.reshape(*shape, count, CURVE_STRIPS * is_binary, curves.shape[-1] // CURVE_STRIPS or 1)
    measures = gap_draws.shape[-1]
    arrays = SlicedArrays(
        figures=figures.reshape(*shape, *figures.shape[1:]),
        curves=curves.mean(axis=(0, -1)),
        gaps=largest(rows.observed.differences()).reshape(*shape, measures),
        gap_draws=gap_draws.reshape(draws, *shape[1:], measures),
        gap_tests=np.stack([margins, chance, p], axis=-1).reshape(*shape[1:], measures, 3),
        pair_tests=pair_tests.reshape(*shape[1:], *pair_tests.shape[1:]),
        findable=findable,
    )
    sizes = np.bincount(rows.groups, minlength=count), students_in(rows.groups, rows.students, count)
    row_counts, student_counts = (tuple(size.tolist()) for size in sizes)
    record = GroupsRecord(
        grouping.by, grouping.names, row_counts, student_counts, grouping.note, permutations, is_binary
    )
    return Sliced(record, arrays)


@dataclass(frozen=True)
class _Rows:
    """The rows that are in a group. Predictions are models by rows, one repeat's models after another's."""

    labels: Labels
    probabilities: Floats
    predicted: Any
    students: Ints
    groups: Ints
    count: int
    repeats: int
    window: int

    @cached_property
    def measurer(self) -> Any:
        return Measurer(self.labels, self.probabilities, self.predicted, self.count)

    @cached_property
    def observed(self) -> Any:
        return self.measurer.measure(self.groups, np.ones(len(self.labels)))

    @property
    def classes(self) -> Flags:
        """Only students of one class swap groups."""
        return self.labels

    @cached_property
    def calibrations(self) -> list[tuple[Flags, CalOfMany]]:
        from fsmetrics.kernels.metrics.resampled import CompiledCal  # numba is slow to import

        members = (self.groups == group for group in range(self.count))
        return [
            (own, CompiledCal(self.labels[own], self.probabilities[:, own], self.window)) for own in members
        ]

    def figures(self, measured: Any, copies: Ints) -> Floats:
        """Models by groups by FIGURES."""
        cal = np.empty(measured.recall.shape)
        for group, (own, calibration) in enumerate(self.calibrations):
            cal[:, group] = calibration.of_draws(copies[None, own])[0]
        return np.stack([*measured[:-1], measured.curves.mean(axis=-1).clip(0, 1), cal], axis=-1)

    def bootstrap(self, resamples: Iterator[Ints]) -> tuple[Floats, Floats, Floats]:
        """The figures with their intervals, the gaps in each draw, and the margin of each gap.

        A gap is never negative, so noise alone widens it, and an interval from its own spread would rarely hold 0.
        The margin is instead how far the error of any pair's difference reaches, which bounds the gap's error.
        """
        figures, gaps, errors = [], [], []
        for copies in resamples:
            drawn = self.measurer.measure(self.groups, copies.astype(np.float64))
            figures.append(self.figures(drawn, copies))
            gaps.append(gap_summaries(drawn.differences(), self.repeats)[0])
            errors.append(gap_summaries(drawn.errors(self.observed).differences(), self.repeats)[0])
        values = self.figures(self.observed, np.ones(len(self.labels), np.int64))
        intervals = self._intervals(values, np.nanvar(figures, axis=0, ddof=1))
        return np.stack([values, *intervals], -1), np.array(gaps), np.nanquantile(errors, 1 - LEVEL, axis=0)

    def _intervals(self, values: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """Wilson's, for as many independent rows as would give this variance. It has a width at 0 and 1 too."""
        everyone, positive, negative = (
            students_in(self.groups[rows], self.students[rows], self.count)
            for rows in (slice(None), self.labels, ~self.labels)
        )
        counted = np.stack(
            [everyone, everyone, positive, negative, np.minimum(positive, negative), everyone], 1
        )
        size = np.where(variances > 1e-12, values * (1 - values) / variances, counted)
        centre = (values * size + NORMAL_95**2 / 2) / (size + NORMAL_95**2)
        margin = NORMAL_95 * np.sqrt(values * (1 - values) * size + NORMAL_95**2 / 4) / (size + NORMAL_95**2)
        cal = FIGURES.index("cal")  # no share of rows
        centre[..., cal], margin[..., cal] = values[..., cal], NORMAL_95 * np.sqrt(variances[..., cal])
        return (centre - margin).clip(0, values), (centre + margin).clip(values, 1)

    def tests(self, count: int, seed: int, report: Callable[[float], None]) -> tuple[Floats, ...]:
        """Each gap's chance level and p, each pair's gap and joint p, and the gaps that could be found."""
        gap, pair_gap = gap_summaries(self.observed.differences(), self.repeats)
        if self.count < 2:
            return gap, gap, np.stack([pair_gap, pair_gap], axis=-1), pair_gap[0]
        gaps, pair_gaps = np.empty((count, *gap.shape)), np.empty((count + 1, *pair_gap.shape), np.float32)
        pair_gaps[0], once, random = pair_gap, np.ones(len(self.labels)), np.random.default_rng([seed, 1])
        for done, groups in enumerate(
            shuffled_groups(self.classes, self.students, self.groups, count, random)
        ):
            report(done / count)
            differences = self.measurer.measure(groups, once).differences()
            gaps[done], pair_gaps[done + 1] = gap_summaries(differences, self.repeats)
        pair_p, findable = joint_test(pair_gaps)
        return gaps.mean(axis=0), p_values(gap, gaps), np.stack([pair_gap, pair_p], axis=-1), findable


class _RowsOfNumbers(_Rows):
    """For marks and levels, whose groups are compared in their errors."""

    @cached_property
    def measurer(self) -> Any:
        return ErrorMeasurer(self.labels, self.probabilities, self.count)

    @property
    def classes(self) -> Flags:
        return np.zeros(len(self.labels), bool)

    def figures(self, measured: Any, copies: Ints) -> Floats:
        return np.stack(measured, axis=-1)

    def _intervals(self, values: Floats, variances: Floats) -> tuple[Floats, Floats]:
        return values - (margin := NORMAL_95 * np.sqrt(variances)), values + margin
