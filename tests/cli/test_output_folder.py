"""An output folder holds one study, whatever goes wrong, and the user's own files stay."""

import errno
import shutil
from pathlib import Path

import pytest

from fsmetrics import InputError, load_run, paths
from fsmetrics.reporting import folder, outputs, predictions, spreadsheet
from fsmetrics.reporting.folder import CONTENTS_FILE, write_files
from fsmetrics.storage.workspace import Workspace
from tests.samples import quick_run, small_class

OLD = {"summary.csv": b"old", "groups.csv": b"old", "as-of-3/summary.csv": b"old", "report.html": b"old"}
NEW = {"summary.csv": b"new", "as-of-5/summary.csv": b"new", "report.html": b"new"}
OWN = {"notes.txt": b"own", "figures/summary.csv": b"own"}
RELEASED = paths.ROOT / "tests" / "promises" / "7f833c2" / "files"
RUN = [
    "run",
    "class.csv",
    "--label",
    "passed",
    "--classifiers",
    "nb",
    "--metrics",
    "auc",
    "--repeats",
    1,
    "--jobs",
    1,
]


def held(out):
    found = (path for path in out.rglob("*") if path.is_file() and path.name != CONTENTS_FILE)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def out(tmp_path):
    write_files(out := tmp_path / "out", OLD)
    for name, content in OWN.items():
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_bytes(content)
    return out


def test_files_that_only_the_older_study_had_go_with_it(out):
    write_files(out, NEW)
    assert held(out) == NEW | OWN and not (out / "as-of-3").exists()


def test_a_file_that_the_user_changed_is_theirs(out):
    (out / "groups.csv").write_bytes(b"own")
    write_files(out, NEW)
    assert held(out) == NEW | OWN | {"groups.csv": b"own"}


@pytest.mark.parametrize("failing", range(len(OLD) + len(NEW) + 2))
def test_a_fault_at_any_move_leaves_the_older_study_and_a_kill_leaves_no_mix(
    out, tmp_path, monkeypatch, failing
):
    genuine, moves = folder.move, []

    def move(source, target):
        moves.append(source)
        if len(moves) == failing + 1:
            shutil.copytree(out, tmp_path / "killed", ignore=shutil.ignore_patterns(".draft-*"))
            raise PermissionError(errno.EACCES, "In use")
        genuine(source, target)

    monkeypatch.setattr(folder, "move", move)
    with pytest.raises(PermissionError) as raised:
        write_files(out, NEW)
    assert ".draft" not in raised.value.filename and held(out) == OLD | OWN
    assert not {b"old", b"new"} <= set(held(tmp_path / "killed").values())
    write_files(tmp_path / "killed", {"summary.csv": b"third"})
    assert held(tmp_path / "killed") == {"summary.csv": b"third"} | OWN


def test_a_batchs_data_set_goes_once_the_batch_no_longer_has_it(tmp_path):
    for name in ("kept", "dropped"):
        write_files(tmp_path / name, OLD)
    write_files(tmp_path, {"summary.csv": b"old"}, "batch", inner=["kept", "dropped"])
    write_files(tmp_path, {"summary.csv": b"new"}, "batch", inner=["kept"])
    with pytest.raises(InputError, match="holds a batch"):
        write_files(tmp_path, NEW, "comparison")
    assert held(tmp_path / "kept") == OLD and not (tmp_path / "dropped").exists()


def test_a_discovery_may_share_a_studys_folder_and_a_comparison_may_not(out):
    write_files(out, {"table.csv": b"found"}, "discovery")
    write_files(out, NEW)
    with pytest.raises(InputError, match="holds a study"):
        write_files(out, {"summary.csv": b"compared"}, "comparison")
    assert held(out) == NEW | OWN | {"table.csv": b"found"}


@pytest.mark.parametrize("name", ["study", "across"])
def test_a_folder_from_the_release_is_replaced_whole(tmp_path, name):
    write_files(shutil.copytree(RELEASED / name, tmp_path / name), NEW)
    assert held(tmp_path / name) == NEW


def test_a_run_is_stored_although_its_output_fails(fsmetrics, out, monkeypatch):
    def full_disk():
        yield b"half a report"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(outputs, "run_report", lambda *run: full_disk())
    assert "report.html" in fsmetrics(*RUN, "--out", out, expect=1).err
    assert held(out) == OLD | OWN
    assert load_run(Workspace().entries()[0].id).metrics == ["auc"]


def test_the_output_is_written_although_the_run_cannot_be_stored(fsmetrics, home):
    home.mkdir()
    (home / "workspaces").touch()
    assert "workspaces" in fsmetrics(*RUN, "--out", "results", expect=1).err
    assert load_run(Path("results")).metrics == ["auc"]


@pytest.mark.parametrize("imbalance", ["smote", "smote-corrected"])
def test_streamed_tables_are_those_that_pandas_would_write(imbalance, monkeypatch):
    monkeypatch.setattr(predictions, "_ROWS_AT_ONCE", 50)
    monkeypatch.setattr(spreadsheet, "_ROWS_AT_ONCE", 50)
    table = small_class()
    table.loc[:3, "student"] = ['a "b", c', "=1+1", "two\nlines", "成绩"]
    run = quick_run(table, metrics="auc,f1", repeats=2, imbalance=imbalance)
    run.arrays.probabilities[..., :6] = [0, 1, 1e-4, 9.9e-5, 1e-12, 1 - 1e-12]
    assert b"".join(predictions.predictions_csv(run, lambda share: None)) == spreadsheet.csv_bytes(
        run.predictions
    )
    assert b"".join(spreadsheet.csv_pieces(run.inner_folds)) == spreadsheet.csv_bytes(run.inner_folds)
