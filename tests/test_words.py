"""What users read is in the field's words."""

import re

import pytest
from bs4 import BeautifulSoup

from fsmetrics import load_run
from fsmetrics.reporting.report import run_report
from fsmetrics.storage.run_file import EXAMPLE_PATH
from tests.test_docs import PAGES_OF_DOCS

OUR_OWN = re.compile(
    r"\b(judg\w+|jury|entrants?|contend\w+|rivals?|yardsticks?|luck\w*|flatter\w*|whiskers?|grid points?|levers?"
    r"|paces?|false-alarm rate|95% intervals?)\b",
    re.IGNORECASE,
)


@pytest.mark.parametrize("page", PAGES_OF_DOCS, ids=lambda page: page.name)
def test_the_manual(page):
    assert (
        OUR_OWN.findall(re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL))
        == []
    )


@pytest.mark.slow
def test_the_report():
    page = BeautifulSoup(run_report(load_run(EXAMPLE_PATH)), "html.parser")
    page.find(id="command").decompose()
    assert OUR_OWN.findall(text := page.body.get_text(" ")) == [] and "confidence interval" in text
