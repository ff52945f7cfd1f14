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
    expected_of_choice,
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
    run: Run
    evidence: Verdicts
    aim: str
    recommended: Recommendation | None
    """None if nothing beats chance."""
    expected: dict[str, ExpectedScore]
    """For each evaluation metric, AUC and RMSE."""
    picks: Ints
    """The leaderboard's row that each of the bootstrap's draws would recommend."""

    @cached_property
    def focus(self) -> ModelRow:
        """The model that views describe: the user's, or else the recommended one, or else the best search."""
        own = (row for row in self.evidence.board.rows if row[:3] == self.run.focus)
        return next(own, self.recommended.row if self.recommended else self.best_search)

    @cached_property
    def best_search(self) -> ModelRow:
        board, found = self.evidence.board, self.recommended
        if found is None:
            return board.rows[int(board.overall_rank.values[board.is_choice].argmin())]
        return found.row if found.row.kind == "search" else found.leader

    @property
    def search_in_focus(self) -> ModelRow:
        """For the views that only a search has."""
        return self.focus if self.focus.kind == "search" else self.best_search

    @property
    def follows_advice(self) -> bool:
        return self.recommended is not None and self.focus == self.recommended.row

    @property
    def has_model(self) -> bool:
        """Whether there is one to report: a recommended one, or the user's own choice."""
        return self.recommended is not None or self.run.focus is not None

    @cached_property
    def expected_in_focus(self) -> dict[str, ExpectedScore]:
        return self.expected if self.follows_advice else expected_of_choice(self.run, *self.focus[:3])

    @property
    def focus_sentence(self) -> str:
        """Empty unless the user chose another model than the recommended one."""
        if self.follows_advice or not self.has_model:
            return ""
        expectation = expected_sentence(self.expected_in_focus, self.aim, self.run)
        return f"You chose: {row_title(self.run, self.focus)}. {expectation}"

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
        return self.reason if self.recommended is None else f"Recommended: {self.title}."

    @property
    def small_sentence(self) -> str:
        if self.small is None:
            return ""
        features, margin = counted(size_of_small(self.small.classifier), "feature"), self.evidence.margin
        return f"A small model of {features} comes within {margin:g} of its {self.verdict.quality}."

    @property
    def title(self) -> str:
        return "No model" if self.recommended is None else row_title(self.run, self.recommended.row)

    @property
    def reason(self) -> str:
        if rarer_students(self.run) < FEWEST_OF_A_CLASS and not self.run.outcome.is_binary:
            return (
                f"No model is recommended: it takes {2 * FEWEST_OF_A_CLASS} tested students to evaluate "
                "one. Add more."
            )
        if (students := rarer_students(self.run)) < FEWEST_OF_A_CLASS:
            return (
                f"No model is recommended: the rarer class has {counted(students, 'tested student')}, and it takes "
                f"{FEWEST_OF_A_CLASS} to evaluate one. Add more students, or choose a less rare outcome."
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
        doubts = caveats(self.recommended, self.verdict.quality)
        return in_turn(
            self.which_model, self.expectation, self.cost_sentence, self.small_sentence, self.reason, doubts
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
    evidence, aim = verdicts_of(run := with_bootstrap(run), margin), aim or run.recipe.settings.aim
    if aim not in evidence.recommendations:
        evidence.recommendations[aim] = recommend(evidence, aim)
    return Decision(run, evidence, aim, *evidence.recommendations[aim])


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
