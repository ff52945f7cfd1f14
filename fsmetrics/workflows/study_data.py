"""The data of a study or a model: a plain table, or the outcome rows of a log."""

from dataclasses import dataclass, replace

from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.tables import LogTables
from fsmetrics.errors import listed
from fsmetrics.recipe.record import Recipe
from fsmetrics.tables.checks.warnings import data_warnings
from fsmetrics.tables.dataset import Dataset, make_dataset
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


def leaking_columns(data: StudyData) -> dict[str, str]:
    """The features among the rows' own columns that give the label away, each with its warning."""
    warnings = [text for text in data_warnings(data.table, data.dataset) if "the label away" in text]
    warnings += telling_blanks(data)
    found = {
        name: [text for text in warnings if text.startswith(f"'{name}' ")] for name in data.dataset.columns
    }
    return {name: texts[0] for name, texts in found.items() if texts}


def telling_blanks(data: StudyData) -> list[str]:
    """A gradebook's column that is filled in for one class only, such as the day on which a student left."""
    labels, warnings = data.dataset.labels, []
    for name, column in data.dataset.columns.items() if data.log else ():
        given = labels[column.notna().to_numpy()]
        commoner = given.mean() > 0.5 if len(given) else True
        expected_others = len(given) * (labels != commoner).mean()
        if expected_others >= _FEWEST_EXPECTED and (given != commoner).sum() <= 0.05 * expected_others:
            warnings.append(
                f"'{name}' gives the label away: {(given == commoner).mean():.0%} of the rows that have it are of one "
                "class. Leave it out or, if it says when students left, name it as that column."
            )
    return warnings
