"""The runner. It takes up every queued run, owns the workers, and ends once it is not needed."""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import warm_up_task
from fsmetrics.errors import InputError, RunFailed
from fsmetrics.execution.executors import Cancelled, Executor, Processes
from fsmetrics.execution.workers import give_way
from fsmetrics.files import is_alive, remove_stray_drafts
from fsmetrics.service.fair_share import FairExecutor, FairShare
from fsmetrics.service.jobs import Attempt
from fsmetrics.service.queue import Job, Queue
from fsmetrics.service.runner_control import has_work, runner_lock, stop_request
from fsmetrics.service.server_settings import ServerSettings
from fsmetrics.workflows.resources import make_executor

_POLL_SECONDS = 0.1
_KEEP_WARM_SECONDS = 15 * 60
"""How long after a dashboard's last page view its workers stay ready."""
_STARTS_OF_A_SUSPECT = 2


class Runner:
    def __init__(self, home: Path) -> None:
        self.home, self.queue = home, Queue(home)
        self.pools: dict[str | None, FairShare] = {
            None: FairShare(Processes(ServerSettings.from_environment().workers))
        }
        self.attempts: dict[int, Attempt] = {}
        self._is_idle = threading.Event()

    def serve(self) -> None:
        remove_stray_drafts(self.home, at_any_depth=True)
        threading.Thread(target=self._warm_up, daemon=True).start()
        try:
            while self.home.is_dir() and not stop_request(self.home).exists() and self._tend():
                time.sleep(_POLL_SECONDS)
        finally:
            for attempt in self.attempts.values():
                attempt.unwanted.set()
            for pool in list(self.pools.values()):
                pool.executor.close()
        with suppress(OSError):
            for attempt in self.attempts.values() if self.home.is_dir() else ():
                self.queue.put_back(attempt.job)

    def _tend(self) -> bool:
        """Start new jobs and stop cancelled ones. False once there is no reason to stay."""
        try:
            active = {job.ticket: job for job in self.queue.active()}
            servers = self.queue.servers_seen_within(_KEEP_WARM_SECONDS)
        except OSError:
            return any(attempt.is_alive() for attempt in self.attempts.values())
        for ticket, attempt in list(self.attempts.items()):
            if ticket not in active:
                attempt.unwanted.set()
                if not attempt.is_alive():
                    del self.attempts[ticket]
        self._leave_unused_clusters()
        for ticket, job in active.items():
            if ticket not in self.attempts and self._may_start(job):
                self.attempts[ticket] = Attempt(job, self.home, self._executor_for)
                self.attempts[ticket].start()
        if self.attempts:
            self._is_idle.clear()
        elif any(map(is_alive, servers)):
            self._is_idle.set()
        else:
            return False
        return True

    def _may_start(self, job: Job) -> bool:
        """Runs that were under way as runners died go one at a time, so that only the cause is failed."""
        return job.starts < _STARTS_OF_A_SUSPECT or all(
            attempt.job.starts < _STARTS_OF_A_SUSPECT for attempt in self.attempts.values()
        )

    def _executor_for(self, job: Job) -> Executor:
        if job.scheduler not in self.pools:
            pool = FairShare(make_executor(scheduler=job.scheduler))
            if self.pools.setdefault(job.scheduler, pool) is not pool:  # another run connected meanwhile
                pool.executor.close()
        return FairExecutor(self.pools[job.scheduler], job.workspace)

    def _leave_unused_clusters(self) -> None:
        """The next run connects afresh, and so hears at once if the cluster has gone or changed."""
        in_use = {None, *(attempt.job.scheduler for attempt in self.attempts.values())}
        for scheduler in set(self.pools) - in_use:
            threading.Thread(target=self.pools.pop(scheduler).executor.close, daemon=True).start()

    def _warm_up(self) -> None:
        """Compile the kernels while the user is still choosing, first the few that a default run needs."""
        share = FairExecutor(self.pools[None], "warm-up", can_wait=True)

        def warm_up(name: str) -> None:
            self._is_idle.wait()
            share.run(warm_up_task(name, is_tall=name not in Settings().classifiers), lambda done: None, 0)

        with ThreadPoolExecutor(share.slots) as threads, suppress(Cancelled, InputError, RunFailed):
            list(threads.map(warm_up, (name for name, item in CLASSIFIERS.items() if item.speed.is_compiled)))


def main(home: Path) -> None:
    while home.is_dir():
        try:
            # A page that checks for a runner holds the lock for a moment.
            with runner_lock(home).acquire(timeout=1):
                Runner(home).serve()
        except Timeout:
            return
        # A run queued while this one was closing down found the lock held, and started no other.
        if not has_work(home):
            return


if __name__ == "__main__":
    give_way()
    try:
        main(Path(sys.argv[1]))
    finally:
        os._exit(0)  # a job's thread may be deep in a computation that no one wants any more
