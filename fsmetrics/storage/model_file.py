"""A model as one file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fsmetrics.discovery import FittedFeatures
from fsmetrics.engine.model import FinalModel
from fsmetrics.engine.sigmoid import Sigmoid
from fsmetrics.engine.splits import Scaling
from fsmetrics.records import Document, Format
from fsmetrics.results.model import ModelRecord, SavedModel
from fsmetrics.storage import upgrades
from fsmetrics.storage.bundle import opened, pack
from fsmetrics.tables.features import Feature


@dataclass(frozen=True)
class _ModelHeader:
    about: ModelRecord
    classifier: str
    features: tuple[Feature, ...]
    levels: dict[str, list[str]]
    scaling: dict[str, list[float]]
    sigmoid: Sigmoid | None
    odds: float
    parameters: tuple[str, ...]
    """The names of the arrays beside this header."""
    discovered: Document | None
    """In the format of saved features, which has a version of its own."""


MODEL = Format("model", "model", _ModelHeader, (upgrades.model_from_1,))


def model_bytes(saved: SavedModel) -> bytes:
    model = saved.model
    header = _ModelHeader(
        saved.record,
        model.classifier,
        model.features,
        saved.levels,
        {name: values.tolist() for name, values in vars(model.scaling).items()},
        model.sigmoid,
        model.odds,
        tuple(model.parameters),
        saved.discovered.to_json() if saved.discovered else None,
    )
    arrays = {f"{name}.npy": array for name, array in model.parameters.items()}
    return pack({"model.json": MODEL.write(header), **arrays})


def read_model(source: Path | bytes) -> SavedModel:
    with opened(source, "model.json", MODEL) as (header, bundle):
        model = FinalModel(
            header.classifier,
            header.features,
            Scaling(**{name: np.array(values) for name, values in header.scaling.items()}),
            {name: bundle[f"{name}.npy"] for name in header.parameters},
            header.sigmoid,
            header.odds,
        )
        discovered = FittedFeatures.from_json(header.discovered) if header.discovered else None
        return SavedModel(model, header.about, discovered, header.levels)
