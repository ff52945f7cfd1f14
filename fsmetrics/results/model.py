"""A model that a user takes away."""

from dataclasses import dataclass, replace
from typing import Any

from fsmetrics.discovery import FittedFeatures
from fsmetrics.discovery.definitions import aggregates_in
from fsmetrics.engine.model import FinalModel
from fsmetrics.errors import counted
from fsmetrics.tables.reading import Table


@dataclass(frozen=True)
class ModelRecord:
    """How the model came about."""

    label_rule: str
    rows: int
    base_rate: float
    classifier_title: str
    metric: str
    metric_title: str
    averaging: str
    imbalance: str
    hyperparameters: dict[str, Any]
    chosen: tuple[str, ...]
    """The features, in the order chosen."""
    inner_score: float | None
    notes: tuple[str, ...]
    fsmetrics: str
    """The version that fitted it."""
    legacy_reading: bool = False


@dataclass(frozen=True)
class SavedModel:
    model: FinalModel
    record: ModelRecord
    discovered: FittedFeatures | None
    """The discovered features that the model uses, and how the log's tables join. None without discovery."""
    levels: dict[str, list[str]]
    """Every training level of the categories that it uses, to tell which are new."""

    @classmethod
    def of(
        cls, model: FinalModel, record: ModelRecord, discovered: FittedFeatures | None, table: Table
    ) -> "SavedModel":
        columns = {feature.column for feature in model.features}
        if discovered is not None:
            used = tuple(item for item in discovered.features if item.name in columns)
            needed = {level for item in used for level in aggregates_in(item.definition)}
            look_ups = {level: look_up for level, look_up in discovered.look_ups.items() if level in needed}
            discovered = replace(discovered, features=used, look_ups=look_ups)
        categories = [feature.column for feature in model.features if feature.kind == "level"]
        levels = {name: sorted(table.frame[name].dropna().unique()) for name in categories}
        return cls(model, record, discovered, levels)

    @property
    def sentence(self) -> str:
        record = self.record
        return (
            f"{record.classifier_title}, fitted to {counted(record.rows, 'row')}, with "
            f"{counted(len(record.chosen), 'feature')} selected by {record.metric_title}. "
            f"Positive: {record.label_rule}."
        )

    @property
    def feature_texts(self) -> list[str]:
        """In the order chosen, with a discovered feature as its sentence."""
        sentences = (
            {item.name: item.description for item in self.discovered.features} if self.discovered else {}
        )
        return [sentences.get(name, name) for name in self.record.chosen]

    @property
    def caveat(self) -> str:
        score = "" if self.record.inner_score is None else f" of {self.record.inner_score:.3f}"
        text = f"Its inner score{score} is optimistic; a study gives the fair one."
        if "vectors" in self.model.parameters:
            text += " A support vector machine holds some training rows' values, so guard its file as you do the data."
        return text
