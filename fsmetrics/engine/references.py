"""Fit the reference models of one training set. They are never resampled, so their probabilities are risks."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.baselines import FROM_NUMBER, LASSO, REFERENCES, size_of_small
from fsmetrics.engine.cv.inner import TrainingSet
from fsmetrics.engine.models.calibration import fit_sigmoid
from fsmetrics.engine.models.portable import MIXTURE, Parameters, curve_terms, export_trees
from fsmetrics.engine.models.ridge import projections, tuned_linear_ridge, tuned_ridge
from fsmetrics.engine.search.candidates import screened
from fsmetrics.engine.search.protocol import SearchSpace
from fsmetrics.kernels.split import Scaling
from fsmetrics.special import expit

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

    @classmethod
    def of(cls, training: TrainingSet, screen: int | None, trees: int) -> "ReferenceFits":
        kind = cls if training.labels.dtype == bool else NumberFits
        return kind(training, screened(training.space, training.matrix, training.labels, screen), trees)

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

    def probabilities(self, model: Reference, matrix: Floats) -> Floats:
        rows = np.column_stack(
            [self.scaling.apply(matrix)[:, model.columns], np.isnan(matrix[:, model.columns])]
        )
        return MIXTURE.predict(model.parameters, rows)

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
        return self.scaling.apply(self.training.matrix)[:, self._offered]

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
        terms, bends = terms - means, slice(count, count + len(bent))
        spreads = terms[:, :count].std(axis=0).clip(min=1e-9)
        # A bend is fitted without its straight part, so that its penalty is for bending alone.
        straight = (terms[:, bends] * terms[:, bent]).mean(axis=0) / spreads[bent] ** 2
        terms[:, bends] -= straight * terms[:, bent]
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
        """Tree by tree, since scikit-learn's forest spends most of a small table's time on checking its input.

        On labels of 0 and 1, squared error splits as Gini does.
        """
        from sklearn import config_context  # slow to import
        from sklearn.tree import DecisionTreeRegressor

        rows, labels = np.asfortranarray(self._rows, np.float32), self._targets
        random, trees = np.random.RandomState(self.training.seed), []
        tree = DecisionTreeRegressor(
            min_samples_leaf=LEAF_ROWS, max_features=self._features_tried, random_state=random
        )
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(self.trees):
                drawn, copies = np.unique(
                    random.randint(len(rows), size=min(len(rows), MOST_TREE_ROWS)), return_counts=True
                )
                trees.append(tree.fit(rows[drawn], labels[drawn], 1.0 * copies, check_input=False).tree_)
                self._note_tree(trees[-1], drawn)
        return {**export_trees(trees), "probability": np.concatenate([tree.value[:, 0, 0] for tree in trees])}

    @property
    def _features_tried(self) -> str | int:
        return "sqrt"

    def _note_tree(self, tree: Any, drawn: Ints) -> None:
        """A binary forest has no use for its predictions of the rows that a tree left out."""

    def _from_number(self) -> Reference:
        """Learn the number that the label was cut from, and then a sigmoid from its held-out predictions."""
        assert self.training.numbers is not None
        fits = NumberFits(replace(self.training, labels=self.training.numbers), self.space, self.trees)
        columns, parameters, held_out = fits.model(FROM_NUMBER)
        assert held_out is not None
        mean, spread = parameters["scale"]
        line = fit_sigmoid((held_out - mean) / spread, self.training.labels, balanced=False)
        return Reference(
            columns, {**parameters, "scale": np.array([line.intercept, line.slope]), "is_cut": np.array(1)}
        )

    def _lasso(self) -> Reference:
        rows, labels, losses = self._rows, self.training.labels, []
        strengths = _LASSO_STEPS / max(1e-9, np.abs((labels - labels.mean()) @ rows).max())
        for strength in strengths:
            margins = np.empty(len(labels))
            for test in self.training.inner_tests():
                fit = LASSO({"C": strength / (1 - test.mean())}, 0).fit(rows[~test], labels[~test])
                margins[test] = rows[test] @ fit.coef_[0] + fit.intercept_
            losses.append((np.logaddexp(0, margins) - labels * margins).sum())
            if len(losses) - np.argmin(losses) > 2:
                break
        fit = LASSO({"C": strengths[np.argmin(losses)]}, 0).fit(rows, labels)
        kept = np.flatnonzero(fit.coef_[0]) if fit.coef_.any() else np.array([0])
        return self._linear(kept.tolist(), np.r_[fit.intercept_, fit.coef_[0, kept]])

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
    def _features_tried(self) -> str | int:
        return max(1, len(self._offered) // 3)

    @cached_property
    def _singles(self) -> np.ndarray:
        return np.ascontiguousarray(self._rows, np.float32)

    def _note_tree(self, tree: Any, drawn: Ints) -> None:
        own = np.array([tree.predict(self._singles).ravel(), np.ones(len(self._singles))])
        own[:, drawn] = 0
        self.held_out["forest"] = self.held_out.get("forest", 0) + own

    def _lasso(self) -> Reference:
        from sklearn.linear_model import lasso_path  # slow to import

        rows, targets = self._rows, self._targets
        alphas = max(1e-9, np.abs(targets @ rows).max() / len(rows)) / _LASSO_STEPS

        def lines(train: np.ndarray) -> Floats:
            means, mean = rows[train].mean(axis=0), targets[train].mean()
            with warnings.catch_warnings(action="ignore"):  # of the weakest penalties' slow convergence
                slopes = lasso_path(rows[train] - means, targets[train] - mean, alphas=alphas)[1].T
            return np.column_stack([mean - slopes @ means, slopes])

        held_out = np.empty((len(alphas), len(rows)))
        for test in self.training.inner_tests():
            held_out[:, test] = (own := lines(~test))[:, :1] + own[:, 1:] @ rows[test].T
        line = lines(np.ones(len(rows), bool))[best := np.square(held_out - targets).sum(axis=1).argmin()]
        kept = np.flatnonzero(line[1:]) if line[1:].any() else np.array([0])
        return self._linear(kept.tolist(), np.r_[line[0], line[1:][kept]])._replace(held_out=held_out[best])

    def _linear(self, places: list[int], weights: Floats) -> Reference:
        """A small model has too few weights to flatter its own rows much."""
        return (
            super()
            ._linear(places, weights)
            ._replace(held_out=weights[0] + self._rows[:, places] @ weights[1:])
        )
