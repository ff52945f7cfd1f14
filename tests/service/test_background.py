"""Runs that go through the queue, with a real runner and workers."""

import pytest
from typer.testing import CliRunner

from fsmetrics.cli import make_app
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError
from fsmetrics.recipe.record import Recipe
from fsmetrics.service.runner_control import ensure_runner
from fsmetrics.storage.discovery_file import read_discovery
from fsmetrics.storage.model_file import model_bytes
from fsmetrics.storage.run_file import read_run
from fsmetrics.tables.options import Roles
from fsmetrics.tables.sources import TableSet
from fsmetrics.workflows.discover import discover_features
from fsmetrics.workflows.fit import fit_model
from fsmetrics.workflows.resources import Resources
from tests.discovery.logs import class_log, with_outcome
from tests.service.harness import A_RESULT, assert_unbroken, ended, result, study_request, unbroken, until


def runs_command(*arguments):
    return CliRunner().invoke(make_app(), ["runs", *arguments], catch_exceptions=False).stdout


def test_progress_a_partial_result_cancel_and_resume(manager, faults):
    faults.plant("hold", "logreg")
    run_id = manager.submit(study_request(manager))
    partial = manager.workspace.partial_path(run_id)
    until(partial.exists)
    assert_unbroken(read_run(partial), classifiers="nb")
    faults.held("logreg")
    until(lambda: manager.status(run_id).progress.stage.startswith("Logistic regression"))
    status = manager.status(run_id)
    assert (status.state, status.progress.stage) == ("running", "Logistic regression: selecting features")
    assert 0 < status.progress.share < 1 and status.progress.seconds_left > 0

    assert run_id in runs_command("cancel", run_id)
    faults.assert_all_end()
    assert manager.status(run_id).state == "cancelled"
    assert not faults.searches("logreg")

    faults.lift("hold", "logreg")
    manager.resume(run_id)
    assert_unbroken(result(manager, run_id))
    faults.assert_all_end()
    faults.assert_nothing_computed_twice()
    assert not partial.exists()
    assert not faults.log("warmed"), "with no server, no one is waiting for warm workers"


def test_only_what_is_new_is_computed(manager, faults):
    manager.queue.note_server()

    def fits(**options):
        run = result(manager, manager.submit(study_request(manager, **options)))
        assert_unbroken(run, **options)
        return run.record.fits_computed

    first = fits(classifiers="nb")
    assert first == unbroken(classifiers="nb").record.fits_computed > 0
    assert fits(classifiers="nb") == 0
    both = first + fits()
    assert both == unbroken().record.fits_computed
    assert both + fits(repeats=2) == unbroken(repeats=2).record.fits_computed
    faults.assert_nothing_computed_twice()


def test_stop_leaves_runs_queued_for_the_next_runner(manager, faults, home):
    assert "No background process" in runs_command("stop")
    faults.plant("hold", "logreg")
    run_id = manager.submit(study_request(manager))
    faults.held("logreg")
    assert "Stopped" in runs_command("stop")
    faults.assert_all_end()
    assert manager.status(run_id).state == "queued"
    faults.lift("hold", "logreg")
    ensure_runner(home)
    assert_unbroken(result(manager, run_id))
    faults.assert_nothing_computed_twice()


def test_list_rename_and_delete(manager):
    assert "no runs yet" in runs_command("list")
    first, second = (manager.store(A_RESULT, name, None) for name in ("first", "second"))
    manager.rename(first, "  Spring term ")
    assert [(entry.name, status.state) for entry, status in manager.listing()] == [
        ("second", "finished"),
        ("Spring term", "finished"),
    ]
    with pytest.raises(InputError, match="can't be empty"):
        manager.rename(first, " ")
    with pytest.raises(InputError, match="nothing to cancel"):
        runs_command("cancel", first)
    runs_command("delete", second)
    assert first in runs_command("list") and second not in runs_command("list")
    assert [path.name for path in (manager.workspace.folder / "runs").iterdir()] == [first]
    for unknown in (second, "..", ""):
        with pytest.raises(InputError, match="no run"):
            runs_command("delete", unknown)


def test_discoveries_models_lessons_and_bad_input_go_through_the_queue(manager, faults):
    manager.queue.note_server()
    log = class_log(students=40, rows_each=6)
    log = with_outcome(log, log.groupby("student")["hints"].transform("mean"))
    source = manager.upload("log.csv", log.to_csv(index=False).encode()).source
    discovery = Recipe.of_search(TableSet(source), DiscoverySettings("y", "student", rounds=1, keep=2))
    study = study_request(manager, classifiers="nb", metrics="auc", averaging="macro")
    wrong = Recipe(study.source, Roles("pased"))
    wrong_id, discovery_id = manager.submit(wrong), manager.submit(discovery, kind="discovery")
    model_id = manager.submit(study, kind="model")
    lesson_id = manager.submit_unlisted(study)

    assert "Did you mean 'passed'" in ended(manager, wrong_id).message
    assert {ended(manager, run_id).state for run_id in (discovery_id, model_id, lesson_id)} == {"finished"}
    here, stored = Resources(manager.workspace.load), manager.workspace.result_path
    assert read_discovery(stored(discovery_id)).features.equals(discover_features(discovery, here).features)
    assert stored(model_id).read_bytes() == model_bytes(fit_model(study, here))
    assert manager.submit_unlisted(study) == lesson_id
    assert [entry.kind for entry, _ in manager.listing()] == ["model", "discovery", "study"]
