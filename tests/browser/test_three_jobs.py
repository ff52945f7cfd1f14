"""Three whole jobs, done as a new user would do them."""

import io
import re

import docx
import pandas as pd
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from fsmetrics import read_table
from fsmetrics.lessons import LESSONS


def test_a_teacher_gives_a_demo(server, visit):
    teacher = visit(server).press("Take a lesson")
    for name in ("marks", "seed"):
        number, lesson = list(LESSONS).index(name) + 1, LESSONS[name]
        teacher.press(f"{number}. {lesson.topic}").press(lesson.guesses[0]).press("Find out").sees(
            "You guessed"
        )
        expect(teacher.main.get_by_test_id("stPlotlyChart")).to_have_count(1)
        for shown in (teacher.main.get_by_test_id("stSlider"), teacher.main.get_by_test_id("stPlotlyChart")):
            box = shown.bounding_box()
            assert box["y"] > 0 and box["y"] + box["height"] < 720
    teacher.slide("Students", 1).sees("The 400 students")
    teacher.open(teacher.page.url).sees("The 400 students").sees("You guessed")

    teacher.press("Hide the answer").sees("Guess first").go("Models").press("Whom to flag").sees(
        "of 856 students"
    )
    at_one_half = int(re.search(r"flags (\d+) of", teacher.text)[1])
    teacher.slide("Flag a row when its probability is above", 10)
    expect(teacher.main).not_to_contain_text(f"flags {at_one_half} of")
    assert int(re.search(r"flags (\d+) of", teacher.text)[1]) < at_one_half
    teacher.go("Why").sees("For Recall, the").press("Two paths").sees("They part at step 1")


def test_a_researcher_goes_from_a_file_to_a_report(real_data, server, visit, tmp_path):
    table = read_table(real_data / "dropout" / "data.csv")
    table.iloc[:, -12:].to_csv(tmp_path / "data.csv", index=False)  # the last columns alone, for speed
    researcher = visit(server, "data").upload("Upload a table", tmp_path / "data.csv")
    researcher.sees("'Dropout', 'Enrolled', 'Graduate'").choose("Positive values", "Dropout").sees("0.321")
    researcher.press("Choose what to run").expand("Advanced settings").enter("Repeats", 1).enter(
        "Patience", 1
    )
    researcher.press("Logistic regression").enter("Outer folds", 2)
    researcher.enter("Name of the run", "Dropout study").press("Start").finishes().sees("What matters most")
    researcher.go("Across data sets").sees("p = 0.002")
    researcher.go("Export").expand("Methods, for a paper").sees("(1,421 of 4,424 students, 32.1%)")
    assert len(docx.Document(io.BytesIO(researcher.download("Download it for Word"))).inline_shapes) > 5
    (tmp_path / "shared.zip").write_bytes(researcher.download("Download the run"))
    (tmp_path / "report.html").write_bytes(researcher.download("Download the report"))
    researcher.go("Stored runs").upload(
        "A file from the Export page, or run.zip from an output folder", tmp_path / "shared.zip"
    )
    researcher.sees("What matters most").sees("4,424 rows")

    report = researcher.page
    researcher.context.set_offline(True)
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator("#command")).to_contain_text("--label Target --positive Dropout")
    expect(report.locator("#chart-ranks")).to_contain_text("Mean rank")
    with report.expect_download() as saved:
        report.locator("#chart-ranks .modebar-btn").first.click()
    assert saved.value.suggested_filename == "ranks.svg"


def test_an_analyst_goes_from_logs_to_a_scored_file(real_data, server, visit, tmp_path):
    oulad, tables = tmp_path, {}
    for name in ("studentAssessment", "assessments", "studentInfo"):
        table = pd.read_csv(real_data / "oulad" / f"{name}.csv", dtype=str, keep_default_na=False)
        # A tenth of the students, for speed.
        tables[name] = table[table["id_student"].str.endswith("7")] if "id_student" in table else table
        tables[name].to_csv(oulad / f"{name}.csv", index=False)
    results = tables["studentAssessment"].merge(tables["assessments"], on="id_assessment")
    logged = len(results.drop_duplicates(["id_student", "code_module", "code_presentation"]))
    analyst = visit(server, "discover")
    analyst.upload("Upload a log", oulad / "studentAssessment.csv").sees(
        "Reading options for studentAssessment.csv"
    )
    analyst.expand("More tables").upload("Upload a lookup", oulad / "assessments.csv").sees(
        "Join assessments.csv"
    )
    analyst.upload("Upload a gradebook", oulad / "studentInfo.csv").sees("Join studentInfo.csv")
    analyst.choose("Positive values", "Pass").choose("Positive values", "Distinction").sees(
        f"{len(tables['studentInfo']) - logged:,} rows of studentInfo.csv"
    )
    analyst.tick("Keep students who have no log row").expand("Your domain knowledge").enter(
        "Rounds", 1
    ).enter("Keep (k)", 3)
    analyst.press("Discover").sees("the best for 'final_result is")
    assert len(pd.read_csv(io.BytesIO(analyst.download("The enlarged table")))) == logged

    analyst.press("Compare metrics on these features").sees("discovered again inside each outer fold")
    analyst.press("Naive Bayes").expand("Advanced settings").enter("Patience", 1).enter(
        "Outer folds", 2
    ).enter("Inner folds", 2)
    analyst.enter("Repeats", 1)
    analyst.choose("Class imbalance", "Weigh the two classes equally").press("Start").finishes().sees(
        "What matters most"
    )

    analyst.go("Fit a model").press("Fit the model").sees("What to expect").go("List to act on")
    analyst.choose("Or choose a log to score", "studentAssessment.csv").expand("More tables")
    analyst.choose("Or choose a lookup", "assessments.csv").choose("Or choose a gradebook", "studentInfo.csv")
    analyst.press("Score it").sees(f"Scored {logged:,} rows")
    scores = pd.read_csv(io.BytesIO(analyst.download("Download the list")))
    truth = pd.read_csv(oulad / "studentInfo.csv").iloc[scores["row"]]
    assert (scores["id_student"].to_numpy() == truth["id_student"].to_numpy()).all()
    assert roc_auc_score(truth["final_result"].isin(["Pass", "Distinction"]), scores["probability"]) > 0.85
