"""Views of the decision: which metric to use, which model, and how well it will do."""

import re

import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.wording import Ends
from fsmetrics.results.recommendation.decision import Decision
from fsmetrics.results.recommendation.sentences import (
    expected_sentence,
    in_turn,
    row_title,
    rule_of,
    ruled_out_sentence,
    verdict_sentence,
)
from fsmetrics.results.recommendation.verdict import Verdict, verdict
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import Extremes, metric_extremes

_SHOWN_STANDINGS = ("ruled out", "clearly behind")
_STANDINGS = {"leader": "best", "contender": "not significantly worse", "between": "slightly behind"}


def standings_table(found: Verdict) -> pd.DataFrame:
    """Best first, and the ruled out last. The index is each metric's position in the run."""
    table = found.measure.table("value")
    table.insert(1, "standing", table["metric"].map(found.standing))
    table[re.sub(r"\W+", "_", found.quality.lower())] = table["metric"].map(found.aucs)
    order = pd.DataFrame(
        {"out": table["standing"] == "ruled out", "loss": (found.aim.sign * table["value"]).round(12)}
    )
    return table.loc[order.sort_values(["out", "loss"]).index]


def verdict_view(found: Verdict, name: str) -> View:
    aim, table, chart = found.aim, standings_table(found), None
    if found.case != "undefined":
        labels = Titles(
            {
                metric: found.titles[metric]
                + (
                    f", {_STANDINGS.get(standing, standing)}"
                    if standing in (*_SHOWN_STANDINGS, "between")
                    else ""
                )
                for metric, standing in table[["metric", "standing"]].itertuples(index=False)
            }
        )
        axis = f"{aim.quantity[0].upper()}{aim.quantity[1:]} ({'lower' if aim.lower_is_better else 'higher'} is better)"
        chart = metric_chart(
            labels,
            table,
            "value",
            axis,
            number_format=aim.number_format,
            bars=False,
            repeats=found.measure.repeats,
        )
    table = table.replace({"standing": _STANDINGS}).rename(
        columns={"value": aim.quantity.lower().replace(" ", "_")}
    )
    return View(
        f"aim-{name}", f"Aim: {aim.title}", verdict_sentence(found), chart, table, rule_of(found), facts=found
    )


def classifier_verdicts_view(decision: Decision) -> View:
    found, run = decision.verdict, decision.run
    parts = {name: found.parts.get(name, found) for name in run.classifiers}
    table = pd.DataFrame({"metric": run.metrics})
    for name, part in parts.items():
        table[name] = ["winner" if metric == part.winner else part.standing(metric) for metric in run.metrics]
    marks = table.map(
        lambda cell: "best" if cell in ("winner", "leader") else "worst" * (cell in _SHOWN_STANDINGS)
    )
    caption = " ".join(f"{run.titles[name]}: {verdict_sentence(part)}" for name, part in parts.items())
    return View(
        "verdict-by-classifier",
        "The best metric for each classifier",
        f"The best metric {'depends on the' if found.dissenting else 'is the same for each'} classifier.",
        None,
        table.replace(_STANDINGS),
        caption if found.parts else "",
        marks,
        parts,
    )


def expected_view(decision: Decision) -> View:
    """Of the model in focus."""
    board = decision.evidence.board
    row = board.rows.index(decision.focus)
    table = pd.DataFrame(
        [
            (scorer, board.score(scorer).values[row], *expected)
            for scorer, expected in decision.expected_in_focus.items()
        ],
        columns=["judged_by", "leaderboard_score", "expected_score", "low", "high"],
    )
    caption = (
        f"For {row_title(decision.run, decision.focus)}. The best of many models looks better than "
        "it is. The expected score corrects for that: it chooses the "
        "model on some students, and tests it on others. "
        "It holds for students like these, and not for another school or year."
    )
    return View(
        "expected",
        "What to expect",
        expected_sentence(decision.expected_in_focus, decision.aim, decision.run),
        None,
        table,
        caption,
    )


def competing_ends(run: Run, by_key: Floats, ends: Ends) -> tuple[str, Extremes]:
    """For a quantity that a nearly constant model does well on. The ruled out take no part, and are named."""
    if run.resamples is None:
        facts = metric_extremes(run, by_key)
        return in_turn(
            ends.sentence(facts, run.titles), "No metric can be ruled out until the run has finished."
        ), facts
    found = verdict(run, "few-features")
    ruled_out = tuple(found.ruled_out) if len(found.ruled_out) < len(run.metrics) else ()
    facts = metric_extremes(run, by_key, ruled_out)
    text = ends.sentence(
        facts, run.titles, "Among the metrics whose models predict well, " if ruled_out else ""
    )
    return in_turn(text, ruled_out_sentence(found)), facts
