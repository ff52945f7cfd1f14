"""A view is one answer: a sentence, a figure and the table behind both. Pages and reports show the same views."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import plotly.graph_objects as go

_SENTENCE_END = re.compile(r"(?<=[\w%)']{2})\.(?= [A-Z\d])")
_WORDS_OF_AN_ANSWER = 22


@dataclass(frozen=True)
class View:
    name: str
    """For file names."""
    title: str
    sentence: str
    """Plain text, computed from the numbers: the answer first, and then what would change the reader's action."""
    figure: go.Figure | None
    table: pd.DataFrame
    caption: str = ""
    """The method and the other caveats, which are folded away."""
    marks: pd.DataFrame | None = None
    """Shaped like the table: 'best', 'worst' or ''."""
    facts: Any = None
    """The record that the sentence was made from."""

    @property
    def answer(self) -> str:
        """The sentence's opening, which stands above the chart."""
        ends = [found.end() for found in _SENTENCE_END.finditer(self.sentence)] + [len(self.sentence)]
        brief = [end for end in ends if len(self.sentence[:end].split()) <= _WORDS_OF_AN_ANSWER]
        return self.sentence[: max(brief, default=ends[0])]

    @property
    def caveat(self) -> str:
        """The rest, which stands below it."""
        return self.sentence[len(self.answer) :].strip()


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    level: int = 1
    """Of its heading."""


@dataclass(frozen=True)
class Quantity:
    title: str
    number_format: str

    def text(self, value: float) -> str:
        return format(value, self.number_format)


OF_ANY_RUN = {
    "mean_rank": Quantity("Mean rank", ".2f"),
    "cal": Quantity("CAL", ".3f"),
    "predicted_rate": Quantity("Predicted rate", ".1%"),
    "n_features": Quantity("Number of features", ".1f"),
}
SPREAD = Quantity("Spread of the predictions", ".0%")
QUANTITIES = {
    **OF_ANY_RUN,
    "useful": Quantity("Useful features found", ".1f"),
    "noise": Quantity("Noise features taken", ".1f"),
}
