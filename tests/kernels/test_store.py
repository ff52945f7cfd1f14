"""The kernel cache under faults. Declaring a kernel again stands for a new process."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from fsmetrics import jit
from fsmetrics.engine import warming
from fsmetrics.jit import store
from fsmetrics.kernels.linear import naive_bayes
from fsmetrics.kernels.registry import FITTERS
from fsmetrics.kernels.smote import neighbours
from tests.kernels.cases import predict_all, random_split

pytestmark = pytest.mark.slow


def double(number):
    return 2 * number


def run():
    """Whether the kernel had to be compiled."""
    kernel = jit.entry(double)
    assert kernel(21) == 42
    return bool(kernel.stats.cache_misses)


def run_python(*arguments, **variables):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)
    return done.stdout + done.stderr


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    return tmp_path / "kernels"


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: bytes(len(content)),
        lambda content: content[:500] + bytes([content[500] ^ 1]) + content[501:],
    ],
    ids=["emptied", "truncated", "zeroed", "one bit"],
)
def test_a_damaged_file_is_rebuilt(folder, damage):
    assert run() and not run()
    (path,) = folder.rglob("*.bin")
    path.write_bytes(damage(path.read_bytes()))
    assert run() and not run()


def test_a_folder_that_cannot_be_made_is_named_once(folder, caplog):
    folder.write_text("a file is in the way")
    assert run() and run()
    (message,) = caplog.messages
    assert str(folder) in message and "NUMBA_CACHE_DIR" in message


def test_a_full_disk_leaves_no_partial_file(folder, monkeypatch, caplog):
    def fill_up(path, content):
        path.write_text("the start")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        assert run()
    assert "No space left" in caplog.text and not list(folder.rglob("*.bin"))
    assert run() and not run()


def test_processors_that_share_a_folder_keep_their_code_apart(folder, tmp_path):
    (tmp_path / "tiny.py").write_text(
        "from fsmetrics.jit import entry\n@entry\ndef same(number): return number"
    )
    code = f"import sys; sys.path.append({str(tmp_path)!r}); from tiny import same; "
    code += "print(same(7), len(same.stats.cache_misses))"
    outputs = [run_python("-c", code, **cpu) for cpu in ({}, {"NUMBA_CPU_NAME": "generic"}, {})]
    assert [output.split() for output in outputs] == [["7", "1"], ["7", "1"], ["7", "0"]]


def test_a_stuck_turn_holds_no_one_up_for_ever(folder, monkeypatch):
    run()
    (path,) = folder.rglob("*.bin")
    path.unlink()
    monkeypatch.setattr(store, "_LONGEST_WAIT", 0.1)
    with FileLock(f"{path}.lock"):
        with store.without_waiting(), pytest.raises(store.BeingCompiled):
            run()
        assert run()


def test_a_worker_takes_up_its_classifier_while_another_compiles_smote(monkeypatch):
    fitter, calls = FITTERS["nb"]([{}], random_split()), []
    expected = predict_all(FITTERS["nb"]([{}], random_split()), [[0, 1]])
    search, fit = neighbours.find_siblings_partners, naive_bayes._fit_and_predict

    def busy_at_first(*arguments):
        calls.append("smote")
        if len(calls) == 1:
            raise store.BeingCompiled
        search(*arguments)

    monkeypatch.setattr(neighbours, "find_siblings_partners", busy_at_first)
    monkeypatch.setattr(naive_bayes, "_fit_and_predict", lambda *given: (calls.append("nb"), fit(*given)))
    np.testing.assert_array_equal(predict_all(fitter, [[0, 1]]), expected)
    assert calls == ["smote", "nb", "smote", "nb"]


def test_without_the_compiler_a_run_names_the_variable_and_the_remedy(tmp_path):
    table = tmp_path / "class.csv"
    table.write_text("score,passed\n" + "".join(f"{row % 7},{row % 2}\n" for row in range(40)))
    output = run_python("-m", "fsmetrics", "run", table, "--label=passed", "--jobs=2", NUMBA_DISABLE_JIT="1")
    assert "NUMBA_DISABLE_JIT" in output and "sklearn" in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("is_busy", "expected"), [(False, ["nb"]), (True, ["nb", "logreg", "reference models"])]
)
def test_a_worker_compiles_ahead_only_when_it_would_wait(monkeypatch, is_busy, expected):
    asked = []

    def warm_up(name, backend, smote_rows):
        asked.append(name)
        if is_busy:
            raise store.BeingCompiled

    monkeypatch.setattr(warming, "warm_up", warm_up)
    warming._compile_ahead.__wrapped__("nb")
    assert asked == expected


@pytest.mark.parametrize(("search", "loaded"), [("forward", 0), ("floating", 1), ("backward", 1)])
def test_the_kernel_for_removals_is_ready_before_a_search_is_timed(search, loaded):
    code = f"""
from dataclasses import replace
from fsmetrics.engine import tasks
from fsmetrics.kernels.smote.removals import find_removals_partners
settings = tasks.Settings(imbalance="smote", search="{search}")
tasks.warm_up_for(replace(tasks.warm_up_task("nb", False), settings=settings))
print(len(find_removals_partners.signatures))
"""
    assert run_python("-c", code).strip() == str(loaded)
