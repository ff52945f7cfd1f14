"""The compiled fitter of each classifier that has one."""

from collections.abc import Callable, Sequence

from fsmetrics.kernels.linear.linear_svm import LinearSvmFitter
from fsmetrics.kernels.linear.logistic import LogisticFitter
from fsmetrics.kernels.linear.naive_bayes import NaiveBayesFitter
from fsmetrics.kernels.linear.ridge import RidgeFitter
from fsmetrics.kernels.protocol import Fitter, GridPoint
from fsmetrics.kernels.split import Split
from fsmetrics.kernels.svm.rbf_svm import SvmFitter
from fsmetrics.kernels.trees.decision_tree import TreeFitter
from fsmetrics.kernels.trees.forest import ForestFitter

FITTERS: dict[str, Callable[[Sequence[GridPoint], Split], Fitter]] = {
    "nb": NaiveBayesFitter,
    "logreg": LogisticFitter,
    "svm": SvmFitter,
    "rf": ForestFitter,
    "tree": TreeFitter,
    "linear-svm": LinearSvmFitter,
    "ridge": RidgeFitter,
}
