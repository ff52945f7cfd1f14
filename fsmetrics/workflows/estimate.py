"""How long a study or a model will take, said before it starts."""

from dataclasses import dataclass

from fsmetrics.engine.candidates import Candidates
from fsmetrics.engine.paces import SAMPLED_FEATURES, SAMPLED_ROWS, Shape
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import searches_of
from fsmetrics.execution.cost import expected_seconds
from fsmetrics.execution.progress import duration_text
from fsmetrics.tables.features import feature_matrix
from fsmetrics.workflows.study_data import StudyData

HOPELESS_SECONDS = 12 * 3600
_OVERHEAD_SECONDS = 1.0


@dataclass(frozen=True)
class Estimate:
    seconds: float
    cpu_seconds: float
    slowest: str
    """The title of the classifier that takes longest."""

    @property
    def is_hopeless(self) -> bool:
        return self.seconds > HOPELESS_SECONDS

    @property
    def sentence(self) -> str:
        return f"Expected time: about {duration_text(self.seconds)}, less what is cached."

    @property
    def warning(self) -> str:
        return (
            f"This run would take about {duration_text(self.seconds)}, most of it for '{self.slowest}'. "
            "Leave that classifier out, or use the quick grid, fewer repeats, fewer rows or fewer features."
        )


def estimate(data: StudyData, settings: Settings, slots: int, folds: int, training_share: float) -> Estimate:
    """From an empty task cache, with the kernels compiled."""
    shape = _shape_of(data, settings, training_share)
    per_fold = {
        name: expected_seconds(shape, settings, name, searches_of(settings, name)) for name in settings.fitted
    }
    searching, discovering = sum(per_fold.values()), data.log.seconds if data.log else 0
    return Estimate(
        folds * (searching / slots + discovering) + _OVERHEAD_SECONDS,
        folds * (searching + discovering),
        settings.classifier(max(per_fold, key=per_fold.__getitem__)).title,
    )


def _shape_of(data: StudyData, settings: Settings, training_share: float) -> Shape:
    labels, columns, features = data.dataset.labels, data.dataset.columns, data.dataset.features
    candidates = data.log.settings.keep * data.log.settings.rounds if data.log else 0
    if features or not candidates:
        candidates += len(Candidates.among(features, settings.force, settings.blocks).blocks)
    sampled_rows = columns.iloc[:: len(columns) // SAMPLED_ROWS + 1]
    sample = feature_matrix(sampled_rows, features[:: len(features) // SAMPLED_FEATURES + 1])
    whole = Shape.of(labels, sample, candidates)
    return whole._replace(
        rows=round(training_share * whole.rows),
        commoner_class_rows=round(training_share * whole.commoner_class_rows),
    )
