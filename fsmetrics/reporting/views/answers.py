"""The two answers of a run: which metric to select by, and which model to use."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from fsmetrics.engine.baselines import STEADIEST
from fsmetrics.errors import counted
from fsmetrics.reporting.charts.basic import PALE_BLUE
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, band, figure, label_axis, plain, scatter
from fsmetrics.reporting.views.verdict import verdict_view
from fsmetrics.reporting.views.view import View
from fsmetrics.results.recommendation.decision import Decision
from fsmetrics.results.recommendation.leaderboard import ModelRow
from fsmetrics.results.recommendation.sentences import caveats, in_turn, qualifications, row_title, rule_of

_SCORES_EXPLAINED = {
    "binary": "AUC is how often a model ranks a positive row above a negative one: 0.5 is a coin toss, and 1 "
    "is perfect. "
    "Brier skill is the share of squared error that it saves over giving everyone the base rate.",
    "marks": "Pearson's r is the correlation of the predictions with the label: 0 is chance, and 1 is perfect. "
    "Skill is the share of squared error that a model saves over giving everyone the training mean.",
    "levels": "Weighted kappa is the agreement of the predicted and true levels: 0 is chance, and 1 is perfect. "
    "Skill is the share of squared error that a model saves over giving everyone the mean level.",
}


def which_metric_view(decision: Decision) -> View:
    view = verdict_view(decision.verdict, decision.aim)
    found, sentence = decision.recommended, decision.which_metric
    if (
        found
        and found.row.kind != "search"
        and decision.verdict.case not in ("undefined", "one-metric", "chance")
    ):
        whole = f"keeps all {counted(len(decision.run.features), 'feature')}"
        own = whole if found.n_features >= len(decision.run.features) else "has its own way of choosing them"
        sentence += f" This advice is for when you select features yourself. The recommended model {own}."
    aim = decision.verdict.aim
    rows = f"Each row gives the {aim.quantity} when that metric selects the features." * (
        view.figure is not None
    )
    sentence = in_turn(sentence, rows, aim.meaning)
    caption = in_turn(qualifications(decision.verdict), rule_of(decision.verdict))
    return replace(view, title="Which metric?", sentence=sentence, caption=caption)


def offered_models(decision: Decision) -> dict[str, ModelRow]:
    """By what each is for."""
    found = decision.recommended
    offered = {"Recommended": found.row} if found else {}
    offered |= {"Small": decision.small} if decision.small else {}
    return offered | (
        {"Your choice": decision.focus}
        if decision.has_model and decision.focus not in offered.values()
        else {}
    )


def which_model_view(decision: Decision) -> View:
    board, offered, outcome = decision.evidence.board, offered_models(decision), decision.run.outcome
    places = [board.rows.index(row) for row in offered.values()]
    table = pd.DataFrame(
        {
            "choice": list(offered),
            "model": [row_title(decision.run, row) for row in offered.values()],
            "n_features": board.n_features.values[places],
            outcome.quality: board.auc.values[places],
            outcome.skill: board.skill[places],
        }
    )
    if not decision.run.record.references:
        table = table.drop(columns=outcome.skill)
    found = decision.recommended
    caption = (
        in_turn(
            decision.reason,
            caveats(found, outcome.quality_title),
            _SCORES_EXPLAINED[outcome.kind],
        )
        if found
        else ""
    )
    sentence = in_turn(
        decision.which_model, *((decision.expectation, decision.cost_sentence) if found else ())
    )
    return View(
        "which-model",
        "Which model?",
        sentence,
        _models_chart(decision, list(offered), places) if offered else None,
        table,
        caption,
    )


def _models_chart(decision: Decision, purposes: list[str], places: list[int]) -> Any:
    """Each model's quality beside chance."""
    board, outcome = decision.evidence.board, decision.run.outcome
    values, sizes = board.auc.values[places], board.n_features.values[places]
    labels = [
        f"<b>{plain(purpose)}</b><br>{counted(round(size), 'feature')}"
        for purpose, size in zip(purposes, sizes, strict=True)
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values - outcome.chance,
        "base": outcome.chance,
        "width": 0.6,
    }
    style = {
        "marker": {"color": PALE_BLUE},
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    title = f"{decision.run.titles[outcome.quality]}: {outcome.chance:g} is chance, 1 is perfect"
    return figure(
        [bars | style | {"text": [f"{value:.2f}" for value in values]}],
        70 + 50 * len(places),
        margin={"l": 10, "r": 30, "t": 5, "b": 10},
        xaxis=axis(title, range=[min(outcome.chance, values.min()), 1], showgrid=True),
        yaxis=label_axis(labels),
    )


def sizes_view(decision: Decision) -> View:
    """For a run with small models."""
    board, run = decision.evidence.board, decision.run
    table, aucs, sizes = board.sizes, board.auc.values, board.n_features.values
    x = table["n_features"]
    names = [
        ", ".join(plain(run.feature_titles[name], 24) for name in json.loads(usual))
        for usual in table["features"]
    ]
    searches = [
        n for n, row in enumerate(board.rows) if row.kind == "search" and row.averaging == board.averaging
    ]
    quality, title = run.outcome.quality, run.titles[run.outcome.quality]
    hover = {"hovertemplate": f"%{{text}}<br>{title} %{{y:.3f}}<extra></extra>"}
    traces = [
        band(x, table[f"{quality}_low"], table[f"{quality}_high"]),
        scatter("markers", sizes[searches], aucs[searches], name="Searches", **hover)
        | {"text": [plain(board.rows[n].title, 80) for n in searches], "marker": {"color": GREY, "size": 8}},
        scatter(
            "lines+markers",
            x,
            table[quality],
            name="Small models",
            text=names,
            line={"color": ACCENT},
            **hover,
        ),
    ]
    whole = next(n for n, row in enumerate(board.rows) if row[:2] == (STEADIEST, board.averaging))
    ends = [1, max(x.max(), sizes[searches].max())]
    line = {"color": GREY, "dash": "dash", "width": 1.5}
    traces.append(scatter("lines", ends, [aucs[whole]] * 2, name="Blend of all", line=line, hoverinfo="skip"))
    across = axis("Number of features", **{"dtick": 1} if ends[1] <= 15 else {})
    chart = figure(traces, 380, xaxis=across, yaxis=axis(title, showgrid=True))
    last = table.iloc[-1]
    sentence = (
        f"{title} is {table[quality].iloc[0]:.3f} with {counted(x.iloc[0], 'feature')}"
        + f", {last[quality]:.3f} with {last['n_features']}," * (len(table) > 1)
        + f" and {aucs[whole]:.3f} for the blend of all {len(run.features)}."
    )
    caption = (
        "A small model is the regression of that size that comes closest to the ridge's predictions. Its "
        "features are chosen again in each training set. The band is a 95% confidence interval."
    )
    table = table.assign(
        features=[", ".join(run.feature_titles.of(json.loads(usual))) for usual in table["features"]]
    )
    return View("sizes", "Score against size", sentence, chart, table.reset_index(drop=True), caption)


def size_views(decision: Decision | None) -> list[View]:
    return [sizes_view(decision)] if decision and len(decision.evidence.board.sizes) else []
