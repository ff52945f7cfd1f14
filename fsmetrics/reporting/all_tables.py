"""One download with every table of a run."""

import pandas as pd

from fsmetrics.reporting.latex import latex_table
from fsmetrics.reporting.outputs import run_files, zipped
from fsmetrics.reporting.report import run_views
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.views.capacity import gains_view, reach_by_metric_view
from fsmetrics.reporting.views.choice import usual_choice
from fsmetrics.reporting.views.ranks import mean_rank_view
from fsmetrics.reporting.views.what_if import CURVES
from fsmetrics.results.baselines import baseline_table
from fsmetrics.results.gains import usual_count
from fsmetrics.results.run import Run
from fsmetrics.results.thresholds import Thresholded
from fsmetrics.storage.run_file import RUN_FILE, run_bytes


def _page_tables(run: Run) -> dict[str, pd.DataFrame]:
    """Those that the report may leave out. The baselines are for every judge, and the thresholds for every model."""
    models = [Thresholded(run, *key) for key in run.keyed().itertuples(index=False)]

    def stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
        keys = pd.MultiIndex.from_frame(run.keyed())
        return pd.concat(tables, keys=keys).reset_index(keys.names).reset_index(drop=True)

    baselines = {judge: baseline_table(run, judge) for judge in run.reported}
    return {
        "mean-rank": mean_rank_view(run).table,
        "gains": gains_view(run, usual_choice(run), usual_count(run)).table,
        "reach-by-metric": reach_by_metric_view(run, usual_count(run)).table,
        "baselines-by-judge": pd.concat(baselines, names=["judged_by"]).reset_index("judged_by"),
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
