"""What the commands print of a run."""

from fsmetrics.cli.terminal import print_notes, print_table
from fsmetrics.errors import listed
from fsmetrics.reporting.report import further_views
from fsmetrics.reporting.views.answers import which_model_view
from fsmetrics.reporting.views.atlas import atlas_views
from fsmetrics.reporting.views.causes import causes_view
from fsmetrics.reporting.views.choice import model_in_focus
from fsmetrics.reporting.views.groups import figures_table, sliced_in_focus
from fsmetrics.reporting.wording import data_in_brief
from fsmetrics.results.comparison.across import Comparison
from fsmetrics.results.features import effects_of
from fsmetrics.results.flagging import gains, usual_count
from fsmetrics.results.groups.finding import gap_finding
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.fairness import use_as_feature
from fsmetrics.results.recommendation.sentences import caveats, row_title
from fsmetrics.results.run import CHOICE, Run

_ROWS_PRINTED = 8


def print_run(result: Run) -> None:
    decision, outcome = decision_of(result), result.outcome
    print(f"{data_in_brief(result)}\n\nWhich metric? {decision.which_metric}\n")
    print_table(result.summary)
    print(f"\nWhich model? {(model := which_model_view(decision)).sentence}\n")
    if decision.recommended is not None:
        print_table(model.table)
        if decision.small is not None:
            usual = result.record.references[decision.small.classifier].usual
            print(f"The small model's usual features: {listed(result.feature_titles.of(usual))}.")
        print(
            f"\nWhy this model? {decision.reason} {caveats(decision.recommended, outcome.quality_title)}".rstrip()
        )
    board = decision.evidence.board.table.reset_index(drop=True)
    print(f"\nThe leaderboard's first {min(len(board), _ROWS_PRINTED)} rows of {len(board)}:")
    second = "rate_gap" if outcome.is_binary else outcome.reported[1]
    print_table(
        board[[*CHOICE, outcome.quality, outcome.skill, "cal", second, "n_features"]].head(_ROWS_PRINTED)
    )
    if decision.follows_advice and decision.focus.kind == "search":
        print(
            f"\nIts commonest features, and their effects on the {outcome.what} (associations, not causes):"
        )
        effects = effects_of(result, decision.focus).drop(columns=CHOICE).head(_ROWS_PRINTED)
        print_table(effects.assign(feature=effects["feature"].map(result.feature_titles)))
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
        model = model_in_focus(run)
        print(f"\nFor {model.title}:\n\n{gains(model, usual_count(run)).sentence()}")
    decision = decision_of(run)
    for column, row in (sliced_in_focus(decision, own) for own in run.sliced):
        choice = decision.evidence.board.place_of(row)
        finding, table = gap_finding(column, choice), figures_table(column, choice)
        print(f"\nFor {row_title(run, row)}: {finding.sentence()}")
        if len(table):
            print_table(table.loc[:, : column.record.figures[-1]])
        print_notes([*finding.remarks(), *use_as_feature(run, column.record.by, row)])


def print_comparison(comparison: Comparison) -> None:
    print_table(comparison.summary)
    print(f"\n{comparison.test.sentence}")
    print_notes(comparison.notes)
    for view in atlas_views(comparison.on_atlas):
        if view.name in ("atlas-advice", "atlas-findings", "atlas-nearest"):
            print(f"\nThe atlas: {view.title}\n{view.sentence}")
            print_table(view.table)
