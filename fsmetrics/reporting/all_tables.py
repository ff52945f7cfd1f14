"""One download with every table of a run."""

from fsmetrics.reporting.latex import latex_table
from fsmetrics.reporting.outputs import run_files, zipped
from fsmetrics.reporting.report import run_views
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.results.run import Run
from fsmetrics.storage.run_file import RUN_FILE, run_bytes


def all_tables(run: Run, is_finished: bool = True, title: str = "") -> bytes:
    """What `--out` holds, and each view's table under `views/`."""
    files = run_files(run) | {RUN_FILE: run_bytes(run, title=title)}
    for view in run_views(run):
        files[f"views/{view.name}.csv"] = csv_bytes(view.table)
        files[f"views/{view.name}.tex"] = latex_table(view.table, view.marks, run.titles).encode()
    if is_finished:
        return zipped(files)
    # The report and the run's own file would pass for a whole study, once they had left this folder.
    tables = {f"unfinished/{name}": files[name] for name in files if name.endswith((".csv", ".tex"))}
    notice = (
        f"This run was unfinished. These tables cover only: {', '.join(run.titles.of(run.classifiers))}.\n"
        "Means and ranks over classifiers will change. Download them again when the run has finished.\n"
    )
    return zipped({"UNFINISHED.txt": notice.encode(), **tables})
