"""What flagging by a model costs, beside flagging everyone and no one. A false alarm costs 1."""

from typing import NamedTuple


class ExpectedCost(NamedTuple):
    """For each row, with its 95% interval."""

    ratio: float
    base_rate: float
    cost: float
    low: float
    high: float

    @property
    def flag_all(self) -> float:
        return 1 - self.base_rate

    @property
    def flag_none(self) -> float:
        return self.ratio * self.base_rate

    def sentence(self) -> str:
        simplest, way = min((self.flag_all, "everyone"), (self.flag_none, "no one"))
        verdict = ""
        if not self.high < simplest:
            how = "not clearly" if self.cost < simplest else "no"
            verdict = f" At this cost, the model is {how} better than flagging {way}."
        return (
            f"With a miss costing {self.ratio:g} false alarm{'s' * (self.ratio != 1)}, the cost for 100 rows is "
            f"{_per_100(self.cost)} (95% confidence interval {_per_100(self.low)} to {_per_100(self.high)}). "
            f"Flagging everyone costs {_per_100(self.flag_all)}, and no one {_per_100(self.flag_none)}.{verdict}"
        )


def _per_100(cost: float) -> str:
    return f"{100 * cost:,.0f}" if cost >= 0.1 else f"{100 * cost:.2g}"
