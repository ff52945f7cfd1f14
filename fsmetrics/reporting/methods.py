"""A run's methods section and its citations, from its own record."""

from collections.abc import Iterator, Mapping, Sequence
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
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.sentences import in_turn, row_title
from fsmetrics.results.record import ClassifierRecord
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import WIDENING
from fsmetrics.scoring.metrics import OF_CAPACITY
from fsmetrics.scoring.outcome import INTERVAL
from fsmetrics.tables.grouping import FEWEST_STUDENTS
from fsmetrics.tables.sources import DATA_FRAME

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
    "none": "We did not resample or weight the classes.",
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
_MOST_NAMED = 30
_OF_TREES = ("rf", "boosting")
_AVERAGINGS = {"macro": "averaged over the folds", "micro": "pooled over the folds"}


def methods_sections(run: Run) -> dict[str, str]:
    """A paragraph under each heading."""
    parts = {
        "Data": _data,
        "Outcome and predictors": _variables,
        "Model development": _development,
        "Evaluation": _evaluation,
    }
    return {heading: in_turn(*sentences(run)) for heading, sentences in parts.items()}


def methods_text(run: Run) -> str:
    return "\n\n".join(methods_sections(run).values())


def _data(run: Run) -> Iterator[str]:
    record, names = (
        run.record,
        [source.name for source in run.recipe.sources if source.name != DATA_FRAME.name],
    )
    read = dict(record.participants.flow)["Rows read"] if record.participants else 0
    if names:
        yield f"The data came from {joined(names)}{f', with {read:,} rows' * (read > record.rows)}."
    yield from (sentence for sentence in record.attrition if not sentence.startswith("'"))
    if run.recipe.roles.student:
        yield f"We analysed {record.rows:,} rows from {record.students:,} students."
    else:
        yield f"We analysed {record.rows:,} rows, and took each to be a different student."
    yield from _reading_sentences(run)
    yield LEAVERS_INCLUDED * run.recipe.may_include_leavers


def _variables(run: Run) -> Iterator[str]:
    roles, record = run.recipe.roles, run.record
    yield _outcome_sentence(run)
    if names := [f"'{name}'" for name in roles.exclude[:_MOST_NAMED]]:
        names += [counted(len(roles.exclude) - len(names), "other column")] * (
            len(roles.exclude) > len(names)
        )
        yield f"We excluded {joined(names)} from the predictors."
    for sentence in (sentence for sentence in record.attrition if sentence.startswith("'")):
        columns, found, why = sentence.partition(": left out of the features, ")
        yield f"We excluded {columns}, {why}" if found else sentence
    if run.recipe.discovery:
        yield _discovery_sentence(run.recipe.discovery)
    if any("=" in name for name in run.features):
        pooled = f", after pooling all but the {roles.pool_levels} commonest" * bool(roles.pool_levels)
        yield f"Each level of a categorical predictor became an indicator, with missing as a level of its own{pooled}."
    yield f"The search had {counted(len(run.features), 'candidate feature')}."
    yield "Within each training set, missing numbers were filled with the median, and features were standardised."


def _development(run: Run) -> Iterator[str]:
    record, settings = run.record, run.recipe.settings
    models = joined(_described(name, record.classifiers[name]) for name in run.classifiers)
    yield (
        f"Following Sanyal, Bosch and Paquette (2020), we selected features for {models}, "
        f"{'once by each of ' * (len(run.metrics) > 1) or 'by '}{joined(run.titles.of(run.metrics))}."
    )
    yield _screen_sentence(settings) * bool(settings.screen)
    search = (
        STRATEGIES[settings.search]
        .method(settings.candidate, settings.patience)
        .replace("inner", "cross-validated")
    )
    is_tuned = any(len(record.classifiers[name].grid) > 1 for name in run.classifiers)
    yield (
        f"For each set of hyperparameters, {search}. The best-scoring set was kept."
        if is_tuned
        else f"{search[0].upper()}{search[1:]}."
    )
    yield "A category's levels were selected together." * settings.blocks
    yield f"Every subset started from {joined(settings.force)}." if settings.force else ""
    yield f"No subset of more than {settings.max_features} features was kept." * bool(settings.max_features)
    yield _ONE_ERROR * (settings.stop == "one-se")
    yield _IMBALANCE[settings.imbalance] * run.outcome.is_binary
    yield from _probability_sentences(run)
    if record.rivals:
        yield _rivals_sentence(run)
    if record.references:
        yield from _reference_sentences(run)


def _evaluation(run: Run) -> Iterator[str]:
    record, settings = run.record, run.recipe.settings
    unit, times = (
        "student" if run.recipe.roles.student else "row",
        f", repeated {settings.repeats} times" * (settings.repeats > 1),
    )
    if record.split_method:
        yield f"{record.split_method}{times}. All scores are those of the tested rows."
    else:
        yield (
            f"We used nested cross-validation, split by {unit} and stratified by the outcome, with "
            f"{run.fold_count} outer "
            f"and {settings.inner_folds} inner folds{times}. Selection and tuning saw only the inner folds."
        )
    judges = joined(run.titles.of(run.judges)) if settings.judges else "each of those metrics"
    yield (
        f"Scores were {' and also '.join(_AVERAGINGS[name] for name in settings.averaging)}. To compare the selection "
        f"metrics, we ranked their models by {judges}, and measured calibration as CAL (Caruana and Niculescu-Mizil, "
        f"2004) in sliding windows of {settings.window} rows, with tied predictions given their mean label."
    )
    if run.resamples is not None:
        yield from _decision_sentences(run, len(run.resamples.cal), unit)
    yield from group_sentences(run)
    fitted = ", with every model fitted by scikit-learn" * (settings.backend == "sklearn")
    yield f"The analysis used fsmetrics {record.software['fsmetrics']}{fitted}, with the random seed {settings.seed}."


def _outcome_sentence(run: Run) -> str:
    rule, labels, total = (
        run.record.label_rule,
        run.arrays.labels,
        f"{run.tested_rows:,} {'tested ' * (run.tested_rows < run.record.rows)}{run.unit}",
    )
    if run.outcome.is_binary:
        event = rule if " is " in rule or " above " not in rule else rule.replace(" above ", " is above ", 1)
        return (
            f"The outcome was whether {event.replace(' is ', ' was ', 1)} ({labels.sum():,} of {total}, "
            f"{labels.mean():.1%})."
        )
    label = run.recipe.roles.label
    if levels := run.outcome.levels:
        counts = (f"{name} ({np.sum(labels == place):,})" for place, name in enumerate(levels))
        return f"The outcome was {label}, in ordered levels. From the lowest, its {total} fell into {joined(counts)}."
    return (
        f"The outcome was {label}, with a mean of {labels.mean():.4g} and a standard deviation of "
        f"{labels.std(ddof=1):.3g} over {total}."
    )


def _reference_sentences(run: Run) -> list[str]:
    kind, loss = ("logistic ", "log loss") if run.outcome.is_binary else ("", "squared error")
    return [
        f"On the same folds, without resampling, we fitted reference models to all features: a ridge {kind}regression, "
        f"one with linear splines and indicators of missing values, a lasso (their penalties tuned by {loss} on the "
        f"inner folds), a forest of {STUDY_TREES} trees with at least {LEAF_ROWS} rows in a leaf, the average of the "
        "ridge and the forest, and a blend of ridge, splines and forest with weights of "
        f"{joined(map(str, REFERENCES[STEADIEST].shares.values()))}.",
        *["One more learnt the number itself by ridge and splines, and was then calibrated to the label."]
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
    settings, found = run.recipe.settings, (decision := decision_of(run)).recommended
    own_choice = (
        f"We chose to report another model from the leaderboard: {row_title(run, decision.focus)}."
        * bool(decision.focus_sentence)
    )
    folds = (
        "the variance over the repeats" if settings.repeats > 1 else "as much again for the choice of folds"
    )
    intervals = (
        f"The 95% confidence intervals were normal ones, whose variance was that of {draws} paired bootstrap resamples "
        f"of {unit}s, without refitting (times {WIDENING} for a mean rank or CAL), plus {folds}."
    )
    if found is None:
        return [intervals, "No model was recommended, as none was shown to beat chance.", own_choice]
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
    curves = (
        " We drew ROC and precision-recall curves, and a decision curve (Vickers and Elkin, 2006)."
        * run.outcome.is_binary
    )
    measures = (
        "For that model we estimated the calibration intercept and slope, and a calibration curve by a restricted "
        f"cubic spline, with standard errors that allow for clustering by {unit}.{curves} Where it chose features, "
        "their stability was Nogueira's index (Nogueira, Sechidis and Brown, 2018)."
    )
    learning = "A learning curve came from fitting it again on parts of each training set." * bool(
        run.record.learning_curve and not own_choice
    )
    return [intervals, rule, own_choice, correction, measures, learning]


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
    is_name = classifier.is_own or name == "nb"
    title = (
        classifier.title.replace("Naive", "naive")
        if is_name
        else classifier.title[0].lower() + classifier.title[1:]
    )
    return title + (f" ({details})" if details else "")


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
        "Collins, G. S., Moons, K. G. M., Dhiman, P. and others (2024). TRIPOD+AI statement: updated guidance for "
        "reporting clinical prediction models that use regression or machine learning methods. BMJ, "
        "385, e078378.": run.resamples,
        "Nogueira, S., Sechidis, K. and Brown, G. (2018). On the stability of feature selection algorithms. "
        "Journal of Machine Learning Research, 18, 1–54.": True,
        "Piironen, J., Paasiniemi, M. and Vehtari, A. (2020). Projective inference in high-dimensional problems: "
        "prediction and feature selection. Electronic Journal of Statistics, 14.": run.record.references,
        "Tsamardinos, I., Greasidou, E. and Borboudakis, G. (2018). Bootstrapping the out-of-sample predictions for "
        "efficient and accurate cross-validation. Machine Learning, 107, 1895–1922.": run.resamples,
        "Vickers, A. J. and Elkin, E. B. (2006). Decision curve analysis: a novel method for evaluating prediction "
        "models. Medical Decision Making, 26, 565–574.": run.resamples and run.outcome.is_binary,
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
