from fsmetrics import load_run
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.storage.run_file import EXAMPLE_PATH
from fsmetrics.storage.workspace import Workspace


def test_the_answer_fits_one_screen_and_one_click_fits_its_model(server, visit):
    user, run = visit(server, "summary?run=example"), load_run(EXAMPLE_PATH)
    user.page.set_viewport_size({"width": 1280, "height": 720})
    for title, aim in {"All-round": "all-round", "Few features": "few-features"}.items():
        decision = decision_of(run, aim)
        user.press(title).sees(f"expect an AUC of {decision.expected['auc'].score:.2f}")
        assert decision.title in user.text and decision.reason in user.text
        assert user.main.evaluate("main => main.scrollHeight") <= 720
    assert "Recall is ruled out" in user.text
    user.go("Leaderboard").sees(f"The scores of {decision.title}")
    assert user.main.get_by_test_id("stNumberInputField").input_value() == "0.020"
    user.go("Which metric?").press("Fit this model").finishes().sees("Download the model")
    (entry,) = Workspace().entries()
    settings, row = entry.recipe.settings, decision.recommended.row
    assert (*settings.classifiers, *settings.averaging, *settings.metrics) == row[:3]
