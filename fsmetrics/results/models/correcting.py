"""Take from a model's expected scores what being chosen among a run's models added to them."""

from collections.abc import Mapping

import numpy as np

from fsmetrics.engine.spec import ChosenFrom
from fsmetrics.results.models.scores import JUDGES, Score

_OF_PROBABILITIES = ("auc", "auprc", "rmse", "logloss")


def corrected_scores(
    scores: Mapping[str, Score],
    chosen: ChosenFrom,
    flags_as_run: bool,
    base_rate: float,
    predicted_rate: float,
) -> dict[str, Score]:
    """The run's own correction holds where it judged the same thing.

    Any other score loses the same share of its lead over chance as AUC does.
    """
    lead = scores["auc"].value - 0.5 if "auc" in scores else 0
    kept = np.clip(1 - chosen.optimism.get("auc", 0) / lead, 0, 1) if lead > 0 else 0
    corrected = {}
    for name, score in scores.items():
        judge, value, margin = JUDGES[name], score.value, score.margin
        if name in chosen.optimism and (flags_as_run or name in _OF_PROBABILITIES):
            value, margin = value - chosen.optimism[name], max(margin, chosen.margins[name])
        elif judge.chance and judge.sign * (value - (chance := judge.chance(base_rate, predicted_rate))) > 0:
            value = chance + kept * (value - chance)
        corrected[name] = Score.around(name, value, margin)
    return corrected
