"""What a model says to expect of it, and the check of that on new rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from fsmetrics import InputError, compare_metrics, fit_model, load_model, load_run
from fsmetrics.execution import executors as in_process
from tests.models.classes import FORCED, plain_pipeline, year_group

QUICK = {"student": "id", "classifier": "nb", "metric": "mcc", "jobs": 1}
FIT = ["--label", "failed", "--student", "id", "--classifier", "nb", "--metric", "mcc", "--jobs", 1]


def expected_of(model):
    return model.expected.set_index("judged_by")["expected"]


@pytest.mark.parametrize("flagging", [{}, {"threshold": 0.2}, {"capacity": 30}])
def test_expected_scores_are_the_studys_at_the_models_own_flagging_and_come_from_its_cache(
    flagging, monkeypatch
):
    table = year_group(120)
    run = compare_metrics(
        table,
        "failed",
        student="id",
        classifiers="logreg",
        metrics="f1,auc",
        averaging="micro",
        repeats=1,
        jobs=1,
    )
    tasks, run_task = [], in_process.InProcess.run
    monkeypatch.setattr(in_process.InProcess, "run", lambda *given: tasks.append(1) or run_task(*given))
    expected = expected_of(
        fit_model(
            table,
            "failed",
            averaging="micro",
            **QUICK | {"classifier": "logreg", "metric": "auc"},
            **flagging,
        )
    )
    assert len(tasks) == 1
    held_out = run.predictions.query("metric == 'auc'")
    labels, probabilities = held_out["label"], held_out["probability"]
    flagged = probabilities > flagging["threshold"] if "threshold" in flagging else held_out["predicted"]
    if "capacity" in flagging:
        flagged = probabilities.rank(ascending=False, method="first") <= 30
    assert expected["auc"] == pytest.approx(metrics.roc_auc_score(labels, probabilities))
    assert expected["recall"] == pytest.approx(metrics.recall_score(labels, flagged))
    assert expected["precision"] == pytest.approx(metrics.precision_score(labels, flagged))


def test_a_model_of_noise_expects_no_skill_and_says_so_above_its_list():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(120, 15))).assign(failed=random.integers(2, size=120))
    model = fit_model(table, "failed", classifier="nb", metric="auc", jobs=1)
    assert expected_of(model)["auc"] < 0.6
    with pytest.warns(UserWarning, match="not clearly better than chance"):
        model.predict(table)


@pytest.mark.parametrize("flag", [("--threshold", 0.2), ("--capacity", 9)])
def test_a_model_keeps_its_threshold_or_capacity(fsmetrics, flag):
    year_group(120).to_csv("year.csv", index=False)
    assert "expect an AUC of" in fsmetrics("fit", "year.csv", *FIT, *flag, "--out", "model.zip").out
    scored = load_model("model.zip").predict(year_group(50, seed=1))
    wanted = scored["probability"] > 0.2 if flag[0] == "--threshold" else scored["rank"] <= 9
    assert (scored["predicted"] == 1).equals(wanted)
    assert not wanted.equals(scored["probability"] > 0.5)


@pytest.mark.parametrize(
    ("flagging", "message"),
    [
        ({"threshold": 30}, "from 0 to 1"),
        ({"capacity": 2.5}, "whole number"),
        ({"threshold": 0.3, "capacity": 5}, "just one"),
    ],
)
def test_a_flagging_that_makes_no_sense_is_refused(flagging, message):
    with pytest.raises(InputError, match=message):
        fit_model(year_group(60), "failed", **QUICK, **flagging)


def test_a_class_too_small_to_hold_students_out_still_gets_its_model():
    table = year_group(4, rows_each=10).assign(failed=["yes", "no"] * 20)
    model = fit_model(table, "failed", **QUICK)
    assert model.expected.empty
    assert any("no expected scores" in note for note in model.notes)


def test_the_card_has_scikit_learns_effects_and_keeps_text_as_text(model, tmp_path):
    table = year_group(300)
    pipeline = plain_pipeline(table)
    low, high = (
        pipeline.predict_proba(table[FORCED].assign(mark=value))[:, 1].mean()
        for value in table["mark"].quantile([0.25, 0.75])
    )
    assert model.features.set_index("feature")["effect"]["mark"] == pytest.approx(high - low, abs=1e-5)
    odd = table.rename(columns={"mark": "<i>mark"})
    fit_model(odd, "failed", force="<i>mark", **QUICK).save_card(tmp_path / "card.html")
    card = (tmp_path / "card.html").read_text()
    assert "<i>" not in card
    assert all(words in card for words in ("&lt;i&gt;mark", "300 rows of 300 students", "expect an AUC of"))


def test_evaluate_gives_scikit_learns_scores_beside_the_expected_ones(fsmetrics, model):
    model.save("model.zip")
    new = year_group(200, seed=1)
    new.to_csv("new.csv", index=False)
    assert "no clear change" in fsmetrics("evaluate", "model.zip", "new.csv", "--out", "check").out
    scores = pd.read_csv("check/scores.csv")
    pd.testing.assert_frame_equal(scores, model.evaluate(new).scores)
    assert list(scores)[:5] == ["judged_by", "score", "low", "high", "expected"]
    scores, labels = scores.set_index("judged_by"), new["failed"] == "yes"
    probabilities = plain_pipeline(year_group(300)).predict_proba(new[FORCED])[:, 1]
    flagged = probabilities > (year_group(300)["failed"] == "yes").mean()
    accuracy = metrics.accuracy_score(labels, flagged)
    assert scores["score"][["auc", "mcc", "accuracy"]].tolist() == pytest.approx(
        [
            metrics.roc_auc_score(labels, probabilities),
            metrics.matthews_corrcoef(labels, flagged),
            accuracy,
        ]
    )
    margin = scores["high"]["accuracy"] - accuracy
    assert margin == pytest.approx(1.96 * np.sqrt(accuracy * (1 - accuracy) / 200), rel=0.15)
    assert scores["expected"].tolist() == pytest.approx(expected_of(model).tolist())
    assert "No drift was found" in Path("check/report.html").read_text()


def test_a_fall_in_recall_is_called_clear(model):
    new = year_group(200, seed=1)
    with pytest.warns(UserWarning, match="drifted"):
        assert "clearly below the expected" in repr(model.evaluate(new.assign(mark=new["mark"] + 5)))


def test_new_rows_are_labelled_by_the_training_median_and_not_their_own():
    table, new = (year_group(120, seed).drop(columns="failed") for seed in (0, 1))
    model = fit_model(table, "mark", split="median", threshold=0, **QUICK)
    new["mark"] += 2
    precision = model.evaluate(new).scores.set_index("judged_by")["score"]["precision"]
    assert precision == pytest.approx((new["mark"] > table["mark"].median()).mean())


def test_labels_that_are_respelled_blank_unknown_or_all_alike_are_named(model):
    new = year_group(100, seed=1)
    odd = new.assign(failed=new["failed"].str[0].str.upper())
    odd.loc[0, "failed"], odd.loc[1, "failed"] = None, "deferred"
    with pytest.warns(UserWarning):
        checked, alike = model.evaluate(odd), model.evaluate(new.assign(failed="no"))
    pd.testing.assert_frame_equal(checked.scores, model.evaluate(new[2:]).scores)
    assert all(
        words in " ".join(checked.warnings) for words in ("'deferred'", "without a label", "'Y' as 'yes'")
    )
    assert alike.warnings == ["With 0 positive rows, some scores are undefined."]
    with pytest.raises(InputError, match="no column 'failed'"):
        model.evaluate(new.drop(columns="failed"))


@pytest.fixture(scope="module")
def noise():
    random = np.random.default_rng(3)
    return pd.DataFrame(random.normal(size=(80, 8))).assign(failed=random.integers(2, size=80))


def test_the_runs_recommendation_expects_the_runs_corrected_scores(fsmetrics):
    year_group(100).to_csv("year.csv", index=False)
    data = ["year.csv", *FIT[:4], "--jobs", 1]
    fsmetrics(
        "run", *data, "--classifiers", "nb", "--metrics", "auc,mcc,recall", "--repeats", 2, "--out", "study"
    )
    fsmetrics("fit", *data, "--run", "study", "--out", "model.zip")
    run, model = load_run("study"), load_model("model.zip")
    corrected = run.verdict["expected"]
    assert expected_of(model)[list(corrected)].to_dict() == pytest.approx(corrected)
    assert "corrected for choosing" in model._repr_html_()
    year_group(90).to_csv("year.csv", index=False)
    assert (
        "The run had 100 rows"
        in fsmetrics("fit", *data, "--run", "study", "--out", "model.zip", expect=2).err
    )


def test_the_best_of_many_models_of_noise_is_corrected_at_any_threshold(noise):
    run = compare_metrics(noise, "failed", classifiers="nb", imbalance="smote", repeats=1, jobs=1)
    best = run.leaderboard.query("kind == 'search'").nlargest(1, "auc").iloc[0]
    options = {
        "threshold": 0.45,
        "imbalance": "smote",
        "jobs": 1,
        **best[["classifier", "averaging", "metric"]],
    }
    plain, honest = (expected_of(fit_model(noise, "failed", run=given, **options)) for given in (None, run))
    assert plain["auc"] == pytest.approx(best["auc"])
    kept = max(0, honest["auc"] - 0.5) / (plain["auc"] - 0.5)
    assert kept < 0.9
    assert honest["mcc"] == pytest.approx(min(plain["mcc"], kept * plain["mcc"]))
    with pytest.raises(InputError, match="none is recommended"):
        fit_model(noise, "failed", run=run)


def test_the_card_and_the_check_give_results_by_group(fsmetrics):
    table, new = year_group(200), year_group(200, seed=1)
    fit_model(table, "failed", groups=["support"], **QUICK).save("model.zip")
    model = load_model("model.zip")
    run = compare_metrics(table, "failed", student="id", classifiers="nb", metrics="mcc", repeats=1, jobs=1)
    held_out = run.predictions.query("averaging == 'macro' and label == 1")
    recalls = held_out["predicted"].groupby(table["support"][held_out["row"]].to_numpy()).mean()
    assert model.groups.set_index("group")["recall"].to_dict() == pytest.approx(recalls.to_dict())
    assert "gap by &#39;support&#39;" in model._repr_html_()

    new.to_csv("new.csv", index=False)
    fsmetrics("evaluate", "model.zip", "new.csv", "--groups", "support,mark", "--out", "check")
    groups, gaps = (pd.read_csv(f"check/{name}.csv").query("by == 'support'") for name in ("groups", "gaps"))
    recalls = model.predict(new)["predicted"][new["failed"] == "yes"].groupby(new["support"]).mean()
    assert list(groups)[:7] == ["repeat", "classifier", "averaging", "metric", "by", "group", "rows"]
    assert groups.set_index("group")["recall"].to_dict() == pytest.approx(recalls.to_dict())
    assert gaps.set_index("measure")["gap"]["recall"] == pytest.approx(np.ptp(recalls))
    fsmetrics("evaluate", "model.zip", "new.csv", "--out", "check")
    assert not Path("check/groups.csv").exists()
