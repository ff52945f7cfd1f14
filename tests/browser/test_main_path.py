import io
import re

import pandas as pd
from playwright.sync_api import expect

from fsmetrics import load_run
from tests.browser.driving import Server
from tests.samples import math_file, small_class


def test_a_run_survives_a_reload_and_a_killed_server_and_each_view_shows_its_numbers(
    real_data, server, visit
):
    user = visit(server).sees("An example: who does well").press("Use your own data")
    user.upload("Upload a table", math_file(real_data)).sees("Predicted: G3, as a number")
    expect(user.main.get_by_test_id("stFileUploader").locator("button").first).to_be_focused()
    user.choose("Predict it", "Above the median").sees("Base rate")
    user.choose("Columns to leave out", "G1").choose("Columns to leave out", "G2")
    assert re.search(r"Rows\s+395\s+Students\s+395\s+Features\s+43\s+Base rate\s+0\.410", user.text)
    user.press("Choose what to run").press("Support vector machine")
    user.expand("Advanced settings").enter("Repeats", 1).sees("if this machine is idle").press("Start")
    expect(user.main.get_by_test_id("stProgress")).to_be_visible()
    user.open(user.page.url)
    expect(user.main.get_by_test_id("stProgress")).to_be_visible()
    address = user.page.url
    user.page.goto("about:blank")
    server.kill()
    server.start()
    user.open(address).finishes().sees("Recommended: ")

    expected = load_run(user.parameter("run"))
    assert list(expected.classifiers) == ["nb", "logreg", "svm"]
    summary = expected.summary.set_index("metric")
    assert summary["predicted_rate"].agg(["idxmax", "idxmin"]).tolist() == ["recall", "precision"]
    user.go("Ranks").sees(f"the best mean rank ({summary['mean_rank'].min():.2f})")
    competing = ~summary.index.isin(expected.verdict["aims"]["calibrated"]["ruled_out"])
    user.go("Calibration").sees(f"error ({summary['cal'][competing].min():.3f})")
    narrower = expected.cal(50).mean(axis=(0, 1, 2))[competing]
    user.enter("Window size, in rows", 50).sees(f"error ({narrower.min():.3f})")
    user.go("Predicted rate").sees(f"Recall flags the most students ({summary['predicted_rate'].max():.1%})")
    table = pd.read_csv(io.BytesIO(user.download("CSV")), index_col="metric")
    pd.testing.assert_series_equal(table["predicted_rate"], summary["predicted_rate"], check_like=True)
    row = expected.decision.recommended.leader
    model = expected.models.query(
        "classifier == @row.classifier and averaging == @row.averaging and fold == 0"
    )
    model = model[model["metric"] == row.metric]
    user.go("Feature paths").sees(
        f"best inner {expected.titles[row.metric]} of {model['inner_score'].item():.3f}"
    )


def check_awkward_names_stay_text(server, visit, tmp_path):
    """In pages, charts and the report. It gives the visitor, at the finished run."""
    names = ["=1+1", "![x](y)", "<b>a</b>", "pct %{y}"]
    table = small_class().rename(
        columns=dict(zip(["effort", "prior", "absences", "noise"], names, strict=True))
    )
    table.assign(**{"<i>$x$</i> :smile: ![z](w)": 1}).to_csv(tmp_path / "**odd**.csv", index=False)
    user = visit(server, "data").upload("Upload a table", tmp_path / "**odd**.csv").sees("Base rate")
    assert "'<i>$x$</i> :smile: ![z](w)': constant" in user.text
    user.press("Choose what to run").sees("**odd**.csv").starts_briefly().go("Feature paths")
    labels = user.main.locator(".ytick text")
    expect(labels.filter(has_text="pct %{y}").first).to_be_attached()
    assert set(names) <= set(labels.all_text_contents())
    assert user.main.locator("img").count() == 0
    assert b",'=1+1," in user.download("CSV")
    (tmp_path / "report.html").write_bytes(user.go("Export").download("Download the report"))
    address = user.page.url
    user.page.goto((tmp_path / "report.html").as_uri())
    expect(user.page.locator("#chart-feature-frequencies .ytick text").first).to_be_attached()
    assert set(names) <= set(user.page.locator("#chart-feature-frequencies .ytick text").all_text_contents())
    assert user.page.locator("img, td b").count() == 0
    return user.open(address)


def test_visitors_of_a_classroom_see_only_their_own_work_and_its_names_stay_text(home, visit, tmp_path):
    with Server(home, "--classroom") as server:
        owner = check_awkward_names_stay_text(server, visit, tmp_path).sees("120 rows")
        other = visit(server, f"ranks?run={owner.parameter('run')}").sees("The run in this link is not here")
        assert other.parameter("workspace") != owner.parameter("workspace")
        assert "odd" not in other.go("Stored runs").text
        visit(server, "runs?workspace=local").sees("You have no runs yet")
        visit(server, owner.go("Ranks").page.url).sees("120 rows")
        owner.go("Stored runs").press("Delete data set").press("Delete it all for good").sees(
            "You have no runs yet"
        )
        assert not any(b"pupil-0007" in path.read_bytes() for path in home.rglob("*") if path.is_file())
        assert owner.parameter("workspace") not in server.log.read_text()
