"""The training values of an aggregate whose keys leave out the student."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.discovery.logs.columns import shared_codes


@dataclass(frozen=True)
class LookUp:
    """One value per group. With `times`, one per group and moment: the value once that moment has passed."""

    keys: pd.DataFrame
    times: Floats | None
    values: Floats

    def find(self, log: pd.DataFrame, times: Floats | None, unseen: float) -> Floats:
        """The value for each row of a log."""
        wanted, held = shared_codes(log, self.keys, [(key, key) for key in self.keys.columns])
        rows = pd.DataFrame({"group": wanted, "time": 1.0 if self.times is None else times}).dropna()
        entries = pd.DataFrame({"group": held, "time": 0.0 if self.times is None else self.times})
        entries = entries.assign(entry=np.arange(len(held))).sort_values("time")
        rows = rows.sort_values("time")
        found = pd.merge_asof(rows, entries, on="time", by="group", allow_exact_matches=False)
        entry_of_row = np.full(len(log), -1)
        entry_of_row[rows.index] = found["entry"].fillna(-1).to_numpy(dtype=np.int64)
        return np.append(self.values, unseen)[entry_of_row]

    def to_json(self) -> dict[str, Any]:
        return {
            "keys": self.keys.to_dict("list"),
            "times": None if self.times is None else self.times.tolist(),
            "values": [None if np.isnan(value) else value for value in self.values.tolist()],
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "LookUp":
        keys, values = pd.DataFrame(saved["keys"], dtype=object), np.array(saved["values"], dtype=np.float64)
        times = None if saved["times"] is None else np.array(saved["times"], dtype=np.float64)
        if len(keys) != len(values) or (times is not None and len(times) != len(values)):
            raise ValueError("a look-up's lists differ in length")
        return cls(keys, times, values)
