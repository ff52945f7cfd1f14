"""Help, a mistyped flag and the list of runs come without the slow imports, and say what the real commands would."""

import subprocess
import sys

import pytest
from fsmetrics.cli.commands import COMMANDS, app_of
from fsmetrics.service.glance import runs_at_a_glance
from typer.testing import CliRunner

from fsmetrics import InputError, cli, paths
from fsmetrics.cli import outline
from fsmetrics.engine.classifiers import imported
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.damage import LISTED_VERSION
from fsmetrics.storage.drafts import STUDY_DRAFT
from fsmetrics.storage.workspace import ENTRY, UPLOAD, Workspace
from tests.promises.conftest import old_workspace  # noqa: F401

SLOW = {"numpy", "pandas", "scipy", "numba", "sklearn", "plotly"}


@pytest.fixture(scope="module")
def saved():
    outline.save_outline(imported(COMMANDS))
    return outline.read_outline()


def imports_of(*words):
    command = [sys.executable, "-X", "importtime", *words]
    done = subprocess.run(command, capture_output=True, text=True, cwd=paths.ROOT)
    return done.returncode, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("word", ["", *COMMANDS])
def test_the_outline_gives_the_same_help(saved, word):
    apps = (app_of(outline.stand_ins(saved, word)), cli.app)
    quick, real = (CliRunner().invoke(app, [*word.split(), "--help"]).stdout for app in apps)
    assert quick == real and "Usage" in real


@pytest.mark.parametrize(("words", "code"), [("run --help", 0), ("run x --lable y", 2), ("runs list", 0)])
def test_nothing_slow_is_imported(saved, words, code):
    ended, modules = imports_of("-m", "fsmetrics", *words.split())
    assert ended == code and "typer" in modules and not modules & SLOW


def test_a_study_and_its_workers_import_only_what_they_use():
    for module, needed in (("cli.study", {"numpy", "pandas", "plotly"}), ("execution.compiling", {"numpy"})):
        code, modules = imports_of("-c", f"import fsmetrics.{module}")
        assert code == 0 and modules & SLOW <= needed


def test_only_a_flag_can_be_mistyped(saved):
    words = ["run", "x", "--label", "--odd", "--paper", "--jobs=2", "--", "--file"]
    assert outline.flags_in(words, saved["run"]) == {"--label": ["--odd"], "--paper": [""], "--jobs": ["2"]}
    with pytest.raises(InputError, match=r"--lable\. Did you mean --label\?"):
        outline.flags_in(["run", "--paper", "--lable=y"], saved["run"])


def test_a_damaged_or_stale_outline_is_not_used(tmp_path, monkeypatch):
    commands, source = imported(["simulate"]), tmp_path / "source.py"
    monkeypatch.setattr(paths, "PACKAGE", tmp_path)
    monkeypatch.setattr(paths, "user_cache", lambda: tmp_path)
    path = outline.outline_path()
    for change in (
        lambda: source.write_text("new"),
        lambda: path.write_bytes(path.read_bytes().replace(b"--out", b"--oot")),
    ):
        outline.save_outline(commands)
        assert outline.read_outline()
        change()
        assert outline.read_outline() is None


def test_a_glance_lists_what_the_manager_does(old_workspace):  # noqa: F811
    assert ENTRY.version == UPLOAD.version == STUDY_DRAFT.format.version == LISTED_VERSION
    manager = RunManager(Workspace())
    manager.rename(manager.listing()[0][0].id, "Saved by this release")
    expected = [
        (entry.id, entry.kind, status.label, entry.created, entry.name) for entry, status in manager.listing()
    ]
    assert runs_at_a_glance(old_workspace.home) == expected and len(expected) > 5
