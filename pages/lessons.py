import streamlit as st

from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.state import address, remember
from fsmetrics.dashboard.widgets.filters import choice, set_choice
from fsmetrics.dashboard.widgets.live import live_runs
from fsmetrics.dashboard.widgets.views import show_chart, show_lead, show_table_controls
from fsmetrics.lessons import LESSONS
from fsmetrics.lessons.terms import terms_in
from fsmetrics.reporting.charts.style import chart_words

CHART_HEIGHT = 310
"""With it, the control, the chart and the moral fit a projector's 720 lines together."""


def explain_terms(text: str, but_not_in: str = "") -> None:
    if terms := terms_in(text, but_not_in):
        st.caption("  \n".join(f"**{term.name}:** {as_text(term.meaning)}" for term in terms))


st.title("Lessons", anchor=False)
titles = {name: f"{number}. {lesson.topic}" for number, (name, lesson) in enumerate(LESSONS.items(), 1)}
# The address holds a lesson's place in this order, so a link keeps its lesson.
in_address = [*list(LESSONS)[1:], "selection"]
name = choice(
    "Lesson",
    in_address,
    titles.__getitem__,
    usual="selection",
    shown=list(LESSONS),
    widget=st.pills,
    required=True,
    label_visibility="collapsed",
)
lesson, control, revealed = LESSONS[name], LESSONS[name].control, f"{name}-revealed" in address()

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
    st.markdown(f"##### {as_text(question := lesson.question_at(value))}", anchors=False)
    explain_terms(asked := f"{lesson.topic} {control.label} {question}")
    guess = choice("Your guess", lesson.guesses, key=f"{name} guess", optional=True, widget=st.pills)
    if not revealed and st.button("Find out", type="primary", icon=":material/play_arrow:"):
        remember(**{f"{name}-revealed": "1"})
        st.rerun()
    if revealed and st.button("Hide the answer", icon=":material/visibility_off:"):
        remember(**{f"{name}-revealed": None})
        set_choice(f"{name} guess", None)
        st.rerun()
with answering:
    if not revealed:
        st.caption("Guess first. The answer is then computed on a simulated class, and follows the slider.")
    elif done := live_runs(lesson.recipes(value, 0)):
        found = lesson.explain(list(done.values()), value)
        guessed = f"You guessed: {guess.lower()}. " if guess else ""
        st.info(as_text(f"{guessed}Here the answer is: {lesson.guesses[found.answer].lower()}."))
        show_lead(found.view.sentence)
        show_chart(found.view, CHART_HEIGHT)
        st.markdown(as_text(found.moral))
        explain_terms(f"{found.view.sentence} {found.moral} {chart_words(found.view.figure)}", asked)
        show_table_controls(found.view)
