"""What the user hears when a task fails."""

import pickle
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from fsmetrics.engine.cv.study import Study
from fsmetrics.errors import OUT_OF_MEMORY, InputError, RunFailed
from fsmetrics.execution.grouping import plan_tasks
from fsmetrics.execution.workers import task_failure
from fsmetrics.recipe.settings import make_settings
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.workflows.resources import make_executor
from tests.samples import small_class
from tests.service.harness import ROLES


def first_task(frame):
    settings = make_settings(classifiers="nb")
    folds = list(Study(make_dataset(table_from_frame(frame), ROLES), settings).folds())
    tasks = (planned.task(settings) for planned in plan_tasks(folds, settings, 1))
    return next(task for task in tasks if task.classifier == "nb")


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_errors_message_arrives(jobs):
    task = first_task(small_class())
    with closing(make_executor(jobs)) as executor:
        with pytest.raises(KeyError if jobs == 1 else RunFailed, match="'no such classifier'"):
            executor.run(replace(task, classifier="no such classifier"), lambda share: None, 0)
        with pytest.raises(InputError, match=r"^A feature has infinite .* leave the column out\.$"):
            executor.run(replace(task, test=np.full_like(task.test, np.inf)), lambda share: None, 0)


def test_a_task_holds_nothing_that_a_message_must_not_quote():
    sent = pickle.dumps(
        first_task(small_class().assign(tutor=lambda f: np.where(f.index % 2, "Ms Okoro", "Mr Lind")))
    )
    assert not any(word in sent for word in (b"pupil-", b"Okoro", b"tutor", b"effort"))


def test_a_message_is_one_short_line():
    message = str(task_failure(ValueError("first\n  second " + "x" * 100_000)))
    assert message.startswith("A task failed with ValueError: first second xxx") and len(message) < 600
    assert str(task_failure(KeyError())).startswith("A task failed with KeyError. Finished")
    assert str(task_failure(MemoryError("12 GiB"))) == OUT_OF_MEMORY
