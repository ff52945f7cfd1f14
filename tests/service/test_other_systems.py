"""What Windows, macOS and network homes do differently, as far as it can be acted out anywhere."""

import errno
import os
import shlex
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from fsmetrics import files, paths
from fsmetrics.execution.workers import Worker
from fsmetrics.reporting.command import command_line
from fsmetrics.service.queue import Queue
from fsmetrics.storage.task_cache import TaskCache
from tests.samples import small_class

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="acts out what Windows does by itself")


@posix_only
def test_no_thread_of_a_worker_reads_standard_input_during_a_task(tmp_path, monkeypatch):
    """On Windows, a pending read there blocks the import of numpy and scipy. A reader would take these bytes."""
    probe = (
        "import array, fcntl, termios, time\n"
        "def unread(report):\n"
        "    report(0.5); time.sleep(0.3); count = array.array('i', [0])\n"
        "    fcntl.ioctl(0, termios.FIONREAD, count); return count[0]\n"
    )
    (tmp_path / "probe.py").write_text(probe)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    from probe import unread

    worker, sent = Worker(), []

    def send_once_begun(share):
        if share and not sent:
            sent.append(os.write(worker.process.stdin.fileno(), b"12345"))

    try:
        assert worker.call(unread, (), send_once_begun) == 5
    finally:
        worker.kill()


@pytest.fixture
def open_files_are_fixed(monkeypatch):
    """Windows' rule. Each refusal is noted."""
    refusals = []

    def guarded(change):
        def attempt(path, *others, **options):
            if {str(path), *map(str, others)} & {file.path for file in psutil.Process().open_files()}:
                refusals.append(path)
                raise PermissionError(errno.EACCES, "In use")
            return change(path, *others, **options)

        return attempt

    monkeypatch.setattr(Path, "unlink", guarded(Path.unlink))
    monkeypatch.setattr(Path, "replace", guarded(Path.replace))
    monkeypatch.setattr(files, "_WAITS_FOR_READERS", 3)
    return refusals


def test_replacing_an_open_file_waits_for_its_reader_or_names_it(tmp_path, open_files_are_fixed, monkeypatch):
    (path := tmp_path.resolve() / "summary.csv").write_bytes(b"old")
    with path.open("rb") as reader:
        with pytest.raises(PermissionError) as raised:
            files.write_whole(path, b"new")
        assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"
        monkeypatch.setattr(time, "sleep", lambda seconds: reader.close())
        files.write_whole(path, b"new")
    assert path.read_bytes() == b"new"
    monkeypatch.setattr(sys, "platform", "win32")
    assert "summary.csv). Close any program" in files.disk_problem(raised.value)
    assert "260 characters" in files.disk_problem(FileNotFoundError(errno.ENOENT, "Not found", "x" * 270))


def test_a_damaged_database_is_closed_before_it_is_deleted(tmp_path, open_files_are_fixed):
    cache, queue = TaskCache(tmp_path.resolve()), Queue(tmp_path.resolve())
    for path in (files.private_folder(cache.folder) / "cache.db", queue.path):
        path.write_bytes(b"nonsense" * 1000)
    assert not cache.read(["key"]) and not queue.active()
    cache.write({"key": b"value"})
    assert cache.read(["key"]) == {"key": b"value"} and not open_files_are_fixed


def test_runs_queued_within_one_tick_of_the_clock_stay_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: 10**18)
    for name in "abc":
        Queue(tmp_path).submit("local", name, None)
    assert len({job.ticket for job in Queue(tmp_path).active()}) == 3


@posix_only
def test_a_home_without_shared_memory_keeps_its_cache(tmp_path, monkeypatch):
    """SQLite's dot-file locking is for network file systems, and has no write-ahead log."""
    cache, connect = TaskCache(tmp_path), sqlite3.connect

    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **more: connect(f"file:{path}?vfs=unix-dotfile", uri=True, **more)
    )
    assert not cache.read(["key"])
    cache.write({"key": b"value"})
    Queue(tmp_path).submit("local", "run", None)
    monkeypatch.undo()
    assert cache.read(["key"]) == {"key": b"value"} and Queue(tmp_path).active()
    assert (cache.folder / "cache.db").read_bytes()[18:20] == b"\x01\x01"


def test_a_cp1252_console_with_names_and_paths_in_other_scripts(tmp_path):
    folder = tmp_path / "Zoë 成绩"
    folder.mkdir()
    small_class().rename(columns={"passed": "通过"}).to_csv(folder / "班.csv", index=False)
    words = [
        "run",
        "班.csv",
        "--label",
        "通过",
        "--classifiers",
        "nb",
        "--metrics",
        "auc",
        "--repeats",
        "1",
        "--out",
        "结果",
    ]
    variables = {"PYTHONIOENCODING": "cp1252", "FSMETRICS_HOME": str(folder), "PYTHONPATH": str(paths.ROOT)}
    strict = ["-X", "warn_default_encoding", "-W", "always::EncodingWarning"]
    done = subprocess.run(
        [sys.executable, *strict, "-m", "fsmetrics", *words, "--jobs", "1"],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
    )
    assert done.returncode == 0 and rb"\u901a\u8fc7" in done.stdout, done.stderr
    assert not [
        line
        for line in done.stderr.splitlines()
        if b"EncodingWarning" in line and b"site-packages" not in line
    ]
    assert "通过" in (folder / "结果" / "report.html").read_text(encoding="utf-8")


def test_the_printed_command_uses_only_quotes_that_every_shell_knows():
    words = [
        "run",
        "my class.csv",
        "--label",
        "Bob's grade (%)",
        "--metrics",
        "auc,f1",
        "--student",
        "",
        "--missing",
        "@",
    ]
    line = command_line(words)
    assert (
        line == """run "my class.csv" --label "Bob's grade (%)" --metrics auc,f1 --student= --missing "@\""""
    )
    assert shlex.split(line)[:6] == words[:6]


def test_a_word_that_shells_read_differently_is_quoted_for_this_system(monkeypatch):
    words = ["--label", "it's $5"]
    monkeypatch.setattr(sys, "platform", "darwin")
    assert shlex.split(command_line(words)) == words
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(words) == "# For PowerShell 7.3 or later\n--label 'it''s $5'"
