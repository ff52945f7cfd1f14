"""No input is replaced, and no student is named in a file that the docs call shareable."""

import http.client
import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsmetrics import InputError, fit_model, load_model, load_run
from tests.browser.driving import Server
from tests.recipe.conftest import CASES
from tests.samples import quick_run, small_class

ROLES = ["--label", "passed", "--student", "student", "--jobs", 1]
BRIEF = ["--classifiers", "nb", "--metrics", "auc", "--repeats", 1, "--outer-folds", 2]
ONE = ["--classifier", "nb", "--metric", "auc", "--outer-folds", 2]


def test_no_command_writes_over_its_own_input(fsmetrics):
    fsmetrics("fit", "class.csv", *ROLES, *ONE, "--out", "model")
    Path("own").mkdir()
    shutil.copy("class.csv", "own/scores.csv")
    Path("link.csv").hardlink_to("class.csv")
    before = {name: Path(name).read_bytes() for name in ("class.csv", "model", "own/scores.csv")}
    for words in (
        ["predict", "model", "class.csv", "--out", "class.csv"],
        ["predict", "model", "class.csv", "--out", "link.csv"],
        ["predict", "model", "class.csv", "--out", "own/../model"],
        ["card", "model", "--out", "model"],
        ["fit", "class.csv", *ROLES, *ONE, "--out", "class.csv"],
        ["run", "class.csv", *ROLES, *BRIEF, "--export", "class.csv"],
        ["run", "own/scores.csv", *ROLES, *BRIEF, "--out", "own"],
        ["run", "class.csv", *ROLES, *BRIEF, "--out", "own"],
        ["evaluate", "model", "own/scores.csv", "--out", "own"],
    ):
        refusal = fsmetrics(*words, expect=2).err
        assert "would replace it" in refusal and "Expected time" not in refusal, words
    assert {name: Path(name).read_bytes() for name in before} == before


def test_a_file_that_the_user_changed_or_added_is_never_replaced(tmp_path):
    run = quick_run(metrics="auc", groups=["track"])
    for name in ("groups.csv", "summary.csv"):
        if name == "summary.csv":
            run.save(tmp_path / name)
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / name).write_text("mine")
        with pytest.raises(InputError, match="would replace it"):
            run.save(tmp_path / name)
        assert (tmp_path / name / name).read_text() == "mine"


def everything_in(path):
    content = Path(path).read_bytes()
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.lower()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist())).lower()


@pytest.mark.parametrize("as_log", [False, True])
def test_planted_names_ids_and_addresses_reach_no_shareable_file(fsmetrics, as_log):
    table = small_class(rows=240, rows_per_student=4)
    number = table["student"].str[-2:]
    table = table.assign(
        student="qzid" + number,
        elev="Qzfull Person" + number,
        contact="qzmail" + number + "@school.example",
        **{"First name": "Qzgiven" + (number.astype(int) % 12).astype(str)},
    )
    table.loc[1, "elev"], table.loc[236:, "elev"] = "QZFULL person00", "Qzskipped Student"
    table.loc[232:235, "elev"] = "Qzodd test student"
    table.to_csv("named.csv", index=False)
    data = [
        "named.csv",
        *ROLES,
        "--skip-rows-with",
        "Qzskipped Student",
        *["--discover", "--rounds", 1] * as_log,
    ]
    fsmetrics("run", *data, *BRIEF, "--out", "out", "--export", "shared.zip")
    fsmetrics(
        "fit", "named.csv", "--run", "shared.zip", "--classifier", "ridge", "--jobs", 1, "--out", "model.zip"
    )
    fsmetrics("card", "model.zip", "--out", "card.html")
    for name in (
        "shared.zip",
        "model.zip",
        "card.html",
        "out/report.html",
        "out/effects.csv",
        "out/sizes.csv",
    ):
        found = [
            mark
            for mark in b"qzid qzfull qzmail qzgiven qzskipped qzodd".split()
            if mark in everything_in(name)
        ]
        assert found == [], name
    fsmetrics("predict", "model.zip", "named.csv", "--out", "list.csv")
    assert len(pd.read_csv("list.csv")) == 236


def test_a_schools_only_student_is_in_no_report(tmp_path):
    table = pd.read_csv(CASES / "tiny-school.csv")
    tiny = table["school"].value_counts().idxmin()
    run = quick_run(table, label="fail", metrics="auc", leave_out="school", out=tmp_path / "out")
    assert run.views["left-out"].table["rows"].min() >= 10
    assert (
        f"'{tiny}'" not in str([view.sentence for view in run.views.values()])
        and tiny not in run.record.fold_names
    )
    with pytest.raises(InputError, match="Under 10 students"):
        quick_run(
            table.assign(school=table["school"].mask(table.index < 9, tiny)[:239]),
            label="fail",
            test_on={"school": tiny},
        )


@pytest.mark.parametrize("classifier", ["knn", "svm"])
def test_students_rows_are_saved_only_on_the_users_word(fsmetrics, classifier):
    words = ["fit", "class.csv", *ROLES, "--classifier", classifier, "--metric", "auc", "--max-features", 1]
    assert "--with-student-rows" in fsmetrics(*words, "--out", "model", expect=2).err
    assert not Path("model").exists()
    fsmetrics(*words, "--with-student-rows", "--out", "model")
    with pytest.raises(InputError, match="students' own rows"):
        load_model("model").save("again")
    load_model("model").save("again", with_student_rows=True)


@pytest.mark.slow
def test_the_personal_dashboard_answers_only_to_loopback_names(home):
    def status(server, host):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", "/_stcore/health", headers={"Host": host})
        return connection.getresponse().status

    with Server(home) as server:
        hosts = ("localhost", f"127.0.0.1:{server.port}", "[::1]:80", "dashboard.example")
        assert [status(server, host) for host in hosts] == [200, 200, 200, 400]


def spoilt(path, member, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy := path.with_name("spoilt.zip"), "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == member:
                np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(content))))
                content = buffer.getvalue()
            new.writestr(name, content)
    return copy


def test_an_array_of_the_wrong_shape_or_with_nan_is_damage(tmp_path):
    quick_run(metrics="auc,f1", references=True).export(run := tmp_path / "run.zip")
    files = {run: load_run}
    for name, metric in (("blend", None), ("nb", "auc"), ("logreg", "auc")):
        model = fit_model(small_class(), "passed", classifier=name, metric=metric, outer_folds=2, jobs=1)
        model.save(tmp_path / name)
        files[tmp_path / name] = load_model
    for path, load in files.items():
        for member in (name for name in zipfile.ZipFile(path).namelist() if name.endswith(".npy")):
            array = np.load(io.BytesIO(zipfile.ZipFile(path).read(member)))
            changes = [lambda a: a[..., :-1]] * (array.ndim > 0 and array.size > 0 and member != "roots.npy")
            if array.dtype.kind == "f" and array.size and "score" not in member and "bootstrap" not in member:
                changes.append(lambda a: a * np.nan)
            for change in changes:
                with pytest.raises(InputError, match="damaged"):
                    load(spoilt(path, member, change))
                    print(path.name, member)


def test_a_batch_is_written_when_the_home_is_not_writable(fsmetrics, home):
    home.write_text("a file, so that no folder can be made here")
    options = 'file = "class.csv"\nlabel = "passed"\nclassifiers = "nb"\nmetrics = "auc"\nrepeats = 1'
    Path("plan.toml").write_text(f"[[datasets]]\n{options}")
    assert "FSMETRICS_HOME" in fsmetrics("batch", "plan.toml", "--jobs", 1, "--out", "out", expect=1).err
    assert load_run("out/class").record.rows == 120
