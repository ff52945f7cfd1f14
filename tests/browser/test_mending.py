"""A gradebook is put right by the buttons that its notes offer."""

from playwright.sync_api import expect

from tests.reading.samples import EXPORTS


def test_one_click_applies_each_remedy(server, visit):
    teacher = visit(server, "data").upload("Upload a table", EXPORTS / "gradebook.csv")
    teacher.sees("The start of 61 rows").press("Read 'EX', 'Needs Grading' as missing")
    teacher.sees("Read 6 cells written as").press("Skip the rows with 'Student, Test'")
    teacher.sees("The start of 60 rows").open("data").sees("The start of 60 rows").sees("Read 6 cells")
    expect(teacher.main).not_to_contain_text("Numbers are mixed")

    teacher.upload("Upload a table", EXPORTS / "two-skill-steps.txt").sees("hold several values")
    teacher.press("Keep the first of the values joined by '~~'").sees("Only the first of the values")
