"""Was the search worth it?"""

from fsmetrics.errors import joined
from fsmetrics.reporting.views.view import View
from fsmetrics.results.recommendation.baselines import rival_table
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.run import Run

_OUTCOMES = {
    "behind": "The search beats {}.",
    "ahead": "The search loses to {}.",
    "undecided": "These data can't tell the search from {}.",
}


def rivals_view(run: Run) -> View:
    """For a finished run with rivals."""
    table = rival_table(Leaderboard(run))
    sentences = [
        text.format(joined(title[0].lower() + title[1:] for title in titles))
        for outcome, text in _OUTCOMES.items()
        if len(titles := table.loc[table["the_rival_is"] == outcome, "rival"])
    ]
    opening = f"The best searched model can expect an AUC of {table['search_auc'].iloc[0]:.3f}."
    return View(
        "rivals",
        "Was the search worth it?",
        " ".join([opening, *sentences]),
        None,
        table,
        "The best searched model is picked on some students and scored on the others, so that being the best of "
        "many doesn't flatter it. Low and high bound its lead in AUC, with 95% confidence.",
    )
