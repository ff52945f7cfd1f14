"""Help and a mistyped flag come without the slow imports."""

import subprocess
import sys

import pytest

from fsmetrics import paths

SLOW = {"pandas", "scipy", "numba", "sklearn", "plotly"}


def imports_of(*words):
    command = [sys.executable, "-X", "importtime", *words]
    done = subprocess.run(command, capture_output=True, text=True, cwd=paths.ROOT)
    return done.returncode, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize(("words", "code"), [("--help", 0), ("run --help", 0), ("run x --lable y", 2)])
def test_nothing_slow_is_imported(words, code):
    ended, modules = imports_of("-m", "fsmetrics", *words.split())
    assert ended == code and "typer" in modules and not modules & SLOW


def test_a_worker_imports_only_what_it_uses():
    code, modules = imports_of("-c", "import fsmetrics.execution.compiling")
    assert code == 0 and not modules & SLOW


@pytest.mark.parametrize("command", ["run", "fit", "predict", "discover", "simulate"])
def test_help_shows_no_python_types(fsmetrics, command):
    shown = fsmetrics(command, "--help").out
    assert "--out" in shown and not any(sign in shown for sign in ("<bool>", "<str>", "<int>", "{FILE}"))


def test_a_mistyped_flag_gets_the_right_one(fsmetrics):
    assert "--label" in fsmetrics("run", "class.csv", "--lable", "passed", expect=2).err
