"""Fit the reference models of one training set. They are never resampled, so their probabilities are risks."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.baselines import FROM_NUMBER, REFERENCES, size_of_small
from fsmetrics.engine.cv.inner import TrainingSet
from fsmetrics.engine.lasso import lasso_path
from fsmetrics.engine.models.calibration import fit_sigmoid
from fsmetrics.engine.models.portable import FOREST, Parameters, curve_terms, export_trees, mixture
from fsmetrics.engine.models.ridge import projections, tuned_linear_ridge, tuned_ridge
from fsmetrics.engine.search.candidates import screened
from fsmetrics.engine.search.protocol import SearchSpace
from fsmetrics.engine.settings import Settings
from fsmetrics.kernels.split import Scaling
from fsmetrics.special import cross_entropy, expit

STUDY_TREES, FINAL_TREES = 100, 300
LEAF_ROWS, MOST_TREE_ROWS = 5, 5_000
_CLIPPED_SHARE = 0.02
_KNOTS = (0.25, 0.5, 0.75)
_BEND_SCALINGS = (0.6, 1.8)
_LASSO_STEPS = np.geomspace(1.3, 100, 9)
"""Multiples of the largest C that keeps no feature."""


class Reference(NamedTuple):
    columns: list[int]
    """A small model's are in the order chosen."""
    parameters: Parameters
    """For `MIXTURE`, of those columns alone."""
    held_out: Floats | None = None
    """For a mark or a level: its predictions for training rows that it was not fitted to, or nearly so."""


@dataclass(frozen=True)
class ReferenceFits:
    """Each part is fitted once, when a model first needs it."""

    training: TrainingSet
    space: SearchSpace
    trees: int
    backend: str

    @classmethod
    def of(cls, training: TrainingSet, settings: Settings, trees: int) -> "ReferenceFits":
        kind = cls if training.labels.dtype == bool else NumberFits
        return kind(
            training,
            screened(training.space, training.matrix, training.labels, settings.screen),
            trees,
            settings.backend,
        )

    def model(self, name: str) -> Reference:
        if size := size_of_small(name):
            return self._small(size)
        if name == FROM_NUMBER and self.training.labels.dtype == bool:
            return self._from_number()
        if name == "lasso":
            return self._lasso()
        shares = REFERENCES[name].shares
        parameters: dict[str, np.ndarray] = {}
        for part in shares:
            parameters |= getattr(self, f"_{part}") | {f"{part}_share": np.array(shares[part])}
        return Reference(self._offered, parameters)

    def probabilities(self, names: Sequence[str], matrix: Floats) -> Iterator[tuple[Reference, Floats]]:
        """Each model with its predictions. Several models share the forest's, which take longest."""
        scaled, gaps, of_forest = self.scaling.apply(matrix), np.isnan(matrix), None
        for model in map(self.model, names):
            rows = scaled[:, model.columns]
            if of_forest is None and "roots" in model.parameters:
                of_forest = FOREST.predict(model.parameters, rows)
            yield model, mixture(model.parameters, rows, gaps[:, model.columns], of_forest)

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.learn(self.training.matrix)

    @cached_property
    def _blocks(self) -> list[tuple[int, ...]]:
        return [block for number, block in enumerate(self.space.blocks) if number not in self.space.withheld]

    @cached_property
    def _offered(self) -> list[int]:
        return sorted([*self.space.forced, *(column for block in self._blocks for column in block)])

    @cached_property
    def _rows(self) -> Floats:
        return self.scaling.of(self._offered).apply(self.training.matrix[:, self._offered])

    @cached_property
    def _is_yes_no(self) -> np.ndarray:
        return ((self._rows == self._rows.min(axis=0)) | (self._rows == self._rows.max(axis=0))).all(axis=0)

    @cached_property
    def _scalings(self) -> Floats:
        """Standardising blows up a rare yes, about which least is known. This takes most of that back."""
        return np.where(self._is_yes_no, (2 / np.ptp(self._rows, axis=0).clip(min=2)) ** 0.7, 1)

    @cached_property
    def _targets(self) -> Floats:
        return self.training.labels.astype(np.float64)

    def _tuned(self, part: str, rows: Floats, *scalings: Floats) -> Floats:
        return tuned_ridge(rows, self.training.labels, self.training.inner_folds, scalings)

    @cached_property
    def _line(self) -> Parameters:
        return {"line": self._tuned("line", self._rows, self._scalings)}

    @cached_property
    def _curves(self) -> Parameters:
        """A broken line for each number, flat beyond its extremes, and a step for a missing one."""
        rows, gaps = self._rows, np.isnan(self.training.matrix[:, self._offered])
        low, high = np.quantile(rows, [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE], axis=0)
        is_whole = self._is_yes_no | (low == high)
        low, high = np.where(is_whole, rows.min(axis=0), low), np.where(is_whole, rows.max(axis=0), high)
        knots = np.quantile(rows, _KNOTS, axis=0)
        places, bent = np.nonzero(
            (knots > low) & (knots < high) & (np.diff(knots, axis=0, prepend=-np.inf) > 0)
        )
        shape = {"low": low, "high": high, "knots": knots[places, bent], "bent": bent}
        shape["gapped"] = np.flatnonzero(gaps.any(axis=0))
        terms = curve_terms(shape, rows, gaps)
        means, count = terms.mean(axis=0), rows.shape[1]
        terms -= means
        bends = slice(count, count + len(bent))
        spreads = terms[:, :count].std(axis=0).clip(min=1e-9)
        # A bend is fitted without its straight part, so that its penalty is for bending alone.
        straight = np.empty(len(bent))
        for place, (bend, line) in enumerate(zip(terms.T[bends], bent, strict=True)):
            straight[place] = bend @ terms[:, line] / len(bend) / spreads[line] ** 2
            bend -= straight[place] * terms[:, line]
        scalings = [
            np.r_[self._scalings / spreads, bend / spreads[bent], np.full(len(shape["gapped"]), 2)]
            for bend in _BEND_SCALINGS
        ]
        # A second fit penalises less what the first found strong, which suits a table with few strong features.
        strength = np.abs(self._tuned("curves", terms, *scalings)[1:]) / np.mean(scalings, axis=0)
        boost = (strength / (np.sqrt(np.mean(strength**2)) + 1e-12) + 0.3) ** 0.4
        weights = self._tuned("curves", terms, *(scaling * boost for scaling in scalings))
        np.subtract.at(weights, 1 + bent, weights[1:][bends] * straight)
        weights[0] -= means @ weights[1:]
        return shape | {"curves": weights}

    @cached_property
    def _forest(self) -> Parameters:
        random, count = np.random.RandomState(self.training.seed), len(self._rows)
        draws = (
            np.bincount(random.randint(count, size=min(count, MOST_TREE_ROWS))) for _ in range(self.trees)
        )
        samples = ((drawn := np.flatnonzero(copies > 0), copies[drawn]) for copies in draws)
        if self.backend == "compiled" and self.training.labels.dtype == bool:
            from fsmetrics.kernels.trees.stored_trees import stored_forest  # numba is slow to import

            return stored_forest(
                self._rows, self.training.labels, samples, self._features_tried, LEAF_ROWS, self.training.seed
            )
        # Tree by tree, since scikit-learn's forest spends most of a small table's time on checking its input.
        # On labels of 0 and 1, squared error splits as Gini does.
        from sklearn import config_context  # slow to import
        from sklearn.tree import DecisionTreeRegressor

        rows, labels, trees = np.asfortranarray(self._rows, np.float32), self._targets, []
        tree = DecisionTreeRegressor(
            min_samples_leaf=LEAF_ROWS, max_features=self._features_tried, random_state=random
        )
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for drawn, copies in samples:
                trees.append(tree.fit(rows[drawn], labels[drawn], 1.0 * copies, check_input=False).tree_)
                self._note_tree(trees[-1], drawn)
        return {**export_trees(trees), "probability": np.concatenate([tree.value[:, 0, 0] for tree in trees])}

    @property
    def _features_tried(self) -> int:
        return max(1, isqrt(len(self._offered)))

    def _note_tree(self, tree: Any, drawn: Ints) -> None:
        """A binary forest has no use for its predictions of the rows that a tree left out."""

    def _from_number(self) -> Reference:
        """Learn the number that the label was cut from, and then a sigmoid from its held-out predictions."""
        assert self.training.numbers is not None
        fits = NumberFits(
            replace(self.training, labels=self.training.numbers), self.space, self.trees, self.backend
        )
        columns, parameters, held_out = fits.model(FROM_NUMBER)
        assert held_out is not None
        mean, spread = parameters["scale"]
        line = fit_sigmoid((held_out - mean) / spread, self.training.labels, balanced=False)
        return Reference(
            columns, {**parameters, "scale": np.array([line.intercept, line.slope]), "is_cut": np.array(1)}
        )

    def _lasso(self) -> Reference:
        rows, labels, losses, tests = self._rows, self.training.labels, [], self.training.inner_tests()
        strengths = _LASSO_STEPS / max(1e-9, np.abs((labels - labels.mean()) @ rows).max())
        paths = (
            lasso_path(rows, labels, ~test, strengths / (1 - test.mean()), self.backend) for test in tests
        )
        for lines in zip(*paths, strict=True):
            margins = np.sum(
                [test * (line[0] + rows @ line[1:]) for test, line in zip(tests, lines, strict=True)], axis=0
            )
            losses.append(cross_entropy(margins, labels).sum())
            if len(losses) - np.argmin(losses) > 2:
                break
        (line,) = lasso_path(
            rows, labels, np.ones(len(rows), bool), [strengths[np.argmin(losses)]], self.backend
        )
        kept = np.flatnonzero(line[1:]) if line[1:].any() else np.array([0])
        return self._linear(kept.tolist(), np.r_[line[0], line[1:][kept]])

    def _small(self, size: int) -> Reference:
        """The largest model on the path that has at most this many features, or else its first."""
        path, steps = self._path
        while (not path or len(path[-1][0]) < size) and (step := next(steps, None)):
            path.append(step)
        return self._linear(*next((step for step in reversed(path) if len(step[0]) <= size), path[0]))

    @cached_property
    def _path(self) -> tuple[list[tuple[list[int], Floats]], Iterator[tuple[list[int], Floats]]]:
        """The projections of the ridge so far, and the rest."""
        line, place = self._line["line"], {column: number for number, column in enumerate(self._offered)}
        forced, *blocks = (
            [place[column] for column in block] for block in (self.space.forced, *self._blocks)
        )
        margins, is_linear = line[0] + self._rows @ line[1:], self.training.labels.dtype != bool
        return [], projections(
            self._rows, margins if is_linear else expit(margins), forced, blocks, is_linear
        )

    def _linear(self, places: list[int], weights: Floats) -> Reference:
        return Reference(
            [self._offered[place] for place in places], {"line": weights, "line_share": np.array(1.0)}
        )


@dataclass(frozen=True)
class NumberFits(ReferenceFits):
    """The same models for a mark or a level. They are fitted to it standardised, and keep held-out predictions."""

    held_out: dict[str, Floats] = field(default_factory=dict)
    """By part. The forest's are the sums and the counts of its trees' predictions for the rows that they left out."""

    def model(self, name: str) -> Reference:
        columns, parameters, held_out = super().model(name)
        if held_out is None:
            shares = REFERENCES[name].shares
            held_out = np.sum([share * self._held_out_of(part) for part, share in shares.items()], axis=0)
        scale = np.array([self.training.labels.mean(), self.training.labels.std()])
        return Reference(columns, {**parameters, "scale": scale}, scale[0] + scale[1] * held_out)

    def _held_out_of(self, part: str) -> Floats:
        own = self.held_out[part]
        return own[0] / own[1].clip(min=1) if part == "forest" else own

    @cached_property
    def _targets(self) -> Floats:
        return (self.training.labels - self.training.labels.mean()) / self.training.labels.std()

    def _tuned(self, part: str, rows: Floats, *scalings: Floats) -> Floats:
        weights, self.held_out[part] = tuned_linear_ridge(
            rows, self._targets, self.training.inner_folds, scalings
        )
        return weights

    @property
    def _features_tried(self) -> int:
        return max(1, len(self._offered) // 3)

    @cached_property
    def _singles(self) -> np.ndarray:
        return np.ascontiguousarray(self._rows, np.float32)

    def _note_tree(self, tree: Any, drawn: Ints) -> None:
        own = np.array([tree.predict(self._singles).ravel(), np.ones(len(self._singles))])
        own[:, drawn] = 0
        self.held_out["forest"] = self.held_out.get("forest", 0) + own

    def _lasso(self) -> Reference:
        from sklearn import linear_model  # slow to import

        rows, targets = self._rows, self._targets
        alphas = max(1e-9, np.abs(targets @ rows).max() / len(rows)) / _LASSO_STEPS

        def lines(train: np.ndarray) -> Floats:
            means, mean = rows[train].mean(axis=0), targets[train].mean()
            with warnings.catch_warnings(action="ignore"):  # of the weakest penalties' slow convergence
                slopes = linear_model.lasso_path(rows[train] - means, targets[train] - mean, alphas=alphas)[
                    1
                ].T
            return np.column_stack([mean - slopes @ means, slopes])

        held_out = np.empty((len(alphas), len(rows)))
        for test in self.training.inner_tests():
            held_out[:, test] = (own := lines(~test))[:, :1] + own[:, 1:] @ rows[test].T
        line = lines(np.ones(len(rows), bool))[best := np.square(held_out - targets).sum(axis=1).argmin()]
        kept = np.flatnonzero(line[1:]) if line[1:].any() else np.array([0])
        return self._linear(kept.tolist(), np.r_[line[0], line[1:][kept]])._replace(held_out=held_out[best])

    def _linear(self, places: list[int], weights: Floats) -> Reference:
        """A small model has too few weights to overfit much."""
        return (
            super()
            ._linear(places, weights)
            ._replace(held_out=weights[0] + self._rows[:, places] @ weights[1:])
        )
