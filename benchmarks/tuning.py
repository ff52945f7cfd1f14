"""What a tuned threshold costs: the CPU time of one outer fold's searches, over that with a fixed threshold.

python -m benchmarks.tuning
"""

from fsmetrics.engine.cv.study import whole_fold
from fsmetrics.engine.tasks import make_task, run_task, searches_of
from fsmetrics.recipe.settings import make_settings
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass

SHAPES = ((400, 40), (5_000, 30), (30_000, 15))
TRIES = 2


def seconds(rows: int, features: int, classifier: str, threshold: str) -> float:
    table = simulate(SimulatedClass(students=rows, features=features))
    settings = make_settings(classifiers=classifier, threshold=threshold)
    fold = whole_fold(make_dataset(table_from_frame(table), Roles("label", "student")), settings)
    task, times = make_task(fold.arrays(), settings, classifier, searches_of(settings, classifier)), []
    for _ in range(TRIES):
        times.append(run_task(task, lambda share: None).seconds)
    return min(times)


if __name__ == "__main__":
    for rows, features in SHAPES:
        for name in ("nb", "logreg"):
            fixed, tuned = (seconds(rows, features, name, rule) for rule in ("base-rate", "tuned"))
            print(
                f"{rows:,} x {features}, {name}: {fixed:.2f} s fixed, and {tuned / fixed:.1f} times that tuned"
            )
