"""A run's methods paragraph and its citations, from its own record."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fsmetrics.discovery.settings import DiscoveryOptions
from fsmetrics.engine.baselines import FROM_NUMBER, REFERENCES, STEADIEST
from fsmetrics.engine.references import LEAF_ROWS, STUDY_TREES
from fsmetrics.engine.search.strategies import STRATEGIES
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import counted, joined
from fsmetrics.kernels.protocol import TREES
from fsmetrics.recipe.record import LEAVERS_INCLUDED
from fsmetrics.reporting.wording import threshold_text
from fsmetrics.results.comparison.differences import setting_text
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.record import ClassifierRecord
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import WIDENING
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.metrics import OF_CAPACITY
from fsmetrics.scoring.outcome import INTERVAL
from fsmetrics.spec import settings_of
from fsmetrics.tables.grouping import FEWEST_STUDENTS

ABROCA_CITATION = (
    "Gardner, J., Brooks, C. and Baker, R. (2019). Evaluating the fairness of predictive student models through "
    "slicing analysis. Learning Analytics and Knowledge."
)


def group_sentences(run: Run) -> list[str]:
    sentences = []
    if run.recipe.settings.capacity is not None or set(OF_CAPACITY) & set(run.scored):
        sentences.append(
            f"Capacity was the {run.capacity_share:.1%} of rows with the highest probabilities, with rows tied at "
            "the cut counted in proportion."
        )
    if run.sliced:
        columns = (f"{item.record.by} ({item.record.permutations} permutations)" for item in run.sliced)
        tested = "Gaps in bias and in mean absolute error were tested by permuting students' groups."
        if run.outcome.is_binary:
            tested = (
                "Gaps in recall and in false alarms, and ABROCA (Gardner, Brooks and Baker, 2019), were tested by "
                "permuting students' groups within each label."
            )
        sentences.append(
            f"The outer predictions were sliced by {joined(columns)}, with groups of under {FEWEST_STUDENTS} "
            f"students merged or left out. {tested} For each column, the largest "
            "standardised gap held the level at 5% over all measures, pairs of groups and choices of model."
        )
    return sentences


PAPER_CITATION = (
    "Sanyal, D., Bosch, N. and Paquette, L. (2020). Feature selection metrics: similarities, differences, and "
    "characteristics of the selected models. Educational Data Mining."
)
_SMOTE = (
    "Each training set was oversampled to equal classes with SMOTE (Chawla et al., 2002) on the "
    "candidate's own features"
)
_IMBALANCE = {
    "smote": f"{_SMOTE}.",
    "smote-corrected": f"{_SMOTE}, and probabilities were then shifted back to the training base rate; "
    "decisions used the unshifted ones.",
    "weights": "The two classes were weighted equally in training.",
    "none": "Class imbalance was left as it is.",
}
_ONE_ERROR = (
    "Each search kept its smallest subset whose inner score was within one standard error, over the inner "
    "folds, of its best."
)
_LEVELS = (
    "Each model predicted the level's place as a number. A cumulative logit with parallel slopes, fitted to its "
    "inner-fold predictions, turned that into probabilities, and the predicted level was their median."
)
_CAUSES = (
    "To separate the causes of the differences, we repeated the selection with and without SMOTE at a threshold of "
    "0.5, at the base rate and at a tuned one, and scored each selection under all three."
)
_OF_TREES = ("rf", "boosting")
_TOLD = {
    *("classifiers", "metrics", "averaging", "grid", "imbalance", "repeats", "seed", "outer_folds"),
    *("inner_folds", "patience", "force", "window", "search", "stop", "max_features", "tune", "test_on"),
    *("leave_out", "judges", "aim", "margin", "groups", "capacity", "rivals", "screen", "threshold"),
    *("cost_ratio", "define", "explain"),
}
"""The settings that the paragraph has a sentence for. It lists any other that isn't at its default."""


def methods_paragraph(run: Run) -> str:
    record, settings = run.record, run.recipe.settings
    classifiers = (_described(name, record.classifiers[name]) for name in run.classifiers)
    judges = joined(run.titles.of(run.judges)) if settings.judges else "each of those metrics"
    has_students = bool(run.recipe.roles.student)
    unit = "student" if has_students else "row"
    sentences = [
        f"We compared {counted(len(run.metrics), 'feature selection metric')} "
        f"({joined(run.titles.of(run.metrics))}) "
        f"with fsmetrics {record.software['fsmetrics']}, following Sanyal, Bosch and Paquette (2020).",
        *record.attrition,
        *_reading_sentences(run),
        *[LEAVERS_INCLUDED] * run.recipe.may_include_leavers,
        *([] if has_students else ["No student column was named, so rows were taken to be independent."]),
        f"The data had {record.rows:,} rows{f' from {record.students:,} students' * has_students} and "
        f"{counted(len(run.features), 'candidate feature')}. " + _outcome_sentence(run),
        f"{record.split_method}, with {counted(settings.repeats, 'repeat')} (seed {settings.seed}). "
        "Scores, the base rate and the intervals are those of the tested rows."
        if record.split_method
        else f"We used nested cross-validation, split by {unit}, with {run.fold_count} outer and "
        f"{settings.inner_folds} inner folds and {counted(settings.repeats, 'repeat')} (seed {settings.seed}).",
        *([_discovery_sentence(run.recipe.discovery)] if run.recipe.discovery else []),
        "Within each training set, missing numbers were filled with the median and features were standardised.",
        *[_IMBALANCE[settings.imbalance]] * run.outcome.is_binary,
        f"The {'classifiers' if run.outcome.is_binary else 'models'} were: {'; '.join(classifiers)}.",
        *_probability_sentences(run),
        *([_screen_sentence(settings)] if settings.screen else []),
        f"For each grid point, {STRATEGIES[settings.search].method(settings.candidate, settings.patience)}.",
        *([f"Every subset started from {joined(settings.force)}."] if settings.force else []),
        *(
            [f"No subset of more than {settings.max_features} features was kept."]
            if settings.max_features
            else []
        ),
        *([_ONE_ERROR] if settings.stop == "one-se" else []),
        "The chosen subset and grid point were refitted on the outer training set, and scored on its test rows.",
        *([_rivals_sentence(run)] if record.rivals else []),
        *(_reference_sentences(run) if record.references else ()),
        f"Scores were {joined(f'{name}-averaged ({AVERAGINGS[name]})' for name in settings.averaging)}.",
        f"Selection metrics were ranked from 0 by their outer scores on {judges}, and ties shared their average rank.",
        "Calibration was measured as CAL (Caruana and Niculescu-Mizil, 2004) over sliding windows of "
        f"{settings.window} rows, after rows with tied predictions were given their mean label.",
    ]
    if run.resamples is not None:
        sentences += _decision_sentences(run, len(run.resamples.cal), unit)
    sentences += group_sentences(run)
    for name, item in settings_of(Settings).items():
        if name not in _TOLD and (value := getattr(settings, name)) != item.default:
            sentences.append(f"The setting '{item.title}' was {setting_text(value)}.")
    return " ".join(sentences)


def _outcome_sentence(run: Run) -> str:
    rule, among = run.record.label_rule, " in the tested rows" * (run.tested_rows < run.record.rows)
    if run.outcome.is_binary:
        return f"A row was positive when: {rule} (base rate {run.base_rate:.3f}{among})."
    labels = run.arrays.labels
    if run.outcome.levels:
        counts = np.bincount(labels.astype(int), minlength=len(run.outcome.levels))
        counts = np.bincount(labels.astype(int), minlength=len(run.outcome.levels))
        return f"The outcome was {rule} ({joined(f'{n:,}' for n in counts)} rows{among})."
    return f"The outcome was {rule} (mean {labels.mean():.4g} and standard deviation {labels.std(ddof=1):.4g}{among})."


def _reference_sentences(run: Run) -> list[str]:
    kind, loss = ("logistic ", "log loss") if run.outcome.is_binary else ("", "squared error")
    return [
        f"On the same folds, without resampling, we fitted reference models to all features: a ridge {kind}regression, "
        f"one with linear splines and indicators of missing values, a lasso (their penalties tuned by {loss} on the "
        f"inner folds), a forest of {STUDY_TREES} trees with at least {LEAF_ROWS} rows in a leaf, the average of the "
        "ridge and the forest, and a blend of ridge, splines and forest with weights of "
        f"{joined(map(str, REFERENCES[STEADIEST].shares.values()))}.",
        *["One more learnt the uncut number by ridge and splines, and was then calibrated to the label."]
        * (FROM_NUMBER in run.record.references),
        "Small models were projections of the ridge onto 1 or more features (Piironen, Paasiniemi and Vehtari, 2020), "
        "chosen within each training set.",
    ]


def _discovery_sentence(discovery: DiscoveryOptions) -> str:
    past = ", from earlier rows only" if discovery.past_only else ""
    kept = (
        f"the best {discovery.keep}"
        if discovery.winners == "k-best"
        else f"the {discovery.keep} that added most"
    )
    known = f" Only {joined(discovery.known)} counted as known beforehand." if discovery.known else ""
    attempts = (
        f" Rows with the same {joined(discovery.attempt)} were one attempt." if discovery.attempt else ""
    )
    return (
        "Features were discovered from the log inside each outer training set (Arnold et al., 2006), in "
        f"{counted(discovery.rounds, 'round')} that each kept {kept}{past}.{known}{attempts}"
    )


def _probability_sentences(run: Run) -> list[str]:
    if run.outcome.levels:
        return [_LEVELS]
    if not run.outcome.is_binary:
        return [f"{INTERVAL:.0%} prediction intervals came from the quantiles of the inner folds' residuals."]
    settings = run.recipe.settings
    scaled = [
        n for n in run.classifiers if n in ("svm", "linear-svm") and not run.record.classifiers[n].is_own
    ]
    platt = "A support vector machine's probabilities came from Platt scaling of held-out decision values."
    return [
        *[platt] * bool(scaled),
        f"A row was predicted positive when its probability was above {threshold_text(settings)}.",
        *(
            f"The metric {name} was {formula}, with a division by 0 taken as 0."
            for name, formula in settings.define.items()
        ),
        *[f"A false negative cost {settings.cost_ratio or 0:g} times as much as a false positive."]
        * bool(settings.cost_ratio),
        *[_CAUSES] * settings.explain,
    ]


def _decision_sentences(run: Run, draws: int, unit: str) -> list[str]:
    settings, found = run.recipe.settings, decision_of(run).recommended
    folds = (
        "the variance over the repeats" if settings.repeats > 1 else "as much again for the choice of folds"
    )
    intervals = (
        f"Intervals are 1.96 standard errors either side. The variance is that of {draws} paired bootstrap resamples "
        f"of {unit}s, without refitting (times {WIDENING} for a mean rank or CAL), plus {folds}."
    )
    if found is None:
        return [intervals, "No model was recommended, as none was shown to beat chance."]
    rule = (
        f"A model was recommended by its {found.aim.quantity}; among models within {settings.margin:g} of "
        f"{run.outcome.quality_title} and "
        "not significantly different, the one with the fewest features was preferred."
    )
    if found.is_steady:
        recalibrated = ", after any logistic recalibration on inner-fold predictions" * run.outcome.is_binary
        rule = (
            f"A model was recommended by its {found.aim.quantity}{recalibrated}: we kept a default "
            "chosen beforehand unless another was significantly better (one-sided "
            "5%, with Bonferroni's correction)."
        )
    correction = (
        "Its expected score was corrected for that choice by the bootstrap of Tsamardinos, Greasidou and Borboudakis "
        "(2018), and capped at its own cross-validated score."
    )
    return [intervals, rule, correction]


def _screen_sentence(settings: Settings) -> str:
    return (
        f"Searches were offered at most {counted(settings.screen or 0, settings.candidate)}: those most correlated "
        "with the label in each outer training set."
    )


def _rivals_sentence(run: Run) -> str:
    rivals = (
        f"{rival.title[0].lower()}{rival.title[1:]} ({_tuning(rival.grid)})"
        for rival in run.record.rivals.values()
    )
    return f"For comparison, we also fitted {joined(rivals)}, tuned by AUC on the same inner folds."


def _tuning(grid: Sequence[Mapping[str, Any]]) -> str:
    values = {key: list(dict.fromkeys(str(point[key]) for point in grid)) for key in grid[0]}
    return ", ".join(
        f"{key} {'in' if len(tried) > 1 else '='} {'/'.join(tried)}" for key, tried in values.items()
    )


def _described(name: str, classifier: ClassifierRecord) -> str:
    tuning = _tuning(classifier.grid)
    trees = (
        f"{TREES} trees"
        if name in _OF_TREES and not classifier.is_own and "n_estimators" not in classifier.grid[0]
        else ""
    )
    details = ", ".join(filter(None, (trees, tuning)))
    return classifier.title + (f" ({details})" if details else "")


def citations(run: Run) -> list[str]:
    used_smote = run.recipe.settings.imbalance.startswith("smote")
    works = {
        PAPER_CITATION: True,
        ABROCA_CITATION: run.sliced and run.outcome.is_binary,
        (search := STRATEGIES[run.recipe.settings.search].citation): search,
        "Arnold, A., Scheines, R. and Beck, J. E. (2006). Feature discovery in the context of educational data "
        "mining: an inductive approach. AAAI Workshop on Educational Data Mining.": run.recipe.discovery,
        "Caruana, R. and Niculescu-Mizil, A. (2004). Data mining in metric space: an empirical analysis of "
        "supervised learning performance criteria. Knowledge Discovery and Data Mining, 69–78.": True,
        "Chawla, N. V., Bowyer, K. W., Hall, L. O. and Kegelmeyer, W. P. (2002). SMOTE: synthetic minority "
        "over-sampling technique. Journal of Artificial Intelligence Research, 16, 321–357.": used_smote,
        "Nogueira, S., Sechidis, K. and Brown, G. (2018). On the stability of feature selection algorithms. "
        "Journal of Machine Learning Research, 18, 1–54.": True,
        "Piironen, J., Paasiniemi, M. and Vehtari, A. (2020). Projective inference in high-dimensional problems: "
        "prediction and feature selection. Electronic Journal of Statistics, 14.": run.record.references,
        "Tsamardinos, I., Greasidou, E. and Borboudakis, G. (2018). Bootstrapping the out-of-sample predictions for "
        "efficient and accurate cross-validation. Machine Learning, 107, 1895–1922.": run.resamples,
    }
    return [work for work, used in works.items() if used]


def _reading_sentences(run: Run) -> list[str]:
    readings, unused = [source.reading for source in run.recipe.sources], run.recipe.roles.exclude
    codes = {
        name: own for reading in readings for name, own in reading.missing_in.items() if name not in unused
    }
    everywhere = dict.fromkeys(code for reading in readings for code in reading.missing)
    missing = [*everywhere, *(f"{joined(own)} in '{name}'" for name, own in codes.items())]
    kinds = {name: kind for reading in readings for name, kind in reading.kinds.items() if name not in unused}
    categories = [f"'{name}'" for name, kind in kinds.items() if kind == "category"]
    return [
        *([f"We read these values as missing: {'; '.join(missing)}."] if missing else []),
        *([f"We treated {joined(categories)} as categorical."] if categories else []),
    ]
