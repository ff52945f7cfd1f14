"""Share one executor among many runs, so that a quick run never waits for a long one to end."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from weakref import WeakSet

from fsmetrics.engine.tasks import ReportShare, Task, TaskResult
from fsmetrics.execution.executors import Executor
from fsmetrics.execution.workers import POLL_SECONDS

_FIRST_COME_SECONDS = 10.0
"""Up to this much, runs go in order: if a class's quick runs all took turns, all would finish last."""
_SHORT_SECONDS = 10.0
_PATIENCE_SECONDS = 2.0
_RETURN_SECONDS = 0.5


@dataclass(eq=False)
class _Ticket:
    share: "FairExecutor"
    is_short: bool
    brings_first_charts: bool = False
    began: float = 0.0
    is_extra: bool = False

    @property
    def holds_up_others(self) -> bool:
        return not self.is_short or time.monotonic() - self.began > _PATIENCE_SECONDS


class FairShare:
    """A free slot goes to the visitor, and then the run, that has had the least.

    A running task can't be paused. So while long tasks hold the slots, as many extra slots open for short
    tasks, one to a run, and the operating system divides the cores. And no long task takes the slot of a short
    one in the moment before that run brings its next.
    """

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self._changed = threading.Condition()
        self._waiting: list[_Ticket] = []
        self._running: list[_Ticket] = []
        self._shares: WeakSet[FairExecutor] = WeakSet()
        self._expected_until: dict[FairExecutor, float] = {}

    def run(
        self, share: "FairExecutor", task: Task, report: ReportShare, expected_seconds: float
    ) -> TaskResult:
        is_short = expected_seconds < _SHORT_SECONDS
        share.first_classifier = share.first_classifier or task.classifier
        ticket = _Ticket(share, is_short, is_short and task.classifier == share.first_classifier)
        with self._changed:
            self._waiting.append(ticket)
            self._shares.add(share)
            self._expected_until.pop(share, None)
        try:
            while not self._admitted(ticket):
                report(0.0)
            return self.executor.run(task, report, expected_seconds)
        finally:
            with self._changed:
                if ticket in self._running:
                    self._running.remove(ticket)
                    share.served_seconds += time.monotonic() - ticket.began
                    if ticket.is_short and not (ticket.is_extra or share.can_wait):
                        self._expected_until[share] = time.monotonic() + _RETURN_SECONDS
                else:
                    self._waiting.remove(ticket)
                self._admit()

    def _admitted(self, ticket: _Ticket) -> bool:
        with self._changed:
            self._admit()
            return self._changed.wait_for(lambda: ticket in self._running, POLL_SECONDS)

    def _admit(self) -> None:
        slots, now = self.executor.slots, time.monotonic()
        self._expected_until = {share: end for share, end in self._expected_until.items() if end > now}
        while True:
            regular = [ticket for ticket in self._running if not ticket.is_extra]
            eligible, is_extra = self._waiting, len(regular) >= slots
            if is_extra:
                if len(self._running) >= 2 * slots or not any(ticket.holds_up_others for ticket in regular):
                    return
                busy = {ticket.share for ticket in self._running}
                eligible = [ticket for ticket in eligible if ticket.is_short and ticket.share not in busy]
            elif len(regular) + len(self._expected_until) >= slots:
                eligible = [ticket for ticket in eligible if ticket.is_short]
            if not eligible:
                return
            ticket = self._most_deserving(eligible)
            ticket.began, ticket.is_extra = time.monotonic(), is_extra
            self._waiting.remove(ticket)
            self._running.append(ticket)
            self._changed.notify_all()

    def _most_deserving(self, tickets: list[_Ticket]) -> _Ticket:
        holding = Counter(ticket.share.owner for ticket in self._running)
        served: dict[str, float] = {}
        for share in self._shares:
            served[share.owner] = served.get(share.owner, 0.0) + share.served_seconds
        return min(
            tickets,
            key=lambda t: (
                t.share.can_wait,
                not (t.brings_first_charts and served[t.share.owner] < _FIRST_COME_SECONDS),
                holding[t.share.owner],
                max(served[t.share.owner], _FIRST_COME_SECONDS),
                max(t.share.served_seconds, _FIRST_COME_SECONDS),
                t.share.created,
            ),
        )


@dataclass(eq=False)
class FairExecutor:
    """One run's view of the shared executor."""

    pool: FairShare
    owner: str
    can_wait: bool = False
    served_seconds: float = 0.0
    first_classifier: object = None
    """A run shows charts once this one is done."""
    created: float = field(default_factory=time.monotonic)

    @property
    def slots(self) -> int:
        return self.pool.executor.slots

    @property
    def is_local(self) -> bool:
        return self.pool.executor.is_local

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        return self.pool.run(self, task, report, expected_seconds)

    def close(self) -> None:
        pass
