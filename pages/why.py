from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.forms.maps import base_rate_slider, show_maps, two_metrics
from fsmetrics.dashboard.forms.starting import button_with_estimate
from fsmetrics.dashboard.shell.loading import prepared
from fsmetrics.dashboard.shell.messages import as_text, show_glossary
from fsmetrics.dashboard.shell.state import manager, server_settings, workspace
from fsmetrics.dashboard.widgets.controls import metric_choice, place_choice
from fsmetrics.dashboard.widgets.filters import choice, number, part_choice
from fsmetrics.dashboard.widgets.focus import focus_control
from fsmetrics.dashboard.widgets.live import live_runs
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_lead, show_view
from fsmetrics.engine.search.protocol import MOST_CANDIDATES
from fsmetrics.engine.settings import CAUSE_RULES, of_metrics_alone
from fsmetrics.reporting.views.causes import RATE, RULE_TITLES, all_causes_view, causes_view
from fsmetrics.reporting.views.choice import model_in_focus
from fsmetrics.reporting.views.metric_map import best_points_sentence, curve_views, parting_views
from fsmetrics.reporting.views.path import (
    mark_row,
    parting_sentence,
    parting_step,
    path_chart,
    path_in_words,
    step_sentence,
)
from fsmetrics.reporting.views.view import View
from fsmetrics.results.causes import usual_rule
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run, with_causes
from fsmetrics.scoring.roc_space import MetricMap
from fsmetrics.service.manager import unlisted_id
from fsmetrics.storage.run_file import run_bytes

shown = open_run("Why", partial=False)
run = shown.run

_STARTS_UNASKED_SECONDS = 120


def with_its_causes() -> Run:
    """The page ends here until they are computed. The stored run then keeps them."""
    if run.cause_figures is not None:
        return run
    if shown.recipe is None:
        st.info(
            "This run came without its data, so the causes can't be computed here. Its author can add them."
        )
        st.stop()
    settings = of_metrics_alone(replace(shown.recipe.settings, explain=True, rivals=(), groups=()))
    recipe = replace(shown.recipe, settings=settings)
    expected = prepared(recipe).estimate(server_settings().workers)
    st.write(
        "To tell the causes apart, the features are selected again under other thresholds, with and without SMOTE."
    )
    is_under_way = workspace().run_folder(unlisted_id(recipe)).is_dir()
    if expected.seconds > _STARTS_UNASKED_SECONDS and not (
        is_under_way or button_with_estimate("Find the causes", expected)
    ):
        st.stop()
    if not (done := list(live_runs([recipe]).values())):
        st.stop()
    manager().replace_result(shown.id, run_bytes(with_causes(shown.stored, done[0].cause_figures)))
    st.rerun()


def show_causes() -> None:
    explained = with_its_causes()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = choice(
            "Features selected by", run.metrics, run.titles.__getitem__, "causes-metric", "recall"
        )
        rule = choice("Threshold", CAUSE_RULES, RULE_TITLES.__getitem__, "causes-rule", usual_rule(run))
        titles = Titles(run.titles | {RATE: "The share flagged", "": "All classifiers"})
        quantity = choice("Explain", [RATE, *run.scored], titles.__getitem__, "causes-of")
        classifier = choice("Classifier", ["", *run.classifiers], titles.__getitem__, "scope-classifier")
    view = causes_view(explained, metric, rule, quantity, classifier)
    show_view(view, run.titles, titled=False)
    show_view(replace(all_causes_view(explained, rule, quantity, classifier), caption=""), run.titles)


def show_map() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = model_in_focus(focus_control(run).run)
        metrics = two_metrics(run.recipe.settings.formula_metrics)
        base_rate = base_rate_slider(run.base_rate, "run-map-rate")
    views = curve_views([MetricMap(metric, base_rate, run.tested_rows) for metric in metrics], model.roc)
    show_maps(views, best_points_sentence(views))
    st.caption(
        as_text(
            f"The black curve is {model.title}, at every threshold, on unseen students. "
            f"Your own base rate is {run.base_rate:.0%}."
        )
    )


def show_two_paths() -> None:
    with st.container(horizontal=True):
        row = decision_of(run).search_in_focus
        classifier = choice(
            "Classifier", run.classifiers, run.titles.__getitem__, "model-classifier", row.classifier
        )
        model = {"classifier": classifier, "averaging": row.averaging} | place_choice(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metrics = [
            metric_choice(run, "First metric", "accuracy"),
            metric_choice(run, "Second metric", "recall" if "recall" in run.metrics else run.metrics[-1]),
        ]
        paths = [path_in_words(run, metric=metric, **model) for metric in metrics]
        last = max(1, *(int(path["step"].max()) for path in paths))
        step = number("Step", 0, last, min(3, last), 1)
    show_lead(f"{step_sentence(run.titles, paths[0], paths[1], step)} {parting_sentence(run.titles, *paths)}")
    room = max(map(len, paths))
    for side, (column, metric, path) in enumerate(zip(st.columns(2), metrics, paths, strict=True)):
        with column:
            taken = int((path["step"] <= step).sum())
            chart = path_chart(path, run.metric(metric), shown=taken, room=room, runners_up=False)
            if step in path["step"].to_numpy():
                mark_row(chart, taken - 1)
            show_view(View(f"path-{side + 1}", run.titles[metric], "", chart, path), run.titles, titled=False)
    st.caption(
        "The band marks the current step, a star the subset kept, and hollow dots the steps tried after it. Both "
        "searches see the same students, each with its own best hyperparameters."
    )
    if (parted := parting_step(*paths)) is None or not run.outcome.is_binary:
        return
    steps = [
        next(own for own in run.steps(metric=metric, **model) if own.step == parted) for metric in metrics
    ]
    if views := parting_views(run, metrics, steps):
        st.subheader(f"Why they part at step {parted}", anchor=False)
        show_maps(views, views[0].sentence)
        st.caption(
            f"The small dots are that step's best candidates, up to {MOST_CANDIDATES}, on the inner folds."
        )
    else:
        st.caption(
            "A map of where they part needs a metric of the four counts, such as F1, and a run of this release."
        )


parts = {"Causes": show_causes, "Map of a metric": show_map, "Two paths": show_two_paths}
parts[part_choice("Show", list(parts)) if run.outcome.is_binary else "Two paths"]()
show_glossary(run.metrics, run.recipe.settings)
