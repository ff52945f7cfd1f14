from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from fsmetrics import InputError, fit_model, load_model
from tests.outcomes.conftest import LEVELS, graded_class, marked_class
from tests.paper.conftest import QUICK, known_class
from tests.samples import small_class


def log_odds_by_hand(equation, table, intercept=0):
    terms = equation[~equation["feature"].str.startswith("intercept")]
    features = pd.get_dummies(table.drop(columns="student"), prefix_sep="=")[terms["feature"]].astype(float)
    filled = features.fillna(terms.set_index("feature")["if_missing"])
    return equation["coefficient"][intercept] + filled.to_numpy() @ terms["coefficient"].to_numpy()


@pytest.mark.parametrize(
    "choice",
    [
        {"max_features": 3},
        {"classifier": "ridge"},
        {"classifier": "lasso"},
        {"classifier": "logreg", "metric": "f1", "imbalance": "smote-corrected"},
        {"classifier": "linear-svm", "metric": "auc"},
    ],
    ids=str,
)
def test_an_equation_gives_the_models_probabilities_exactly(choice):
    model, new = fit_model(small_class(200), "passed", **choice, **QUICK), small_class(300, seed=1)
    for own in (model, model.evaluate(new).recalibrated()):
        equation = own.coefficients
        assert expit(log_odds_by_hand(equation, new)) == pytest.approx(
            own.predict(new)["probability"], abs=1e-8
        )
        assert equation["odds_ratio"].to_numpy() == pytest.approx(np.exp(equation["coefficient"]))


def test_marks_and_levels_have_equations_too_and_a_blend_has_none():
    new, marks = (
        marked_class(seed=1),
        fit_model(marked_class(900), "mark", max_features=2, resamples=40, **QUICK),
    )
    assert log_odds_by_hand(marks.coefficients, new) == pytest.approx(marks.predict(new)["prediction"])
    assert marks.coefficients["low"][1] < 10 < marks.coefficients["high"][1]
    levels = fit_model(graded_class(), "mark", levels=LEVELS, max_features=2, resamples=40, **QUICK)
    assert expit(log_odds_by_hand(levels.coefficients, new, 1)) == pytest.approx(
        levels.predict(new)["probability_merit"]
    )
    assert fit_model(small_class(), "passed", **QUICK).coefficients is None


def test_the_cards_odds_ratios_are_near_statsmodels_where_the_selection_is_sure(fsmetrics):
    (table := known_class(1500)).to_csv("class.csv", index=False)
    words = "--classifier logreg --metric auc --resamples 120 --jobs 1 --out model.zip"
    fsmetrics("fit", "class.csv", "--label", "failed", "--student", "student", *words.split())
    fsmetrics("card", "model.zip", "--tables", "tables", "--out", "card.docx")
    ours = pd.read_csv("tables/coefficients.csv", index_col="feature")
    assert list(ours)[:4] == ["coefficient", "odds_ratio", "low", "high"] and ours.index[0] == "intercept"
    peer = sm.Logit(table["failed"], sm.add_constant(table[["absences", "mark"]])).fit(disp=0).conf_int()[1:]
    for name, (low, high) in peer.iterrows():
        assert np.log(ours.loc[name, ["low", "high"]].tolist()) == pytest.approx(
            [low, high], abs=0.2 * (high - low)
        )
    assert ours["selection_frequency"][["absences", "mark"]].tolist() == [1, 1]
    assert r"\toprule" in Path("tables/participants.tex").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSMETRICS_HOME", str(tmp_path_factory.mktemp("home")))
        return fit_model(known_class(1500), "failed", **QUICK)


@pytest.mark.parametrize(
    ("change", "lead", "refitted"),
    [
        ({"shift": -1.5}, "The probabilities are too high", "intercept was"),
        ({"shift": 1.5}, "The probabilities are too low", "intercept was"),
        ({"slope": 2.5, "shift": 0.5}, "The probabilities are too cautious", "intercept and slope were"),
    ],
)
def test_a_check_leads_with_calibration_and_one_flag_mends_it(model, fsmetrics, change, lead, refitted):
    model.save("old.zip")
    old, later = Path("old.zip").read_bytes(), known_class(4000, 2, **change)
    known_class(600, 1, **change).to_csv("next.csv", index=False)
    said = fsmetrics(
        "evaluate", "old.zip", "next.csv", "--out", "check", "--recalibrate", "new.zip", "--capacity", 0.2
    ).out
    assert said.startswith(lead) and Path("old.zip").read_bytes() == old
    rows = pd.read_csv("check/scores.csv")["judged_by"].tolist()
    assert rows[-4:] == ["observed_expected", "calibration_intercept", "calibration_slope", "brier"]
    assert list(pd.read_csv("check/decision-curve.csv")) == ["threshold", "net_benefit", "flag_all"]
    new = load_model("new.zip")
    assert f"Its {refitted} recalibrated on 600 rows of next.csv" in new._repr_html_()
    listed, check = new.predict(later), new.evaluate(later)
    assert listed["probability"].mean() == pytest.approx(later["failed"].mean(), abs=0.04)
    assert listed["predicted"].sum() == 800 and listed["rank"].equals(model.predict(later)["rank"])
    assert "The probabilities" not in check.views["scores"].sentence
    expected = new.expected.set_index("judged_by").loc["brier"]
    assert expected["low"] < check.scores.set_index("judged_by")["score"]["brier"] < expected["high"]


def test_a_check_leads_with_a_lost_ranking_and_a_like_class_raises_nothing(model):
    broken = known_class(800, 1).assign(failed=known_class(800, 2)["failed"])
    said = model.evaluate(broken).views["scores"].sentence
    assert "AUC is 0." in said and "clearly below" in said and not said.startswith("Of ")
    assert (
        model.evaluate(known_class(800, 1))
        .views["scores"]
        .sentence.startswith("These rows show no clear change")
    )
    with pytest.raises(InputError, match="too few to recalibrate on"):
        model.evaluate(known_class(15, 1)).recalibrated()


def test_a_mark_is_recalibrated_with_its_interval():
    def harder(rows, seed):
        return marked_class(rows, seed).assign(mark=lambda table: table["mark"] / 2)

    check = fit_model(marked_class(300), "mark", max_features=2, **QUICK).evaluate(harder(300, 1))
    assert "The predictions are too high" in check.views["scores"].sentence
    listed = check.recalibrated().predict(later := harder(3000, 2))
    assert later["mark"].between(listed["low"], listed["high"]).mean() == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize(
    ("change", "is_strong"),
    [
        ({"mark": lambda t: t["mark"] / 5}, True),
        ({"mark": np.nan}, True),
        ({"noise": lambda t: t["noise"] * 50}, False),
        ({"mark": lambda t: t["mark"] + 9}, False),
    ],
    ids=["another scale", "an empty column", "a column that matters little", "a somewhat better class"],
)
def test_strong_drift_is_the_first_sentence_of_a_list(model, fsmetrics, change, is_strong):
    model.save("model.zip")
    known_class(600, 1).assign(**change).to_csv("next.csv", index=False)
    said = fsmetrics("predict", "model.zip", "next.csv", "--out", "list.csv")
    assert "has drifted" in said.out
    assert said.out.startswith("Don't rely on this list, as 'mark' has changed: ") == is_strong
