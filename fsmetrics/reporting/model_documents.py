"""HTML that needs no script: a model's card, its check, and what a notebook shows."""

from base64 import b64encode
from collections.abc import Sequence

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from fsmetrics.deployment.evaluation import Checked
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.reporting.charts.picture import png_of
from fsmetrics.reporting.latex import cell_text, latex_table
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.views.model_card import card_notes, card_sections, warnings_about
from fsmetrics.reporting.views.model_check import check_view, checked_curves, checked_group_views, drift_view
from fsmetrics.reporting.views.view import Section, View
from fsmetrics.reporting.word import is_word, word_file
from fsmetrics.reporting.wording import in_words


def card_html(saved: SavedModel, whole: bool = True) -> str:
    """Unless `whole`, a part to put in a notebook."""
    lead = f"{saved.sentence} {saved.flagging_sentence()}"
    return _rendered(
        "Model card", lead, warnings_about(saved), card_sections(saved), card_notes(saved), whole
    )


def card_file(saved: SavedModel, name: str) -> bytes:
    """A Word file if its name says so, and else HTML."""
    if not is_word(name):
        return card_html(saved).encode()
    lead = [
        f"{saved.sentence} {saved.flagging_sentence()}",
        *(f"Warning: {text}" for text in warnings_about(saved)),
    ]
    notes = [Section("Notes", points=card_notes(saved))] * bool(card_notes(saved))
    return word_file("Model card", lead, [*card_sections(saved), *notes])


def card_tables(saved: SavedModel) -> dict[str, bytes]:
    views = [view for section in card_sections(saved) for view in section.views]
    return {f"{view.name}.csv": csv_bytes(view.table) for view in views} | {
        f"{view.name}.tex": latex_table(view.table).encode() for view in views
    }


def check_html(checked: Checked, whole: bool = True) -> str:
    saved = checked.saved
    views = check_view(checked), *checked_curves(checked), drift_view(checked), *checked_group_views(checked)
    sections = [Section(view.title, views=[view]) for view in views]
    lead = f"{saved.sentence} {saved.flagging_sentence()}"
    return _rendered("A model, checked on new rows", lead, checked.warnings, sections, checked.notes, whole)


def notebook_html(
    title: str, lead: str, views: Sequence[View], notes: Sequence[str] = (), warnings: Sequence[str] = ()
) -> str:
    sections = [Section(view.title, views=[view]) for view in views]
    return _rendered(title, lead, warnings, sections, list(notes), whole=False)


def check_files(checked: Checked) -> dict[str, bytes]:
    tables = {
        "scores": checked.scores,
        "drift": checked.drift,
        "unscored": checked.unscored,
        **checked.by_group,
        **{view.name: view.table for view in checked_curves(checked)},
    }
    files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    return files | {"report.html": check_html(checked).encode()}


def _rendered(
    title: str, lead: str, warnings: Sequence[str], sections: list[Section], notes: list[str], whole: bool
) -> str:
    loader = PackageLoader("fsmetrics", "reporting")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    sections = [*sections, *([Section("Notes", points=notes)] if notes else [])]
    return environment.get_template("model_document.html").render(
        title=title,
        lead=lead,
        warnings=warnings,
        sections=sections,
        whole=whole,
        table_html=_table_html,
        picture=_picture,
    )


def _table_html(table: pd.DataFrame) -> str:
    texts = in_words(table).astype(object).map(cell_text)
    return texts.style.hide().format(escape="html").format_index(escape="html", axis=1).set_uuid("").to_html()


def _picture(view: View) -> str:
    return b64encode(png_of(view.figure)).decode()
