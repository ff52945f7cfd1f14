"""Rebuild `data/atlas.csv` and `data/atlas-regret.csv`: `make atlas`, with FSMETRICS_TEST_DATA set.

    python -m benchmarks.atlas [FOLDER]

Each table's figures are kept in FOLDER (default `cache/atlas`). Delete it to compute them again.
"""

import sys
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.atlas.regret import regrets, summarised
from benchmarks.atlas.studies import figures_of
from benchmarks.atlas.tables import rarer_tables, real_tables, simulated_tables
from fsmetrics import paths
from fsmetrics.reporting.views.atlas import advice_view
from fsmetrics.results.comparison.atlas import PROTOCOLS, load_atlas
from fsmetrics.results.comparison.atlas_advice import findings_table


def main(folder: Path) -> None:
    tables = [*real_tables(), *rarer_tables(), *simulated_tables()]
    figures = pd.concat(
        Parallel(-1, batch_size=1)(delayed(figures_of)(table, folder) for table in tables)
    ).round(4)
    figures.to_csv(paths.ROOT / "data" / "atlas.csv", index=False)
    lost = [summarised(regrets(load_atlas(protocol=name))).assign(protocol=name) for name in PROTOCOLS]
    pd.concat(lost).round(3).to_csv(paths.ROOT / "data" / "atlas-regret.csv", index=False)
    for simulated in (False, True):
        for name in PROTOCOLS:
            view = advice_view(atlas := load_atlas(simulated, name), {})
            print(view.sentence, view.table.round(3).to_string(index=False), sep="\n")
            print(atlas.links[atlas.links["is_clear"]].round(3).to_string(index=False))
        print(findings_table(simulated).round(3).to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else paths.ROOT / "cache" / "atlas")
