"""How each chosen feature goes with the predicted probability."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.results.extremes import extremes
from fsmetrics.results.leaderboard import Entrant
from fsmetrics.results.narrowing import narrowed
from fsmetrics.results.run import CHOICE, Run

NO_EFFECTS = "This run was stored without its features' effects. Run it again to get them."


def has_effects(run: Run) -> bool:
    return all(model.effects is not None for model in run.selected)


def effects_table(run: Run) -> pd.DataFrame:
    """For each choice, its commonest features first. An effect is over the outer models that kept the feature."""
    models = run.keyed(fold=range(run.fold_count)).assign(
        feature=[model.features for model in run.selected],
        effect=[model.effects or (np.nan,) * len(model.features) for model in run.selected],
    )
    pairs = models.explode(["feature", "effect"]).astype({"feature": "str", "effect": np.float64})
    effects = pairs.groupby([*CHOICE, "feature"], sort=False)["effect"]
    table = effects.agg(chosen_share="size", effect="mean", low="min", high="max").reset_index()
    table["chosen_share"] /= run.fold_count * run.spec.settings.repeats
    choice = table.groupby(CHOICE, sort=False).ngroup()
    table = table.iloc[np.lexsort((-table["effect"].abs(), -table["chosen_share"], choice))]
    table.attrs["notes"] = [] if has_effects(run) else [NO_EFFECTS]
    return table.reset_index(drop=True)


def effects_of(run: Run, choice: Entrant) -> pd.DataFrame:
    return effects_table(narrowed(run, [choice.classifier], [choice.averaging], [choice.metric]))


@dataclass(frozen=True)
class EffectFacts:
    strongest: dict[str, float]
    """Of the features that at least half of the models kept. Several if they tie."""
    unsteady: tuple[str, ...]
    """Those of them whose sign differs between folds."""


def effect_facts(table: pd.DataFrame) -> EffectFacts:
    """From one choice's rows."""
    usual = table[table["chosen_share"] >= 0.5].set_index("feature")
    top = usual.loc[list(extremes(usual["effect"].abs()).highest)]
    return EffectFacts(top["effect"].to_dict(), tuple(top.index[(top["low"] < 0) & (top["high"] > 0)]))
