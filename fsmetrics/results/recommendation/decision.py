"""How a run ends: every aim's verdict, and one recommendation."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fsmetrics.arrays import Ints
from fsmetrics.engine.baselines import size_of_small
from fsmetrics.errors import counted
from fsmetrics.records import Document, plain_json
from fsmetrics.results.costs import ExpectedCost
from fsmetrics.results.recommendation.aims import aim_names, aim_of
from fsmetrics.results.recommendation.leaderboard import ACCURATE, ModelRow
from fsmetrics.results.recommendation.rule import (
    FEWEST_OF_A_CLASS,
    ExpectedScore,
    Recommendation,
    recommend,
    smallest_within,
)
from fsmetrics.results.recommendation.sentences import (
    NOTHING_BEATS_CHANCE,
    caveats,
    expected_sentence,
    flaw_text,
    in_turn,
    metric_advice,
    reason,
    row_title,
    verdict_sentence,
)
from fsmetrics.results.recommendation.verdict import Verdict, Verdicts, verdicts_of
from fsmetrics.results.run import CHOICE, Run
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.results.uncertainty.spread import rarer_students
from fsmetrics.scoring.decision_rule import BY_COST, cost_threshold
from fsmetrics.scoring.metrics import COST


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

    @cached_property
    def small(self) -> ModelRow | None:
        """The small model to offer beside the most accurate one."""
        found = self.recommended
        return smallest_within(self.evidence, found.row) if found and found.is_steady else None

    @property
    def which_metric(self) -> str:
        return metric_advice(self.verdict, self.recommended.row if self.recommended else None)

    @property
    def which_model(self) -> str:
        if self.recommended is None:
            return self.reason
        if self.small is None:
            return f"Recommended: {self.title}."
        features, margin = counted(size_of_small(self.small.classifier), "feature"), self.evidence.margin
        return (
            f"Recommended: {self.title}. A small model of {features} comes within {margin:g} of its "
            f"{self.verdict.quality}."
        )

    @property
    def title(self) -> str:
        return "No model" if self.recommended is None else row_title(self.run, self.recommended.row)

    @property
    def reason(self) -> str:
        if rarer_students(self.run) < FEWEST_OF_A_CLASS and not self.run.outcome.is_binary:
            return f"No model is recommended: it takes {2 * FEWEST_OF_A_CLASS} tested students to judge one. Add more."
        if (students := rarer_students(self.run)) < FEWEST_OF_A_CLASS:
            return (
                f"No model is recommended: the rarer class has {counted(students, 'tested student')}, and it takes "
                f"{FEWEST_OF_A_CLASS} to judge one. Add more students, or choose a less rare outcome."
            )
        if self.recommended is None:
            return NOTHING_BEATS_CHANCE
        text, asked = reason(self.run, self.recommended), aim_of(self.run, self.aim)
        if self.aim != ACCURATE and self.recommended.aim is aim_of(self.run, ACCURATE):
            return f"No search beats chance, so this is the most accurate model. {text}"
        if asked.title != self.recommended.aim.title:
            return f"The {asked.quantity} is undefined for this run, so this is the all-round choice. {text}"
        return text

    @property
    def expectation(self) -> str:
        return expected_sentence(self.expected, self.aim, self.run)

    @property
    def cost(self) -> ExpectedCost | None:
        """Of the recommended model, in a run with a cost ratio."""
        if (ratio := self.run.recipe.settings.cost_ratio) is None or self.recommended is None:
            return None
        return ExpectedCost(ratio, self.run.base_rate, *self.expected[COST])

    @property
    def cost_sentence(self) -> str:
        if self.cost is None:
            return ""
        rule = f"Flag a row whose probability is above {cost_threshold(self.cost.ratio):.3g}."
        return in_turn(rule * (self.run.recipe.settings.threshold == BY_COST), self.cost.sentence())

    @property
    def sentence(self) -> str:
        if self.recommended is None:
            return self.reason
        small = self.which_model.removeprefix(named := f"Recommended: {self.title}.").strip()
        return in_turn(
            named,
            self.reason,
            caveats(self.recommended, self.verdict.quality),
            self.expectation,
            self.cost_sentence,
            small,
        )

    def _small_described(self) -> Document | None:
        if self.small is None:
            return None
        figures = self.evidence.board.sizes.loc[self.evidence.board.rows.index(self.small)]
        return {name: getattr(self.small, name) for name in (*CHOICE, "kind")} | {
            "n_features": int(figures["n_features"]),
            **{name: float(figures[name]) for name in self.evidence.board.size_scores},
            "features": json.loads(figures["features"]),
        }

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
                "small": self._small_described(),
                "which_metric": self.which_metric,
                "expected": {name: item.score for name, item in self.expected.items()},
                "expected_interval": {name: [item.low, item.high] for name, item in self.expected.items()},
                "sentence": self.sentence,
                **(
                    {}
                    if (cost := self.cost) is None
                    else {"cost": cost._asdict() | {"flag_all": cost.flag_all, "flag_none": cost.flag_none}}
                ),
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
        "reasons": {
            name: flaw_text(flaw, found.aucs[name], found.quality) for name, flaw in found.ruled_out.items()
        },
    }
