"""The files in `version-1` were written by the first release. They must always open, so never write them again."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsmetrics import InputError, compare_metrics, load_run, read_table
from fsmetrics.reporting.report import run_report
from fsmetrics.results.run import TABLES
from fsmetrics.results.subsets import narrowed
from fsmetrics.service.manager import RunManager
from fsmetrics.service.stored_items import import_run, shared_table
from fsmetrics.storage.discovery_file import read_discovery
from fsmetrics.storage.model_file import read_model
from fsmetrics.storage.run_file import EXAMPLE_PATH, read_run, run_bytes
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables.options import Roles
from fsmetrics.tables.sources import DATA_FRAME, TableSet
from fsmetrics.workflows.new_rows import new_rows
from fsmetrics.workflows.predict import predict_rows
from fsmetrics.workflows.study import prepare_study
from fsmetrics.workflows.study_data import read_data
from tests.samples import assert_same_results, quick_run, small_class, study_data

OLD = Path(__file__).with_name("version-1")


@pytest.fixture
def old_workspace(home):
    shutil.copytree(OLD / "workspace", home / "workspaces" / "local")
    return Workspace()


def old_result(workspace, name):
    return workspace.result_path(next(entry.id for entry in workspace.entries() if entry.name == name))


def test_a_version_1_workspace_opens_whole(old_workspace):
    listing = RunManager(old_workspace).listing()
    assert {entry.name: status.state for entry, status in listing} == dict.fromkeys(
        ["study", "discovery", "nb", "logreg", "svm", "rf"], "finished"
    )
    assert [upload.name for upload in old_workspace.uploads()] == ["class.csv"]
    for entry, _ in listing:
        assert len(old_workspace.load(entry.recipe.sources[0]).frame) == 48


def test_a_version_1_run_gives_the_tables_that_it_gave(old_workspace):
    run = load_run(old_result(old_workspace, "study"))
    for name in TABLES:
        expected = pd.read_csv(OLD / f"{name}.csv")
        pd.testing.assert_frame_equal(getattr(run, name)[list(expected)], expected, check_dtype=False)
    assert b"48 rows" in run_report(run)


def test_version_1_models_and_features_give_the_values_that_they_gave(old_workspace):
    table = old_workspace.load(old_workspace.entries()[0].recipe.sources[0])
    expected = pd.read_csv(OLD / "model-probabilities.csv")
    for name in expected:
        saved = read_model(old_result(old_workspace, name))
        scored = predict_rows(saved, new_rows(saved, TableSet(DATA_FRAME), lambda source: table, {}))
        assert scored.table["probability"].tolist() == pytest.approx(expected[name].tolist())
    found = read_discovery(old_result(old_workspace, "discovery"))
    pd.testing.assert_frame_equal(
        found.fitted.values(found.fitted.join(table.frame)), found.table[found.fitted.names]
    )


def rewritten(content, member, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return buffer.getvalue()


def newer(header):
    return json.dumps(json.loads(header) | {"version": 99}).encode()


@pytest.mark.parametrize(
    ("name", "header", "read"),
    [
        ("study", "run.json", read_run),
        ("rf", "model.json", read_model),
        ("discovery", "discovery.json", read_discovery),
    ],
)
def test_a_newer_or_damaged_file_gets_a_clear_message(old_workspace, name, header, read):
    content = old_result(old_workspace, name).read_bytes()
    with pytest.raises(InputError, match=r"newer format \(version 99\).*Upgrade"):
        read(rewritten(content, header, newer))
    for damaged in (content[:-300], content[:100] + b"\0" * 20 + content[120:]):
        with pytest.raises(InputError, match="damaged"):
            read(damaged)


def test_a_newer_output_folder_gets_a_clear_message(tmp_path):
    (tmp_path / "run.json").write_bytes(newer(b'{"format": "fsmetrics-run"}'))
    with pytest.raises(InputError, match="newer format"):
        load_run(tmp_path)


def test_a_pickled_array_is_never_loaded():
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}] * 120, dtype=object))
    with pytest.raises(InputError, match="damaged"):
        read_run(rewritten(run_bytes(quick_run()), "labels.npy", lambda _: pickled.getvalue()))


def test_a_shared_run_leaves_out_ids_and_values_unless_asked():
    run = quick_run()
    with zipfile.ZipFile(io.BytesIO(run_bytes(run, with_ids=False))) as archive:
        unpacked = b"".join(map(archive.read, archive.namelist()))
    assert b"pupil-" not in unpacked and small_class()["effort"].to_numpy()[:1].tobytes() not in unpacked
    pd.testing.assert_frame_equal(read_run(run_bytes(run, with_ids=False)).summary, run.summary)
    assert_same_results(read_run(run_bytes(run)), run)


def test_a_run_shared_with_its_values_has_the_same_folds_for_a_colleague():
    data = study_data(small_class(), Roles("passed", "student", exclude=("noise",)))
    run, workspace = quick_run(exclude=["noise"]), Workspace()
    table = shared_table(data, with_ids=False)
    assert "noise" not in table and table["student"].tolist() == list(range(120))
    run_id = import_run(RunManager(workspace), "theirs", run_bytes(run, with_ids=False, data=table))
    recipe = workspace.entry(run_id).recipe
    study = prepare_study(recipe, read_data(recipe, workspace.load)).study
    assert (study.outer_folds == run.arrays.folds).all()
    assert [feature.name for feature in study.dataset.features] == run.features


@pytest.mark.slow
def test_the_bundled_example_is_what_the_engine_computes():
    part = {"classifiers": ["nb", "logreg"], "metrics": ["mcc", "recall", "rmse"]}
    stored = narrowed(load_run(EXAMPLE_PATH), **part)
    fresh = compare_metrics(read_table("example:econmath"), "score", split="median", jobs=1, **part)
    assert stored.models["features"].tolist() == fresh.models["features"].tolist()
    assert stored.arrays.probabilities == pytest.approx(fresh.arrays.probabilities, abs=1e-9)
    pd.testing.assert_frame_equal(stored.summary, fresh.summary)
