import streamlit as st

from fsmetrics.dashboard.forms.fit import fit_buttons
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.navigation import link
from fsmetrics.dashboard.widgets.focus import aim_controls, margin_control
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_chart, show_lead, show_view
from fsmetrics.errors import listed
from fsmetrics.reporting.views.answers import offered_models, which_metric_view, which_model_view
from fsmetrics.reporting.views.ranks import ranks_view
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.uncertainty.spread import SPREAD_EXPLAINED

shown = open_run("Summary")
run = shown.run
if run.resamples is None:
    show_view(ranks_view(run), run.titles, titled=False)
    st.stop()
with st.container(horizontal=True, vertical_alignment="bottom"):
    aim_controls(run)
    if run.notes:
        with st.popover(f"Notes ({len(run.notes)})", icon=":material/info:", type="tertiary"):
            st.markdown("\n".join(f"- {as_text(note)}" for note in run.notes))
decision = decision_of(run)
metric, model = which_metric_view(decision), which_model_view(decision)
left, right = st.columns(2, border=True)
with left, st.container(gap="xsmall"):
    st.subheader(metric.title, anchor=False)
    show_lead(metric.answer)
    if metric.figure is not None:
        metric.figure.update_layout(margin_t=0, showlegend=False, yaxis_title=None)
        metric.figure.update_traces(visible=False, selector={"name": "One repeat"})
    show_chart(metric, 60 + 28 * len(run.metrics), scrolls=False)
    st.write(as_text(metric.caveat))
    with st.expander("How this was decided"):
        st.write(as_text(f"{metric.caption} {SPREAD_EXPLAINED}"))
with right, st.container(gap="xsmall"):
    st.subheader(model.title, anchor=False)
    show_lead(decision.which_model)
    if decision.recommended:
        st.write(as_text(f"{decision.expectation} {decision.cost_sentence}"))
    if model.figure is not None:
        show_chart(model, scrolls=False)
    st.write(as_text(decision.focus_sentence))
    with st.container(horizontal=True, vertical_alignment="center"):
        if offered_models(decision):
            fit_buttons(shown)
        link("models", "All the models", False)
    if decision.recommended and decision.recommended.row.kind == "reference":
        st.caption("The run tried this standard model, beside those that you chose.")
    if decision.small is not None:
        usual = run.feature_titles.of(run.record.references[decision.small.classifier].usual)
        st.caption(as_text(f"The small model usually keeps {listed(usual)}."))
    if decision.recommended:
        with st.expander("Why this model"):
            st.write(as_text(model.caption))
            margin_control(run)
