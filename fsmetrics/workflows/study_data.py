"""The data of a study or a model: a plain table, or the outcome rows of a log."""

from dataclasses import dataclass, replace

from fsmetrics.discovery.spec import DiscoverySpec, LogTables
from fsmetrics.engine.spec import StudySpec
from fsmetrics.errors import listed
from fsmetrics.tables.dataset import Dataset, make_dataset
from fsmetrics.tables.reading import Table
from fsmetrics.tables.roles import Roles
from fsmetrics.tables.sources import Load
from fsmetrics.workflows.fold_discovery import LinkedLog


@dataclass(frozen=True)
class StudyData:
    table: Table
    dataset: Dataset
    log: LinkedLog | None = None


def read_data(spec: StudySpec, load: Load) -> StudyData:
    if spec.discovery is not None:
        return _outcome_rows(spec.discovery.tables.load(load), spec.roles, spec.discovery)
    table = load(spec.source)
    return StudyData(table, make_dataset(table, spec.roles))


def _outcome_rows(tables: LogTables, roles: Roles, discovery: DiscoverySpec) -> StudyData:
    """One row for each outcome row that has log rows. Its own columns are features too, but for the join's keys."""
    joined = tables.join(discovery.settings)
    keys = [key for _, key in joined.matches[-1].pairs] if tables.outcomes else []
    keys = [key for key in keys if key not in (*roles.include, *roles.exclude, roles.student)]
    frame = joined.outcomes.drop(columns=keys).assign(
        **{roles.label: joined.outcome, str(roles.student): joined.students}
    )
    kinds = {name: kind for table in tables.all for name, kind in table.kinds.items()}
    kinds |= (tables.outcomes or tables.log).kinds
    notes = [*discovery.reading_notes(tables), *joined.notes]
    if keys:
        notes.append(f"{listed(keys)}: left out of the features, because it is a key of the join.")
    table = Table(frame, tuple(notes), {name: kinds[name] for name in frame}, is_legacy=tables.log.is_legacy)
    # The other names are the log's columns, which discovery leaves out for itself.
    own_roles = replace(roles, exclude=tuple(name for name in roles.exclude if name in frame))
    return StudyData(table, make_dataset(table, own_roles), LinkedLog(joined, discovery.settings))
