"""A model of all the data, with the preparation that new rows need, and what each feature does in it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.deployment.summaries import measure_text
from fsmetrics.engine.baselines import RIVAL_MODELS, is_reference, registered
from fsmetrics.engine.classifiers import CLASSIFIERS, Classifier
from fsmetrics.engine.cv.inner import InnerValidation
from fsmetrics.engine.cv.study import OuterFold
from fsmetrics.engine.models.calibration import (
    LINEAR_FLOOR,
    Recalibration,
    Sigmoid,
    corrected,
    correction_odds,
)
from fsmetrics.engine.models.effects import low_and_high
from fsmetrics.engine.models.portable import (
    LINEAR_FORMS,
    MIXTURE,
    NEIGHBOURS,
    SUPPORT_VECTORS,
    Parameters,
    Portable,
)
from fsmetrics.engine.references import FINAL_TREES, ReferenceFits
from fsmetrics.engine.selection import Winner
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, Remedy, listed
from fsmetrics.kernels.protocol import PROBABILITY_DECIMALS
from fsmetrics.kernels.split import Scaling, Split
from fsmetrics.tables.features import Feature


class Update(NamedTuple):
    """A recalibration on new rows: a line in a probability's log odds or, without a floor, in a number."""

    slope: float
    intercept: float
    floor: float | None

    def __call__(self, numbers: Floats) -> Floats:
        if self.floor is None:
            return self.slope * numbers + self.intercept
        return Recalibration(self.slope, self.intercept, self.floor)(numbers)


@dataclass(frozen=True)
class FinalModel:
    classifier: str
    features: tuple[Feature, ...]
    scaling: Scaling
    parameters: Parameters
    sigmoid: Sigmoid | None
    odds: float
    """The correction back to the base rate; 1 for none."""
    threshold: float
    """The one that its features were selected under, on the scale of its probabilities."""
    recalibration: Recalibration | None = None
    rule: tuple[float, ...] = ()
    """For a mark or levels, in the threshold's place; see `Outcome.rule_of`."""
    updates: tuple[Update, ...] = ()

    @property
    def is_linear(self) -> bool:
        """In its log odds, or in its number."""
        is_line = "line" in self.parameters and not self.parameters.keys() & {"curves", "roots"}
        floors = [step.floor or 0 for step in (self.recalibration, *self.updates) if step]
        return (is_line or portable_form(self.classifier) in LINEAR_FORMS) and max(
            floors, default=0
        ) <= LINEAR_FLOOR

    def unrounded(self, matrix: Floats) -> Floats:
        """The probabilities before any correction, from rows by features."""
        form, rows = portable_form(self.classifier), self.scaling.apply(matrix)
        outputs = form.predict(
            self.parameters, np.column_stack([rows, np.isnan(matrix)]) if form.reads_gaps else rows
        )
        return outputs if self.sigmoid is None else self.sigmoid(outputs)

    def predict(self, matrix: Floats) -> Floats:
        fitted = corrected(self.unrounded(matrix).round(PROBABILITY_DECIMALS), self.odds)
        for step in filter(None, (self.recalibration, *self.updates)):
            fitted = step(fitted)
        return fitted


def portable_form(classifier: str) -> Portable:
    if is_reference(classifier):
        return MIXTURE
    if classifier not in CLASSIFIERS | RIVAL_MODELS or (form := registered(classifier).portable) is None:
        raise InputError(
            f"This fsmetrics can't save or open a model of '{classifier}'. Choose another classifier."
        )
    return form


def fit_reference_model(fold: OuterFold, name: str, settings: Settings) -> FinalModel:
    training = fold.arrays()[0]
    model = ReferenceFits.of(training, settings, FINAL_TREES).model(name)
    features = tuple(fold.candidates.features[column] for column in model.columns)
    scaling = Scaling.learn(training.matrix[:, model.columns])
    threshold = replace(settings, imbalance="none").threshold_at(float(training.labels.mean()))
    rule = () if model.held_out is None else settings.outcome.rule_of(model.held_out, training.labels)
    return FinalModel(name, features, scaling, model.parameters, None, 1.0, threshold, rule=rule)


def fit_final_model(fold: OuterFold, name: str, best: Winner, settings: Settings) -> FinalModel:
    """Fit these features to the fold's training rows, with scikit-learn."""
    from fsmetrics.engine.sklearn_fitter import fit_model, fitted_rows  # slow, and not needed to predict

    classifier, point, columns = settings.classifier(name), best.point, sorted(best.result.columns)
    training = fold.arrays()[0]
    training, subset = replace(training, matrix=training.matrix[:, columns]), np.arange(len(columns))
    split = Split.prepare(
        training.matrix, training.labels, training.matrix[:1], settings.imbalance, training.seed
    )
    rows = fitted_rows(split, subset)
    model, sigmoid = fit_model(classifier, point, split, subset, rows), None
    if classifier.needs_sigmoid:
        inner = InnerValidation(training, classifier, [point], [], replace(settings, backend="sklearn"))
        sigmoid = inner.final_sigmoid(subset, 0, model.decision_function(rows), split.fitted_labels)
    features = tuple(fold.candidates.features[column] for column in columns)
    return FinalModel(
        name,
        features,
        Scaling.learn(training.matrix),
        _exported(classifier, model, rows),
        sigmoid,
        correction_odds(split, classifier.needs_sigmoid),
        0.0 if best.result.rule else best.result.risk_threshold(settings),
        best.result.recalibration,
        best.result.rule,
    )


def _exported(classifier: Classifier, model: Any, rows: Floats) -> Parameters:
    """A user's own grid may set a hyperparameter, such as another kernel, that the plain arrays can't express."""
    from fsmetrics.engine.sklearn_fitter import output_of  # slow, and not needed to predict

    form, sample = classifier.portable or portable_form(classifier.name), rows[:: len(rows) // 200 + 1]
    expected = output_of(classifier, model, sample)
    sample = np.column_stack([sample, 0 * sample]) if form.reads_gaps else sample
    with suppress(AttributeError, TypeError):
        if np.allclose(form.predict(parameters := form.export(model), sample), expected, rtol=0, atol=1e-6):
            return parameters
    raise InputError(
        f"This model of '{classifier.name}' can't be saved with your own hyperparameters. "
        f"Tune only {listed(classifier.paper_grid[0]) or 'other classifiers'}, with numbers."
    )


_ROWS_TO_AVERAGE, _ROWS_IN_ALL = (50, 500), 10_000


@dataclass(frozen=True)
class Effect:
    """The mean change in probability as a feature goes from `start` to `end`."""

    start: str
    end: str
    change: float


def effects_of(model: FinalModel, matrix: Floats) -> dict[str, Effect]:
    """By feature, over the training rows, or a seeded sample of many."""
    rows = np.random.default_rng(0).permutation(len(matrix))
    rows = rows[: np.clip(_ROWS_IN_ALL // len(model.features), *_ROWS_TO_AVERAGE)]
    effects = {}
    for position, feature in enumerate(model.features):
        values, means = matrix[:, position], []
        ends = low_and_high(values[~np.isnan(values)])
        for value in ends:
            changed = matrix[rows]
            changed[:, position] = value
            means.append(model.predict(changed).mean())
        start, end = (
            ("no", "yes") if feature.kind == "level" else (measure_text(v, feature.kind) for v in ends)
        )
        effects[feature.name] = Effect(start, end, float(means[1] - means[0]))
    return effects


def holds_student_rows(settings: Settings) -> bool:
    """Whether the file of this one model would: it predicts from the training rows themselves."""
    known = CLASSIFIERS.get(settings.classifiers[0])
    return known is not None and known.portable in (SUPPORT_VECTORS, NEIGHBOURS)


def check_student_rows(settings: Settings, is_allowed: bool) -> None:
    if holds_student_rows(settings) and not is_allowed:
        raise InputError(
            f"The file of a '{settings.classifiers[0]}' model holds students' own rows, so it is saved only on your "
            "word. Choose another classifier, or allow it, and guard the file as you do the data.",
            Remedy("with_student_rows", True),
        )
