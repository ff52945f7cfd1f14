"""What a check of a saved model found."""

from fsmetrics.deployment.evaluation import Checked
from fsmetrics.deployment.expected import JUDGES
from fsmetrics.reporting.charts.models import check_chart
from fsmetrics.reporting.views.model_card import group_report_views
from fsmetrics.reporting.views.view import View


def check_view(checked: Checked) -> View:
    scores = checked.scores
    marked = [
        f"{judge.title} (lower is better)" if judge.lower_is_better else judge.title
        for judge in JUDGES.values()
    ]
    caption = (
        "Whiskers are 95% intervals from resampling students. A change is called clear if it exceeds the two "
        "intervals' joint margin."
    )
    chart = check_chart(scores, marked)
    return View("scores", "Scores, beside the expected ones", checked.sentence, chart, scores, caption)


def checked_group_views(checked: Checked) -> list[View]:
    return group_report_views(checked.group_reports, "On these new rows.")


def drift_view(checked: Checked) -> View:
    drift = checked.drift
    table = drift.assign(
        feature=checked.saved.titles.of(drift["feature"]),
        drifted=drift["drifted"].map({True: "yes", False: "no"}),
    )
    caption = (
        "A column has drifted if its values differ from training by more than another sample of the same students "
        "would. Small changes can pass unseen in a small file, and a change in how features relate to the outcome "
        "shows only in the scores."
    )
    return View("drift", "Drift", checked.drift_sentence, None, table, caption)
