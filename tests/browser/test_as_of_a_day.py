from tests.discovery.logs import course


def test_a_teacher_predicts_on_two_days(server, visit, tmp_path):
    log, roster = course()
    log.to_csv(tmp_path / "log.csv", index=False)
    roster.assign(letter=roster["y"].map({0: "B", 1: "F"})).to_csv(tmp_path / "grades.csv", index=False)
    teacher = (
        visit(server, "discover")
        .upload("Upload a log", tmp_path / "log.csv")
        .sees("Reading options for log.csv")
    )
    teacher.expand("More tables").upload("Upload a gradebook", tmp_path / "grades.csv").sees(
        "Join grades.csv"
    )
    teacher.choose("Time column", "day").enter("Predict as of", 30).choose(
        "Outcome: the column to predict", "y"
    )
    teacher.choose("Who has already left?", "left").sees(
        f"left out {(roster['left'] <= 30).sum()} outcome rows"
    )
    teacher.expand("Plain names and units").enter("What is one row of the log?", "submission")
    teacher.expand("Your domain knowledge").enter("Rounds", 1)
    teacher.press("Discover").sees("Best left out, since they give the outcome away: 'letter'")
    teacher.press("Compare metrics on these features").sees("discovered again inside each outer fold")
    assert "gives the label away" not in teacher.text

    teacher.go("Data").press("Go on with that study").sees("discovered again inside each outer fold")
    teacher.press("Logistic regression").expand("Advanced settings").enter("Repeats", 1).enter(
        "Outer folds", 2
    )
    teacher.press("Start").finishes().go("Models").press("By day").sees("as of 30.")
    teacher.enter("Other days to predict on", "14, 30.0").press("Run these days").finishes().sees(
        "as of 14 and"
    )
