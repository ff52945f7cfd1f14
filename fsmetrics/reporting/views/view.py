"""A view is one answer: a sentence, a figure and the table behind both. Pages and reports show the same views."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go


@dataclass(frozen=True)
class View:
    name: str
    """For file names."""
    title: str
    sentence: str
    """Plain text, computed from the numbers."""
    figure: go.Figure | None
    table: pd.DataFrame
    caption: str = ""
    marks: pd.DataFrame | None = None
    """Shaped like the table: 'best', 'worst' or ''."""
    facts: Any = None
    """The record that the sentence was made from."""
