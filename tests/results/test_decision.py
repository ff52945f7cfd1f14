import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

from benchmarks.decisions import Trial, coverage_facts, decision_facts
from fsmetrics import InputError, load_run
from fsmetrics.engine.models.effects import low_and_high
from fsmetrics.reporting.outputs import decision_files
from fsmetrics.reporting.views.leaderboard import effects_view
from fsmetrics.results.features import stability
from fsmetrics.results.outer_scores import evaluated
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.leaderboard import brier_parts
from fsmetrics.results.recommendation.rule import expected_of_choice
from fsmetrics.results.run import CHOICE, KEY
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.scoring.resampled import student_draws
from fsmetrics.storage.run_file import EXAMPLE_PATH
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from tests.promises.conftest import RELEASES
from tests.samples import quick_run, small_class


@pytest.fixture(scope="module")
def example():
    return load_run(EXAMPLE_PATH)


def test_judges_rank_without_selecting_and_the_leaderboard_follows_from_the_predictions():
    options = {"classifiers": ["nb", "logreg"], "averaging": ["micro"], "repeats": 2, "imbalance": "none"}
    run = quick_run(metrics=["f1", "recall"], judges=["logloss", "f1"], aim="logloss", **options)
    assert (set(run.scores["judged_by"]), set(run.scores["metric"])) == ({"logloss", "f1"}, {"f1", "recall"})
    assert run.summary["mean_rank"].tolist() == run.scores.groupby("metric")["rank"].mean().tolist()

    def figures(rows):
        labels, rate = rows["label"], rows["predicted"].mean()
        auc, brier = (score(labels, rows["probability"]) for score in (roc_auc_score, brier_score_loss))
        return pd.Series(
            {"auc": auc, "rmse": brier**0.5, "predicted_rate": rate, "rate_gap": abs(rate - labels.mean())}
        )

    expected, board = run.predictions.groupby(KEY).apply(figures).groupby(CHOICE).mean(), run.leaderboard
    searched = board.query("kind == 'search'").set_index(CHOICE).sort_index()
    pd.testing.assert_frame_equal(searched[list(expected)], expected)
    assert list(board)[:12] == [
        *CHOICE,
        "kind",
        "logloss",
        "f1",
        "auc",
        "rmse",
        "cal",
        *list(expected)[2:],
        "n_features",
    ]
    assert set(board.query("kind == 'baseline'")["classifier"]) == {"nb", "logreg", "base-rate"}
    ranks = (board["logloss"].round(12).rank() + board["f1"].round(12).rank(ascending=False)) / 2 - 1
    assert board["overall_rank"].tolist() == pytest.approx(ranks.tolist())
    verdict = json.loads(decision_files(run)["verdict.json"])
    assert verdict == run.verdict
    assert (verdict["aim"], list(verdict["expected"])) == ("logloss", ["logloss", "f1", "auc", "rmse"])


def test_an_unknown_aim_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no aim named 'recall'.*'few-features', 'mcc'"):
        quick_run(metrics=["mcc"], aim="recall")


def test_a_nearly_constant_model_wins_nothing(example):
    aims = example.verdict["aims"]
    assert example.summary.set_index("metric")["n_features"].idxmin() == "recall"
    for name in ("calibrated", "base-rate", "few-features", "recall"):
        assert aims[name]["ruled_out"] == ["recall"] and aims[name]["leader"] != "recall"
        assert decision_of(example, name).expected["auc"].score > 0.74
    assert "Recall is ruled out: its AUC (0.58) is clearly behind" in aims["few-features"]["sentence"]
    assert (aims["all-round"]["behind"], aims["all-round"]["ruled_out"]) == (["recall"], [])


def test_the_margin_parts_equals_from_too_few_students_and_equals_go_to_the_fewest_features():
    example = quick_run(
        "example:econmath", label=None, student=None, classifiers="nb,logreg", averaging="macro"
    )
    wide, narrow = (decision_of(example, "auc", margin) for margin in (0.05, 0.001))
    assert (wide.verdict.case, narrow.verdict.case) == ("equal", "too-few")
    searched = example.leaderboard.query("kind == 'search'").set_index(CHOICE)
    assert narrow.recommended.leader[:3] == searched["auc"].idxmax()
    assert wide.recommended.ground == "fewest-features"
    assert wide.recommended.n_features < searched.loc[wide.recommended.leader[:3], "n_features"]
    lost = searched["auc"].max() - searched.loc[wide.recommended.row[:3], "auc"]
    assert 0 < lost < wide.recommended.most_lost


def test_the_expected_score_is_that_of_each_draws_pick_on_the_students_left_out():
    run = quick_run(small_class(rows=200), metrics=["auc", "f1", "recall"], averaging=["micro"], aim="auc")
    decision, labels = decision_of(run, margin=0), run.arrays.labels
    models = np.concatenate(
        [run.arrays.probabilities[0, 0, 0], run.arrays.all_features_probabilities[0, 0, 0, :1]]
    )
    scores = []
    for pick, copies in zip(
        decision.picks, islice(student_draws(run.arrays.students, seed=0), 200), strict=True
    ):
        positive, negative = (models[pick][(copies == 0) & side] for side in (labels, ~labels))
        scores.append((1 + np.sign(positive[:, None] - negative).mean()) / 2)
    assert len(set(decision.picks)) > 1
    assert decision.expected["auc"].score == pytest.approx(np.mean(scores), abs=1e-6)
    best = run.leaderboard.query("kind == 'search'").nlargest(1, "auc").iloc[0]
    assert expected_of_choice(run, *best[CHOICE])["auc"].score < best["auc"]


def test_all_features_are_recommended_when_they_are_clearly_better():
    table = simulate(SimulatedClass(students=600, features=8, useful=8, signal=3))
    run = quick_run(table, label="label", metrics=["auc", "mcc"], averaging=["micro"], max_features=1)
    assert (run.verdict["recommended"]["kind"], run.verdict["recommended"]["metric"]) == (
        "baseline",
        "all-features",
    )


def test_a_steady_but_tiny_lead_names_no_winner():
    """The second metric's models are the first's with the positives' probabilities a hair lower."""
    run = quick_run(
        small_class(rows=60), metrics=["auc", "mcc"], judges=["rmse"], averaging=["micro"], repeats=2
    )
    arrays = run.arrays
    probabilities = arrays.probabilities[:, :, :, :1].repeat(2, axis=3)
    probabilities[:, :, :, 1] += 0.005 * np.where(arrays.labels, -probabilities[:, :, :, 1], 0)
    arrays = replace(arrays, probabilities=probabilities)
    close = with_bootstrap(replace(run, arrays=rescored(run, arrays), resamples=None))
    assert close.resamples.mean_rank.mean(axis=0).ravel().tolist() == [0, 1]
    assert close.verdict["aims"]["all-round"]["winner"] is None


def rescored(run, arrays):
    metrics = [run.metric(name) for name in run.scored]
    chances = arrays.probabilities
    return replace(
        arrays, scores=evaluated(arrays.labels, chances, chances > 0.5, arrays.folds, run.averagings, metrics)
    )


@pytest.mark.slow
def test_simulated_classes_get_no_false_winners_and_honest_scores():
    """A small version of benchmarks/decisions.py, with limits to suit its size."""

    def means(facts, has_signal, count):
        trials = (Trial(seed, has_signal, 200, 2000, ("auc", "recall")) for seed in range(count))
        return pd.DataFrame(map(facts, trials)).astype(float).mean()

    noise = means(decision_facts, False, 6)
    signal = means(lambda trial: decision_facts(trial) | coverage_facts(trial), True, 4)
    assert noise["winner: any aim or classifier"] <= 0.17
    assert noise["a model is recommended"] <= 0.17
    assert noise["expected AUC"] == pytest.approx(0.5, abs=0.03)
    assert noise["expected AUC"] < noise["best AUC of the leaderboard"] - 0.02
    assert signal["a model is recommended"] >= 0.5
    assert signal["expected - true AUC"] == pytest.approx(0, abs=0.04)
    assert signal.filter(like="covered").min() >= 0.75


def test_effects_are_those_of_scikit_learns_model():
    table = small_class().drop(columns=["prior", "track", "noise"]).assign(tutor=np.arange(120) % 7 == 0)
    table["tutor"] = table["tutor"].astype(int)
    names = ["effort", "absences", "tutor"]
    run = quick_run(
        table, classifiers=["logreg"], metrics=["auc"], averaging=["micro"], imbalance="none", force=names
    )
    by_fold = []
    for fold in range(4):
        tested = run.arrays.folds[0] == fold
        train, test = table.loc[~tested, names], table.loc[tested, names]
        centre, spread = train.mean(), train.std(ddof=0)
        model = LogisticRegression(tol=1e-10).fit((train - centre) / spread, table.loc[~tested, "passed"])
        ends = train.quantile([0.25, 0.75]).assign(tutor=[0, 1])
        altered = ([test.assign(**{name: end}) for end in ends[name]] for name in names)
        chances = [
            [model.predict_proba((rows - centre) / spread)[:, 1].mean() for rows in pair] for pair in altered
        ]
        by_fold.append(np.diff(chances).ravel())
    effects = run.effects.set_index("feature").loc[names]
    assert list(run.effects) == [*CHOICE, "feature", "chosen_share", "effect", "low", "high"]
    for column, summary in {"effect": np.mean, "low": np.min, "high": np.max}.items():
        assert effects[column].tolist() == pytest.approx(summary(by_fold, axis=0), abs=1e-4)


def test_a_mostly_zero_count_still_has_two_ends():
    assert low_and_high(np.array([0.0] * 20 + [1, 2, 7])) == (0, 2)
    assert low_and_high(np.array([9.0] * 20 + [1, 2, 7])) == (2, 9)


def test_a_released_run_gets_a_decision_and_says_what_it_lacks():
    run = load_run(RELEASES["7f833c2"] / "files" / "study")
    micro = run.predictions.query("averaging == 'micro'").groupby(KEY)
    aucs = micro.apply(lambda rows: roc_auc_score(rows["label"], rows["probability"])).groupby(CHOICE).mean()
    assert len(aucs) and run.leaderboard.set_index(CHOICE)["auc"][aucs.index].tolist() == pytest.approx(
        aucs.tolist()
    )
    assert 0.4 < run.verdict["expected"]["auc"] < 1
    assert run.effects["effect"].isna().all() and "Run it again" in run.effects.attrs["notes"][0]
    assert "Run it again" in effects_view(run, *aucs.index[0]).sentence


def test_briers_parts_add_up_where_each_bin_holds_one_value():
    random = np.random.default_rng(0)
    chances = random.choice([0.05, 0.35, 0.75, 1.0], 500)
    labels = random.random(500) < chances**2
    reliability, resolution = brier_parts(labels, chances)
    assert reliability - resolution + labels.var() == pytest.approx(brier_score_loss(labels, chances))


def test_forced_features_leave_the_stability_of_noise_near_zero():
    table = simulate(SimulatedClass(students=100, features=20, useful=0))
    forced = [f"noise_{number}" for number in range(1, 7)]
    run = quick_run(table, label="label", metrics=["mcc"], averaging=["micro"], force=forced, repeats=2)
    chosen = pd.DataFrame([dict.fromkeys(json.loads(text), 1) for text in run.models["features"]])
    chosen = chosen.reindex(columns=run.features).drop(columns=forced).fillna(0)
    share = chosen.to_numpy().mean()
    assert stability(run)["mcc"] == pytest.approx(1 - chosen.var().mean() / (share * (1 - share)))
    assert stability(run)["mcc"] < 0.3
