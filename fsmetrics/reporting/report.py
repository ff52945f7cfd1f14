"""One HTML file that works offline."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import plotly.io as pio
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from fsmetrics import __version__
from fsmetrics.reporting.charts.style import axis, figure, svg_download
from fsmetrics.reporting.command import repeat_command
from fsmetrics.reporting.latex import cell_text, latex_table
from fsmetrics.reporting.methods import PAPER_CITATION, citations, methods_sections
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.tripod import tripod_view
from fsmetrics.reporting.views.across import comparison_views
from fsmetrics.reporting.views.answers import size_views, which_metric_view, which_model_view
from fsmetrics.reporting.views.by_day import by_day_view
from fsmetrics.reporting.views.causes import why_views
from fsmetrics.reporting.views.choice import left_out_view
from fsmetrics.reporting.views.features import (
    feature_count_view,
    frequency_view,
    optimism_view,
    stability_view,
)
from fsmetrics.reporting.views.flagging import capacity_views, cost_views
from fsmetrics.reporting.views.groups import group_views
from fsmetrics.reporting.views.in_focus import focus_views
from fsmetrics.reporting.views.leaderboard import effects_view, leaderboard_view, rivals_view
from fsmetrics.reporting.views.probabilities import calibration_views, predicted_rate_view
from fsmetrics.reporting.views.ranks import baselines_view, ranks_view, run_rank_by_view
from fsmetrics.reporting.views.validation import participant_views
from fsmetrics.reporting.views.verdict import classifier_verdicts_view, expected_view, verdict_view
from fsmetrics.reporting.views.view import Section, View
from fsmetrics.reporting.word import is_word, word_file
from fsmetrics.reporting.wording import data_in_brief, in_words
from fsmetrics.results.comparison.across import Comparison
from fsmetrics.results.comparison.by_day import ByDay
from fsmetrics.results.recommendation.aims import AIMS
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.results.uncertainty.spread import SPREAD_EXPLAINED
from fsmetrics.scoring.outcome import terms_for
from fsmetrics.special import stdtrit

SCRIPT_FILE = "plotly.min.js"


def shared_script() -> dict[str, bytes]:
    """The one copy of Plotly's script that a batch's reports share."""
    return {SCRIPT_FILE: get_plotlyjs().encode()}


def run_views(run: Run) -> list[View]:
    """What the report shows, and what the download of all tables holds."""
    decision = None if run.resamples is None else decision_of(run)
    return [
        *_main_views(run, decision),
        *_appendix_views(run, decision),
    ]


def _main_views(run: Run, decision: Decision | None) -> list[View]:
    """The model to use and how it does, the metric to select by, and the counts."""
    return [
        *_recommendation_views(decision),
        *(focus_views(decision) if decision else ()),
        *([which_metric_view(decision)] if decision else ()),
        *participant_views(run.record.participants)[:1],
    ]


def _appendix_views(run: Run, decision: Decision | None) -> list[View]:
    return [
        *participant_views(run.record.participants)[1:],
        leaderboard_view(run, decision),
        *further_views(run),
        *_verdict_views(decision),
        View("summary", "Summary", "", None, run.summary),
        ranks_view(run),
        View(
            "scores",
            "Outer scores",
            "",
            None,
            ranks_view(run, raw_scores=True).table,
            "Each row is a selection metric, and each column an evaluation metric.",
        ),
        *(run_rank_by_view(run, column) for column in ("classifier", "averaging")),
        baselines_view(run, run.usual_scorer),
        *calibration_views(run, run.recipe.settings.window),
        predicted_rate_view(run),
        *group_views(run),
        *capacity_views(run),
        *cost_views(run),
        *why_views(run),
        *(view(run) for view in (feature_count_view, frequency_view, stability_view, optimism_view)),
        *([tripod_view(run, decision.has_model)] if decision else ()),
    ]


def further_views(run: Run) -> list[View]:
    """Those that only some settings give, once the run has finished."""
    asked = {left_out_view: run.recipe.settings.leave_out is not None, rivals_view: bool(run.record.rivals)}
    return [view(run) for view, is_asked in asked.items() if is_asked and run.resamples is not None]


def _recommendation_views(decision: Decision | None) -> list[View]:
    if decision is None or not decision.has_model:
        return []
    effects = [effects_view(decision.run, *decision.focus[:3])] if decision.focus.kind == "search" else []
    return [which_model_view(decision), *size_views(decision), expected_view(decision), *effects]


def _verdict_views(decision: Decision | None) -> list[View]:
    if decision is None:
        return []
    names = [name for name in decision.verdicts if name in AIMS and name != decision.aim]
    others = (replace(verdict_view(decision.verdicts[name], name), caption="") for name in names)
    by_classifier = [classifier_verdicts_view(decision)] if decision.verdict.parts else []
    return [*by_classifier, *others]


def load_report_tools() -> None:
    """Plotly, SciPy and Jinja load much at their first use, which needn't wait for the results.

    For a process that draws no other charts.
    """
    pio.templates.default = None  # each figure would copy it twice, and the report has its own
    table = pd.DataFrame({"x": [0]})
    traces = [{"type": kind, "x": [0]} for kind in ("scatter", "bar", "heatmap")]
    _chart_html(View("", "", "", figure(traces, 100, xaxis=axis(""), yaxis=axis("")), table))
    stdtrit(1, 0.5)
    _template()


def run_report(run: Run, script: str = "") -> bytes:
    """`script` is where Plotly's lies, for a report that is not to hold it."""
    run = with_bootstrap(run)
    main = _main_views(run, decision := decision_of(run))
    return _rendered(
        [*main, *_appendix_views(run, decision)],
        run.titles,
        before_appendix=len(main),
        script=script,
        title=f"Feature selection metrics on {run.recipe.source.name}",
        lead=data_in_brief(run),
        decision=decision,
        spread=SPREAD_EXPLAINED,
        notes=run.notes,
        metrics=[run.metric(name) for name in dict.fromkeys([*run.metrics, *run.reported])],
        terms=terms_for(run.outcome),
        methods=methods_sections(run),
        command=repeat_command(run),
        citations=citations(run),
    )


def report_file(run: Run, name: str) -> bytes:
    """For Word if its name says so, with what a paper needs and a shorter appendix. Else the HTML."""
    if not is_word(name):
        return run_report(run)
    decision = decision_of(run := with_bootstrap(run))
    groups = [replace(view, figure=None) for view in group_views(run) if view.name.startswith("groups")]
    who = participant_views(run.record.participants)[1:]
    appendix = [*who, leaderboard_view(run, decision), *further_views(run), ranks_view(run), *groups]
    sections = [
        Section("Methods"),
        *(Section(heading, [text], level=2) for heading, text in methods_sections(run).items()),
        Section("Results", views=_main_views(run, decision)),
        Section("References", citations(run)),
        Section("Appendix", views=[*appendix, tripod_view(run, decision.has_model)]),
        *[Section("Notes on the data", points=list(run.notes), level=2)] * bool(run.notes),
        Section("Repeating this run", [repeat_command(run)], level=2),
    ]
    lead = [data_in_brief(run), f"Which model? {decision.sentence}", f"Which metric? {decision.which_metric}"]
    lead += filter(None, [decision.focus_sentence])
    return word_file(
        f"Predicting {run.recipe.roles.label} in {run.recipe.source.name}", lead, sections, run.titles
    )


def by_day_report(days: ByDay) -> bytes:
    run = next(iter(days.runs.values()))
    views = [by_day_view(days, scorer) for scorer in dict.fromkeys([run.usual_scorer, *run.reported])]
    notes = [f"As of {time}: {' '.join(day.record.attrition)}" for time, day in days.runs.items()]
    return _rendered(
        views, run.titles, title=f"{run.recipe.source.name}, by day", notes=notes, citations=citations(run)
    )


def comparison_report(comparison: Comparison, script: str = "") -> bytes:
    title = "Feature selection metrics across data sets"
    return _rendered(
        comparison_views(comparison),
        comparison.titles,
        title=title,
        notes=comparison.notes,
        script=script,
        citations=[PAPER_CITATION],
    )


def _rendered(views: Sequence[View], titles: Titles, **values: Any) -> bytes:
    sections = [
        {
            "view": view,
            "chart": _chart_html(view),
            "headings": list(worded := in_words(view.table, titles)),
            "rows": _rows(worded, view.marks),
            "csv": b64encode(csv_bytes(view.table)).decode(),
            "tex": b64encode(latex_table(view.table, view.marks, titles).encode()).decode(),
        }
        for view in views
    ]
    optional = dict.fromkeys(
        ("lead", "decision", "spread", "metrics", "methods", "command", "before_appendix", "script")
    )
    return (
        _template()
        .render(sections=sections, plotly=get_plotlyjs, version=__version__, **optional | values)
        .encode()
    )


def _chart_html(view: View) -> str | None:
    if view.figure is None:
        return None
    config = svg_download(view.name) | {"displayModeBar": True}
    # As a dict, since Plotly would check the whole template again for each figure.
    chart = view.figure.to_dict()
    chart["layout"]["template"] = _white_template()
    return pio.to_html(
        chart, config, full_html=False, include_plotlyjs=False, validate=False, div_id=f"chart-{view.name}"
    )


@cache
def _white_template() -> dict[str, Any]:
    return pio.templates["plotly_white"].to_plotly_json()


def _rows(table: pd.DataFrame, marks: pd.DataFrame | None) -> list[list[tuple[str, str]]]:
    """Each cell's text and mark."""
    marked = np.full(table.shape, "") if marks is None else marks.to_numpy()
    return [
        list(zip(map(cell_text, row), own, strict=True))
        for row, own in zip(table.to_numpy(object), marked.tolist(), strict=True)
    ]


@cache
def _template() -> Any:
    environment = Environment(
        loader=PackageLoader("fsmetrics", "reporting"), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html")
