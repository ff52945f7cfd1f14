"""A damaged cache or queue, or a full disk, costs time at most."""

import os
import pickle
import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import diskcache
import numpy as np
import pytest

from fsmetrics.files import remove_stray_drafts, write_whole
from fsmetrics.service.manager import RunManager
from fsmetrics.service.queue import Queue
from fsmetrics.storage.task_cache import TaskCache
from fsmetrics.storage.workspace import Workspace
from tests.service.harness import (
    A_RESULT,
    CSV,
    assert_unbroken,
    compute,
    ended,
    finish,
    result,
    start_run_command,
    stored_bytes,
    study_request,
    unbroken,
)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")


def change(database, statement, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        assert connection.execute(statement, values).rowcount


def scribble(database, random):
    content = np.frombuffer(database.read_bytes(), dtype=np.uint8).copy()
    used = np.flatnonzero(content)
    content[random.choice(used, 8)] = random.integers(0, 256, 8)
    database.write_bytes(content.tobytes())


@contextmanager
def no_room():
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


DAMAGE = {
    "evicted": "DELETE FROM Cache WHERE rowid % 3 = 0",
    "cut short": "UPDATE Cache SET value = substr(value, 1, length(value) - 8) WHERE rowid % 3 = 0",
    "another's value": "UPDATE Cache SET value = (SELECT value FROM Cache WHERE rowid = 1)",
    "not bytes": "UPDATE Cache SET value = 7",
    "unknown setting": "INSERT INTO Settings VALUES ('disk_nonsense', 1)",
    "wrong setting": "UPDATE Settings SET value = 'x' WHERE key = 'eviction_policy'",
    "lost column": "ALTER TABLE Cache RENAME COLUMN value TO other",
    "not a database": lambda database: database.write_bytes(b"nonsense" * 1000),
    "half a file": lambda database: os.truncate(database, database.stat().st_size // 2),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_cache_is_computed_again_and_then_serves(home, damage):
    cache, database = TaskCache(home), home / "tasks" / "cache.db"
    compute(cache=cache, classifiers="nb")
    damage(database) if callable(damage) else change(database, damage)
    again, third = (compute(cache=cache, classifiers="nb") for _ in range(2))
    assert again.record.fits_computed > 0 == third.record.fits_computed
    assert_unbroken(again, classifiers="nb")
    assert_unbroken(third, classifiers="nb")


def test_any_part_of_a_grid_may_be_evicted(home):
    cache, options = TaskCache(home), {"classifiers": "logreg", "grid": "paper"}
    compute(cache=cache, **options)
    for step in (7, 11, 17):
        change(home / "tasks" / "cache.db", "DELETE FROM Cache WHERE rowid % ? = 0", step)
        assert_unbroken(compute(cache=cache, **options), **options)


def test_random_damage_never_gives_a_wrong_entry_or_an_error(tmp_path):
    entries = {f"{number:064x}": bytes([number + 1]) * 40 for number in range(20)}
    for seed in range(40):
        cache = TaskCache(tmp_path / str(seed))
        cache.write(entries)
        scribble(cache.folder / "cache.db", np.random.default_rng(seed))
        assert cache.read(entries).items() <= entries.items()
        cache.write(entries)
        assert cache.read(entries).items() <= entries.items()


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_the_cache_never_unpickles_or_follows_a_file_name(home, tmp_path):
    cache, database = TaskCache(home), home / "tasks" / "cache.db"
    sprung, bystander = tmp_path / "sprung", tmp_path / "bystander"
    bystander.touch()
    trap = pickle.dumps(Trap(sprung))
    cache.write({"a": b"1", "b": b"2", "c": b"3"})
    change(database, "UPDATE Cache SET mode = ?, value = ? WHERE key = 'a'", diskcache.core.MODE_PICKLE, trap)
    change(database, "UPDATE Cache SET raw = 0, key = ? WHERE key = 'b'", trap)
    change(database, "UPDATE Cache SET filename = ? WHERE key = 'c'", str(bystander))
    assert cache.read("abc") == {"c": b"3"}
    cache.write({"c": b"4"})
    cache.forget("upload")
    assert bystander.exists() and not sprung.exists()


def test_random_damage_to_the_queue_raises_nothing(tmp_path):
    for seed in range(40):
        queue = Queue(tmp_path / str(seed))
        queue.submit("local", "first", None)
        scribble(queue.path, np.random.default_rng(seed))
        queue.active()
        queue.submit("local", "second", None)
        queue.jobs("local")


def test_the_queue_is_destroyed_mid_run(manager, faults):
    kept = manager.store(A_RESULT, "kept", None)
    faults.plant("hold", "logreg")
    run_id = manager.submit(study_request(manager))
    faults.held("logreg")
    write_whole(manager.queue.path, b"nonsense" * 1000)
    assert "Resume it" in ended(manager, run_id).message
    assert manager.status(kept).state == "finished"
    faults.lift("hold", "logreg")
    manager.resume(run_id)
    assert_unbroken(result(manager, run_id))


@posix_only
def test_with_no_room_stored_runs_stay_whole_and_can_be_deleted(home):
    manager = RunManager(Workspace())
    run_id, upload = manager.store(A_RESULT, "kept", None), manager.upload("class.csv", CSV)
    TaskCache(home, upload.digest).write({"key": b"derived"})
    before = stored_bytes(manager.workspace.folder)
    with no_room():
        for write in (
            lambda: manager.rename(run_id, "other"),
            lambda: manager.store(b"more", "more", None),
            lambda: manager.upload("more.csv", b"more"),
            lambda: write_whole(manager.workspace.result_path(run_id), b"other"),
        ):
            with pytest.raises(OSError, match="too large"):
                write()
        manager.queue.note_server()
        assert stored_bytes(manager.workspace.folder) == before
        assert [status.state for _, status in manager.listing()] == ["finished"]
        manager.delete(run_id)
        manager.delete_upload(upload.digest)
    assert not stored_bytes(manager.workspace.folder)
    assert not TaskCache(home).read(["key"])


@posix_only
def test_the_disk_fills_during_a_background_run(manager, faults, monkeypatch):
    options = {"classifiers": "nb", "metrics": "auc,mcc,f1,rmse,kappa", "repeats": 10}
    unbroken(**options)  # compiles the kernels, which the workers could not store
    monkeypatch.setenv("LARGEST_FILE", "24000")  # room for the queue, but not for the cache or a result
    run_id = manager.submit(study_request(manager, **options))
    status = ended(manager, run_id)
    assert status.state == "failed" and "free disk space" in status.message
    assert [path.name for path in manager.workspace.run_folder(run_id).iterdir()] == ["entry.json"]
    faults.assert_all_end()
    monkeypatch.delenv("LARGEST_FILE")
    manager.resume(run_id)
    assert_unbroken(result(manager, run_id), **options)


@posix_only
def test_the_command_on_a_full_disk_gives_its_result_and_a_message(manager, faults):
    unbroken()
    code, output, errors = finish(start_run_command(faults, "--jobs=1", LARGEST_FILE="4000"))
    assert code == 1 and "mean_rank" in output and "free disk space" in errors
    assert not stored_bytes(manager.workspace.folder)


def test_only_the_drafts_of_ended_processes_are_removed(tmp_path, faults):
    child = faults.python("-c", "pass")
    finish(child)
    folder = tmp_path / "out"
    stray, live = (folder / f".draft-{pid}-0123456789ab" for pid in (child.pid, os.getpid()))
    deep = folder / "deep" / stray.name
    deep.mkdir(parents=True)
    for path in (stray, live, folder / ".draft-of-my-paper", deep / "table"):
        path.touch()
    write_whole(folder / "file", b"")
    assert {path.name for path in folder.iterdir()} == {live.name, ".draft-of-my-paper", "deep", "file"}
    assert deep.exists()
    remove_stray_drafts(folder, at_any_depth=True)
    assert not deep.exists()
