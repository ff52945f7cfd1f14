"""The compiled back end. Each classifier's kernels compile when it is first used."""

from collections.abc import Callable, Sequence

from fsmetrics.engine.backends.compiled.decision_tree import TreeFitter
from fsmetrics.engine.backends.compiled.forest import ForestFitter
from fsmetrics.engine.backends.compiled.linear_svm import LinearSvmFitter
from fsmetrics.engine.backends.compiled.logistic import LogisticFitter
from fsmetrics.engine.backends.compiled.naive_bayes import NaiveBayesFitter
from fsmetrics.engine.backends.compiled.svm import SvmFitter
from fsmetrics.engine.backends.protocol import Fitter
from fsmetrics.engine.classifiers import GridPoint
from fsmetrics.engine.splits import Split

FITTERS: dict[str, Callable[[Sequence[GridPoint], Split], Fitter]] = {
    "nb": NaiveBayesFitter,
    "logreg": LogisticFitter,
    "svm": SvmFitter,
    "rf": ForestFitter,
    "tree": TreeFitter,
    "linear-svm": LinearSvmFitter,
}
