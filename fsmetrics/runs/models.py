"""Select features on all the data, and fit the model that a user takes away."""

from dataclasses import dataclass
from typing import Any, ClassVar

from fsmetrics import __version__
from fsmetrics.engine.model import fit_final_model, portable_form
from fsmetrics.engine.study import whole_fold, winner
from fsmetrics.engine.tasks import Goal
from fsmetrics.runs.estimate import Estimate, estimate
from fsmetrics.runs.execution import Execution
from fsmetrics.runs.fold_discovery import FoldDiscoverer
from fsmetrics.runs.model_file import SavedModel
from fsmetrics.runs.sources import Source
from fsmetrics.runs.studies import StudyRequest
from fsmetrics.runs.study_data import StudyData
from fsmetrics.runs.work import Work
from fsmetrics.tables.checks import data_warnings


@dataclass(frozen=True)
class ModelRequest:
    kind: ClassVar[str] = "model"
    study: StudyRequest
    """With one classifier, one metric and one averaging."""

    @property
    def sources(self) -> list[Source]:
        return self.study.sources

    @property
    def default_name(self) -> str:
        settings = self.study.settings
        return f"{self.study.default_name}, {settings.classifiers[0]} by {settings.metrics[0]}"

    def to_json(self) -> dict[str, Any]:
        return self.study.to_json()

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "ModelRequest":
        return cls(StudyRequest.from_json(document))

    def estimate(self, data: StudyData, slots: int) -> Estimate:
        return estimate(data, self.study.settings, slots, for_model=True)

    def compute(self, work: Work) -> bytes:
        return self.fit(self.study.data(lambda source: source.load(work.workspace)), work).to_bytes()

    def fit(self, data: StudyData, work: Work) -> SavedModel:
        settings, dataset = self.study.settings, data.dataset
        (classifier,), (metric,), (averaging,) = settings.classifiers, settings.metrics, settings.averaging
        portable_form(classifier)
        discoverer = FoldDiscoverer(data.log, dataset, work, folds=1) if data.log else None
        fold = whole_fold(dataset, settings, discoverer)
        execution = Execution(settings, [fold], work.executor, work.cache)
        execution.run(work.watch)
        grid, found = (
            settings.classifier(classifier).grid(settings.grid),
            execution.findings[classifier, 0, 0],
        )
        rivals = [found[Goal(point, metric, averaging)] for point in range(len(grid))]
        point = winner(rivals, settings.metric(metric).sign)
        columns = fold.candidates.columns_of(rivals[point].steps[: rivals[point].kept])
        model = fit_final_model(fold, classifier, grid[point], columns, settings.imbalance)
        about = {
            "label_rule": dataset.label_rule,
            "rows": len(dataset.labels),
            "base_rate": dataset.base_rate,
            "metric": metric,
            "averaging": averaging,
            "imbalance": settings.imbalance,
            "hyperparameters": dict(grid[point]),
            "chosen": [fold.candidates.features[column].name for column in columns],
            "inner_score": rivals[point].inner_score,
            "notes": [
                *dataset.notes,
                *data_warnings(data.table, dataset),
                *(discoverer.warnings if discoverer else ()),
            ],
            "fsmetrics": __version__,
        }
        return SavedModel.of(model, about, discoverer.fitted[0] if discoverer else None, data.table)
