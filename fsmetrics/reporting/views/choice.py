"""For the views of one choice of model. A choice is its place along the classifiers, averagings and metrics."""

import numpy as np

from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.recommendation.sentences import row_title
from fsmetrics.results.run import Run


def usual_choice(run: Run) -> tuple[int, ...]:
    """The recommended one. Where that is a baseline or there is none, the best of the searched models."""
    board, found = Leaderboard(run), decision_of(run).recommended
    if found is None:
        row = int(board.overall_rank.values[board.is_choice].argmin())
    else:
        row = board.rows.index(found.row if found.row.kind == "search" else found.leader)
    return tuple(map(int, np.unravel_index(row, run.arrays.scores.shape[1:4])))


def choice_title(run: Run, choice: tuple[int, ...]) -> str:
    return row_title(run, Leaderboard(run).rows[np.ravel_multi_index(choice, run.arrays.scores.shape[1:4])])
