"""The best of the searches beside each rival, on students that played no part in picking it."""

import numpy as np
import pandas as pd

from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.uncertainty.evidence import critical_value


def rival_table(board: Leaderboard) -> pd.DataFrame:
    """A rival's rows for the averagings are averaged. The run must have its bootstrap."""
    aucs, left_out = board.auc, board.left_out_scores(board.run.outcome.quality).astype(np.float64)
    assert aucs.draws is not None
    picks = np.where(board.is_choice & np.isfinite(aucs.draws), aucs.draws, -np.inf).argmax(axis=1)
    picked = pd.Series(left_out[np.arange(len(picks)), picks])
    search_auc, rows = min(picked.mean(), aucs.values[board.is_choice].max()), []
    for title in dict.fromkeys(row.title for row in board.rows if row.kind == "rival"):
        own = np.array([row.kind == "rival" and row.title == title for row in board.rows])
        lead = search_auc - aucs.values[own].mean()
        reach = critical_value(board.run) * (picked - left_out[:, own].mean(axis=1)).std()
        rows.append(
            {
                "rival": title,
                "auc": aucs.values[own].mean(),
                "n_features": board.n_features.values[own].mean(),
                "search_auc": search_auc,
                "search_leads_by": lead,
                "low": lead - reach,
                "high": lead + reach,
                "the_rival_is": "behind" if lead > reach else "ahead" if lead < -reach else "undecided",
            }
        )
    return pd.DataFrame(rows)
