"""Every setting of a recipe's parts, so that one added later is tested too."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w

from fsmetrics import InputError, compare_metrics, load_run
from fsmetrics.recipe.flags import flag_words
from fsmetrics.recipe.options import PARTS, make_recipe, options_of
from fsmetrics.recipe.plans import read_plan, read_recipes, recipe_toml
from fsmetrics.records import plain_json
from fsmetrics.spec import settings_of
from fsmetrics.storage.model_file import read_model
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables.sources import remembering
from fsmetrics.workflows import new_rows
from fsmetrics.workflows.study import prepare_study
from fsmetrics.workflows.study_data import read_data
from tests.dashboard.test_pages import no_runner, opened, texts  # noqa: F401

FIELDS = {name: item for part in PARTS for name, item in settings_of(part).items()}
COLUMNS = ["track", "age", "kind", "mark", "day", "left", "start", "passed", "student"]
WORDS = [*COLUMNS, "0.4", "40", "utf-8", ",", "~~", "sum", "auc", "1"]
OF_A_TABLE = {"file": "class.csv", "label": "passed", "student": "student"}
OF_A_LOG = OF_A_TABLE | {"file": "log.csv", "discover": True, "outcomes": "class.csv", "time": "day"}
BRIEF = {"classifiers": ("logreg",), "metrics": ("auc",), "repeats": 1, "outer_folds": 2, "inner_folds": 2}
STARTS = [
    OF_A_TABLE,
    OF_A_LOG | {"as_of": "50", "known": ("age",)},
    OF_A_LOG | {"past_only": True, "outcomes": None, "label": "right"},
]


def values_to_try(item):
    if item.kind is bool:
        values = [True]
    elif item.kind in (int, float):
        values = [2, 1, 0, 3] if item.kind is int else [0.25, 600.0]
    elif "=" in (item.form or ""):
        right = (
            [0.5] if "WEIGHT" in item.form else [("1",), ("arts",), ("mark",)] if "," in item.form else None
        )
        pairs = [(a, b) for a in [*WORDS, "logreg.C"] for b in right or ["category", "TP", *COLUMNS]]
        values = [dict([pair]) if item.is_mapping else (pair,) for pair in pairs]
    else:
        values = [(word,) if item.holds_several else word for word in item.choices or WORDS]
    return [value for value in values if value != item.default]


def accepted(start, name, check=make_recipe):
    """The options with the first value of this setting that makes another recipe; None if there is none."""
    for value in values_to_try(FIELDS[name]):
        with suppress(InputError):
            if value != start.get(name) and check(start | {name: value}) != make_recipe(start):
                return start | {name: value}
    return None


def command_of(given):
    given = {name: value for name, value in given.items() if value is not None}
    words = [given["file"], *["--discover"] * ("discover" in given)]
    words += ["--outcomes", given["outcomes"]] if "outcomes" in given else []
    return [
        *words,
        *(word for name in given if name in FIELDS for word in flag_words(FIELDS[name], given[name])),
    ]


@pytest.fixture(autouse=True)
def files(fsmetrics):
    random, count = np.random.default_rng(0), 80
    ability, students = random.normal(size=count), [f"s{number}" for number in range(count)]
    people = {"student": students, "passed": 1 * (ability > 0), "track": ["arts", "trade"] * (count // 2)}
    people |= {"age": (20 + ability).round(1), "start": 0, "left": [30] * 4 + [None] * (count - 4)}
    pd.DataFrame(people).to_csv("class.csv", index=False)
    marks = (ability.repeat(4) + random.normal(size=4 * count)).round(2)
    log = {"student": np.repeat(students, 4), "day": random.integers(1, 40, 4 * count), "mark": marks}
    log |= {"kind": random.choice(["quiz", "page"], 4 * count), "right": 1 * (random.random(4 * count) < 0.5)}
    pd.DataFrame(log).to_csv("log.csv", index=False)


class Started(Exception):
    pass


@pytest.mark.parametrize("name", FIELDS)
def test_the_command_python_and_a_plan_give_one_recipe(fsmetrics, monkeypatch, name):
    def stop(recipe, resources):
        raise Started(recipe)

    for module in ("workflows.study", "api.studies"):
        monkeypatch.setattr(f"fsmetrics.{module}.run_study", stop)
    given = next(filter(None, (accepted(start, name) for start in STARTS)))
    given = {option: value for option, value in given.items() if value is not None}
    expected = make_recipe(given)
    with pytest.raises(Started) as from_command:
        fsmetrics("run", *command_of(given), "--jobs", 1)
    with pytest.raises(Started) as from_python:
        compare_metrics(given["file"], **{option: given[option] for option in given.keys() - {"file"}})
    Path("plan.toml").write_text(tomli_w.dumps({"datasets": [plain_json(given)]}))
    Path("recipe.toml").write_bytes(recipe_toml([expected]))
    assert from_command.value.args[0] == from_python.value.args[0] == expected
    assert list(read_plan(Path("plan.toml")).values()) == read_recipes(Path("recipe.toml")) == [expected]


def studies_that_set_everything():
    """As few as it takes. Each can be carried out."""
    load = remembering(Workspace().load)

    def checked(given):
        recipe = make_recipe(given)
        prepare_study(recipe, data := read_data(recipe, load)).estimate(1)
        if recipe.gradebooks and not (data.dataset.columns.nunique() > 1).any():
            raise InputError("Odd settings may discover nothing, so another feature must be left.")
        return recipe

    waiting, studies = [name for name in FIELDS if name not in ("label", "student", "time", "past_only")], []
    for start in STARTS * 2:
        given = before = BRIEF | start
        for name in list(waiting):
            if more := accepted(given, name, checked):
                given = more
                waiting.remove(name)
        studies += [given] * (given is not before)
    # The last two need another label, and tests/outcomes follows them to the list.
    assert set(waiting) <= {"sheet", "levels", "as_number"}, "no value suits these on the test's data"
    return studies


@pytest.mark.slow
def test_a_page_keeps_every_setting_and_each_reaches_the_list(fsmetrics, monkeypatch):
    workspace, read_as = Workspace(), []
    for name in ("class.csv", "log.csv"):
        workspace.save_upload(name, Path(name).read_bytes())
    real = new_rows.new_rows
    monkeypatch.setattr(
        new_rows, "new_rows", lambda *given: read_as.append(given[1].log.reading) or real(*given)
    )
    for number, given in enumerate(studies_that_set_everything()):
        recipe, out = make_recipe(given), f"study-{number}"
        expected = options_of(recipe)

        app = opened("run")
        app.file_uploader[0].set_value(("recipe.toml", recipe_toml([recipe]), "text/plain")).run()
        assert texts(app.error) == []
        next(button for button in app.button if button.label == "Start").click().run()
        assert options_of(workspace.entries()[0].recipe) == expected

        fsmetrics("run", *command_of(given), "--jobs", 1, "--out", out)
        expected = options_of(
            recipe.with_sources([replace(own, reading=own.reading.without_texts()) for own in recipe.sources])
        )
        assert load_run(out).settings == expected
        classifier, metric = recipe.settings.classifiers[0], recipe.settings.metrics[0]
        fsmetrics(
            "fit", "--run", out, "--classifier", classifier, "--metric", metric, "--jobs", 1, "--out", "model"
        )
        assert options_of(read_model(Path("model")).recipe) == expected | {
            "averaging": expected["averaging"][:1],
            "metrics": [metric],
        }

        roster = ["--outcomes", "class.csv"] * bool(recipe.gradebooks)
        fsmetrics("predict", "model", given["file"], *roster, "--out", "list.csv")
        assert replace(read_as[-1], learnt=None) == recipe.source.reading.without_texts()
