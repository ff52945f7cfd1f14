"""A model's card: what it is, what to expect of it, and where it shouldn't be used."""

from collections.abc import Sequence

import pandas as pd

from fsmetrics.deployment.expected import GroupReport, judges_of
from fsmetrics.deployment.saved import NEEDS_REFIT, Expected, SavedModel
from fsmetrics.engine.baselines import size_of_small
from fsmetrics.errors import counted, joined
from fsmetrics.kernels.split import IMBALANCE
from fsmetrics.recipe.record import LEAVERS_INCLUDED
from fsmetrics.reporting.views.validation import learning_views, participant_views, validation_views
from fsmetrics.reporting.views.view import Section, View
from fsmetrics.results.costs import ExpectedCost
from fsmetrics.results.groups.sliced import ERROR_FIGURES, FIGURES
from fsmetrics.results.recommendation.sentences import in_turn
from fsmetrics.scoring.metrics import COST
from fsmetrics.scoring.outcome import label_sentence

_FEW_STUDENTS = 200
_MOST_RANGES, _MOST_TERMS = 12, 10
_NO_EQUATION = (
    "This model is not linear, so it has no equation to print, and its file is its full specification. For an "
    "equation, fit a small model, the ridge or the lasso."
)


def card_sections(saved: SavedModel) -> list[Section]:
    expected, training, outcome = saved.expected, saved.record.training, saved.outcome
    scores = [expected_view(saved, expected)] if expected else []
    groups = group_report_views(expected.groups if expected else (), "On the held-out rows.")
    equation = [] if (table := saved.equation) is None else [_equation_view(saved, table)]
    further = [
        *validation_views(expected.validation if expected else None, outcome),
        *learning_views(training.learning_curve if training else None, outcome),
        *participant_views(training.participants if training else None, saved.titles),
    ]
    return [
        Section("The data", [_data_sentence(saved)]),
        Section("What to expect", [] if scores else [expected_sentence(saved)], views=scores),
        Section("Where it shouldn't be used", points=limits(saved)),
        Section("The features and their effects", views=[features_view(saved)]),
        Section("The equation", [] if equation else [_NO_EQUATION], views=equation),
        Section("Results by group", [] if groups else [_no_groups(saved)], views=groups),
        *(Section(view.title, views=[view]) for view in further),
    ]


def _equation_view(saved: SavedModel, table: pd.DataFrame) -> View:
    outcome, count = saved.outcome, len(saved.model.features)
    what = {
        "binary": "log odds of being positive",
        "marks": "prediction",
        "levels": "log odds of being above a level",
    }[outcome.kind]
    sentence = f"The {what} = the intercept, plus each feature times its coefficient."
    if count <= _MOST_TERMS and not outcome.levels:
        terms = (
            f" {'−' if row.coefficient < 0 else '+'} {abs(row.coefficient):.4g} × {row.feature}"
            for row in table[1:].itertuples()
        )
        sentence = f"The {what} = {table['coefficient'][0]:.4g}{''.join(terms)}."
    refits = saved.record.training.refits if saved.record.training and table["low"].notna().any() else None
    intervals = (
        "It has no intervals: they come from the resamples of a fit, and a recalibration outdates them."
    )
    if refits:
        intervals = (
            "The 95% confidence intervals, of the "
            f"{'coefficient' if outcome.kind == 'marks' else 'odds ratio'}, come from {refits.count} resamples of the "
            "students, each with the selection repeated. A resample that left a feature out counts as no effect."
        )
    caption = (
        f"Features are in their columns' own units: a level is 0 or 1, and a date is seconds since 1970. {intervals} "
        "A penalty draws the coefficients toward 0."
    )
    return View("coefficients", "The equation", sentence, None, table, caption)


def _data_sentence(saved: SavedModel) -> str:
    record, training = saved.record, saved.record.training
    rows = counted(record.rows, "row")
    if training is not None:
        whose = (
            f" of {counted(training.students, 'student')}" if saved.student else ", each taken as a student"
        )
        rows = f"{rows}{whose}, from {saved.recipe.source.name}"
    tuned = (
        joined(f"{name} = {value}" for name, value in record.hyperparameters.items())
        if record.hyperparameters
        else ""
    )
    searched = f"Features were selected by {record.metric_title} ({record.averaging})."
    return in_turn(
        f"{rows}. Of these, {record.base_rate:.1%} are positive: {record.label_rule}."
        if saved.outcome.is_binary
        else f"{rows}. {label_sentence(saved.outcome, record.label_rule)}",
        "" if saved.recipe.settings.only else searched,
        *(f"The metric '{name}' is {formula}." for name, formula in saved.recipe.settings.define.items()),
        f"Class imbalance was set to '{IMBALANCE[record.imbalance]}'." * (record.imbalance != "none"),
        "Its probabilities were recalibrated on cross-validated predictions."
        * bool(saved.model.recalibration),
        f"Hyperparameters: {tuned}." * bool(tuned),
        f"Fitted by fsmetrics {record.fsmetrics}.",
    )


def _no_groups(saved: SavedModel) -> str:
    remedy = "Fit it again" if saved.expected or not saved.record.training else "Check it on new rows"
    return f"It is not known whether it treats groups of students alike. {remedy}, with groups to compare."


def group_report_views(reports: Sequence[GroupReport], basis: str) -> list[View]:
    explained = (
        "Recall is the share of positive rows that are flagged, and the false positive rate that of "
        "negative ones."
    )
    figures: Sequence[str] = FIGURES
    if reports and "bias" in reports[0].figures:
        figures, explained = ERROR_FIGURES, "Bias is the predicted mean less the true one."
    return [
        View(
            f"groups-{number}",
            f"Results by {report.by}",
            report.sentence,
            None,
            report.table[["group", "rows", *figures]],
            " ".join([basis, *report.remarks, explained]),
        )
        for number, report in enumerate(reports, 1)
    ]


def features_view(saved: SavedModel) -> View:
    table, training = pd.DataFrame({"feature": saved.feature_texts}), saved.record.training
    if training is None:
        return View("features", "Features", "", None, table, "In the order chosen. Effects need a refit.")
    effects = [training.effects[name] for name in saved.record.chosen]
    table["from"], table["to"], table["effect"] = zip(
        *((e.start, e.end, e.change) for e in effects), strict=True
    )
    name, most = max(zip(saved.feature_texts, effects, strict=True), key=lambda pair: abs(pair[1].change))
    sentence = (
        f"The largest effect is that of '{name}': from {most.start} to {most.end}, the {saved.outcome.what} "
        f"{'rises' if most.change > 0 else 'falls'} by {abs(most.change):.2f} on average."
    )
    if is_whole := saved.recipe.settings.only and not size_of_small(saved.model.classifier):
        table = table.sort_values("effect", key=abs, ascending=False, kind="stable", ignore_index=True)
    caption = (
        f"{'The largest first' if is_whole else 'In the order chosen'}. An effect is the mean change in the "
        f"{saved.outcome.what} of a training row as that feature "
        "alone changes, as a rule from its lower to its upper quartile. It is an association, not a cause."
    )
    return View("features", "Features", sentence if abs(most.change) >= 0.005 else "", None, table, caption)


def expected_table(expected: Expected | None) -> pd.DataFrame:
    scores = dict(expected.scores) if expected else {}
    if expected and expected.validation:
        scores |= {name: own for name, own in expected.validation.scores.items() if name not in scores}
    rows = [(name, s.value, s.low, s.high) for name, s in scores.items()]
    return pd.DataFrame(rows, columns=["judged_by", "expected", "low", "high"])


def expected_view(saved: SavedModel, expected: Expected) -> View:
    table = expected_table(expected)
    losses = [scorer.title for scorer in judges_of(saved.recipe.settings).values() if scorer.lower_is_better]
    redone = "recalibrating" if saved.record.recalibrated else "selecting and fitting"
    if saved.record.recalibrated:
        choosing = "Its features and their weights were never fitted to these students."
    elif expected.chosen_among is None:
        choosing = (
            "If it was picked as the best of several, they are optimistic: fit it from their run instead."
        )
    else:
        choosing = f"They are corrected for choosing it among a run's {expected.chosen_among} models."
    caption = (
        f"The scores come from holding out {expected.held_out}, and {redone} anew without those rows. "
        f"{choosing} The 95% confidence intervals cover which students were tested, and not a "
        "change of year or school. "
        f"Lower is better for {joined(losses, 'and')}."
    )
    caution = (
        "A card's intervals are cautious, so that they hold for small classes. The run's may be narrower."
    )
    sentence = in_turn(expected_sentence(saved), caution * bool(expected.chosen_among))
    return View("expected", "Expected scores", sentence, None, table, caption)


def expected_sentence(saved: SavedModel) -> str:
    if (expected := saved.expected) is None:
        inner = saved.record.inner_score
        optimistic = "" if inner is None else f" Its inner score of {inner:.3f} is optimistic."
        why = "too few students could be held out" if saved.record.training else "they need a refit"
        return f"It has no expected scores: {why}.{optimistic}"
    scores = expected.scores
    if not (outcome := saved.outcome).is_binary:
        named = [
            f"{outcome.metrics[name].title} {scores[name]}" for name in outcome.reported if name in scores
        ]
        return f"On new students like these, expect these scores: {joined(named)}."
    if not {"auc", "recall", "precision"} <= scores.keys():
        return "The held-out rows leave its AUC undefined."
    ratio, cost = saved.recipe.settings.cost_ratio, scores.get(COST)
    return in_turn(
        f"On new students like these, expect an AUC of {scores['auc'].in_words}. It should flag "
        f"{expected.predicted_rate:.0%} of the rows and find {scores['recall'].value:.0%} of the positive ones. "
        f"Of those flagged, {scores['precision'].value:.0%} should be positive.",
        ExpectedCost(ratio, saved.base_rate, cost.value, cost.low, cost.high).sentence()
        if ratio and cost
        else "",
    )


def warnings_about(saved: SavedModel) -> list[str]:
    """What anyone who uses the model must be told."""
    warnings = saved.chance_warnings + [LEAVERS_INCLUDED] * saved.recipe.may_include_leavers
    if "vectors" in saved.model.parameters:
        warnings.append(
            "This kind of model holds some training rows' values, so guard its file as you do the data."
        )
    return warnings


def limits(saved: SavedModel) -> list[str]:
    record, training = saved.record, saved.record.training
    points = [
        "To decide anything about a student by itself, such as a grade, a place or a sanction. "
        f"A {'flag' if saved.outcome.is_binary else 'prediction'} is a reason to take a closer look.",
        "For another school, course or year, until it has been checked on labelled rows from there.",
        "Before its features are known. If one is recorded only after the outcome, the expected scores don't hold.",
        "To learn what would help a student. Effects and reasons are associations.",
    ]
    for report in saved.expected.groups if saved.expected else ():
        if report.has_gap:
            points.append(
                f"Where all groups by '{report.by}' must be served alike: it shows a gap between them."
            )
    is_inflated = record.imbalance in ("smote", "weights") and not (
        saved.model.recalibration or saved.model.updates
    )
    if is_inflated and abs(record.base_rate - 0.5) > 0.05:
        side = "high" if record.base_rate < 0.5 else "low"
        points.append(
            f"To read a probability as a student's real chance. It was trained on equal classes, while "
            f"{record.base_rate:.1%} were positive, so its probabilities run {side}."
        )
    if training is not None:
        ranges = [
            f"{saved.titles[n]}, {s.range_text}" for n, s in training.summaries.items() if s.kind != "level"
        ]
        if ranges:
            some = f": {'; '.join(ranges)}" if len(ranges) <= _MOST_RANGES else ". A list marks such rows"
            points.append(f"Far outside the values that it was trained on{some}.")
        if training.students < _FEW_STUDENTS:
            points.append(
                f"Where small differences matter. It rests on {counted(training.students, 'student')}."
            )
    return points


def card_notes(saved: SavedModel) -> list[str]:
    return [*([] if saved.record.training else [NEEDS_REFIT]), *saved.record.notes]
