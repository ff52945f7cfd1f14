"""The lessons, each computed live on a simulated class."""

from fsmetrics.lessons.about_marks import MARKS
from fsmetrics.lessons.about_method import LEAK, SMOTE
from fsmetrics.lessons.about_metrics import ACCURACY, PRECISION, RECALL
from fsmetrics.lessons.about_sampling import BEST, SEED
from fsmetrics.lessons.about_selection import SELECTION
from fsmetrics.lessons.about_warning import FUTURE, GROUPS

LESSONS = {
    "selection": SELECTION,
    "recall": RECALL,
    "precision": PRECISION,
    "accuracy": ACCURACY,
    "leak": LEAK,
    "smote": SMOTE,
    "seed": SEED,
    "best": BEST,
    "future": FUTURE,
    "groups": GROUPS,
    "marks": MARKS,
}
