"""A local worker. It takes tasks from its parent on standard input, and ends the moment that pipe closes."""

import os
import pickle
import sys
import threading
import time
from queue import SimpleQueue
from typing import Any

from fsmetrics.execution.children import give_way

_REPORT_SECONDS = 0.2


def main() -> None:
    give_way()
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not garble the replies
    orders: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()
    last_report = 0.0

    def reply(kind: str, value: Any) -> None:
        pickle.dump((kind, value), replies)
        replies.flush()

    def report(share: float) -> None:
        nonlocal last_report
        if time.monotonic() - last_report > _REPORT_SECONDS:
            last_report = time.monotonic()
            reply("progress", share)

    while True:
        function, arguments = pickle.loads(orders.get())
        try:
            reply("result", function(*arguments, report))
        except Exception as error:
            reply("error", type(error).__name__)


def _listen(orders: "SimpleQueue[Any]") -> None:
    try:
        while True:
            orders.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
