"""Blocks marked `sh` or `python` are run, in order, in an empty folder. Those marked `console` are not."""

import json
import re
import shlex
from unittest.mock import patch

import pytest
from sklearn.metrics import roc_auc_score

import fsmetrics
from fsmetrics import paths
from fsmetrics.cli import main
from fsmetrics.dashboard.shell.navigation import FORMER_ADDRESSES, PAGES
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.search.strategies import STRATEGIES
from fsmetrics.results.recommendation.aims import AIMS
from fsmetrics.scoring.metrics import METRICS

PAGES_OF_DOCS = [paths.ROOT / "README.md", *sorted((paths.ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page", [p for p in PAGES_OF_DOCS if blocks(p, "sh") or blocks(p, "python")], ids=lambda p: p.name
)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.csv").write_text("school,enrolled,score\n1,01/02/2024,-99\n2,03/04/2024,71\n")
    for line in (line for block in blocks(page, "sh") for line in block.splitlines()):
        monkeypatch.setattr("sys.argv", shlex.split(line))
        with pytest.raises(SystemExit) as ended:
            main()
        assert ended.value.code == 0, line
    # An example may add to the registries.
    with patch.dict(CLASSIFIERS), patch.dict(METRICS), patch.dict(STRATEGIES), patch.dict(AIMS):
        exec("\n".join(blocks(page, "python")), {"__name__": "example"})


@pytest.mark.slow
def test_the_notebook_runs_and_its_model_holds_on_the_new_students():
    cells = json.loads((paths.ROOT / "docs" / "example.ipynb").read_text(encoding="utf-8"))["cells"]
    names = {"__name__": "example"}
    exec("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"), names)
    new = names["new"]
    listed = names["model"].predict(new)
    assert listed["predicted"].sum() == 20 and roc_auc_score(new["struggled"], listed["probability"]) > 0.65


@pytest.mark.parametrize("page", PAGES_OF_DOCS, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_reference_names_the_whole_public_surface():
    reference = (paths.ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [
        name for name in fsmetrics.__all__ if f"| `{name}" not in reference or not getattr(fsmetrics, name)
    ] == []
    assert set(re.findall(r"`/([\w-]+)`", reference)) == {*PAGES, *FORMER_ADDRESSES} - {"start"}
