"""How a run ends: every aim's verdict, and one recommendation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fsmetrics.arrays import Ints
from fsmetrics.records import Document, plain_json
from fsmetrics.results.recommendation.aims import aim_names, aim_of
from fsmetrics.results.recommendation.rule import ExpectedScore, Recommendation, recommend
from fsmetrics.results.recommendation.sentences import (
    NOTHING_BEATS_CHANCE,
    expected_sentence,
    flaw_text,
    reason,
    row_title,
    verdict_sentence,
)
from fsmetrics.results.recommendation.verdict import Verdict, Verdicts, verdicts_of
from fsmetrics.results.run import CHOICE, Run
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap


@dataclass(frozen=True)
class Decision:
    evidence: Verdicts
    aim: str
    recommended: Recommendation | None
    """None if nothing beats chance."""
    expected: dict[str, ExpectedScore]
    """For each judge, AUC and RMSE."""
    picks: Ints
    """The leaderboard's row that each of the bootstrap's draws would recommend."""

    @property
    def run(self) -> Run:
        return self.evidence.run

    @cached_property
    def verdict(self) -> Verdict:
        return self.evidence.verdict(self.aim)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return {name: self.evidence.verdict(name) for name in aim_names(self.run.recipe)}

    @property
    def title(self) -> str:
        return "No model" if self.recommended is None else row_title(self.run, self.recommended.row)

    @property
    def reason(self) -> str:
        if self.recommended is None:
            return NOTHING_BEATS_CHANCE
        text, asked = reason(self.run, self.recommended), aim_of(self.run, self.aim)
        if asked.title != self.recommended.aim.title:
            return f"The {asked.quantity} is undefined for this run, so this is the all-round choice. {text}"
        return text

    @property
    def expectation(self) -> str:
        return expected_sentence(self.expected, self.aim, self.run.titles)

    @property
    def sentence(self) -> str:
        if self.recommended is None:
            return self.reason
        return f"Recommended: {self.title}. {self.reason} {self.expectation}"

    def document(self) -> Document:
        """What `verdict.json` holds."""
        recommended: dict[str, Any] | None = None
        if (found := self.recommended) is not None:
            recommended = {name: getattr(found.row, name) for name in (*CHOICE, "kind")}
            recommended |= {"reason": self.reason, "most_auc_lost": found.most_lost}
        return plain_json(
            {
                "aim": self.aim,
                "margin": self.evidence.margin,
                "aims": {name: _described(found) for name, found in self.verdicts.items()},
                "by_classifier": {
                    classifier: {
                        name: _described(found.parts.get(classifier, found))
                        for name, found in self.verdicts.items()
                    }
                    for classifier in self.run.classifiers
                },
                "recommended": recommended,
                "expected": {name: item.score for name, item in self.expected.items()},
                "expected_interval": {name: [item.low, item.high] for name, item in self.expected.items()},
                "sentence": self.sentence,
            }
        )


def decision_of(run: Run, aim: str | None = None, margin: float | None = None) -> Decision:
    """By default, for the run's own aim and margin."""
    evidence, aim = verdicts_of(with_bootstrap(run), margin), aim or run.recipe.settings.aim
    return Decision(evidence, aim, *recommend(evidence, aim))


def _described(found: Verdict) -> Document:
    return {
        "winner": found.winner,
        "leader": found.leader,
        "contenders": found.contenders,
        "behind": found.behind,
        "ruled_out": list(found.ruled_out),
        "sentence": verdict_sentence(found),
        "case": found.case,
        "tied": found.tied,
        "between": [name for name in found.aucs if found.standing(name) == "between"],
        "reasons": {name: flaw_text(flaw, found.aucs[name]) for name, flaw in found.ruled_out.items()},
    }
