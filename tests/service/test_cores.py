from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_info

from fsmetrics.execution.workers import available_cores
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.workflows.resources import on_this_machine
from tests.samples import quick_run


def test_a_containers_quota_limits_the_cores(monkeypatch):
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda cores: 1)
    assert available_cores() == 1


def test_one_job_is_one_thread():
    with on_this_machine(lambda source: None, jobs=1) as local:
        assert local.threads == 1 and {pool["num_threads"] for pool in threadpool_info()} == {1}


def test_threads_leave_the_intervals_as_they_are():
    run = replace(quick_run(metrics=["auc", "f1"], repeats=2), resamples=None)
    one, several = (vars(with_bootstrap(run, threads=threads).resamples) for threads in (1, 3))
    for name, draws in one.items():
        np.testing.assert_array_equal(draws, several[name])
