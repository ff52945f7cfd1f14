"""How each chosen feature goes with the predicted probability."""

import numpy as np
import pandas as pd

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
