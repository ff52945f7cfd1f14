import json
from pathlib import Path

from fsmetrics import load_run
from fsmetrics.storage.workspace import Workspace
from tests.samples import small_class


def test_the_commands_write_the_tables_and_refit_nothing(fsmetrics, tmp_path):
    study = ["run", "class.csv", "--label", "passed", "--student", "student", "--jobs", 1]
    study += ["--classifiers", "nb", "--metrics", "auc", "--averaging", "micro", "--repeats", 1]
    run_id = fsmetrics(*study).err.split()[-1].rstrip(".")
    said = fsmetrics(*study, "--groups", "track", "--capacity", 40, "--out", tmp_path / "first").out
    assert "Contact 40 of the 120 students" in said
    assert "gap by 'track'" in said
    assert json.loads((tmp_path / "first" / "run.json").read_text())["fits_computed"] == 0
    fsmetrics("groups", run_id, "--groups", "track", "--out", tmp_path / "later")
    for name, header in (
        ("groups.csv", "repeat,classifier,averaging,metric,by,group,rows,base_rate,predicted_rate,recall,"),
        ("gaps.csv", "classifier,averaging,metric,by,measure,gap,low,high,chance,p,"),
    ):
        text = (tmp_path / "first" / name).read_text()
        assert text.startswith(header)
        assert text == (tmp_path / "later" / name).read_text()
    assert load_run(run_id).settings["groups"] == ["track"]


def test_groups_are_added_to_a_study_of_a_log_and_to_a_runs_folder(fsmetrics):
    people = small_class()[["student", "track", "passed"]]
    people.to_csv("grades.csv", index=False)
    small_class()[["student", "effort", "noise"]].loc[people.index.repeat(2)].to_csv("log.csv", index=False)
    study = "run log.csv --discover --outcomes grades.csv --label passed --student student --rounds 1"
    study += " --classifiers nb --metrics auc --repeats 1 --outer-folds 2 --jobs 1"
    fsmetrics(*study.split(), "--groups", "track", "--out", "study")
    (run_id,) = (entry.id for entry in Workspace().entries())
    expected = load_run("study").groups
    assert dict(expected[["group", "rows"]].to_numpy()) == people["track"].value_counts().to_dict()
    Path("study/recipe.toml").unlink()
    assert "Name the file" in fsmetrics("groups", "study", "--groups", "track", expect=2).err
    fsmetrics("groups", "study", "grades.csv", "--groups", "track", "--out", "later")
    fsmetrics("groups", run_id, "--groups", "track")
    assert load_run("later").groups.equals(expected)
    assert load_run(run_id).groups.equals(expected)


def test_a_column_with_a_comma_is_taken_whole(fsmetrics):
    small_class().rename(columns={"passed": "passed, at last"}).to_csv("class.csv", index=False)
    said = fsmetrics(
        "run", "class.csv", "--label", "passed, at last", "--groups", "passed, at last", expect=2
    ).err
    assert "'passed, at last' is the label" in said
