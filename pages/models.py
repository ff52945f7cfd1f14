from fsmetrics.dashboard.models.by_day import show_by_day
from fsmetrics.dashboard.models.flagging import show_flagging
from fsmetrics.dashboard.models.groups import show_groups
from fsmetrics.dashboard.models.scores import show_effects, show_leaderboard, show_performance, show_sizes
from fsmetrics.dashboard.widgets.controls import show_footnotes
from fsmetrics.dashboard.widgets.filters import part_choice
from fsmetrics.dashboard.widgets.focus import focus_control
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.results.comparison.by_day import as_of

shown = open_run("Models", partial=False)
run = shown.run
parts = {"Leaderboard": show_leaderboard, "Performance": show_performance}
parts |= {"Score against size": show_sizes} if run.record.references else {}
parts |= {"Effects": show_effects, "Groups": show_groups}
parts |= {"Whom to flag": show_flagging} if run.outcome.is_binary else {}
parts |= {"By day": show_by_day} if as_of(run.recipe) is not None else {}
focus_control(run)
parts[part_choice("Show", list(parts))](shown)
show_footnotes(run)
