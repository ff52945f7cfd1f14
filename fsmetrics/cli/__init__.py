"""The `fsmetrics` command. What this imports is light, and a command's own imports wait until it is called."""

import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

from fsmetrics.cli import stored
from fsmetrics.cli.commands import COMMANDS, app_of, imported
from fsmetrics.cli.outline import flags_in, read_outline, save_outline, stand_ins
from fsmetrics.errors import OUT_OF_MEMORY, InputError, RunFailed

_WITH_WORKERS = ("run", "fit", "batch")


def __getattr__(name: str) -> Any:
    if name != "app":
        raise AttributeError(f"module 'fsmetrics.cli' has no attribute '{name}'")
    return app_of(imported(COMMANDS))


def get_ready() -> None:
    """For a process of its own. Help and a mistyped flag end here; otherwise workers and imports start together."""
    word = _command_word()
    if word == "runs":
        return
    gc.disable()  # imports make many objects, and keep them all
    if (outline := read_outline()) is None:
        save_outline(imported(COMMANDS))
    elif word not in outline:
        _call(app_of(stand_ins(outline, word)))
    else:
        with _errors_explained():
            flags = flags_in(sys.argv[sys.argv.index(word) :], outline[word])
        if "--help" in flags:
            _call(app_of(stand_ins(outline, word)))
        if word in _WITH_WORKERS:
            from fsmetrics.execution.workers import start_ahead

            start_ahead(flags)
        imported([word])
    gc.freeze()
    gc.enable()


def main() -> None:
    word = _command_word()
    with _errors_explained():
        if sys.argv[1:] == ["runs", "list"]:  # Typer takes longer to set its checks up than this does to list
            _allow_any_text()
            stored.list_runs()
            sys.exit(0)
        _call(app_of(imported([word] if word in COMMANDS else [] if word == "runs" else COMMANDS)))


@contextmanager
def _errors_explained() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        notes = (f"Note: {note}" for note in getattr(error, "__notes__", ()))
        _leave("\n".join([str(error), *notes]), 2)
    except RunFailed as error:
        _leave(str(error), 1)
    except OSError as error:
        from fsmetrics.files import disk_problem

        _leave(disk_problem(error), 1)
    except MemoryError:
        _leave(OUT_OF_MEMORY, 1)


def _command_word() -> str:
    return next((word for word in sys.argv[1:] if word != "--"), "")


def _allow_any_text() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding


def _call(app: typer.Typer) -> None:
    _allow_any_text()
    # On Windows, Typer would take a column such as 'Q[1]' or a missing mark such as '*' for a file pattern.
    app(prog_name="fsmetrics", windows_expand_args=_command_word() == "compare")


def _leave(message: str, code: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(code)
