import streamlit as st

from fsmetrics.dashboard.glossary import show_glossary
from fsmetrics.dashboard.messages import as_text
from fsmetrics.dashboard.results import live_runs
from fsmetrics.dashboard.views import show_view
from fsmetrics.lessons import LESSONS

st.title("Lessons", anchor=False)
titles = {name: f"{number}. {lesson.topic}" for number, (name, lesson) in enumerate(LESSONS.items(), 1)}
name = st.pills(
    "Lesson",
    LESSONS,
    default=next(iter(LESSONS)),
    required=True,
    format_func=titles.__getitem__,
    key="lesson",
    label_visibility="collapsed",
    persist_state="session",
)
lesson, control = LESSONS[name], LESSONS[name].control

st.subheader(lesson.question, anchor=False)
with st.container(horizontal=True, vertical_alignment="center"):
    st.write("Guess first:")
    guess = st.pills(
        "Your guess",
        lesson.guesses,
        label_visibility="collapsed",
        key=f"guess-{name}",
        persist_state="session",
    )
    pressed = st.button("Find out", type="primary", icon=":material/play_arrow:")
if pressed:
    st.session_state[f"revealed-{name}"] = True
if not st.session_state.get(f"revealed-{name}"):
    st.caption("The answer is computed now, on a simulated class.")
    st.stop()

answer = st.container()
value = st.select_slider(
    f"Now play: {control.label}",
    control.values,
    control.usual,
    control.form.format,
    key=f"control-{name}",
    persist_state="session",
)
with answer:
    if done := live_runs(lesson.specs(value, 0)):
        finding = lesson.explain(list(done.values()))
        if guess is not None and value == control.usual:
            st.info(as_text(f"You guessed: {guess}. Here, the answer is: {lesson.guesses[finding.answer]}."))
        show_view(finding.view, titled=False)
        st.markdown(as_text(lesson.moral))
show_glossary(lesson.specs(value, 0)[0].settings.metrics)
