"""Whether a card's interval and the verdict of `evaluate` hold, on simulated classes.

    python -m benchmarks.model_intervals [FITS]

A logistic regression is selected by AUC among eight features, at a base rate of 0.25.
"""

import sys
import warnings
from multiprocessing import Pool

import pandas as pd
from threadpoolctl import threadpool_limits

from fsmetrics import fit_model, simulate_class

SIZES = (40, 150, 400, 1000)
CLASSES = 3


def facts(students: int, seed: int) -> dict[str, float]:
    """The verdicts are on fresh classes from the model's own population, after training on this many or on 400."""
    options = {"student": "student", "classifier": "logreg", "metric": "auc", "jobs": 1}
    design = {"features": 8, "base_rate": 0.25, "seed": seed}
    noise, everyone = (simulate_class(students=8000, useful=useful, **design) for useful in (0, 4))
    with warnings.catch_warnings(action="ignore"):
        own, large = (fit_model(everyone[:size], "label", **options) for size in (students, 400))
        card = fit_model(noise[:students], "label", **options).expected.set_index("judged_by")
        fresh = [everyone[2000 + n * students :][:students] for n in range(CLASSES)]
        checks = [model.evaluate(rows) for model in (own, large) for rows in fresh]
        truth = own.evaluate(everyone[5000:]).scores.set_index("judged_by")
    is_held = (truth["expected_low"] <= truth["score"]) & (truth["score"] <= truth["expected_high"])
    return {
        "students": students,
        "noise: the interval misses 0.5": not card["low"].get("auc", 0) <= 0.5 <= card["high"].get("auc", 1),
        **{
            f"signal: it misses the true {name}": not is_held[name] for name in ("auc", "recall", "precision")
        },
        "a false 'clearly'": sum("clearly" in repr(check) for check in checks) / len(checks),
    }


def main(fits: int = 100) -> None:
    with Pool(initializer=threadpool_limits, initargs=[1]) as workers:
        rows = workers.starmap(facts, [(students, seed) for students in SIZES for seed in range(fits)], 5)
    print(
        pd.DataFrame(rows).astype(float).groupby("students").mean().T.to_string(float_format="{:.3f}".format)
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
