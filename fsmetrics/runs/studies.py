"""A study as the user asks for it, from its sources to its run."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, ClassVar

from fsmetrics.analysis.assemble import assemble
from fsmetrics.analysis.bootstrap import is_quick, with_bootstrap
from fsmetrics.analysis.run import Run
from fsmetrics.engine.settings import OPTION_NAMES, Settings, make_settings
from fsmetrics.engine.study import Study
from fsmetrics.runs.discoveries import DiscoveryRequest
from fsmetrics.runs.estimate import Estimate, estimate
from fsmetrics.runs.execution import Execution
from fsmetrics.runs.fold_discovery import OPTIMISM_NOTE, FoldDiscoverer
from fsmetrics.runs.progress import Progress, Watch
from fsmetrics.runs.run_file import run_bytes
from fsmetrics.runs.sources import Source
from fsmetrics.runs.study_data import StudyData
from fsmetrics.runs.work import Work
from fsmetrics.runs.workspace import Workspace
from fsmetrics.tables.checks import data_warnings
from fsmetrics.tables.reading import Table
from fsmetrics.tables.roles import Roles
from fsmetrics.tables.simulation import SimulatedClass


class PreparedStudy:
    """Read, split and checked; nothing is fitted yet."""

    def __init__(self, data: StudyData, settings: Settings) -> None:
        self.data, self.study = data, Study(data.dataset, settings)
        self.warnings = data_warnings(data.table, data.dataset, settings.outer_folds)

    def estimate(self, slots: int) -> Estimate:
        return estimate(self.data, self.study.settings, slots)

    def run(self, work: Work) -> Run:
        settings, log = self.study.settings, self.data.log
        provenance = replace(self.data.provenance, notes=self.warnings)
        discoverer = (
            FoldDiscoverer(log, self.data.dataset, work, settings.repeats * settings.outer_folds)
            if log
            else None
        )
        folds = []
        for fold in self.study.folds(discoverer):
            folds.append(fold)
            if discoverer is None:
                work.watch(Progress("Preparing the folds"))
        if discoverer is not None:
            notes = [*self.warnings, *discoverer.warnings, OPTIMISM_NOTE]
            provenance = replace(provenance, notes=notes, descriptions=discoverer.descriptions)
        execution = Execution(settings, folds, work.executor, work.cache)

        def run_of(classifiers: Sequence[str]) -> Run:
            return assemble(self.study, folds, execution.findings, classifiers, provenance, execution.effort)

        save = work.save_partial
        execution.run(
            work.watch, None if save is None else lambda finished: save(run_bytes(run_of(finished)))
        )
        return run_of(settings.classifiers)


@dataclass(frozen=True)
class StudyRequest:
    kind: ClassVar[str] = "study"
    source: Source
    roles: Roles
    settings: Settings = field(default_factory=Settings)
    discovery: DiscoveryRequest | None = None
    """To be repeated inside each outer fold. `source` is then its log."""

    @classmethod
    def after(cls, discovery: DiscoveryRequest, settings: Settings) -> "StudyRequest":
        """The study whose label is this discovery's outcome."""
        given = discovery.settings
        split = None if given.split is None else str(given.split)
        roles = Roles(given.outcome, given.student, tuple(given.positive), split, tuple(given.exclude))
        return cls(discovery.tables.log, roles, settings, discovery)

    @classmethod
    def simulated(cls, design: SimulatedClass, settings: Settings) -> "StudyRequest":
        return cls(Source.simulated(design), Roles("label", "student"), settings)

    @classmethod
    def of_run(cls, run: Run, source: Source) -> "StudyRequest":
        """This run's roles and settings, on a plain table."""
        roles = Roles(**{role.name: run.settings[role.name] for role in fields(Roles)})
        return cls(source, roles, make_settings(**{name: run.settings[name] for name in OPTION_NAMES}))

    @property
    def sources(self) -> list[Source]:
        return self.discovery.sources if self.discovery else [self.source]

    @property
    def default_name(self) -> str:
        return f"{self.source.name}: {self.roles.label}" + (", with discovery" if self.discovery else "")

    def exists_in(self, workspace: Workspace) -> bool:
        return all(source.exists_in(workspace) for source in self.sources)

    def to_json(self) -> dict[str, Any]:
        return {
            "source": asdict(self.source),
            "roles": asdict(self.roles),
            "settings": self.settings.to_json(),
            "discovery": self.discovery and self.discovery.to_json(),
        }

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "StudyRequest":
        discovery = document["discovery"] and DiscoveryRequest.from_json(document["discovery"])
        settings = make_settings(**document["settings"])
        return cls(Source.from_json(document["source"]), Roles(**document["roles"]), settings, discovery)

    def data(self, load: Callable[[Source], Table]) -> StudyData:
        if self.discovery:
            return StudyData.of_log(self.discovery.tables.load(load), self.roles, self.discovery)
        return StudyData.of_table(load(self.source), self.roles, self.source)

    def compute(self, work: Work) -> bytes:
        data = self.data(lambda source: source.load(work.workspace))
        run = PreparedStudy(data, self.settings).run(work)
        if work.save_partial is not None and not is_quick(run):
            work.save_partial(run_bytes(run))
        return run_bytes(with_intervals(run, work.watch))


def with_intervals(run: Run, watch: Watch) -> Run:
    return with_bootstrap(run, lambda share: watch(Progress("Resampling students for the intervals", share)))
