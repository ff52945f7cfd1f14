import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.atlas.regret import regrets
from fsmetrics import compare_runs, paths
from fsmetrics.results.comparison.atlas import (
    PROPERTIES,
    PROTOCOLS,
    Atlas,
    load_atlas,
    properties_of,
    regret_table,
)
from fsmetrics.results.comparison.atlas_advice import findings_table
from tests.cli.conftest import fsmetrics  # noqa: F401
from tests.samples import quick_run


def made_up(ranks, sources):
    """Data sets a, b, c... of 100, 200, 400... rows, alike in all else."""
    rows = [
        dict.fromkeys(PROPERTIES, 1.0)
        | {"dataset": "abcdef"[n], "source": sources[n], "simulated": False, "rows": 100 * 2**n}
        | {"protocol": "default", "label": "own", "metric": metric, "mean_rank": rank}
        for n, row in enumerate(ranks)
        for metric, rank in zip(("auc", "mcc", "f1"), row, strict=True)
    ]
    return Atlas(pd.DataFrame(rows))


def test_the_shipped_atlas_is_whole_and_every_real_table_has_its_reason():
    real, simulated = load_atlas(), load_atlas(simulated=True)
    sources = tomllib.loads((paths.ROOT / "data" / "atlas-sources.toml").read_text(encoding="utf-8"))
    assert {name: entry["source"] for name, entry in sources.items()} == dict(
        real.figures.query("label == 'own'")[["dataset", "source"]].to_numpy()
    )
    assert all(entry["why"] and entry["credit"] for entry in sources.values())
    assert len(real.by_source()) >= 20 and len(simulated.by_source()) >= 100
    for atlas in (real, simulated):
        assert atlas.by_dataset().sum(axis=1).to_numpy() == pytest.approx(sum(range(9)), abs=1e-3)


def test_tables_of_the_same_students_count_once():
    atlas = load_atlas()
    means = atlas.figures.pivot_table(index="source", columns="metric", values="mean_rank")
    assert atlas.test.datasets == len(means) < len(atlas.datasets)
    assert atlas.test.p == pytest.approx(stats.friedmanchisquare(*means.to_numpy().T).pvalue)


def test_advice_is_judged_without_the_source_that_it_advises_on():
    atlas = made_up([(0, 1, 2), (0, 1, 2), (2, 0.5, 0), (1, 0, 1.4)], "xxyz")
    lost = regrets(atlas)
    assert lost["Always MCC"].tolist() == [1, 0.5, 0]
    assert lost["A random metric"].tolist() == pytest.approx([1, 2.5 / 3, 0.8])
    # Without x the best is MCC; without y AUC and MCC tie; without z it is MCC again.
    assert lost["The best over the other sources"].tolist() == [1, 2, 0]


def test_the_nearest_go_by_ratios_and_are_of_different_sources():
    atlas = made_up([(0, 1, 2)] * 4, "xyyz")
    own = dict.fromkeys(PROPERTIES, 1.0) | {"rows": 290, "binary_share": np.nan}
    assert atlas.nearest(own).index.tolist() == ["c", "d", "a"]
    assert atlas.beyond(own | {"features": 2}) == ["features"]


def test_a_run_is_set_beside_the_atlas(fsmetrics, tmp_path):  # noqa: F811
    run = quick_run(out="mine", metrics="auc,mcc")
    assert properties_of(run)["binary_share"] == 3 / 7
    nearest = load_atlas().nearest(properties_of(run)).index.tolist()
    assert f"most like 'mine' are {nearest[0]}" in fsmetrics("compare", "mine", "--atlas", "--out", "all").out
    assert pd.read_csv("all/atlas-nearest.csv")["dataset"].tolist() == ["mine", *nearest]
    assert pd.read_csv("all/datasets.csv")["dataset"].unique().tolist() == ["mine"]
    alone = compare_runs(atlas=True).summary.set_index("metric")["mean_rank"]
    assert alone.to_dict() == pytest.approx(load_atlas().by_source().mean().to_dict())


def test_the_manual_gives_the_shipped_regrets():
    manual = (paths.ROOT / "docs" / "atlas.md").read_text(encoding="utf-8")
    for row in regret_table().itertuples():
        assert re.search(rf"\| {row.rule} \| {row.regret:.2f} \|", manual)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_finding_is_a_paired_test_over_the_sources(protocol):
    figures = load_atlas(protocol=protocol).figures
    ranks = figures.pivot_table(index="source", columns="metric", values="mean_rank")
    found = findings_table().set_index(["finding", "protocol"]).loc["Accuracy ranks behind MCC", protocol]
    interval = stats.ttest_rel(ranks["accuracy"], ranks["mcc"]).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(tuple(interval))
