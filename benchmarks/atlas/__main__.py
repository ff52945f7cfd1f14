"""Rebuild `data/atlas.csv` and `data/atlas-regret.csv`: `make atlas`, with FSMETRICS_TEST_DATA set.

    python -m benchmarks.atlas [FOLDER]

The runs are kept in FOLDER (default `cache/atlas`). Delete it to compute them again.
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.atlas.regret import LEANING, OWN_LEADER, OtherRun, paired_interval, regrets, summarised
from benchmarks.atlas.studies import run_of
from benchmarks.atlas.tables import AtlasTable, real_tables, simulated_tables
from fsmetrics import paths
from fsmetrics.results.comparison.atlas import Atlas, properties_of
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.uncertainty.spread import measured
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.reading import table_from_frame


def figures_of(table: AtlasTable, folder: Path) -> pd.DataFrame:
    print(table.name, file=sys.stderr, flush=True)
    run, dataset = run_of(table, 0, folder), make_dataset(table_from_frame(table.load()), table.roles)
    properties = properties_of(run) | {"binary_share": dataset.binary_features / len(dataset.features)}
    about = {"dataset": table.name, "source": table.source, "simulated": table.simulated, **properties}
    summary = run.summary.assign(rate_gap=measured(run, "rate_gap").values, **about)
    return summary[[*about, "metric", "mean_rank", "cal", "rate_gap", "n_features", "predicted_rate"]]


def main(folder: Path) -> None:
    figures = pd.concat(figures_of(table, folder) for table in (*real_tables(), *simulated_tables())).round(4)
    figures.to_csv(paths.ROOT / "data" / "atlas.csv", index=False)
    verdicts = {
        table.name: decision_of(run_of(table, 1, folder)).verdicts["all-round"] for table in real_tables()
    }
    others = {name: OtherRun(found.leader, tuple(found.contenders)) for name, found in verdicts.items()}
    by_source = regrets(Atlas(figures[~figures["simulated"]]), others)
    table = summarised(by_source).round(3)
    table.to_csv(paths.ROOT / "data" / "atlas-regret.csv", index=False)
    low, high = paired_interval(by_source[LEANING] - by_source[OWN_LEADER])
    print(
        table.to_string(index=False),
        f"Leaning on the atlas changes regret by {low:.2f} to {high:.2f}.",
        sep="\n",
    )
    for simulated in (False, True):
        atlas = Atlas(figures[figures["simulated"] == simulated])
        print(atlas.summary.round(3).to_string(index=False), atlas.test.sentence, sep="\n")
        print(atlas.links[atlas.links["is_clear"]].round(3).to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else paths.ROOT / "cache" / "atlas")
