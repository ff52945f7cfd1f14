import docx
import numpy as np
import pandas as pd
import pytest

from fsmetrics import compare_metrics, fit_model, load_run
from fsmetrics.reporting.report import run_report
from tests.paper.conftest import QUICK, draw_learning_curves, known_class
from tests.samples import small_class


def test_the_methods_give_counts_exclusions_and_coding(study):
    table, run = study
    events = int(table["passed"].sum())
    for words in (
        "left out 4 rows",
        "496 rows from 496 students",
        f"({events} of 496 students, {events / 496:.1%})",
        "We excluded 'age'",
        "indicator",
    ):
        assert words in run.methods
    assert "setting" not in run.methods and run.methods.count("\n\n") == 3


def test_who_was_studied_is_counted_by_outcome(study):
    table, run = study
    assert run.views["flow"].table["count"].tolist() == [500, 4, 496, 496, 496]
    who, passed = run.views["participants"].table.set_index("Characteristic"), table[table["passed"] == 1]
    arts, positive = (passed["track"] == "arts"), f"Positive (n = {len(passed)})"
    assert who.loc["track: arts", positive] == f"{arts.sum()} ({arts.mean():.0%})"
    assert who.loc["prior", positive].startswith(f"{passed['prior'].median():.3g} (")
    assert who.loc["prior", "Missing"] == str(table["prior"][4:].isna().sum())


def test_nothing_is_shown_of_a_few_students():
    table = small_class().assign(track=["rare"] * 3 + ["usual"] * 117, passed=np.arange(120) % 15 == 0)
    who = fit_model(table, "passed", **QUICK).views["participants"].table
    assert set(who["Positive (n = 8)"]) == {"–"} and not who["Characteristic"].str.contains("rare").any()


def test_more_students_help_where_many_features_matter_a_little_and_not_where_two_do(monkeypatch):
    draw_learning_curves(monkeypatch)
    random = np.random.default_rng(0)
    wide = pd.DataFrame(random.normal(size=(600, 60))).add_prefix("x")
    wide = wide.assign(failed=1 * (wide.sum(axis=1) > 0), student=[f"s{n}" for n in range(600)])
    growing, level = (
        fit_model(own, "failed", classifier="ridge", **QUICK).views["learning-curve"]
        for own in (wide, known_class(4000))
    )
    assert (
        growing.sentence.startswith("More students would probably help")
        and growing.table["auc"].is_monotonic_increasing
    )
    assert level.sentence.startswith("More students would add little")
    assert level.table["students"].tolist() == pytest.approx([250, 500, 1000, 2000], abs=4)


def test_the_report_has_the_answer_first_and_opens_in_word(study, fsmetrics):
    run = study[1]
    page = run_report(run).decode()
    places = [
        page.index(f">{title}<")
        for title in (
            "The two answers",
            "Decision curve",
            "Methods",
            "Appendix",
            "Leaderboard",
            "The TRIPOD+AI checklist",
        )
    ]
    assert places == sorted(places)
    run.save("out")
    assert pd.read_csv("out/decision-curve.csv").to_numpy() == pytest.approx(
        run.views["decision-curve"].table.to_numpy()
    )
    assert load_run("out").views["model-stability"].sentence == run.views["model-stability"].sentence
    fsmetrics("report", "out", "--out", "paper.docx")
    word = docx.Document("paper.docx")
    texts = [paragraph.text for paragraph in word.paragraphs]
    assert set(run.methods.split("\n\n")) <= set(texts)
    assert len(word.inline_shapes) == sum(text.startswith("Figure ") for text in texts) >= 7
    cells = [[cell.text for cell in row.cells] for table in word.tables for row in table.rows]
    assert ["Rows analysed", "496"] in cells and [
        "19",
        "How students or the public had a say",
        "Only you",
    ] in cells


@pytest.mark.slow
def test_odd_names_stay_text_in_word(tmp_path):
    name = r"$\frac{ <b>&" + "\x0b."
    table = known_class().rename(columns={"mark": name}).assign(school=lambda t: [name, "b"] * 200)
    run = compare_metrics(
        table,
        "failed",
        classifiers="logreg",
        metrics="auc",
        leave_out="school",
        groups="school",
        repeats=1,
        **QUICK,
    )
    run.save_report(tmp_path / "paper.docx")
    assert any(
        r"$\frac{ <b>&" in cell.text
        for table in docx.Document(tmp_path / "paper.docx").tables
        for cell in table.column_cells(0)
    )
