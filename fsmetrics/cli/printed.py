"""What the commands print of a run."""

from fsmetrics.cli.terminal import print_notes, print_table
from fsmetrics.errors import listed
from fsmetrics.reporting.report import further_views
from fsmetrics.reporting.views.answers import which_model_view
from fsmetrics.reporting.views.atlas import atlas_views
from fsmetrics.reporting.views.causes import causes_view
from fsmetrics.reporting.views.choice import choice_title, usual_choice, usual_model
from fsmetrics.reporting.views.groups import figures_table
from fsmetrics.reporting.wording import data_in_brief
from fsmetrics.results.comparison.across import Comparison
from fsmetrics.results.features import effects_of
from fsmetrics.results.flagging import gains, usual_count
from fsmetrics.results.groups.finding import gap_finding
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.fairness import use_as_feature
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.run import CHOICE, Run

_ROWS_PRINTED = 8


def print_run(result: Run) -> None:
    print(f"{data_in_brief(result)}\n")
    print_table(result.summary)
    decision, board = decision_of(result), Leaderboard(result).table.reset_index(drop=True)
    print(f"\nThe leaderboard's first {min(len(board), _ROWS_PRINTED)} rows of {len(board)}:")
    outcome = result.outcome
    second = "rate_gap" if outcome.is_binary else outcome.reported[1]
    print_table(
        board[[*CHOICE, outcome.quality, outcome.skill, "cal", second, "n_features"]].head(_ROWS_PRINTED)
    )
    print(f"\nAim: {decision.verdict.aim.title}.\n\nWhich metric? {decision.which_metric}")
    print(f"\nWhich model? {decision.sentence}")
    if decision.small is not None:
        print_table(which_model_view(decision).table)
        print(
            f"The small model's usual features: {listed(result.record.references[decision.small.classifier].usual)}."
        )
    if decision.recommended is not None and decision.recommended.row.kind == "search":
        print(
            f"\nIts commonest features, and their effects on the {outcome.what} (associations, not causes):"
        )
        print_table(effects_of(result, decision.recommended.row).drop(columns=CHOICE).head(_ROWS_PRINTED))
    for view in further_views(result):
        print(f"\n{view.sentence}")
        print_table(view.table)
    if result.cause_figures is not None:
        print(
            "\nWhy do the metrics differ?",
            *(causes_view(result, name).sentence for name in result.metrics),
            sep="\n",
        )
    print_notes(result.notes)
    print_whom_it_helps(result)


def print_whom_it_helps(run: Run) -> None:
    """Nothing, for a run with neither groups nor a capacity."""
    has_capacity = run.recipe.settings.capacity is not None
    if not (run.sliced or has_capacity):
        return
    if has_capacity:
        model = usual_model(run)
        print(f"\nFor {model.title}:\n\n{gains(model, usual_count(run)).sentence()}")
    choice = usual_choice(run)
    if run.sliced:
        print(f"\nFor {choice_title(run, choice)}:")
    for column in run.sliced:
        finding, table = gap_finding(column, choice), figures_table(column, choice)
        print(f"\n{finding.sentence()}")
        if len(table):
            print_table(table.loc[:, : column.record.figures[-1]])
        print_notes([*finding.remarks(), *use_as_feature(run, column.record.by, choice)])


def print_comparison(comparison: Comparison) -> None:
    print_table(comparison.summary)
    print(f"\n{comparison.test.sentence}")
    print_notes(comparison.notes)
    for view in atlas_views(comparison.on_atlas):
        if view.name in ("atlas-advice", "atlas-findings", "atlas-nearest"):
            print(f"\nThe atlas: {view.title}\n{view.sentence}")
            print_table(view.table)
