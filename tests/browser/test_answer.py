"""The answers come first, everything follows the model in focus, and every chart can be read."""

import io
import json
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from fsmetrics import load_run
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.storage.run_file import EXAMPLE_PATH
from fsmetrics.storage.workspace import Workspace
from tests.browser.labels import label_faults


def test_both_answers_come_first_and_downloads_and_buttons_follow_the_screen(server, visit):
    user, run = visit(server, "summary?run=example"), load_run(EXAMPLE_PATH)
    user.page.set_viewport_size({"width": 1280, "height": 720})
    for title, aim in {"Best predictions": "accurate", "Calibrated": "calibrated"}.items():
        decision = decision_of(run, aim)
        user.press(title).sees(decision.which_model).sees(decision.expectation)
        assert decision.which_metric.partition(". ")[0] in user.text
        expect(user.main.get_by_role("button", name="Fit this model")).to_be_in_viewport()
    user.go("Models").choose("Model in focus", "Small model of 2 features").press("Performance")
    on_screen = pd.read_csv(io.BytesIO(user.download("CSV")), index_col="judged_by")
    board = run.leaderboard.set_index("classifier")
    assert on_screen.loc["auc", "leaderboard_score"] == pytest.approx(board.loc["small-2", "auc"])
    user.open(user.page.url).go("Export")
    with zipfile.ZipFile(io.BytesIO(user.download("Download the tables"))) as files:
        assert json.loads(files.read("verdict.json"))["aim"] == "calibrated"
        assert b"You chose: Small model of 2 features" in files.read("report.html")
        assert pd.read_csv(files.open("views/expected.csv"), index_col="judged_by").equals(on_screen)
    user.go("Summary").sees("You chose: Small").press("Fit your choice").finishes().sees("Download the model")
    (entry,) = Workspace().entries()
    assert entry.recipe.settings.only == "small-2" and "not fitted from the run above" not in user.text


def test_no_charts_labels_overlap_on_a_phone_or_a_laptop(server, visit):
    user, faults = visit(server, "summary?run=example"), {}
    curves = [f"{name} curve" for name in ("Calibration", "ROC", "Precision-recall", "Decision", "Learning")]
    parts = {
        "Why": ["Causes", "Map of a metric", "Two paths"],
        "Models": [*curves, "Score against size", "Effects", "Whom to flag", "Capacity"],
    }
    for page in ("Summary", "Ranks", "Calibration", "Predicted rate", "Feature paths", *parts, "Atlas"):
        user.go(page)
        if page == "Models":
            user.press("Performance")
        for part in parts.get(page, [None]):
            (user.press(part) if part else user).main.locator(".main-svg").first.wait_for()
            faults[page, part] = label_faults(user)
    assert {place: found for place, found in faults.items() if found} == {}
    user.page.add_style_tag(content=".main-svg text {font-size: 60px !important}")
    assert label_faults(user)
