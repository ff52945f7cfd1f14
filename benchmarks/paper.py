"""The paper's `math` and `portuguese` rows, with all four classifiers and full grids, beside the published ones.

    python -m benchmarks.paper [math portuguese]

The files are downloaded, unless FSMETRICS_TEST_DATA holds them. Finished work is cached.
"""

import os
import sys
import time
from pathlib import Path

import pandas as pd

from fsmetrics import compare_metrics, paths, read_table
from fsmetrics.reporting.wording import data_in_brief
from fsmetrics.results.record import current_titles
from fsmetrics.tables.examples import EXAMPLES

COLUMNS = {"mean_rank": "{:.2f}", "cal": "{:.3f}", "predicted_rate": "{:.3f}", "n_features": "{:.1f}"}


def print_beside_published(name: str) -> None:
    folder = os.environ.get("FSMETRICS_TEST_DATA")
    table = read_table(
        Path(folder, "student-performance", EXAMPLES[name].member) if folder else f"example:{name}"
    )
    print(f"Running {name}. This takes minutes.", file=sys.stderr)
    began = time.monotonic()
    run = compare_metrics(table, "G3", split="median", exclude=["G1", "G2"], paper=True)
    seconds = time.monotonic() - began
    ours = run.summary.set_index("metric")
    published = pd.read_csv(paths.ROOT / "data" / "published.csv", index_col="metric").query(
        "dataset == @name"
    )
    print(f"## {name}\n\n{data_in_brief(run)} Each cell is ours, then the published figure in brackets.\n")
    print("| Selected by | Mean rank | CAL | Predicted rate | Features |\n|---|--:|--:|--:|--:|")
    for metric in ours.index:
        cells = (
            f"{form} ({form})".format(ours.loc[metric, c], published.loc[metric, c])
            for c, form in COLUMNS.items()
        )
        print(f"| {current_titles()[metric]} | {' | '.join(cells)} |")
    agreement = ours[list(COLUMNS)].corrwith(published[list(COLUMNS)])
    print(f"| Correlation | {' | '.join(f'{value:.2f}' for value in agreement)} |\n")
    print(run.verdict["aims"]["all-round"]["sentence"])
    record = run.record
    print(
        f"{record.fits_requested:,} fits requested and {record.fits_computed:,} computed: {seconds:.0f} "
        f"s, and {record.compute_seconds:.0f} s of CPU.\n",
        flush=True,
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["math", "portuguese"]:
        print_beside_published(name)
