"""The data of a study or a model: a plain table, or the outcome rows of a log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.tables import LogTables
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.suiting import for_outcome
from fsmetrics.errors import Remedy, counted, listed
from fsmetrics.recipe.options import Options, given_for, make_recipe, sources_of
from fsmetrics.recipe.record import Recipe
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.tables.checks.giveaways import giveaways
from fsmetrics.tables.checks.notes import notes_about
from fsmetrics.tables.checks.students import likely_students
from fsmetrics.tables.dataset import Dataset, make_dataset
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.options import Roles
from fsmetrics.tables.participants import Participants
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Load
from fsmetrics.workflows.fold_discovery import LinkedLog
from fsmetrics.workflows.mending import mended


@dataclass(frozen=True)
class StudyData:
    recipe: Recipe
    """With the mends."""
    mends: Sequence[Finding]
    tables: LogTables
    """As they were read."""
    table: Table
    dataset: Dataset
    log: LinkedLog | None = None

    def mended(self, recipe: Recipe) -> Recipe:
        """A recipe of these data with any settings, once mended and suited to its outcome."""
        settings = for_outcome(recipe.settings, self.outcome)
        return replace(recipe.with_sources(self.recipe.sources), roles=self.recipe.roles, settings=settings)

    @property
    def outcome(self) -> Outcome:
        return Outcome.of(self.dataset)

    @property
    def attrition(self) -> list[str]:
        """In sentences for a methods paragraph: which rows of the files are not in the study."""
        skipped = sum(table.skipped for table in self.tables.all)
        return [
            *(self.log.joined.account if self.log else ()),
            *[f"We left out {counted(skipped, 'row')} that held a text chosen for skipping."] * bool(skipped),
            *(f"We left out {rows}." for rows in self.dataset.left_out),
            *["We left out a last row of totals."] * any(table.findings for table in self.tables.all),
            *(
                found.cause
                for found in (*self.mends, *self.dataset.findings)
                if found.columns and not found.mend
            ),
        ]

    def participants(self, columns: pd.DataFrame, tested: int) -> Participants:
        dataset, kept = self.dataset, len(self.dataset.labels)
        given = self.tables.outcomes or self.tables.log
        flow = [("Rows of the log", len(self.tables.log.frame))] * bool(self.log and self.tables.outcomes)
        flow.append(("Rows read", read := len(given.frame) + given.skipped))
        if read > (offered := len(self.table.frame)):
            flow.append(
                (
                    "Left out: skipped, not joined, or gone by then" if self.log else "Left out: skipped",
                    read - offered,
                )
            )
        flow += [("Left out: no label or no student", offered - kept)] * (offered > kept)
        flow += [
            ("Rows analysed", kept),
            ("Students analysed", len(dataset.student_ids)),
            ("Rows tested", tested),
        ]
        return Participants.of(dataset, flow, columns)


def read_data(recipe: Recipe, load: Load) -> StudyData:
    recipe, tables, mends = mended(recipe, load)
    if recipe.discovery is not None:
        return _outcome_rows(tables, recipe, mends)
    return StudyData(recipe, mends, tables, tables.log, make_dataset(tables.log, recipe.roles))


def _outcome_rows(tables: LogTables, recipe: Recipe, mends: list[Finding]) -> StudyData:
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
    include = tuple(name for name in roles.include if name in frame)
    dataset = make_dataset(table, replace(roles, exclude=exclude, include=include))
    unknown = unknown_by_then(joined, search, [name for name in dataset.columns if tables.outcomes])
    dataset = replace(
        dataset,
        columns=dataset.columns.drop(
            columns=[n for found in unknown for n in found.columns], errors="ignore"
        ),
    )
    return StudyData(recipe, [*mends, *unknown], tables, table, dataset, LinkedLog(joined, search))


def unknown_by_then(
    joined: Joined, search: DiscoverySettings, of_gradebook: Sequence[str] = ()
) -> list[Finding]:
    """A table of students says nothing of when each value came about."""
    names = tuple(
        name for name in (*of_gradebook, *joined.untimed) if name not in (*search.known, *search.exclude)
    )
    if joined.timing.as_of is None or not names:
        return []
    cause = (
        f"{listed(names, len(names))}: left out of the features, because the values may not have been "
        f"known at the as-of time, {joined.timing.moment}."
    )
    undo = tuple(Remedy("known", (*search.known, name), f"'{name}' is known by then") for name in names)
    return [Finding("mended", names, cause, "Name any that were.", undo)]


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


def findings_about(data: StudyData, settings: Settings) -> list[Finding]:
    """All that the data check has to say."""
    dataset, search = data.dataset, data.recipe.discovery
    telling = [
        found
        for found in giveaways_in(data, (*settings.force, *(search.known if search else ())))
        if found.columns != (settings.split_column,)
    ]
    # Until their rows are known to be one student's, any column seems to fix the label.
    doubts = likely_students(data.table, dataset) or telling
    return [*data.mends, *dataset.findings, *doubts, *notes_about(dataset, settings.outer_folds)]


def findings_of_table(given: Options, load: Load) -> list[Finding]:
    """Without a label, those that need none."""
    source = sources_of(given).log
    if given.get("label") or source.kind == "example":
        return findings_about(read_data(make_recipe(given), load), Settings())
    return mended(Recipe(source, Roles(**given_for(Roles, given))), load).findings


def giveaways_in(data: StudyData, vouched_for: Sequence[str] = ()) -> Iterator[Finding]:
    outcome = data.table.frame[data.dataset.roles.label][data.dataset.rows]
    return giveaways(data.dataset, outcome.reset_index(drop=True), vouched_for)
