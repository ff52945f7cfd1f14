"""Each sentence is made from a record of facts. These tests hold the facts against the table beside them."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

from fsmetrics import load_run
from fsmetrics.reporting.methods import citations, methods_text
from fsmetrics.reporting.report import run_views
from fsmetrics.reporting.views.across import comparison_views
from fsmetrics.reporting.wording import Ends
from fsmetrics.results.flagging import HeldOut
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.sentences import headline
from fsmetrics.results.record import current_titles
from fsmetrics.results.uncertainty.extremes import extremes, extremes_over_classifiers
from fsmetrics.storage.run_file import EXAMPLE_PATH
from fsmetrics.workflows.compare import compare_runs
from tests.samples import quick_run, small_class

FEW = {"metrics": ["auc", "kappa", "recall"], "averaging": ["macro"]}
RUNS = {
    "the example": lambda: load_run(EXAMPLE_PATH),
    "all tied": lambda: quick_run(small_class()[["student", "effort", "passed"]], **FEW),
    "one metric": lambda: quick_run(metrics=["mcc"], classifiers=["nb", "logreg"], repeats=2),
    "one classifier and one repeat": lambda: quick_run(imbalance="smote-corrected"),
    "one outer fold": lambda: quick_run(small_class(rows=240), test_on={"track": ["arts"]}, window=30, **FEW),
    "a tiny class": lambda: quick_run(small_class(rows=40).assign(passed=np.arange(40) % 8 == 0), **FEW),
}
COLUMNS = {
    "ranks": "mean_rank",
    "calibration": "cal",
    "predicted-rate": "predicted_rate",
    "features": "n_features",
    "stability": "stability",
}
every_run = pytest.mark.parametrize("name", RUNS)


@cache
def shown(name):
    run = RUNS[name]()
    return run, {view.name: view for view in run_views(run)}


def at(values, end):
    return {name for name, value in values.items() if abs(value - end) < 1e-9}


@every_run
@pytest.mark.slow
def test_the_ends_that_a_sentence_names_are_those_of_its_table(name):
    run, views = shown(name)
    ruled_out = run.verdict["aims"]["few-features"]["ruled_out"]
    for view, column in ((views[key], column) for key, column in COLUMNS.items()):
        values = view.table.set_index("metric")[column]
        if view.facts is None:
            assert values.isna().all() and "undefined" in view.sentence
            continue
        if column in ("cal", "n_features"):
            assert ("ruled out" in view.sentence) == bool(ruled_out)
            values = values.drop(ruled_out) if len(ruled_out) < len(values) else values
        assert (set(view.facts.lowest), set(view.facts.highest)) == (
            at(values, values.min()),
            at(values, values.max()),
        )
        if values.nunique() == 1:
            assert not re.search("best mean|worst|fewest|most|lowest|highest|least", view.sentence)


@every_run
def test_no_sentence_is_broken_and_no_interval_leaves_its_scale(name):
    run, views = shown(name)
    sentences = [view.sentence for view in views.values() if view.sentence]
    for sentence in (*sentences, run.decision.sentence, methods_text(run)):
        assert not re.search(r"\bnan\b|None|\binf\b|  |\.\.|\b1 (others|metrics|choices)", sentence), sentence
    assert any(sentence.startswith(run.verdict["which_metric"]) for sentence in sentences)
    assert views["baselines"].table[["low", "high"]].stack().between(0, 1).all()


@every_run
def test_each_metric_has_one_standing_and_the_leader_leads_its_table(name):
    run, views = shown(name)
    for aims in (run.verdict["aims"], *run.verdict["by_classifier"].values()):
        for found in aims.values():
            groups = [found[key] for key in ("contenders", "between", "behind", "ruled_out")]
            placed = [metric for group in ([found["leader"]], *groups) for metric in group if metric]
            assert sorted(placed) == sorted(run.metrics)
            assert found["winner"] is None or not found["contenders"]
    for view in (view for key, view in views.items() if key.startswith("aim-") and view.facts.leader):
        competing = view.table.query("standing != 'ruled out'").set_index("metric").iloc[:, 1]
        assert {view.facts.leader, *view.facts.tied} == at(competing, competing.min())
        assert (" tie for " in headline(view.facts)) == bool(view.facts.tied)


@every_run
def test_a_recommendation_is_true_of_the_leaderboard(name):
    run, _ = shown(name)
    board = run.leaderboard.set_index(["classifier", "averaging", "metric"])
    for aim, column in {
        "all-round": "overall_rank",
        "base-rate": "rate_gap",
        "few-features": "n_features",
    }.items():
        decision = decision_of(run, aim)
        assert (decision.recommended is None) == (name == "a tiny class")
        if found := decision.recommended:
            own, leader = board.loc[found.row[:3]], board.loc[found.leader[:3]]
            assert (found.value, found.leader_value) == pytest.approx((own[column], leader[column]))
            assert (
                found.n_features == pytest.approx(own["n_features"])
                and own["auc"] > leader["auc"] - found.margin
            )
            assert decision.expected["auc"].score <= own["auc"] + 1e-9
            if found.row.kind == "search":
                standings = run.verdict["by_classifier"][found.row.classifier][aim]
                assert found.row.metric not in standings["behind"] + standings["ruled_out"]


@every_run
def test_the_other_facts_follow_from_their_tables(name):
    run, views = shown(name)
    baselines, optimism = views["baselines"], views["optimism"]
    table = baselines.table.set_index("metric")
    signed = run.metric(run.usual_scorer).sign * (table["score"] - table["all_features"])
    assert set(baselines.facts.ahead) == set(table.index[signed > 1e-9])
    for classifier, ahead in baselines.facts.ahead_by_classifier.items() if len(run.classifiers) > 1 else ():
        assert set(ahead) == set(table.index[table[f"gain for {run.titles[classifier]}"] > 1e-9])
    assert f"for {(optimism.table['optimism'] > 1e-9).sum()} of" in optimism.sentence
    shares = views["feature-frequencies"].table.set_index("feature").mean(axis=1)
    assert set(views["feature-frequencies"].facts.highest) == at(shares, shares.max())
    for classifier, ranks in views["rank-by-classifier"].table.set_index("classifier").iterrows():
        assert set(views["rank-by-classifier"].facts[classifier].lowest) == at(ranks, ranks.min())
    if effects := views.get("feature-effects"):
        sizes = effects.table.query("chosen_share >= 0.5").set_index("feature")["effect"].abs()
        assert set(effects.facts.strongest) == at(sizes, sizes.max())


def test_ties_and_dissenting_classifiers_are_put_into_words():
    ends, titles = Ends("share", ".1f", "flags", "the most", "the fewest", high_first=True), current_titles()
    assert (
        ends.sentence(extremes(pd.Series({"auc": 0.3, "f1": 0.1 + 0.2, "recall": 0.9})), titles)
        == "Selecting by Recall flags the most (0.9), and AUC and F1 tie for the fewest (0.3)."
    )
    table = pd.DataFrame({"auc": [0.1, 0.4], "f1": [0.9, 0.3]}, ["nb", "logreg"])
    assert ends.sentence(extremes_over_classifiers(table), titles).endswith(
        "The order depends on the classifier."
    )


def test_the_example_says_where_a_classifier_disagrees_and_how_sure_its_ranks_are():
    run, views = shown("the example")
    leaders = {name: aims["all-round"]["leader"] for name, aims in run.verdict["by_classifier"].items()}
    whole = run.verdict["aims"]["all-round"]
    for classifier, leader in leaders.items():
        assert leader == whole["leader"] or run.titles[classifier] in whole["sentence"]
    assert len(set(leaders.values())) > 1 and "There is no clear winner" in views["ranks"].sentence
    assert "on average. By classifier, it is " in views["baselines"].sentence


def test_the_published_tables_sentences_follow_from_their_mean_rows():
    for view in (
        view for view in comparison_views(compare_runs([], published=True)) if view.marks is not None
    ):
        means = view.table.set_index("data set").loc["Mean"].drop("base rate", errors="ignore")
        assert set(current_titles().of(view.facts.lowest)) == at(means, means.min())
        assert f"({means.min():.3f})" in view.sentence


def test_a_thresholds_scores_follow_from_its_counts_under_macro_averaging_too():
    run, _ = shown("one classifier and one repeat")
    rows = run.predictions.query("metric == 'f1' and averaging == 'macro'")
    threshold = rows["probability"].nlargest(3).min()
    scores = HeldOut.of_search(run, 0, "nb", "macro", "f1").scores(threshold).set_index("metric")["score"]
    flagged = rows["probability"] > threshold
    assert scores["precision"] == precision_score(rows["label"], flagged)
    assert scores["recall"] == recall_score(rows["label"], flagged)


def test_the_methods_say_what_was_done_and_no_more():
    table = small_class(rows=60).drop(columns="student").astype({"passed": float})
    table.loc[:2, "passed"] = np.nan
    run = quick_run(
        table, student=None, classifiers=["svm", "rf"], metrics=["auc"], averaging=["micro"], patience=1
    )
    text = methods_text(run)
    assert "took each to be a different student" in text and "split by row" in text and "57 rows" in text
    for words in (
        "left out 3 rows",
        "threshold of 0.5",
        "Platt",
        "50 trees",
        "tied predictions",
        "Caruana",
    ):
        assert words in text
    assert "Platt" not in methods_text(shown("one metric")[0])
    assert [work.split(",")[0] for work in citations(run)] == [
        "Sanyal",
        "Caruana",
        "Chawla",
        "Collins",
        "Nogueira",
        "Tsamardinos",
        "Vickers",
    ]
