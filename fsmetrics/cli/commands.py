"""The commands, each imported only when it is wanted."""

from collections.abc import Callable, Iterable, Mapping
from pkgutil import resolve_name

import typer

from fsmetrics.cli import stored

COMMANDS = {
    "app": "serving:app",
    "inspect": "inspection:inspect",
    "run": "study:run",
    "groups": "slicing:groups",
    "discover": "discovery:discover",
    "compare": "comparison:compare",
    "batch": "batches:batch",
    "fit": "models:fit",
    "card": "models:card",
    "predict": "models:predict",
    "evaluate": "models:evaluate",
    "simulate": "simulation:simulate",
}


def imported(names: Iterable[str]) -> dict[str, Callable[..., None]]:
    from fsmetrics.cli.groups import with_option_groups

    return {name: with_option_groups(resolve_name(f"fsmetrics.cli.{COMMANDS[name]}")) for name in names}


def app_of(commands: Mapping[str, Callable[..., None]]) -> typer.Typer:
    app = typer.Typer(
        help="See what choosing features by each metric does to a student model.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they print local values, which may be student data
    )
    for name, command in commands.items():
        app.command(name)(command)
    app.add_typer(stored.app, name="runs")
    return app
