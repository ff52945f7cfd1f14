"""A doubt about the data, as a record that each front end can show in its own way."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from fsmetrics.errors import InputError, Remedy

HEADINGS = {"mended": "What we changed", "question": "What we need to know", "note": "Worth knowing"}


@dataclass(frozen=True)
class Finding:
    """We mend what a careful analyst would mend unasked, and ask where the result depends on the answer.

    A note is for what leaves the result right.
    """

    state: Literal["mended", "question", "note"]
    columns: tuple[str, ...]
    cause: str
    """A sentence that names the columns."""
    advice: str = ""
    """What was done or could be, in words that suit any front end."""
    remedies: tuple[Remedy, ...] = ()
    """What undoes a mend, or a question's answers."""
    mend: Remedy | None = None
    """The change to the recipe, if the mend is one."""

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".strip()


def those(findings: Iterable[Finding], state: str) -> list[Finding]:
    return [finding for finding in findings if finding.state == state]


def ask(findings: Iterable[Finding]) -> None:
    """Stop, if any is a question."""
    if questions := those(findings, "question"):
        answers = (remedy for question in questions for remedy in question.remedies)
        raise InputError(" ".join(map(str, questions)), *answers)
