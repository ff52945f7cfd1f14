"""The answer to 'which metric should I use?'."""

from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.results.sentences import RULE, verdict_sentence
from fsmetrics.results.verdict import verdict


def verdict_view(run: Run, aim: str) -> View:
    """The run must have its bootstrap."""
    found = verdict(run, aim)
    sentence, quantity = verdict_sentence(found), found.aim.quantity
    if found.leader is not None and found.leader in verdict(run, "all-round").behind:
        sentence += f" Mind that {run.titles[found.leader]} is clearly behind all-round."
    table = found.measure.table("value").sort_values("value", kind="stable")
    title = f"{quantity[0].upper()}{quantity[1:]} (lower is better)"
    chart = metric_chart(
        run.titles,
        table,
        "value",
        title,
        number_format=found.aim.number_format,
        bars=False,
        repeats=found.measure.repeats,
    )
    table = table.rename(columns={"value": quantity.lower().replace(" ", "_")})
    return View(
        f"aim-{aim}",
        f"Aim: {found.aim.title.lower()}",
        sentence,
        None if found.leader is None else chart,
        table,
        RULE,
    )
