"""How often an equation's 95% intervals hold the true odds ratios: python -m benchmarks.odds_ratios [CLASSES]"""

import sys
from itertools import product
from multiprocessing import Pool

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from fsmetrics import fit_model

TRUTH = pd.Series([1.0, -0.5, 0.25, 0, 0, 0], [f"x{n}" for n in range(6)])
MODELS = {"logreg by AUC": {"classifier": "logreg", "metric": "auc"}, "small-3": {"max_features": 3}}


def held(model: str, students: int, seed: int) -> list[dict]:
    """Only the features that the model kept have an interval."""
    random = np.random.default_rng([seed, students])
    table = pd.DataFrame(random.normal(size=(students, len(TRUTH))), columns=TRUTH.index)
    table["y"] = table @ TRUTH - 1 + random.logistic(size=students) > 0
    equation = fit_model(table, "y", resamples=40, jobs=1, **MODELS[model]).coefficients[1:]
    return [
        {
            "model": model,
            "students": students,
            "truth": abs(true),
            "held": row.low - 1e-9 <= np.exp(true) <= row.high + 1e-9,
        }
        for row, true in zip(equation.itertuples(), TRUTH[equation["feature"]], strict=True)
    ]


def main(classes: int = 30) -> None:
    with Pool(initializer=threadpool_limits, initargs=[1]) as workers:
        rows = workers.starmap(held, product(MODELS, (200, 1000), range(classes)), 4)
    table = pd.DataFrame([row for some in rows for row in some])
    print(
        table.pivot_table("held", ["model", "students"], "truth", ["mean", "count"], margins=True)
        .round(2)
        .to_string()
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
