import streamlit as st

from fsmetrics.dashboard.forms.fit import fit_buttons
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.navigation import link
from fsmetrics.dashboard.widgets.results import chosen_decision, open_run
from fsmetrics.dashboard.widgets.views import show_chart, show_lead, show_table, show_view
from fsmetrics.errors import listed
from fsmetrics.reporting.views.answers import offered_models, size_views, which_metric_view, which_model_view
from fsmetrics.reporting.views.ranks import ranks_view
from fsmetrics.results.uncertainty.spread import SPREAD_EXPLAINED

CHART_HEIGHT = 270

shown = open_run("Summary")
run = shown.run
if run.resamples is None:
    show_view(ranks_view(run), run.titles, titled=False)
    link("leaderboard", "The leaderboard so far", False)
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    decision = chosen_decision(run)
    if run.notes:
        with st.popover(f"Notes ({len(run.notes)})", icon=":material/info:", type="tertiary"):
            st.markdown("\n".join(f"- {as_text(note)}" for note in run.notes))

metric, model, offered = which_metric_view(decision), which_model_view(decision), offered_models(decision)
left, right = st.columns(2, border=True)
with left, st.container(gap="xsmall"):
    st.subheader(metric.title, anchor=False)
    show_lead(metric.sentence)
    if metric.figure is not None:
        metric.figure.update_layout(margin_t=0, showlegend=False, yaxis_title=None)
    show_chart(metric, CHART_HEIGHT + 40)
    with st.expander("How this was decided"):
        st.write(as_text(f"{metric.caption} {SPREAD_EXPLAINED}"))
with right, st.container(gap="xsmall"):
    st.subheader(model.title, anchor=False)
    show_lead(model.sentence)
    if decision.cost_sentence:
        st.write(as_text(decision.cost_sentence))
    if offered:
        show_table(
            model.table.drop(columns="model").assign(
                n_features=model.table["n_features"].map("{:.3g}".format)
            )
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if offered:
            fit_buttons(shown, list(offered.values()))
        link("leaderboard", "All the models", False)
    for view in size_views(decision) if offered else ():
        show_chart(view, CHART_HEIGHT)
    if decision.small is not None:
        usual = run.record.references[decision.small.classifier].usual
        st.caption(as_text(f"The small model's usual features: {listed(usual)}."))
    if offered:
        with st.expander("Why this model, and what to expect"):
            st.write(as_text(model.caption))
