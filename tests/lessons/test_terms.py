from fsmetrics import paths
from fsmetrics.lessons.terms import TERMS, terms_in


def test_a_term_is_explained_where_it_first_appears_and_not_again():
    question, answer = "How much will it flag, by recall?", "It flags all, so its precision is low."
    assert [term.name for term in terms_in(question)] == ["Flag", "Recall"]
    assert [term.name for term in terms_in(answer, question)] == ["Precision"]
    assert terms_in("A logistic model is calibrated") == []


def test_the_glossary_has_every_term():
    glossary = (paths.ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    assert [term.name for term in TERMS if f"| {term.name} |" not in glossary] == []
