"""What every result has in common: the charts and sentences of the dashboard, by name."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from fsmetrics.errors import InputError, require_known
from fsmetrics.reporting.views.view import View

if TYPE_CHECKING:
    import plotly.graph_objects as go


class Viewed(ABC):
    @abstractmethod
    def _views(self) -> Iterable[View]: ...

    @property
    def views(self) -> dict[str, View]:
        """By name. Each has a `title`, a `sentence`, a `figure` (or None), its `table` and a `caption`."""
        return {view.name: view for view in self._views()}

    def figure(self, name: str) -> "go.Figure":
        """The Plotly figure of one of the `views`."""
        views = self.views
        require_known(name, views, "figure")
        if (figure := views[name].figure) is None:
            raise InputError(f"'{name}' has no chart here. See views['{name}'].table and its sentence.")
        return figure.update_layout(template="plotly_white")
