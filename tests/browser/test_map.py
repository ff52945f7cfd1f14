"""The ways between pages, and what a reload keeps."""

from itertools import combinations

from playwright.sync_api import expect


def overlap(one, other):
    return all(
        min(one[start] + one[size], other[start] + other[size]) - max(one[start], other[start]) > 0.5
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_links_stand_apart_a_table_is_wide_and_a_reload_keeps_the_filters(server, visit):
    user = visit(server, "ranks")
    assert user.page.get_by_test_id("stSidebar").get_by_role("link").count() == 8
    for width in (800, 1280):
        user.page.set_viewport_size({"width": width, "height": 720})
        links = user.settle().page.get_by_test_id("stPageLink-NavLink").all()
        boxes = [link.bounding_box() for link in links]
        assert not any(overlap(*pair) for pair in combinations(boxes, 2))

    user.go("Why").press("Two paths").slide("Step", 1).sees("Step 4:").choose("Outer fold", "1")
    assert "Step 4:" in user.text  # though this fold's paths have another length

    user.go("Ranks").choose("Classifier", "Naive Bayes").go("Calibration").enter("Window size, in rows", 50)
    user.tick("Table")
    assert user.main.get_by_test_id("stDataFrame").first.bounding_box()["width"] > 900
    sentence = user.main.locator("strong").first.inner_text()
    user.go("Start").open(user.page.url).go("Calibration").press("How to read this")
    expect(user.page.get_by_text("a window of 50 rows")).to_be_visible()
    expect(user.main.get_by_role("combobox", name="Classifier")).to_have_value("Naive Bayes")
    assert user.main.locator("strong").first.inner_text() == sentence
