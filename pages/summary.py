import streamlit as st

from fsmetrics.dashboard.forms.fit import fit_button
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.navigation import link
from fsmetrics.dashboard.widgets.results import chosen_decision, open_run
from fsmetrics.dashboard.widgets.views import show_lead, show_view
from fsmetrics.reporting.charts.style import svg_download
from fsmetrics.reporting.views.ranks import ranks_view
from fsmetrics.reporting.views.verdict import verdict_view
from fsmetrics.results.recommendation.sentences import RULE, headline, qualifications
from fsmetrics.results.uncertainty.spread import SPREAD_EXPLAINED

CHART_HEIGHT = 290

shown = open_run("Which metric?")
run = shown.run
if run.resamples is None:
    show_view(ranks_view(run), run.titles, titled=False)
    link("leaderboard", "The leaderboard so far", False)
    st.stop()

st.html("<style>[data-testid=stMainBlockContainer] { padding-bottom: 0 !important }</style>")
with st.container(horizontal=True, vertical_alignment="bottom"):
    decision = chosen_decision(run)
    if run.notes:
        with st.popover(f"Notes ({len(run.notes)})", icon=":material/info:", type="tertiary"):
            st.markdown("\n".join(f"- {as_text(note)}" for note in run.notes))
found, recommended = decision.verdict, decision.recommended
model, metric = st.columns([9, 11])
with model.container(border=True):
    st.subheader(as_text(f"Use {decision.title}" if recommended else "No model to recommend"), anchor=False)
    if recommended is not None:
        show_lead(decision.expectation)
    st.markdown(as_text(decision.reason))
    st.caption(
        "AUC is how often a model ranks a positive row above a negative one: 0.5 is a coin toss, and 1 is perfect. "
        "'Selected by' names the metric that picks the model's features."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        fit_button(shown, decision)
        link("leaderboard", "Its features, and all the models" if recommended else "All the models", False)
with metric, st.container(gap="xsmall"):
    show_lead(headline(found))
    st.caption(as_text(f"{qualifications(found)} {found.aim.meaning}"), help=f"{RULE}\n\n{SPREAD_EXPLAINED}")
    if (view := verdict_view(found, decision.aim)).figure is not None:
        chart = view.figure.update_layout(height=CHART_HEIGHT, margin_t=0, showlegend=False, yaxis_title=None)
        st.plotly_chart(chart, config=svg_download(view.name), key=f"chart-{view.name}", alt=view.title)
