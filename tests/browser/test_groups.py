import pandas as pd

from fsmetrics import load_run, read_table
from fsmetrics.storage.run_file import EXAMPLE_PATH


def test_groups_are_added_to_the_example_and_a_capacity_is_tried(server, visit):
    example = load_run(EXAMPLE_PATH)
    ages = read_table(example.recipe.source.name)["age"]
    user = visit(server, "groups?run=example").choose("Column", "male").press("Add these groups")
    user.sees("gap by 'male'")
    user.choose("Column", "age").choose("Groups", "Bands that I choose").enter("Bands start at", "19, 20")
    user.press("Add these groups").sees("gap by 'age:19:20'")
    assert f"under 19 ({(ages < 19).sum()})" in user.text

    stored = load_run(user.parameter("run"))
    assert stored.settings["groups"] == ["male", "age:19:20"]
    pd.testing.assert_frame_equal(stored.predictions, example.predictions)

    assert "These figures are for" not in user.text  # they are those of the recommended model itself
    user.press("Whom to flag").press("Capacity").sees("flags the highest 10%")
    user.choose("Staff can contact", "A fixed number").enter("Students", 50).sees(
        "Contact 50 of the 856 students"
    )
