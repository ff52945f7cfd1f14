"""The `fsmetrics` command."""

import io
import sys

import typer

from fsmetrics.cli import (
    batches,
    comparison,
    discovery,
    inspection,
    models,
    serving,
    simulation,
    slicing,
    stored,
    study,
)
from fsmetrics.cli.groups import with_option_groups
from fsmetrics.errors import OUT_OF_MEMORY, InputError
from fsmetrics.execution.executors.protocol import RunFailed
from fsmetrics.files import disk_problem

app = typer.Typer(
    help="See what choosing features by each metric does to a student model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local values, which may be student data
)
for command in (
    serving.app,
    inspection.inspect,
    study.run,
    slicing.groups,
    discovery.discover,
    comparison.compare,
    batches.batch,
    models.fit,
    models.card,
    models.predict,
    models.evaluate,
    simulation.simulate,
):
    app.command()(with_option_groups(command))
app.add_typer(stored.app, name="runs")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # a column's name may not fit the terminal's encoding
    try:
        # On Windows, Typer would take a column such as 'Q[1]' or a missing mark such as '*' for a file pattern.
        app(prog_name="fsmetrics", windows_expand_args=sys.argv[1:2] == ["compare"])
    except InputError as error:
        notes = (f"Note: {note}" for note in getattr(error, "__notes__", ()))
        _leave("\n".join([str(error), *notes]), 2)
    except RunFailed as error:
        _leave(str(error), 1)
    except OSError as error:
        _leave(disk_problem(error), 1)
    except MemoryError:
        _leave(OUT_OF_MEMORY, 1)


def _leave(message: str, code: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(code)
