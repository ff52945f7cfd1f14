"""The data of a study or a model: a plain table, or the outcome rows of a log."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.tables import LogTables
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import counted, listed
from fsmetrics.recipe.record import Recipe
from fsmetrics.tables.checks.warnings import check_data
from fsmetrics.tables.dataset import Dataset, make_dataset
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Load
from fsmetrics.workflows.fold_discovery import LinkedLog

_FEWEST_EXPECTED = 10


@dataclass(frozen=True)
class StudyData:
    tables: LogTables
    """As they were read."""
    table: Table
    dataset: Dataset
    log: LinkedLog | None = None

    @property
    def attrition(self) -> list[str]:
        """In sentences for a methods paragraph: which rows of the files are not in the study."""
        skipped = sum(table.skipped for table in self.tables.all)
        return [
            *(self.log.joined.account if self.log else ()),
            *[f"We left out {counted(skipped, 'row')} that held a text chosen for skipping."] * bool(skipped),
            *(f"We left out {rows}." for rows in self.dataset.left_out),
        ]


def read_data(recipe: Recipe, load: Load) -> StudyData:
    tables = LogTables.read(recipe.tables, load)
    if recipe.discovery is not None:
        return _outcome_rows(tables, recipe)
    return StudyData(tables, tables.log, make_dataset(tables.log, recipe.roles))


def _outcome_rows(tables: LogTables, recipe: Recipe) -> StudyData:
    """One row for each outcome row. Its own columns are features too, unless they are barred."""
    search = recipe.search
    roles = replace(recipe.roles, exclude=(*recipe.roles.exclude, *search.search_only))
    joined = tables.join(search)
    frame = joined.outcomes.assign(**{roles.label: joined.outcome, str(roles.student): joined.students})
    kinds = {
        name: kind
        for table in [*tables.all, tables.outcomes or tables.log]
        for name, kind in table.kinds.items()
    }
    barred = barred_columns(joined, search, roles)
    notes = [*tables.notes(recipe.tables), *joined.notes]
    for reason in dict.fromkeys(barred.values()):
        names = [name for name, why in barred.items() if why == reason]
        notes.append(f"{listed(names)}: left out of the features, because {reason}.")
    table = Table(frame, tuple(notes), {name: kinds[name] for name in frame})
    # The other names are the log's columns, which discovery leaves out for itself.
    exclude = tuple(name for name in (*roles.exclude, *barred) if name in frame)
    dataset = make_dataset(table, replace(roles, exclude=exclude))
    if joined.timing.as_of is not None and tables.outcomes and len(dataset.columns.columns):
        note = (
            f"The outcome table's {listed(dataset.columns)} are features too, so each must be known by then."
        )
        dataset = replace(dataset, notes=(*dataset.notes, note))
    return StudyData(tables, table, dataset, LinkedLog(joined, search))


def barred_columns(joined: Joined, settings: DiscoverySettings, roles: Roles) -> dict[str, str]:
    """The outcome rows' own columns that are no features, each with its reason."""
    if joined.outcome_keys:
        barred = {key: "it is a key of the join" for _, key in joined.matches[-1].pairs}
    elif settings.past_only:
        barred = {
            name: "it is not named as known beforehand"
            for name in joined.outcomes
            if name not in settings.known
        }
    else:
        barred = {}
    barred = {name: why for name, why in barred.items() if name not in roles.include}
    barred |= {
        name: "it says when students start or leave" for name in (settings.start, settings.until) if name
    }
    return {
        name: why for name, why in barred.items() if name not in (roles.label, roles.student, *roles.exclude)
    }


def findings_about(data: StudyData, outer_folds: int = Settings.outer_folds) -> list[Finding]:
    return [*_telling_blanks(data), *check_data(data.table, data.dataset, outer_folds)]


def _telling_blanks(data: StudyData) -> Iterator[Finding]:
    """A gradebook's column that is filled in for one class only, such as the day on which a student left."""
    labels = data.dataset.labels
    for name, column in data.dataset.columns.items() if data.log else ():
        given = labels[column.notna().to_numpy()]
        commoner = given.mean() > 0.5 if len(given) else True
        expected_others = len(given) * (labels != commoner).mean()
        if expected_others >= _FEWEST_EXPECTED and (given != commoner).sum() <= 0.05 * expected_others:
            yield Finding(
                "giveaway",
                (name,),
                f"'{name}' gives the label away: {(given == commoner).mean():.0%} of the rows that have it "
                f"are of one class.",
                "Leave it out or, if it says when students left, name it as that column.",
            )
