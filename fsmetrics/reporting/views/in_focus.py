"""What a paper reports of a run's model in focus."""

import pandas as pd

from fsmetrics.reporting.views.validation import learning_views, validation_views
from fsmetrics.reporting.views.view import View
from fsmetrics.results.features import forced_features, nogueira_interval
from fsmetrics.results.recommendation.decision import Decision
from fsmetrics.results.recommendation.leaderboard import subsets_of
from fsmetrics.results.recommendation.sentences import row_title
from fsmetrics.results.validation import Validation


def validation_of(decision: Decision) -> Validation | None:
    if not decision.has_model:
        return None
    run, risks = decision.run, decision.evidence.board.of_row(decision.focus)[0]
    return Validation.of(run.arrays.labels, risks, run.arrays.students, run.fold_count > 1)


def focus_views(decision: Decision) -> list[View]:
    """Empty if there is no model to report."""
    run, found, curve = decision.run, validation_of(decision), decision.run.record.learning_curve
    if found is None:
        return []
    measures = pd.DataFrame(
        [(name, s.value, s.low, s.high) for name, s in found.scores.items()],
        columns=["judged_by", "score", "low", "high"],
    )
    caption = (
        f"{row_title(run, decision.focus)}, on students that it was not trained on, with 95% "
        "confidence intervals."
    )
    return [
        View("calibration-measures", "Calibration measures", "", None, measures, caption),
        *validation_views(found, run.outcome),
        *stability_views(decision),
        *learning_views(curve if curve and curve.model == decision.focus.title else None, run.outcome),
    ]


def stability_views(decision: Decision) -> list[View]:
    """A recommended model of all the features has none, so the small model beside it stands in."""
    run, forced = decision.run, forced_features(decision.run)
    for row in filter(None, (decision.focus, decision.small if decision.follows_advice else None)):
        subsets = [set(subset) - forced for subset in subsets_of(run, row)]
        if subsets and (index := nogueira_interval(subsets, len(run.features) - len(forced))):
            counts = pd.Series(sorted(name for subset in subsets for name in subset)).value_counts(sort=False)
            shares = (counts / len(subsets)).sort_values(ascending=False, kind="stable")
            names = run.feature_titles.of(shares.index)
            view = View(
                "model-stability",
                "Stability of its features",
                f"{row.title}: the stability of its features is {index.value:.2f} (95% confidence interval "
                f"{index.low:.2f} to {index.high:.2f}) over {len(subsets)} training sets.",
                None,
                pd.DataFrame({"feature": names, "selection_frequency": shares.to_numpy()}),
                "Nogueira's index is 1 for the same features every time, and 0 for a random choice. Training sets "
                "overlap, so a new class would agree less.",
            )
            return [view]
    return []
