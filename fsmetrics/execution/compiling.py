"""Compile or load kernels before a task needs them. `make` runs this module, for the paper's classifiers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from fsmetrics.engine.baselines import OF_REFERENCES
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.settings import PAPER, Settings
from fsmetrics.engine.tasks import warm_up_task
from fsmetrics.engine.warming import get_ready
from fsmetrics.execution.workers import available_cores


def get_ready_in_turn(turn: str, classifiers: str) -> None:
    """Workers take what the run will fit in turn, slowest first, so that each compiles something else."""
    named = classifiers.split(",") if classifiers else Settings().classifiers
    names = [name for name in CLASSIFIERS if name in named and CLASSIFIERS[name].speed.is_compiled]
    if names:
        get_ready([*names, OF_REFERENCES.name][-1 - int(turn) % (len(names) + 1)], Settings())


def main() -> None:
    from fsmetrics.execution.executors import Processes  # which workers don't need

    tasks = [warm_up_task(name, is_tall=True) for name in Settings(**PAPER).fitted]
    with closing(Processes(available_cores())) as workers, ThreadPoolExecutor(workers.slots) as threads:
        list(threads.map(lambda task: workers.run(task, lambda share: None, 0), tasks))


if __name__ == "__main__":
    main()
