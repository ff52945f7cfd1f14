"""Each stored file and cache is damaged in turn. Every command then works, or names that file."""

import json
import shutil
import zipfile

import numpy as np
import pytest

from fsmetrics import InputError, load_run
from fsmetrics.execution.executors import InProcess
from fsmetrics.reporting import outputs
from fsmetrics.service import manager as manager_module
from fsmetrics.service.jobs import Attempt
from fsmetrics.service.manager import RunManager
from fsmetrics.service.stored_items import damaged_items
from fsmetrics.storage.drafts import DATA_DRAFT, STUDY_DRAFT
from fsmetrics.storage.run_file import read_run, run_bytes
from fsmetrics.storage.workspace import Workspace
from tests.samples import assert_same_results
from tests.service.harness import CSV, study_request, unbroken

pytestmark = pytest.mark.slow

SMALL = {"classifiers": "nb", "metrics": "auc,mcc"}
DATA = ["class.csv", "--label", "passed", "--student", "student", "--jobs", 1]
RUN = ["run", *DATA, "--classifiers", "nb", "--metrics", "auc,mcc", "--repeats", 1, "--outer-folds", 2]


def scribbled(content, random):
    changed = np.frombuffer(content, np.uint8).copy()
    changed[random.choice(np.flatnonzero(changed), 6)] ^= random.integers(1, 256, 6, dtype=np.uint8)
    return changed.tobytes()


HARMS = {
    "emptied": lambda content, random: b"",
    "cut short": lambda content, random: content[: random.integers(1, len(content) - 2)],
    "scribbled on": scribbled,
    "lost": lambda content, random: None,
}


@pytest.fixture
def stored(monkeypatch):
    """A finished run of an upload, with drafts."""
    monkeypatch.setattr(manager_module, "ensure_runner", lambda home: None)
    manager = RunManager(Workspace())
    recipe = study_request(manager, **SMALL)
    DATA_DRAFT.save(manager.workspace, recipe.source)
    STUDY_DRAFT.save(manager.workspace, recipe)
    return manager, manager.store(run_bytes(unbroken(**SMALL)), "Spring term", recipe)


@pytest.mark.parametrize("harm", HARMS)
def test_every_command_works_or_names_the_damaged_file(harm, stored, fsmetrics, home, tmp_path, monkeypatch):
    (manager, run_id), random = stored, np.random.default_rng(list(HARMS).index(harm))
    monkeypatch.setattr(outputs, "run_report", lambda *run: b"slow to make, and never read back")
    manager.submit(study_request(manager, **SMALL))
    fsmetrics(*RUN, "--out", "out")
    fsmetrics("fit", *DATA, "--classifier", "nb", "--metric", "auc", "--out", "model.zip")
    expected, work = load_run("out"), tmp_path / "out"
    commands = {
        "home": [["runs", "list"], ["compare", run_id, "out"], RUN, ["runs", "delete", run_id]],
        "out": [["compare", "out", run_id], [*RUN, "--out", "out"]],
        "model.zip": [["predict", "model.zip", "class.csv", "--out", "scores.csv"]],
    }
    read_back = [work / name for name in ("run.zip", "run.json", ".fsmetrics.json")]
    files = [path for path in sorted(home.rglob("*")) if path.is_file() and path.stat().st_size]
    files = [path for path in files if path.parent.parent.name != "runs" or path.parent.name == run_id]
    assert {"entry.json", "result.zip", "upload.json", "table", "study.json", "cache.db", "queue.sqlite"} <= {
        path.name for path in files
    }
    for folder in (home, work):
        shutil.copytree(folder, tmp_path / "sound" / folder.name)
    for path in [*files, *read_back, tmp_path / "model.zip"]:
        damaged = HARMS[harm](path.read_bytes(), random)
        path.unlink() if damaged is None else path.write_bytes(damaged)
        for command in commands[path.relative_to(tmp_path).parts[0]]:
            outcome = fsmetrics(*command, expect=None)
            if "--out" in command and work in path.parents and outcome.code:
                assert "choose another folder" in outcome.err, "we can't tell that its files are ours"
                continue
            assert outcome.code == 0 or path.name in outcome.err, (path, command, outcome.err)
            if command == ["runs", "list"]:
                assert run_id in outcome.out
                if "workspaces" in path.parts and harm in ("emptied", "cut short"):
                    assert "damaged" in outcome.out and str(path) in outcome.out
            elif command[0] == "run":
                assert outcome.code == 0
                assert_same_results(load_run(outcome.err.split("Stored as run ")[1][:12]), expected)
        for folder in (home, work):
            shutil.rmtree(folder)
            shutil.copytree(tmp_path / "sound" / folder.name, folder)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.mark.parametrize(
    "changes",
    [
        {"created": "yesterday"},
        {"created": "2026-01-01T10:00:00"},
        {"created": "0001-01-01T00:00:00Z"},
        {"id": "../x"},
        {"id": 7},
    ],
)
def test_a_bad_date_or_id_loses_nothing_and_renaming_mends_it(stored, changes):
    manager, run_id = stored
    recipe, other = (
        manager.workspace.entry(run_id).recipe,
        manager.store(run_bytes(unbroken(**SMALL)), "Other", None),
    )
    edit(manager.workspace.entry_path(run_id), **changes)
    listed = {entry.id: (entry.name, entry.recipe, status.label) for entry, status in manager.listing()}
    assert listed == {run_id: ("Spring term", recipe, "damaged"), other: ("Other", None, "finished")}
    manager.rename(run_id, "Mended")
    assert [status.label for _, status in manager.listing()] == ["finished"] * 2


def test_a_cut_entry_keeps_its_name_and_results_and_goes_with_its_data(stored):
    manager, run_id = stored
    path = manager.workspace.entry_path(run_id)
    path.write_bytes(path.read_bytes()[:-20])
    ((entry, status),) = manager.listing()
    assert (entry.name, entry.kind, status.state) == ("Spring term", "study", "finished")
    assert_same_results(load_run(run_id), unbroken(**SMALL))
    manager.delete_upload(manager.workspace.uploads()[0].digest)
    assert not manager.listing()


def test_a_newer_entry_is_listed_and_never_rewritten(stored):
    manager, run_id = stored
    edit(path := manager.workspace.entry_path(run_id), version=99)
    before = path.read_bytes()
    ((entry, status),) = manager.listing()
    assert entry.name == "Spring term" and "newer" in status.damage
    assert_same_results(load_run(run_id), unbroken(**SMALL))
    with pytest.raises(InputError, match="Upgrade"):
        manager.rename(run_id, "Other")
    assert path.read_bytes() == before


def test_a_cut_result_is_computed_again(stored):
    manager, run_id = stored
    path = manager.workspace.result_path(run_id)
    path.write_bytes(path.read_bytes()[:500])
    assert manager.status(run_id).label == "damaged"
    manager.resume(run_id)
    Attempt(manager.queue.active()[0], manager.workspace.home, lambda job: InProcess()).run()
    assert manager.status(run_id).label == "finished" and zipfile.is_zipfile(path)
    assert_same_results(read_run(path), unbroken(**SMALL))


def test_an_upload_that_changed_is_never_read_and_uploading_again_mends_it(stored):
    manager, _ = stored
    (upload,) = manager.workspace.uploads()
    path = manager.workspace.upload_path(upload.digest)
    path.write_bytes(CSV[: CSV.index(b"\n", 2000)])
    with pytest.raises(InputError, match="Upload the data set again"):
        manager.workspace.load(upload.source)
    manager.upload("class.csv", CSV)
    path.with_name("upload.json").write_bytes(b"")
    assert len(manager.workspace.load(manager.workspace.uploads()[0].source).frame) == 120
    manager.upload("class.csv", CSV)
    assert not damaged_items(manager)


def test_the_command_deletes_whatever_it_lists_as_damaged(stored, fsmetrics):
    manager, _ = stored
    for path in manager.workspace.folder.rglob("*.json"):
        path.write_bytes(b"{")
    lines = fsmetrics("runs", "list").out.splitlines()
    ids = [line.split()[0] for line in lines if "  damaged  " in line]
    assert len(ids) == 4
    for item in ids:
        fsmetrics("runs", "delete", item)
    assert not [path for path in manager.workspace.folder.rglob("*") if path.is_file()]
