"""A run's methods paragraph and its citations, from its own record."""

from fsmetrics.discovery import DiscoverySettings
from fsmetrics.engine.search import STRATEGIES
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import counted, joined
from fsmetrics.reporting.group_methods import ABROCA_CITATION, group_sentences
from fsmetrics.results.differences import setting_text
from fsmetrics.results.record import ClassifierRecord
from fsmetrics.results.run import Run
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.spec import settings_of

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
_TOLD = {
    *("classifiers", "metrics", "averaging", "grid", "imbalance", "repeats", "seed", "outer_folds"),
    *(
        "inner_folds",
        "patience",
        "force",
        "blocks",
        "window",
        "search",
        "stop",
        "max_features",
        "tune",
        "test_on",
        "leave_out",
        "groups",
        "capacity",
    ),
}
"""The settings that the paragraph has a sentence for. It lists any other that isn't at its default."""


def methods_paragraph(run: Run) -> str:
    record, settings = run.record, run.spec.settings
    classifiers = (_described(record.classifiers[name]) for name in run.classifiers)
    sentences = [
        f"We compared {counted(len(run.metrics), 'feature selection metric')} "
        f"({joined(run.titles.of(run.metrics))}) "
        f"with fsmetrics {record.software['fsmetrics']}, following Sanyal, Bosch and Paquette (2020).",
        *record.attrition,
        f"The data had {record.rows:,} rows from {record.students:,} students and "
        f"{counted(len(run.features), 'candidate feature')}. "
        f"A row was positive when: {record.label_rule} (base rate {run.base_rate:.3f}).",
        f"{record.split_method}, with {counted(settings.repeats, 'repeat')} (seed {settings.seed}). "
        "Scores, the base rate and the intervals are those of the tested rows."
        if record.split_method
        else f"We used nested cross-validation, split by student, with {run.fold_count} outer and "
        f"{settings.inner_folds} inner folds and {counted(settings.repeats, 'repeat')} (seed {settings.seed}).",
        *([_discovery_sentence(run.spec.discovery.settings)] if run.spec.discovery else []),
        "Within each training set, missing numbers were filled with the median and features were standardised.",
        _IMBALANCE[settings.imbalance],
        f"The classifiers were: {'; '.join(classifiers)}.",
        f"For each grid point, {STRATEGIES[settings.search].method(settings)}.",
        *([f"Every subset started from {joined(settings.force)}."] if settings.force else []),
        *(
            [f"No subset of more than {settings.max_features} features was kept."]
            if settings.max_features
            else []
        ),
        *([_ONE_ERROR] if settings.stop == "one-se" else []),
        "The chosen subset and grid point were refitted on the outer training set, and scored on its test rows.",
        f"Scores were {joined(f'{name}-averaged ({AVERAGINGS[name]})' for name in settings.averaging)}.",
        f"Selection metrics were ranked from 0 by each metric's outer score, and calibration was measured as CAL over "
        f"sliding windows of {settings.window} rows.",
    ]
    if run.resamples is not None:
        sentences.append(
            f"Intervals are 1.96 standard deviations either side, from {len(run.resamples.cal)} paired bootstrap "
            "resamples of students, without refitting."
        )
    sentences += group_sentences(run)
    for name, item in settings_of(Settings).items():
        if name not in _TOLD and (value := getattr(settings, name)) != item.default:
            sentences.append(f"The setting '{item.title}' was {setting_text(value)}.")
    return " ".join(sentences)


def _discovery_sentence(discovery: DiscoverySettings) -> str:
    past = ", from earlier rows only" if discovery.past_only else ""
    kept = (
        f"the best {discovery.keep}"
        if discovery.winners == "k-best"
        else f"the {discovery.keep} that added most"
    )
    known = (
        f" Of a row's own columns, only {joined(discovery.known)} counted as known."
        if discovery.known
        else ""
    )
    attempts = (
        f" Rows with the same {joined(discovery.attempt)} were one attempt." if discovery.attempt else ""
    )
    return (
        "Features were discovered from the log inside each outer training set (Arnold, Scheines and Beck), in "
        f"{counted(discovery.rounds, 'round')} that each kept {kept}{past}.{known}{attempts}"
    )


def _described(classifier: ClassifierRecord) -> str:
    grid = classifier.grid
    values = {key: list(dict.fromkeys(str(point[key]) for point in grid)) for key in grid[0]}
    tuning = ", ".join(
        f"{key} {'in' if len(tried) > 1 else '='} {'/'.join(tried)}" for key, tried in values.items()
    )
    return classifier.title + (f" ({tuning})" if tuning else "")


def citations(run: Run) -> list[str]:
    used_smote = run.spec.settings.imbalance.startswith("smote")
    works = {
        PAPER_CITATION: True,
        ABROCA_CITATION: run.sliced,
        (search := STRATEGIES[run.spec.settings.search].citation): search,
        "Arnold, A., Scheines, R. and Beck, J. E. Feature discovery in the context of Bayes nets: an inductive "
        "approach. Carnegie Mellon University.": run.spec.discovery,
        "Chawla, N. V., Bowyer, K. W., Hall, L. O. and Kegelmeyer, W. P. (2002). SMOTE: synthetic minority "
        "over-sampling technique. Journal of Artificial Intelligence Research, 16, 321–357.": used_smote,
        "Nogueira, S., Sechidis, K. and Brown, G. (2018). On the stability of feature selection algorithms. "
        "Journal of Machine Learning Research, 18, 1–54.": True,
    }
    return [work for work, used in works.items() if used]
