"""What `--out` holds, and the download of every table."""

import io
import re
import zipfile
from collections.abc import Mapping

import pandas as pd

from fsmetrics.discovery.search.discover import Discovery
from fsmetrics.execution.progress import Progress, Watch
from fsmetrics.files import Content, json_bytes, pieces_of
from fsmetrics.recipe.plans import RECIPE_FILE, recipe_toml
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.latex import latex_table
from fsmetrics.reporting.predictions import predictions_csv
from fsmetrics.reporting.report import by_day_report, comparison_report, run_report, run_views
from fsmetrics.reporting.spreadsheet import csv_bytes, csv_pieces
from fsmetrics.reporting.views.atlas import atlas_views
from fsmetrics.reporting.views.choice import model_in_focus
from fsmetrics.reporting.views.flagging import CURVES, gains_view, reach_by_metric_view
from fsmetrics.reporting.views.in_focus import validation_of
from fsmetrics.reporting.views.ranks import mean_rank_view, ranks_view
from fsmetrics.results.baselines import baseline_table
from fsmetrics.results.comparison.across import Comparison
from fsmetrics.results.comparison.by_day import ByDay
from fsmetrics.results.features import effects_table
from fsmetrics.results.flagging import HeldOut, usual_count
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.run import TABLES, Run
from fsmetrics.storage.run_file import RUN, RUN_FILE, run_bytes

_WRITING = "Writing the output"


def zipped(files: Mapping[str, Content]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, b"".join(pieces_of(content)))
    return buffer.getvalue()


def discovery_files(found: Discovery) -> dict[str, bytes]:
    return {
        "features.csv": csv_bytes(found.features),
        "table.csv": csv_bytes(found.table),
        "definitions.json": json_bytes(found.fitted.to_json()),
        **({} if found.filled is None else {"filled.csv": csv_bytes(found.filled.astype(int))}),
    }


def by_day_files(days: ByDay, recipe: Recipe | None = None) -> dict[str, Content]:
    """`recipe` is that of any one day, with its files' places."""
    recipes = {time: run.recipe.at_places_of(recipe or run.recipe) for time, run in days.runs.items()}
    files: dict[str, Content] = {
        f"{day_folder(time)}/{name}": content
        for time, run in days.runs.items()
        for name, content in run_files(run, recipe=recipes[time]).items()
    }
    if not any(run.own_objects for run in days.runs.values()):
        files[RECIPE_FILE] = recipe_toml(list(recipes.values()))
    return {**files, "as-of.html": by_day_report(days), "as-of.csv": csv_bytes(days.table)}


def day_folder(time: str) -> str:
    return "as-of-" + re.sub(r"[^\w.+-]", "-", time)


def comparison_files(comparison: Comparison, script: str = "") -> dict[str, bytes]:
    test = comparison.test
    findings = {
        "datasets": test.datasets,
        "friedman_p": test.p,
        "critical_difference": test.critical_difference,
        "names": list(comparison.table("mean_rank", counted_only=True).index),
        "separated": test.separated,
        "notes": [*comparison.notes, test.sentence],
    }
    return {
        "summary.csv": csv_bytes(comparison.summary),
        "summary.tex": latex_table(comparison.summary, titles=comparison.titles).encode(),
        "datasets.csv": csv_bytes(comparison.results),
        **{f"{view.name}.csv": csv_bytes(view.table) for view in atlas_views(comparison.on_atlas)},
        "report.html": comparison_report(comparison, script),
        "compare.json": json_bytes(findings),
    }


def decision_files(run: Run) -> dict[str, bytes]:
    found = validation_of(decision_of(run))
    curves = (
        {"decision-curve.csv": csv_bytes(found.curve("decision"))}
        if found and "decision" in found.curves
        else {}
    )
    return curves | {
        "leaderboard.csv": csv_bytes(Leaderboard(run).table),
        "sizes.csv": csv_bytes(Leaderboard(run).sizes),
        "effects.csv": csv_bytes(effects_table(run)),
        "verdict.json": json_bytes(decision_of(run).document()),
    }


def run_files(
    run: Run,
    watch: Watch = lambda progress: None,
    packed: bytes | None = None,
    recipe: Recipe | None = None,
    script: str = "",
) -> dict[str, Content]:
    """The long tables are made as they are written, and so can be read once. `packed` saves packing the run again.

    `recipe` is the run's own, with its files' places.
    """
    watch(Progress(_WRITING))
    tables: dict[str, Content] = {
        "predictions.csv": predictions_csv(run, lambda share: watch(Progress(_WRITING, share))),
        "inner_folds.csv": csv_pieces(run.inner_folds),
    }
    tables |= {f"{name}.csv": csv_bytes(getattr(run, name)) for name in TABLES if f"{name}.csv" not in tables}
    tables |= decision_files(run)
    if not run.own_objects:
        tables[RECIPE_FILE] = recipe_toml([run.recipe.at_places_of(recipe or run.recipe)])
    if run.cause_figures is not None:
        tables["causes.csv"] = csv_bytes(run.causes)
    if run.sliced:
        tables |= {"groups.csv": csv_bytes(run.groups), "gaps.csv": csv_bytes(run.gaps)}
    tables |= {
        f"{view.name}.tex": latex_table(view.table, titles=run.titles).encode()
        for view in (ranks_view(run), ranks_view(run, True))
    }
    tables |= {
        "summary.tex": latex_table(run.summary, titles=run.titles).encode(),
        "report.html": run_report(run, script),
    }
    return {
        RUN_FILE: packed or run_bytes(run),
        "run.json": json_bytes(RUN.write(run.record) | {"settings": run.settings}),
        **tables,
    }


def _page_tables(run: Run) -> dict[str, pd.DataFrame]:
    """Those that the report may leave out. The baselines are for every evaluation metric, and the thresholds
    for every model."""

    def stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
        keys = pd.MultiIndex.from_frame(run.keyed())
        return pd.concat(tables, keys=keys).reset_index(keys.names).reset_index(drop=True)

    baselines = {scorer: baseline_table(run, scorer) for scorer in run.reported}
    tables = {
        "mean-rank": mean_rank_view(run).table,
        "baselines-by-judge": pd.concat(baselines, names=["judged_by"]).reset_index("judged_by"),
    }
    if not run.outcome.is_binary:
        return tables
    models = [HeldOut.of_search(run, *key) for key in run.keyed().itertuples(index=False)]
    return tables | {
        "gains": gains_view(model_in_focus(run), usual_count(run)).table,
        "reach-by-metric": reach_by_metric_view(run, usual_count(run)).table,
        "threshold-scores": stacked(
            [m.scores(m.own_threshold).rename(columns={"metric": "judged_by"}) for m in models]
        ),
        "threshold-curves": stacked([model.curves(CURVES).reset_index() for model in models]),
    }


def all_tables(run: Run, is_finished: bool = True, title: str = "") -> bytes:
    """What `--out` holds, and each view's table under `views/`."""
    files = run_files(run) | {RUN_FILE: run_bytes(run, title=title)}
    for view in run_views(run):
        files[f"views/{view.name}.csv"] = csv_bytes(view.table)
        files[f"views/{view.name}.tex"] = latex_table(view.table, view.marks, run.titles).encode()
    files |= {f"views/{name}.csv": csv_bytes(table) for name, table in _page_tables(run).items()}
    if is_finished:
        return zipped(files)
    # The report and the run's own file would pass for a whole study, once they had left this folder.
    tables = {f"unfinished/{name}": files[name] for name in files if name.endswith((".csv", ".tex"))}
    notice = (
        f"This run was unfinished. These tables cover only: {', '.join(run.titles.of(run.classifiers))}.\n"
        "Means and ranks over classifiers will change. Download them again when the run has finished.\n"
    )
    return zipped({"UNFINISHED.txt": notice.encode(), **tables})
