import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from fsmetrics import InputError, compare_metrics, fit_model, load_model, load_run
from fsmetrics.reporting.report import run_report
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.storage.workspace import Workspace
from tests.dashboard.test_pages import RESULT_PAGES, no_runner, opened, texts, with_upload  # noqa: F401
from tests.discovery.logs import course
from tests.outcomes.conftest import KINDS, LEVELS, QUICK, graded_class, marked_class
from tests.samples import assert_same_results

OF_A_YES_OR_NO = ("AUC", "base rate", "Brier skill", "flagged", "ositive")


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (graded_class(), {}, "3 classes.*lowest first.*one class against the rest"),
        (marked_class().assign(mark=np.arange(160) % 5), {}, "could be ordered levels or marks"),
        (graded_class(), {"levels": "fail,pass"}, "also holds 'merit'"),
        (graded_class(), {"levels": "fail,pass,great"}, "never has the value 'great'"),
        (graded_class(), {"as_number": True}, "can't be predicted as a number"),
        (marked_class(), {"levels": "60,50"}, "don't rise"),
        (marked_class(), {"levels": "50,60,500"}, "No row .* '500 and over'"),
        (marked_class(), {"levels": "50,60", "split": "median"}, "several ways"),
        (marked_class(), {"metrics": "auc"}, "'auc' can't score a number.*'rmse'"),
        (marked_class(), {"classifiers": "svm"}, "'svm' can't predict a number.*'ridge'"),
        (marked_class(), {"imbalance": "smote"}, "'imbalance' is for a yes-or-no label"),
        (marked_class(), {"split": "median", "metrics": "r2"}, "can't score a yes-or-no label"),
    ],
)
def test_what_is_unclear_or_does_not_apply_gets_its_cause(table, options, message):
    with pytest.raises(InputError, match=message):
        compare_metrics(table, "mark", **options, **QUICK)


def test_a_run_is_stored_whole_and_speaks_only_of_its_outcome(studied, tmp_path):
    run = studied[1]
    (tmp_path / "run.zip").write_bytes(run_bytes(run))
    assert_same_results(load_run(tmp_path / "run.zip"), run)
    words = " ".join(f"{view.sentence} {view.caption} {list(view.table)}" for view in run.views.values())
    assert [word for word in OF_A_YES_OR_NO if word in words + run.decision.sentence] == []
    assert run.decision.recommended.row.title.encode() in run_report(run)


def test_groups_are_compared_in_bias_and_error(studied):
    make, run = studied
    rows = run.predictions.query("metric == 'mae'").sort_values("row")
    numbers = run.arrays.probabilities[0, 0, 0, run.metrics.index("mae")]
    errors = pd.Series(numbers - run.arrays.labels).groupby(make()["track"][rows["row"]].to_numpy())
    table = run.groups.query("metric == 'mae'").set_index("group").sort_index()
    assert table["bias"].tolist() == pytest.approx(errors.mean().tolist())
    assert table["mae"].tolist() == pytest.approx(errors.agg(lambda own: own.abs().mean()).tolist())


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"max_features": 2},
        {"classifier": "lasso"},
        *({"classifier": name, "metric": "mae"} for name in ("ridge", "tree")),
    ],
)
def test_a_saved_model_lists_and_is_checked_on_new_students(studied, choice, tmp_path):
    make, run = studied
    from_run = {} if choice.get("classifier") == "tree" else {"run": run}
    label = KINDS[run.outcome.kind][1]
    fit_model(make(), "mark", **from_run, **label, **choice, **QUICK).save(tmp_path / "model.zip")
    model, new = load_model(tmp_path / "model.zip"), make(2000, seed=1)
    listed, scores = model.predict(new), model.evaluate(new).scores.set_index("judged_by")["score"]
    if label:
        assert listed.filter(like="probability_").sum(axis=1).to_numpy() == pytest.approx(1)
        true, said = (own.map(LEVELS.index) for own in (new["mark"], listed["prediction"]))
        assert (
            0.3 < scores["qwk"] == pytest.approx(metrics.cohen_kappa_score(true, said, weights="quadratic"))
        )
        assert listed.sort_values("rank")["prediction"].iloc[0] == "fail"
    else:
        assert 0.1 < scores["r2"] == pytest.approx(metrics.r2_score(new["mark"], listed["prediction"]))
        assert (
            0.7
            < scores["coverage"]
            == pytest.approx(new["mark"].between(listed["low"], listed["high"]).mean())
        )
        assert scores["coverage"] < 0.92
    with pytest.raises(InputError, match="flags no one"):
        model.predict(new, capacity=10)


def test_a_label_cut_from_a_number_gets_one_more_reference_model():
    run = compare_metrics(marked_class(), "mark", split=50, classifiers="logreg", metrics="auc", **QUICK)
    assert "from-number" in set(run.leaderboard["classifier"])
    model, new = fit_model(marked_class(), "mark", run=run, classifier="from-number"), marked_class(2000, 1)
    risks = model.predict(new)["probability"]
    assert metrics.roc_auc_score(new["mark"] > 50, risks) > 0.85
    assert risks.mean() == pytest.approx((new["mark"] > 50).mean(), abs=0.05)


@pytest.mark.slow
def test_the_commands_go_from_a_plan_to_a_list(fsmetrics):
    for seed in (0, 1):
        marked_class(seed=seed).to_csv(f"{seed}.csv", index=False)
    settings = 'label = "mark"\nstudent = "student"\nlevels = [55, 68]\nrepeats = 1\nouter-folds = 2\n'
    Path("plan.toml").write_text(
        f'[settings]\n{settings}[[datasets]]\nfile = "0.csv"\n[[datasets]]\nfile = "1.csv"'
    )
    fsmetrics("batch", "plan.toml", "--out", "out", "--jobs", 1)
    assert json.loads(Path("out/compare.json").read_text())["names"] == ["0", "1"]
    fsmetrics("fit", "--run", "out/0", "--out", "model.zip", "--jobs", 1)
    fsmetrics("card", "model.zip", "--out", "card.html")
    fsmetrics("predict", "model.zip", "1.csv", "--out", "list.csv")
    assert set(pd.read_csv("list.csv")["prediction"]) == {"under 55", "55 to under 68", "68 and over"}
    assert "weighted kappa" in fsmetrics("evaluate", "model.zip", "1.csv", "--out", "check").out
    assert (
        "Pearson's r runs from"
        in fsmetrics("run", "0.csv", "--label", "mark", "--leave-out", "track", "--jobs", 1).out
    )


@pytest.mark.slow
@pytest.mark.parametrize("label", [["--label", "mark"], ["--label", "grade", "--levels", ",".join(LEVELS)]])
def test_features_are_discovered_as_of_several_days(fsmetrics, label):
    log, roster = course()
    marks = 50 + 20 * roster.pop("y") + np.random.default_rng(0).normal(0, 5, len(roster))
    outcome = {"mark": marks, "grade": np.array(LEVELS)[np.searchsorted([50, 65], marks)]}[label[1]]
    log.to_csv("log.csv", index=False)
    roster.assign(**{label[1]: outcome}).to_csv("roster.csv", index=False)
    words = (
        "run log.csv --discover --outcomes roster.csv --student student --time day --until left --rounds 1"
    )
    brief = "--max-levels 1 --repeats 1 --outer-folds 2 --jobs 1 --as-of 9 --as-of 40 --out out"
    fsmetrics(*words.split(), *brief.split(), *label)
    assert pd.read_csv("out/as-of.csv").query("as_of == 40")["skill"].max() > 0.05
    fsmetrics("fit", "--run", "out/as-of-40", "--classifier", "blend", "--out", "model.zip", "--jobs", 1)
    fsmetrics("predict", "model.zip", "log.csv", "--outcomes", "roster.csv", "--out", "list.csv")
    assert pd.read_csv("list.csv")["rank"].max() > 50


@pytest.mark.slow
def test_every_result_page_opens(studied):
    RunManager(Workspace()).store(run_bytes(studied[1]), "marks", None)
    app = None
    for name in RESULT_PAGES:
        app = opened(name, app)
        assert (texts(app.error), len(app.exception)) == ([], 0), name


@pytest.mark.slow
def test_the_data_page_takes_a_mark_as_it_is_and_the_run_page_follows():
    app = opened("run", with_upload(marked_class().to_csv(index=False).encode()))
    assert "Predicted: mark, as a number." in texts(app.caption)[0]
    assert "Use the paper's protocol" not in [button.label for button in app.button]
    app = opened("data", app)
    next(box for box in app.selectbox if box.label == "Predict it").select("Above the median").run()
    app = opened("run", app)
    assert ("base rate 0.5" in texts(app.caption)[0], texts(app.error)) == (True, [])
