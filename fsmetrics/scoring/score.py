"""A figure with its confidence interval."""

from dataclasses import dataclass

import numpy as np

from fsmetrics.scoring.metrics import Metric


@dataclass(frozen=True)
class Score:
    """With its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, scorer: Metric, value: float, margin: float) -> "Score":
        """Kept within what the evaluation metric can give."""

        return cls(*np.clip([value, value - margin, value + margin], *scorer.bounds).tolist())

    @property
    def margin(self) -> float:
        return max(self.high - self.value, self.value - self.low)

    @property
    def in_words(self) -> str:
        return f"{self.value:z.2f} (95% confidence interval {self.low:z.2f} to {self.high:z.2f})"

    def __str__(self) -> str:
        return f"{self.value:z.2f} ({self.low:z.2f} to {self.high:z.2f})"
