"""Pages are drawn in the order they were asked for. If a class's clicks shared the processor, all would end last."""

import threading
import time
from dataclasses import dataclass, field

HEAD_START_SECONDS = 0.3
"""A slower page goes on beside the next, so that nobody waits long for another's large file."""


@dataclass
class _Turn:
    thread: threading.Thread = field(default_factory=threading.current_thread)
    has_begun: threading.Event = field(default_factory=threading.Event)
    ends: float = 0.0


class Turns:
    """Streamlit gives each request a thread, which also draws any page that it switches to."""

    def __init__(self) -> None:
        self._lock, self._own = threading.Lock(), threading.local()
        self._last: _Turn | None = None

    def wait(self) -> None:
        if hasattr(self._own, "turn"):
            return
        turn = self._own.turn = _Turn()
        with self._lock:
            ahead, self._last = self._last, turn
        if ahead is not None:
            ahead.has_begun.wait()
            ahead.thread.join(max(0.0, ahead.ends - time.monotonic()))
        turn.ends = time.monotonic() + HEAD_START_SECONDS
        turn.has_begun.set()


PAGE_TURNS = Turns()
