"""What a search may add, and what it starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fsmetrics.arrays import Floats, Labels
from fsmetrics.engine.search.protocol import SearchSpace, Step, Subset
from fsmetrics.errors import InputError, require_known

if TYPE_CHECKING:  # pandas is slow to import, and a worker has no other need of it
    from fsmetrics.tables.features import Feature


@dataclass(frozen=True)
class Candidates:
    features: tuple["Feature", ...]
    blocks: tuple[Subset, ...]
    names: tuple[str, ...]
    """One for each block."""
    forced: Subset

    @classmethod
    def among(cls, features: Sequence["Feature"], force: Sequence[str], by_column: bool) -> "Candidates":
        """`force` names columns or features. `by_column` makes a category's levels one candidate."""
        if not features:
            raise InputError(
                "There is no usable feature: every other column is constant, an id, free text or left out. "
                "Leave out fewer columns, or add some that vary."
            )
        forced = tuple(
            n for n, feature in enumerate(features) if feature.name in force or feature.column in force
        )
        groups: dict[str, list[int]] = {}
        for number, feature in enumerate(features):
            if number not in forced:
                groups.setdefault(feature.column if by_column else feature.name, []).append(number)
        names = tuple(name if len(group) > 1 else features[group[0]].name for name, group in groups.items())
        return cls(tuple(features), tuple(map(tuple, groups.values())), names, forced)

    def check_cap(self, most: int | None) -> None:
        fewest = len(self.forced) or min(map(len, self.blocks))
        if most is not None and fewest > most:
            cause = "are forced in" if self.forced else "make up the smallest block"
            raise InputError(
                f"At most {most} features are allowed, but {fewest} {cause}. Allow {fewest} or more."
            )

    def grouped(self, groups: Sequence[Sequence[str]]) -> "Candidates":
        """With each group of named candidates made into one."""
        merged: dict[int | str, list[int]] = {}
        for number, name in enumerate(self.names):
            owner = next((n for n, group in enumerate(groups) if name in group), name)
            merged.setdefault(owner, []).append(number)
        blocks = (tuple(column for n in numbers for column in self.blocks[n]) for numbers in merged.values())
        names = (" + ".join(self.names[n] for n in numbers) for numbers in merged.values())
        return replace(self, blocks=tuple(blocks), names=tuple(names))

    def columns_of(self, steps: Sequence[Step]) -> list[int]:
        """The features that these steps end with, in the order chosen."""
        chosen: list[int] = []
        for step in steps:
            chosen = [column for column in chosen if column in step.columns]
            if step.action == "add":
                chosen += step.columns if step.block is None else self.blocks[step.block]
        return chosen

    def name_of(self, step: Step) -> str:
        if step.block is None:
            return " + ".join(self.features[column].name for column in step.columns)
        return self.names[step.block]


def check_forced(features: Sequence["Feature"], force: Sequence[str]) -> None:
    for name in force:
        known = dict.fromkeys(name for feature in features for name in (feature.column, feature.name))
        require_known(name, known, "feature")


def screened(space: SearchSpace, matrix: Floats, labels: Labels, most: int | None) -> SearchSpace:
    """A block counts by its best column, a missing number as the mean, and a tie goes to the earlier one."""
    if most is None or len(space.blocks) <= most:
        return space
    known = ~np.isnan(matrix)
    means = np.nansum(matrix, axis=0) / np.maximum(1, known.sum(axis=0))
    centred = np.where(known, matrix - means, 0)
    varies = np.fmax.reduce(matrix) > np.fmin.reduce(matrix)
    lengths = np.where(varies, np.linalg.norm(centred, axis=0), np.inf)
    strengths = (
        np.abs(centred[labels].sum(axis=0) if labels.dtype == bool else labels @ centred) / lengths
    ).round(12)
    order = np.argsort([-strengths[list(block)].max() for block in space.blocks], kind="stable")
    return replace(space, withheld=frozenset(order[most:].tolist()))
