"""The `fsmetrics` command. Each one imports pandas and the engine only once it is called, so that help is quick."""

import io
import sys
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from fsmetrics.cli import comparison, discovery, models, serving, stored, study
from fsmetrics.cli.flag_groups import with_option_groups
from fsmetrics.errors import OUT_OF_MEMORY, InputError, RunFailed

_COMMANDS: tuple[Callable[..., None], ...] = (
    *(serving.app, discovery.inspect, study.run, study.report, study.groups, discovery.discover),
    *(comparison.compare, comparison.batch, models.fit, models.card, models.predict, models.evaluate),
    study.simulate,
)


_COMMON = (
    "run",
    "label",
    "positive",
    "split",
    "student",
    "exclude",
    "classifiers",
    "metrics",
    "groups",
    "out",
)
_MANY_FLAGS = 30


class _PlainHelp(TyperCommand):
    """Typer would show Python's types, and braces around an argument. In a long list, the common flags come first."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters = super().get_params(ctx)
        for item in parameters:
            if isinstance(item, TyperOption) and item.metavar is None:
                item.metavar = "" if item.is_flag else "VALUE"
            elif isinstance(item, TyperArgument):
                item.display_type_rich = lambda ctx: None  # type: ignore[method-assign]
        if len(parameters) < _MANY_FLAGS:
            return parameters
        common = [item for name in _COMMON for item in parameters if item.name == name]
        for item in common:
            item.rich_help_panel = "Common"  # type: ignore[attr-defined]
        if asks_help := self.get_help_option(ctx):
            asks_help.rich_help_panel = "Common"
        return [*common, *(item for item in parameters if item not in common)]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [piece.strip("{}") for piece in super().collect_usage_pieces(ctx)]


def make_app(word: str = "") -> typer.Typer:
    """With only the command of this name, if there is one: Typer is slow to set up the others' flags."""
    app = typer.Typer(
        help="See what choosing features by each metric does to a student model.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they print local values, which may be student data
    )
    for command in [command for command in _COMMANDS if command.__name__ == word] or _COMMANDS:
        app.command(command.__name__, cls=_PlainHelp)(with_option_groups(command))
    app.add_typer(stored.app, name="runs")
    return app


def main() -> None:
    word = next((word for word in sys.argv[1:] if word != "--"), "")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
    try:
        # On Windows, Typer would take a column such as 'Q[1]' or a missing mark such as '*' for a file pattern.
        make_app(word)(prog_name="fsmetrics", windows_expand_args=word == "compare")
    except InputError as error:
        from fsmetrics.recipe.options import as_flags

        notes = (f"Note: {note}" for note in getattr(error, "__notes__", ()))
        _leave("\n".join([str(error), *map(as_flags, error.remedies), *notes]), 2)
    except RunFailed as error:
        _leave(str(error), 1)
    except OSError as error:
        from fsmetrics.files import disk_problem

        _leave(disk_problem(error), 1)
    except MemoryError:
        _leave(OUT_OF_MEMORY, 1)


def _leave(message: str, code: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(code)
