"""Verdicts and recommendations in words. Nothing is computed here."""

from collections.abc import Collection, Mapping

import numpy as np

from fsmetrics.errors import counted, joined
from fsmetrics.results.recommendation.aims import AIMS, aim_of
from fsmetrics.results.recommendation.leaderboard import ACCURATE, ALL_ROUND, ModelRow
from fsmetrics.results.recommendation.rule import ExpectedScore, Recommendation
from fsmetrics.results.recommendation.verdict import Flaw, Verdict
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.scoring.metrics import COST

_RULE = (
    "A metric wins only if it is significantly better than every other. It is clearly behind if it is significantly "
    "worse than the better half, allowing for the many comparisons. For any aim but all-round, it is ruled out if its "
    "{quality} is clearly behind, or not clearly above chance."
)
NOTHING_BEATS_CHANCE = (
    "No model clearly beats chance on these data, so none is recommended. "
    "More students or better features may help."
)
_MOST_NAMED = 4
_FLAWS = {"chance": "not clearly above chance", "behind": "clearly behind"}


def rule_of(found: Verdict) -> str:
    return _RULE.format(quality=found.quality)


def an(quality: str) -> str:
    return f"{'an' if quality == 'AUC' else 'a'} {quality}"


def agreeing(names: Collection[object], one: str, several: str) -> str:
    return one if len(names) == 1 else several


def named(titles: Titles, names: Collection[str], noun: str = "metric") -> str:
    """A long list becomes a count."""
    return joined(titles.of(names)) if len(names) <= _MOST_NAMED else counted(len(names), noun)


def in_turn(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def verdict_sentence(found: Verdict) -> str:
    return in_turn(headline(found), qualifications(found))


def qualifications(found: Verdict) -> str:
    flaws = "" if found.case == "chance" else ruled_out_sentence(found)
    return in_turn(_auc_caution(found), _behind(found), flaws, dissent(found))


def headline(found: Verdict) -> str:
    aim, titles = found.aim, found.titles
    if found.case == "undefined":
        return f"No clear winner: the {aim.quantity} is undefined for this run."
    if found.case == "one-metric":
        return "This run has one metric, so there is nothing to choose between."
    if found.leader is None:
        return "No winner: no metric's models are clearly above chance."
    leaders = (found.leader, *found.tied)
    lead = f"{aim.best} ({found.value(found.leader):{aim.number_format}})"
    lead += " of those not ruled out" if found.ruled_out else ""
    if found.case == "winner":
        if len(found.ruled_out) == len(found.aucs) - 1:
            return f"{titles[found.leader]} wins, as the only metric that is not ruled out."
        return f"{titles[found.leader]} has {lead}, and is significantly better than every other metric."
    opening = f"No clear winner: {named(titles, leaders)} {agreeing(leaders, 'has', 'tie for')} {lead}"
    if found.case == "chance":
        return f"{opening}, but {agreeing(leaders, 'its', 'their')} models are not clearly above chance."
    return f"{opening}. {_contenders(found, titles[found.leader])}"


def _contenders(found: Verdict, leader: str) -> str:
    within = f"within {found.margin:g} of {found.quality}"
    if found.case == "equal":
        group = named(found.titles, found.contenders, "other")
        group = f"{leader}{' and' if len(found.contenders) not in range(2, _MOST_NAMED + 1) else ','} {group}"
        return f"{group} are as good as each other, {within}."
    unsure = [name for name in found.contenders if name not in found.equals]
    who = f"{named(found.titles, unsure, 'other')} {agreeing(unsure, 'is', 'are')}"
    text = f"There are too few students to tell whether {who} as good as {leader}"
    if found.case == "unmeasured":
        text = f"This run can't measure sampling variation here, so it can't tell whether {who} as good as {leader}"
    if found.equals:
        text += (
            f"; {named(found.titles, found.equals, 'other')} {agreeing(found.equals, 'is', 'are')}, {within}"
        )
    return f"{text}."


def _auc_caution(found: Verdict) -> str:
    if found.leader is None or found.case == "chance" or found.aim is AIMS[ALL_ROUND]:
        return ""
    own, best = found.aucs[found.leader], max(found.aucs.values())
    if not best - own > max(found.margin, 0.01):
        return ""
    return (
        f"The models selected by {found.titles[found.leader]} have {an(found.quality)} of only {own:.2f}, "
        f"against {best:.2f} for the best."
    )


def _behind(found: Verdict) -> str:
    if not found.behind:
        return ""
    return f"{joined(found.titles.of(found.behind))} {agreeing(found.behind, 'is', 'are')} clearly behind."


def flaw_text(flaw: Flaw, auc: float, quality: str) -> str:
    return f"Its {quality} of {auc:.2f} is {_FLAWS[flaw]}."


def ruled_out_sentence(found: Verdict) -> str:
    sentences = []
    for flaw, words in _FLAWS.items():
        if names := [name for name, own in found.ruled_out.items() if own == flaw]:
            aucs = [found.aucs[name] for name in names]
            span = " to ".join(dict.fromkeys(f"{end:.2f}" for end in (min(aucs), max(aucs))))
            sentences.append(
                f"{named(found.titles, names)} {agreeing(names, 'is', 'are')} ruled out: "
                f"{agreeing(names, 'its', 'their')} {found.quality} ({span}) is {words}."
            )
    return " ".join(sentences)


def dissent(found: Verdict) -> str:
    leaders = [f"For {found.titles[name]}, {in_brief(part)}." for name, part in found.dissenting.items()]
    spared = [
        f"{found.titles[metric]} is not significantly worse for {joined(found.titles.of(classifiers))}."
        for metric, classifiers in found.spared.items()
    ]
    return in_turn("The best metric depends on the classifier." * bool(leaders), *leaders, *spared)


def strength_of_lead(found: Verdict) -> str:
    """Follows any sentence that names the leader."""
    if found.case == "winner":
        return f"{found.titles[found.leader or '']} is significantly better than every other metric."
    if found.case == "chance":
        return "But no leading model is clearly above chance, so there is no winner."
    if not found.contenders:
        return ""
    others = named(found.titles, found.contenders, "other")
    return f"There is no clear winner: {others} {agreeing(found.contenders, 'is', 'are')} not significantly worse."


def in_brief(found: Verdict) -> str:
    if found.leader is None:
        return "no metric competes"
    if found.winner:
        return f"{found.titles[found.winner]} wins"
    leaders = (found.leader, *found.tied)
    return f"{named(found.titles, leaders)} {agreeing(leaders, 'leads', 'tie')}"


def row_title(run: Run, row: ModelRow) -> str:
    return row.title + (
        f" ({run.titles[row.averaging]})" if len(run.averagings) > 1 and not row.is_reference else ""
    )


def reason(run: Run, found: Recommendation) -> str:
    """The aim's own figure comes first."""
    aim, leader = (
        found.aim,
        f"{row_title(run, found.leader)} ({found.leader_value:{found.aim.number_format}})",
    )
    quantity = "mean rank over the evaluation metrics" if aim is AIMS[ALL_ROUND] else aim.quantity
    figure = f"Its {quantity} is {found.value:{aim.number_format}}"
    if found.is_steady:
        is_usual = found.ground == "steadiest"
        others = (
            "No other model is significantly better"
            if is_usual
            else "It does better here than the default model"
        )
        skill = (
            f", {found.skill:.0%} less than if everyone were given the "
            f"{'base rate' if run.outcome.is_binary else 'mean'}"
        )
        return f"{figure}{skill if aim is aim_of(run, ACCURATE) else ' for each row'}. {others}."
    if found.ground == "beats-the-searches":
        is_whole = found.n_features >= len(run.features) and found.row.classifier not in ("lasso", "filter")
        unpaid = " Selecting features did not pay." * is_whole
        return f"{figure}, which is better than the best search: {leader}.{unpaid}"
    if found.ground == "fewest-features":
        form = ".1f" if found.leader_features - found.n_features >= 0.1 else ".2f"
        return (
            f"{figure}, not significantly different from the best: {leader}. It keeps fewer features "
            f"({found.n_features:{form}} against {found.leader_features:{form}})."
        )
    if found.competing == 1:
        return f"{figure}. No other search competes."
    ties = f", tied with {counted(found.tied, 'other')}" * bool(found.tied)
    return (
        f"{figure}, the {'lowest' if aim.lower_is_better else 'highest'} of {found.competing} searches{ties}."
    )


def caveats(found: Recommendation, quality: str) -> str:
    lost = found.most_lost is not None and found.most_lost >= 5e-4
    return in_turn(
        f"Another model's {quality} could be up to {found.most_lost:.3f} higher." if lost else "",
        f"{found.runs_ahead.title} scores better for this aim, but not significantly."
        if found.runs_ahead
        else "",
    )


def metric_advice(found: Verdict, recommended: ModelRow | None) -> str:
    """One line that can stand beside the recommended model."""
    if found.leader is None or found.case in ("undefined", "one-metric", "chance"):
        return headline(found)
    titles, best = found.titles, (found.leader, *found.contenders)
    avoided = list(dict.fromkeys([*found.ruled_out, *found.behind]))
    if recommended and recommended.kind == "search" and recommended.metric not in best:
        return (
            f"For the recommended model, select features by {titles[recommended.metric]}. "
            f"On average over the classifiers, {titles[found.leader]} does best."
        )
    are_many = len(best) > _MOST_NAMED
    return in_turn(
        f"Select features by {titles[found.leader] if are_many else joined(titles.of(best), 'or')}.",
        f"Avoid {joined(titles.of(avoided))}." if 0 < len(avoided) <= _MOST_NAMED else "",
        f"By {found.aim.quantity}, {len(best) - 1} other metrics are not significantly worse than "
        f"{titles[found.leader]}." * are_many,
    )


def expected_sentence(expected: Mapping[str, ExpectedScore], aim: str, run: Run) -> str:
    """Of the outcome's quality, and of the aim if that is another evaluation metric. Marks and levels add
    their usual second."""
    outcome, titles = run.outcome, run.titles

    def figures(item: ExpectedScore) -> str:
        return f"{item.score:.2f} (95% confidence interval {item.low:.2f} to {item.high:.2f})"

    if np.isnan(expected[outcome.quality].score):
        return (
            f"There are too few students{' of one class' * outcome.is_binary} to say what "
            f"{outcome.quality_title} to expect."
        )
    text = f"On new students like these, expect {an(outcome.quality_title)} of {figures(expected[outcome.quality])}"
    aim = aim if aim in expected or outcome.is_binary else outcome.reported[1]
    if aim not in (outcome.quality, COST) and aim in expected and np.isfinite(expected[aim].score):
        text += f". Expect {titles[aim]} to be {figures(expected[aim])}"
        text += ": that is about how far a prediction misses" * (
            aim in ("rmse", "mae") and not outcome.is_binary
        )
    return f"{text}."
