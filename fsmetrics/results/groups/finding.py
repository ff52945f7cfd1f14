"""Whether a model treats one column's groups differently, said only as far as the evidence goes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fsmetrics.errors import counted, joined, listed
from fsmetrics.results.groups.sliced import LEVEL, Sliced

_IN_WORDS = {
    "recall": "recall",
    "false_alarm_rate": "the false positive rate",
    "abroca": "ABROCA",
    "bias": "the bias",
    "mae": "MAE",
}


class PairGap(NamedTuple):
    measure: str
    first: str
    second: str
    first_value: float
    second_value: float
    """The lower one. Beside ABROCA, the values are AUCs."""
    gap: float
    p: float

    def clause(self) -> str:
        values = f"{self.first_value:.2f} for '{self.first}' and {self.second_value:.2f} for '{self.second}'"
        p = f"(adjusted p = {self.p:.3f})"
        if self.measure == "abroca":
            return f"the ROC curves differ, with an ABROCA of {self.gap:.2f} and an AUC of {values} {p}"
        return f"{_IN_WORDS[self.measure]} is {values} {p}"


@dataclass(frozen=True)
class GapFinding:
    """The facts that the sentence on one choice of model is made from."""

    by: str
    groups: int
    found: tuple[PairGap, ...]
    """For each measure that shows a gap, the pair of groups that shows it most clearly."""
    findable: dict[str, tuple[float, float]]
    """By measure: the smallest gap that could have been found, for the easiest and the hardest pair."""
    constant: tuple[str, ...]
    """The measures that are the same for every group, however the students are dealt out."""
    other_choices: int
    others_with_gaps: int
    without_positives: tuple[str, ...]
    without_negatives: tuple[str, ...]
    note: str
    largest: float = 1
    """No gap can be larger."""

    def sentence(self) -> str:
        if self.groups < 2:
            left = "only one group is" if self.groups else "no group is"
            return f"No gap by '{self.by}' can be measured: {left} there to show."
        if not self.findable:
            return f"No gap by '{self.by}' can be measured: no two groups have rows of the same class."
        if self.found:
            first, *others = (gap.clause() for gap in self.found)
            return " ".join(
                [f"There is a gap by '{self.by}': {first}.", *(f"Also, {clause}." for clause in others)]
            )
        scope = " in this model" if self.others_with_gaps else ""
        return f"No gap by '{self.by}' was found{scope}. {self._limits()}"

    def _limits(self) -> str:
        if len(self.constant) == len(self.findable):
            return "None could have been, since the model treats all rows of a class alike."
        within_reach = {
            name: ends
            for name, ends in self.findable.items()
            if ends[0] < self.largest and name not in self.constant
        }
        if not within_reach:
            return "The groups are too small for any gap to have been found."
        sizes = [f"{low:.2f} in {_IN_WORDS[name]}" for name, (low, _) in within_reach.items()]
        text = f"The smallest gap that could have been found is {joined(sizes, 'or')}"
        if self.groups > 2:
            name, (_, high) = next(iter(within_reach.items()))
            needed = f"it takes {high:.2f}" if high < self.largest else "none could have been found"
            text += f", for the pair of groups that shows it best; for the hardest pair, {needed} in {_IN_WORDS[name]}"
        beyond = [_IN_WORDS[name] for name in self.findable if name not in within_reach]
        return f"{text}." + (f" No gap in {joined(beyond, 'or')} could have been found." if beyond else "")

    def remarks(self) -> list[str]:
        """What a reader must know beside the sentence."""
        remarks = [self.note] if self.note else []
        if self.without_positives:
            remarks.append(
                f"Without positive rows, so without recall or AUC: {listed(self.without_positives)}."
            )
        if self.without_negatives:
            remarks.append(
                f"Without negative rows, so without a false positive rate or AUC: {listed(self.without_negatives)}."
            )
        if self.findable:
            scope = (
                f"{self.other_choices + 1} models of the run" if self.other_choices else "this model alone"
            )
            remarks.append(f"The adjusted p allows for every pair of groups and measure in {scope}.")
        if self.other_choices and self.findable:
            others = counted(self.other_choices, "other model")
            remarks.append(f"A gap is found in {self.others_with_gaps or 'none'} of those {others}.")
        return remarks


def gap_finding(sliced: Sliced, choice: tuple[int, ...] = ()) -> GapFinding:
    """`choice` is a place along each of CHOICE's axes. One model's predictions have none."""
    record, arrays = sliced.record, sliced.arrays
    values = arrays.figures.mean(axis=0)[choice][..., 0]
    shows_gap = (arrays.pair_tests[..., 1] <= LEVEL).any(axis=(-1, -2))
    found, findable = [], {}
    for measure, tests, limits in zip(record.gaps, arrays.pair_tests[choice], arrays.findable, strict=True):
        if np.isnan(limits).all():
            continue
        findable[measure] = float(np.nanmin(limits)), float(np.nanmax(limits))
        pair = np.lexsort((limits - tests[:, 0], tests[:, 1]))[0]
        if tests[pair, 1] <= LEVEL:
            own = values[:, record.figures.index("auc" if measure == "abroca" else measure)]
            high, low = sorted(record.pairs[pair], key=lambda group: -own[group])
            found.append(
                PairGap(measure, record.names[high], record.names[low], own[high], own[low], *tests[pair])
            )
    chances = arrays.gap_tests[choice][:, 1]
    base_rates = dict(zip(record.names, values[:, 0], strict=True)) if record.is_binary else {}
    return GapFinding(
        by=record.by,
        groups=len(record.names),
        found=tuple(found),
        findable=findable,
        constant=tuple(name for name, chance in zip(record.gaps, chances, strict=True) if chance < 1e-9),
        other_choices=shows_gap.size - 1,
        others_with_gaps=int(shows_gap.sum()) - bool(found),
        without_positives=tuple(name for name, rate in base_rates.items() if rate == 0),
        without_negatives=tuple(name for name, rate in base_rates.items() if rate == 1),
        note=record.note,
        largest=1 if record.is_binary else np.inf,
    )
