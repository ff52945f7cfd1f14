"""Two searches, step by step. Each path holds one model's rows of `paths.csv`."""

import pandas as pd

from fsmetrics.results.record import Titles


def _move(path: pd.DataFrame, step: int) -> str:
    rows = path[path["step"] == step]
    if rows.empty:
        return "has stopped"
    row = rows.iloc[0]
    return f"{'removes' if row['action'] == 'remove' else 'adds'} '{row['feature']}'"


def _moves(titles: Titles, paths: tuple[pd.DataFrame, ...], step: int) -> str:
    return ", and ".join(f"{titles[path['metric'].iloc[0]]} {_move(path, step)}" for path in paths)


def parting_sentence(titles: Titles, first: pd.DataFrame, second: pd.DataFrame) -> str:
    for step in range(1, min(first["step"].max(), second["step"].max()) + 1):
        if _move(first, step) != _move(second, step):
            return f"They part at step {step}: {_moves(titles, (first, second), step)}."
    return "They take the same steps, for as long as both go on."


def step_sentence(titles: Titles, first: pd.DataFrame, second: pd.DataFrame, step: int) -> str:
    if step == 0:
        return "Step 0: neither search has taken a step yet."
    return f"Step {step}: {_moves(titles, (first, second), step)}."
