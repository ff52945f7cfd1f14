"""A local worker. It takes tasks from its parent on standard input, and ends when the parent does.

No thread may wait on standard input while a task runs: on Windows, loading numpy or scipy would wait behind it.
"""

import gc
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from fsmetrics.execution.workers import give_way, task_failure

_REPORT_SECONDS = 0.2


def main(parent_id: int, readying: list[str]) -> None:
    give_way()
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not garble the replies
    threading.Thread(target=_end_with, args=(parent_id,), daemon=True).start()
    _get_ready(readying)
    last_report = 0.0

    def reply(kind: str, value: Any) -> None:
        pickle.dump((kind, value), replies)
        replies.flush()

    def report(share: float) -> None:
        nonlocal last_report
        if time.monotonic() - last_report > _REPORT_SECONDS:
            last_report = time.monotonic()
            reply("progress", share)

    def carry_out_order() -> Any:
        function, arguments = pickle.load(sys.stdin.buffer)
        return function(*arguments, report)

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        try:
            reply("result", carry_out_order())
        except Exception as error:
            # The rest of the order may be unread, and its sender would wait for ever if we stayed.
            reply("error", task_failure(error))
            return


def _get_ready(readying: list[str]) -> None:
    gc.disable()  # imports make many objects, and keep them all
    with suppress(Exception):  # a task will meet the same fault, and can report it
        from fsmetrics.execution.compiling import get_ready_in_turn

        if readying:
            get_ready_in_turn(*readying)
    gc.freeze()
    gc.enable()


def _end_with(parent_id: int) -> None:
    """The id is passed in, since in a virtual environment on Windows our own parent is a launcher."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_REPORT_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    try:
        main(int(sys.argv[1]), sys.argv[2:])
    finally:
        os._exit(0)
