import numpy as np
import pytest

from fsmetrics.engine.search.protocol import Batch, Scored, SearchPath, SearchSpace, run_searches
from fsmetrics.engine.search.strategies import STRATEGIES
from fsmetrics.engine.selection import best_point
from fsmetrics.engine.settings import Settings


def forward(paths, score, space, patience=3, points=1):
    settings = Settings(patience=patience)
    run_searches(
        paths,
        lambda path: STRATEGIES["forward"].propose(path, space, settings.patience),
        lambda subsets, wanted: Scored(score(subsets, wanted.any(axis=2))),
        space,
        points,
    )


def searched(score_of, features, sign=1, patience=3, blocks=None, forced=()):
    path = SearchPath(point=0, criterion=0, sign=sign)
    space = SearchSpace(tuple(blocks or [(column,) for column in range(features)]), forced)
    forward([path], lambda subsets, wanted: np.array([[score_of(s)] for s in subsets]), space, patience)
    return path


@pytest.mark.parametrize(
    ("by_size", "steps", "kept"),
    [
        ([0.50, 0.49, 0.48, 0.70, 0.60, 0.60, 0.60, 0.99], 7, 4),
        ([0.5, 0.4, 0.4, 0.4, 0.99], 4, 1),
        ([0.5, 0.6, 0.6, 0.6 + 1e-13, 0.6, 0.99], 5, 2),
        ([0.1, 0.2, 0.3], 3, 3),
    ],
)
def test_patience_keeps_the_earliest_best_subset(by_size, steps, kept):
    search = searched(lambda subset: by_size[len(subset) - 1], len(by_size))
    assert (len(search.steps), search.kept) == (steps, kept)


def test_a_tie_goes_to_the_earliest_feature_and_the_other_is_runner_up():
    first = searched(lambda subset: [0.1, 0.7, 0.7 + 1e-13][subset[0]], 3).steps[0]
    assert (first.block, first.runner_up) == (1, 2)


def test_lower_wins_for_a_loss():
    assert searched(lambda subset: [0.5, 0.2, 0.3][subset[0]] * len(subset), 3, sign=-1).kept_columns == (1,)


def test_an_undefined_score_never_wins():
    assert searched(lambda subset: np.nan if 0 in subset else -5.0, 3).kept_columns == (1,)


def test_forced_columns_stay_and_a_block_comes_whole():
    search = searched(lambda subset: 2 in subset, 0, blocks=[(0,), (1, 2)], forced=(3,))
    assert search.kept_columns == (1, 2, 3)
    assert searched(lambda subset: -len(subset), 0, blocks=[(0,), (1, 2)], forced=(3,)).kept_columns == (3,)


def test_each_grid_point_has_its_own_path_and_shared_fits_are_asked_once():
    asked = []

    def score(subsets, wanted):
        cells = [(subsets[subset], int(point)) for subset, point in np.argwhere(wanted)]
        asked.extend(cells)
        return np.array([[point in subset] * 2 for subset, point in cells], dtype=float)

    searches = [SearchPath(point, criterion, 1) for point in (0, 1) for criterion in (0, 1)]
    forward(searches, score, SearchSpace(((0,), (1,), (2,))), patience=1, points=2)
    assert [search.kept_columns for search in searches] == [(0,), (0,), (1,), (1,)]
    assert len(asked) == len(set(asked)) == sum(search.candidates_scored for search in searches) / 2


def test_a_wide_step_is_scored_in_bounded_batches_with_the_same_paths(monkeypatch):
    def paths_and_largest_batch():
        sizes, searches = [], [SearchPath(0, criterion, 1) for criterion in range(12)]

        def score(subsets, wanted):
            sizes.append(len(subsets))
            return np.array([np.random.default_rng(subset).random(12) for subset in subsets])

        forward(searches, score, SearchSpace(tuple((column,) for column in range(30))))
        return [found.steps for found in searches], max(sizes)

    whole, largest = paths_and_largest_batch()
    monkeypatch.setattr("fsmetrics.engine.search.protocol.MOST_SUBSETS", 100)
    in_batches, largest_in_batches = paths_and_largest_batch()
    assert in_batches == whole
    assert largest_in_batches <= 100 < largest


def test_a_strategy_may_remove_columns_and_turn_a_step_down():
    def prune(path):
        path.take((yield Batch(space.every_column)))
        while True:
            held = tuple(n for n, block in enumerate(space.blocks) if block[0] in path.columns)
            step = yield Batch(path.columns, "remove", held)
            if step.score <= path.best:
                return
            path.take(step)

    space, path, worth = SearchSpace(((0,), (1,), (2,), (3,))), SearchPath(0, 0, 1), np.array([2, -1, 3, -4])
    run_searches(
        [path], prune, lambda subsets, _: Scored(np.array([[worth[list(s)].sum()] for s in subsets])), space
    )
    assert [(step.action, step.block) for step in path.steps] == [("add", None), ("remove", 3), ("remove", 1)]
    assert (path.kept_columns, path.candidates_scored) == ((0, 2), 1 + 4 + 3 + 2)


def test_grid_ties_go_to_fewer_features_then_to_grid_order():
    assert best_point([0.7, 0.8, 0.8, 0.8, np.nan], [1, 5, 3, 3, 1], sign=1) == 2
    assert best_point([0.7, 0.8], [5, 1], sign=-1) == 0
