from playwright.sync_api import expect

from fsmetrics import load_run
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.storage.run_file import EXAMPLE_PATH
from fsmetrics.storage.workspace import Workspace


def test_both_answers_are_on_the_first_screen_and_one_click_fits_the_model(server, visit):
    user, run = visit(server, "summary?run=example"), load_run(EXAMPLE_PATH)
    user.page.set_viewport_size({"width": 1280, "height": 720})
    for title, aim in {"Most accurate": "accurate", "Calibrated": "calibrated"}.items():
        decision = decision_of(run, aim)
        user.press(title).sees(decision.which_model)
        assert decision.which_metric in user.text and "Default protocol" in user.text
        expect(user.main.get_by_role("button", name="Fit this model")).to_be_in_viewport()
    user.go("Leaderboard").sees(f"The scores of {decision.title}")
    assert user.main.get_by_test_id("stNumberInputField").input_value() == "0.020"
    assert decision.title.encode() in user.go("Report and export").download("Download the report")
    user.go("Summary").press("Most accurate").press("Fit the small one").finishes().sees("Download the model")
    (entry,) = Workspace().entries()
    assert entry.recipe.settings.only == run.decision.small.classifier
