from playwright.sync_api import expect

from fsmetrics.service.manager import RunManager
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.storage.workspace import Workspace
from tests.samples import quick_run


def test_a_confirmation_names_its_item_and_never_passes_to_the_next(server, visit):
    workspace, content = Workspace(), run_bytes(quick_run(metrics=["auc"]))
    for name in ("first", "second", "third"):
        workspace.save_upload(f"{name}.csv", f"{name},b\n1,2\n".encode())
        RunManager(workspace).store(content, f"{name} run", None)
    user = visit(server, "runs")
    for ask, named, confirm, remaining in (
        ("Delete data set", "Delete 'third.csv'", "Delete it all for good", workspace.uploads),
        ("Delete", "Delete 'third run'", "Delete this run for good", workspace.entries),
    ):
        user.press(ask)
        expect(user.page.get_by_test_id("stPopoverBody").filter(visible=True)).to_contain_text(named)
        button = user.page.get_by_role("button", name=confirm).filter(visible=True)
        place = button.bounding_box()
        user.press(confirm)
        expect(button).to_have_count(0, timeout=10_000)
        user.page.mouse.click(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
        user.page.keyboard.press("Escape")
        user.settle()
        assert [item.name[:5] for item in remaining()] == ["secon", "first"]
