import streamlit as st

from fsmetrics.dashboard.shell.messages import as_text, show_glossary
from fsmetrics.dashboard.shell.state import address, remember
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.live import live_runs
from fsmetrics.dashboard.widgets.views import show_chart, show_lead, show_table_controls
from fsmetrics.lessons import LESSONS
from fsmetrics.scoring.metrics import PAPER_METRICS

CHART_HEIGHT = 310
"""With it, the control, the chart and the moral fit a projector's 720 lines together."""

st.title("Lessons", anchor=False)
titles = {name: f"{number}. {lesson.topic}" for number, (name, lesson) in enumerate(LESSONS.items(), 1)}
name = choice(
    "Lesson", list(LESSONS), titles.__getitem__, widget=st.pills, required=True, label_visibility="collapsed"
)
lesson, control = LESSONS[name], LESSONS[name].control
asking, answering = st.columns([1, 2], gap="medium")

with asking, st.container(border=True):
    # First in its column, so that nothing that it changes can move it.
    value = choice(
        control.label,
        control.values,
        control.form.format,
        f"{name} control",
        control.usual,
        widget=st.select_slider,
    )
    st.markdown(f"##### {as_text(lesson.question_at(value))}", anchors=False)
    guess = choice("Your guess", lesson.guesses, key=f"{name} guess", optional=True, widget=st.pills)
    if f"{name}-revealed" not in address() and st.button(
        "Find out", type="primary", icon=":material/play_arrow:"
    ):
        remember(**{f"{name}-revealed": "1"})
        st.rerun()
    verdict = st.container()

with answering:
    if f"{name}-revealed" not in address():
        st.caption("Guess first. The answer is then computed on a simulated class, and follows the slider.")
    elif done := live_runs(lesson.recipes(value, 0)):
        found = lesson.explain(list(done.values()))
        guessed = f"You guessed: {guess.lower()}. " if guess else ""
        verdict.info(as_text(f"{guessed}Here the answer is: {lesson.guesses[found.answer].lower()}."))
        show_lead(found.view.sentence)
        show_chart(found.view, CHART_HEIGHT)
        st.markdown(as_text(found.moral))
        show_table_controls(found.view)
show_glossary(PAPER_METRICS)
