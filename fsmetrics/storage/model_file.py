"""A model as one file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fsmetrics.deployment.fitted import FinalModel, Update, portable_form
from fsmetrics.deployment.saved import ModelRecord, SavedModel
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.engine.models.calibration import Recalibration, Sigmoid
from fsmetrics.kernels.split import Scaling
from fsmetrics.records import Document, Format
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.storage import upgrades
from fsmetrics.storage.bundle import opened, pack
from fsmetrics.storage.members import Needs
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
    threshold: float
    parameters: tuple[str, ...]
    """The names of the arrays beside this header."""
    discovered: Document | None
    """In the format of saved features, which has a version of its own."""
    recalibration: Recalibration | None = None
    rule: tuple[float, ...] = ()
    updates: tuple[Update, ...] = ()


MODEL = Format("model", "model", _ModelHeader, (upgrades.model_from_1, upgrades.model_from_2))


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
        model.threshold,
        tuple(model.parameters),
        saved.discovered.to_json() if saved.discovered else None,
        model.recalibration,
        model.rule,
        model.updates,
    )
    arrays = {f"{name}.npy": array for name, array in model.parameters.items()}
    return pack({"model.json": MODEL.write(header), **arrays}, _needs(header))


def _needs(header: _ModelHeader) -> Needs:
    """With SMOTE's rows, the largest array holds every support vector or every node of 250 trees."""
    rows = 2 * header.about.rows
    return Needs(rows, rows * max(len(header.features), 2 * 250))


def read_model(source: Path | bytes) -> SavedModel:
    with opened(source, "model.json", MODEL, _needs) as (header, bundle):
        model = FinalModel(
            header.classifier,
            header.features,
            Scaling(**{name: np.array(values) for name, values in header.scaling.items()}),
            {name: bundle[f"{name}.npy"] for name in header.parameters},
            header.sigmoid,
            header.odds,
            header.threshold,
            header.recalibration,
            header.rule,
            header.updates,
        )
        _check_arrays(model, header.about.recipe.settings.outcome)
        discovered = FittedFeatures.from_json(header.discovered) if header.discovered else None
        return SavedModel(model, header.about, discovered, header.levels)


def _check_arrays(model: FinalModel, outcome: Outcome) -> None:
    width, lines = (
        len(model.features),
        [*(vars(model.sigmoid).values() if model.sigmoid else ()), *(model.recalibration or ())],
    )
    scaling = np.array(list(vars(model.scaling).values()), np.float64)
    arrays = [
        scaling,
        *model.parameters.values(),
        np.array([model.odds, model.threshold, *lines, *model.rule], np.float64),
    ]
    if (
        scaling.shape != (3, width)
        or not all(np.isfinite(array).all() for array in arrays)
        or scaling[2].min() <= 0
    ):
        raise ValueError("an array has the wrong shape, or is not finite")
    portable_form(model.classifier).check(model.parameters, width)
    with np.errstate(all="ignore"):
        tried = model.predict(scaling[1] + np.outer([-1, 0, 1], scaling[2]))
    is_sound = (tried >= 0) & (tried <= 1) if outcome.is_binary else np.isfinite(tried)
    if tried.shape != (3,) or not is_sound.all() or len(model.rule) != sum(outcome.rule_shape):
        raise ValueError("it gives no predictions")
