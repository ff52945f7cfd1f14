"""The lessons, each computed live on a simulated class."""

from fsmetrics.lessons.about_luck import SEED
from fsmetrics.lessons.about_method import LEAK, SMOTE
from fsmetrics.lessons.about_metrics import ACCURACY, PRECISION, RECALL

LESSONS = {
    "recall": RECALL,
    "precision": PRECISION,
    "accuracy": ACCURACY,
    "leak": LEAK,
    "smote": SMOTE,
    "seed": SEED,
}
