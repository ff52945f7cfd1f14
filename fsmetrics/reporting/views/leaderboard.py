"""Views of single models: the leaderboard, the baselines beside the searches, and one model's features."""

import numpy as np
import pandas as pd

from fsmetrics.engine.baselines import ALL_FEATURES
from fsmetrics.errors import counted, joined
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, distinct_labels, figure, label_axis
from fsmetrics.reporting.views.view import View
from fsmetrics.results.baseline_models import BASE_RATE, NO_METRIC, simplest_title
from fsmetrics.results.features import NO_EFFECTS, EffectFacts, effect_facts, effects_of, has_effects
from fsmetrics.results.recommendation.decision import Decision
from fsmetrics.results.recommendation.leaderboard import ACCURATE, Leaderboard, ModelRow, rival_table
from fsmetrics.results.recommendation.sentences import in_turn, row_title
from fsmetrics.results.run import CHOICE, Run

BRIER_EXPLAINED = (
    "Reliability (lower is better) and resolution (higher is better) are parts of the Brier score. A model "
    "that says the same of everyone can have a perfect CAL and reliability, but has no resolution."
)
_IN_WORDS = {ALL_FEATURES: "(all features)", NO_METRIC: "(no search)"}
_FEATURES_DRAWN = 15


def leaderboard_view(run: Run, decision: Decision | None = None) -> View:
    """An unfinished run has no decision."""
    board = decision.evidence.board if decision else Leaderboard(run)
    table = board.table
    outcome = run.outcome
    for name in run.record.references.keys() & set(run.classifiers):
        is_reference = (table["classifier"] == name) & (table["kind"] == "reference")
        table = table.assign(
            classifier=table["classifier"].mask(is_reference, run.record.references[name].title)
        )
    first = (
        "classifier",
        "metric",
        "averaging",
        outcome.quality,
        outcome.skill,
        "n_features",
        "overall_rank",
        "cal",
        "rate_gap",
    )
    table = table[[name for name in dict.fromkeys([*first, *table]) if name in table and name != "kind"]]
    if len(run.averagings) == 1:
        table = table.drop(columns="averaging")
    words = _IN_WORDS | {BASE_RATE: simplest_title(run)}
    table = table.replace({"classifier": words, "metric": words})
    order = (
        f"the highest {'Brier ' * outcome.is_binary}skill"
        if run.recipe.settings.aim == ACCURATE
        else "the best all-round"
    )
    models = f"{counted(len(table), 'model')}, {board.is_choice.sum()} of them from a search"
    sentence = f"{models}, with {order} first."
    marks = pd.DataFrame("", table.index, table.columns)
    if decision and decision.has_model:
        row = board.rows.index(decision.focus)
        marks.loc[row] = "best"
        table, marks = (part.loc[[row, *part.index.drop(row)]] for part in (table, marks))
        first_row = "The recommended model" if decision.follows_advice else "The model in focus"
        is_steadiest = decision.recommended is not None and decision.recommended.ground == "steadiest"
        sentence = in_turn(
            f"{first_row} comes first.",
            "Others may score a little higher, but none significantly."
            * (decision.follows_advice and is_steadiest),
            f"The other {len(table) - 1} go from {order} down.",
        )
    if outcome.is_binary and "brier_skill" in table:
        sentence += (
            " Brier skill is 0 for giving everyone the base rate, and 1 for perfect probabilities. It is measured "
            "after recalibration, and the other columns before it."
        )
    caption = (
        "Each figure is a mean over the repeats, on unseen students. The top rows are there partly by chance. "
        "Overall rank is a row's average place by the evaluation metrics, "
        f"from 0. {BRIER_EXPLAINED}"
    )
    if not outcome.is_binary:
        caption = (
            "Each figure is a mean over the repeats, on unseen students. The top rows are there "
            "partly by chance. Skill "
            "is the share of squared error that a model saves over the training mean. Overall rank is a row's average "
            "place by the evaluation metrics, from 0. Spread is the predictions' standard deviation over the label's."
        )
    return View("all-models", "Leaderboard", sentence, None, table, caption, marks)


def effects_view(run: Run, classifier: str, averaging: str, metric: str) -> View:
    choice = ModelRow.searched(run, classifier, averaging, metric)
    table, chart = effects_of(run, choice).drop(columns=CHOICE), None
    table["feature"] = table["feature"].map(run.feature_titles)
    facts, sentence = effect_facts(table), NO_EFFECTS
    if has_effects(run):
        sentence, drawn = effects_sentence(facts, row_title(run, choice)), table.head(_FEATURES_DRAWN)
        spread = {"array": drawn["high"] - drawn["effect"], "arrayminus": drawn["effect"] - drawn["low"]}
        dots = {"type": "scatter", "mode": "markers", "x": drawn["effect"], "y": np.arange(len(drawn))}
        style = {"marker": {"color": ACCENT, "size": 15}, "error_x": spread | {"color": GREY}}
        labels = [
            f"{name}, in {row.chosen_share:.0%}  <b>{row.effect:+.2f}</b>"
            for name, row in zip(distinct_labels(drawn["feature"]), drawn.itertuples(), strict=True)
        ]
        chart = figure(
            [dots | style | {"hovertemplate": "%{x:+.3f}<extra></extra>"}],
            130 + 32 * len(drawn),
            xaxis=axis(
                f"Change in the {run.outcome.what}",
                showgrid=True,
                zeroline=True,
                zerolinecolor=GREY,
                rangemode="tozero",
            ),
            yaxis=label_axis(labels, "Feature, and how often kept"),
        )
    caption = (
        f"An effect is the mean change in the model's {run.outcome.what} when a feature goes from its lower to its "
        "upper quartile, or from no to yes. It is an association, not a cause: changing the feature "
        "need not change the "
        "outcome. The bars are ranges, from the lowest to the highest fold that kept the feature."
    )
    table = table.rename(columns={"low": "lowest_fold", "high": "highest_fold"})
    return View("feature-effects", "The features' effects", sentence, chart, table, caption, facts=facts)


def effects_sentence(facts: EffectFacts, model: str) -> str:
    if not facts.strongest:
        return f"{model}: no feature was kept in half of the folds, so none has a dependable effect."
    if not any(facts.strongest.values()):
        return f"{model}: no feature that was kept in half of the folds moves the prediction."
    effects = joined(f"'{name}' ({effect:+.2f})" for name, effect in facts.strongest.items())
    text = (
        f"The strongest effect is that of {effects}. This is for {model}, among the features kept in "
        "half of the folds or more."
    )
    if facts.unsteady:
        text += (
            f" The direction of {joined(repr(name) for name in facts.unsteady)} changes from fold to fold."
        )
    return text


_OUTCOMES = {
    "behind": "The search beats {}.",
    "ahead": "The search loses to {}.",
    "undecided": "These data can't tell the search from {}.",
}


def rivals_view(run: Run) -> View:
    """For a finished run with rivals."""
    table = rival_table(Leaderboard(run))
    sentences = [
        text.format(joined(title[0].lower() + title[1:] for title in titles))
        for outcome, text in _OUTCOMES.items()
        if len(titles := table.loc[table["the_rival_is"] == outcome, "rival"])
    ]
    opening = f"The best searched model can expect an AUC of {table['search_auc'].iloc[0]:.3f}."
    return View(
        "rivals",
        "Was the search worth it?",
        " ".join([opening, *sentences]),
        None,
        table,
        "The best searched model is picked on some students and scored on the others, so that being the best of "
        "many doesn't make its score optimistic. Its lead in AUC has a 95% confidence interval.",
    )
