import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

FORCED = ["mark", "absences", "support", "track"]


def year_group(students, seed=0, rows_each=1):
    """Marks out of 20, a skewed count, a yes/no answer and a category. A student's rows are much alike."""
    random, rows = np.random.default_rng(seed), students * rows_each
    ability, support = random.normal(size=students), random.random(students) < 0.3
    mark = (11 + 3.5 * ability.repeat(rows_each) + random.normal(size=rows) / 2).clip(0, 20).round(1)
    absences = random.poisson(random.exponential(4, students).repeat(rows_each))
    track = random.choice(["arts", "science", "trade"], students, p=[0.3, 0.5, 0.2]).repeat(rows_each)
    risk = 3 - 0.45 * mark + 0.15 * absences + support.repeat(rows_each) + (track == "trade")
    return pd.DataFrame(
        {
            "id": [f"{number:03d}" for number in np.arange(students).repeat(rows_each)],
            "mark": mark,
            "absences": absences,
            "support": np.where(support, "yes", "no").repeat(rows_each),
            "track": track,
            "failed": np.where(risk + random.logistic(size=rows) > 0, "yes", "no"),
        }
    )


def plain_pipeline(table):
    """Its `predict_proba` is what the `model` fixture must give."""
    encoder = make_column_transformer(
        (OneHotEncoder(drop="if_binary", sparse_output=False), ["support", "track"]), remainder="passthrough"
    )
    pipeline = make_pipeline(encoder, StandardScaler(), LogisticRegression(tol=1e-10))
    return pipeline.fit(table[FORCED], table["failed"] == "yes")
