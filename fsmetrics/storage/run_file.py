"""A run as one file. The same format serves the stored runs, `--out` and sharing."""

import io
import json
import zipfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics import paths
from fsmetrics.engine.selection import Selected
from fsmetrics.engine.settings import CAUSE_IMBALANCES, CAUSE_RULES
from fsmetrics.records import Format, naming, plain_json, typed
from fsmetrics.results.baseline_models import baselines
from fsmetrics.results.groups.sliced import GroupsRecord, Sliced, SlicedArrays
from fsmetrics.results.record import RunRecord
from fsmetrics.results.run import CauseFigures, Resamples, Run, RunArrays
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.scoring.resampled import DRAWS
from fsmetrics.storage import upgrades
from fsmetrics.storage.bundle import Bundle, opened, pack
from fsmetrics.storage.members import Needs
from fsmetrics.storage.rescoring import with_every_array, with_every_score

EXAMPLE_ID = "example"
EXAMPLE_NAME = "Example: Economics course"
EXAMPLE_PATH = paths.ROOT / "data" / "example-run.zip"


RUN = Format("run", "run", RunRecord, (upgrades.run_from_1, upgrades.run_from_2))
RUN_FILE = "run.zip"


def run_bytes(run: Run, *, with_ids: bool = True, data: pd.DataFrame | None = None, title: str = "") -> bytes:
    """`title` is its name in the list of runs, for a file that leaves the workspace."""
    members: dict[str, Any] = {"run.json": RUN.write(run.record), "models.json": plain_json(run.selected)}
    members |= {f"{name}.npy": array for name, array in vars(run.arrays).items() if array.size}
    if run.resamples is not None:
        members |= {f"bootstrap/{name}.npy": draws for name, draws in vars(run.resamples).items()}
    if run.sliced:
        members["groups.json"] = plain_json([column.record for column in run.sliced])
    for number, column in enumerate(run.sliced):
        for folder, arrays in (("", column.arrays), ("baselines/", column.baselines)):
            own = vars(arrays) if arrays else {}
            members |= {f"groups/{number}/{folder}{name}.npy": array for name, array in own.items()}
    if run.cause_figures is not None:
        members |= {f"causes/{name}.npy": array for name, array in vars(run.cause_figures).items()}
    if with_ids and run.student_ids is not None:
        members["students.json"] = list(run.student_ids)
    if data is not None:
        members["data.parquet"] = data
    if title:
        members["title.json"] = title
    return pack(members, _needs(run.record))


def read_run(source: Path | bytes) -> Run:
    """From a run's file, its bytes, or a folder that `--out` wrote."""
    if isinstance(source, Path) and source.is_dir():
        _check_folder(source)
        source /= RUN_FILE
    with opened(source, "run.json", RUN, _needs) as (record, bundle):
        stored = {field.name: _array(bundle, field.name) for field in fields(RunArrays)}
        arrays = with_every_array(
            {name: array for name, array in stored.items() if array is not None}, record
        )
        draws = {field.name: _array(bundle, f"bootstrap/{field.name}") for field in fields(Resamples)}
        for name in ("brier", "baseline_brier") if draws["brier"] is None else ():
            draws[name] = np.full(np.shape(draws[name.replace("brier", "cal")]), np.nan)
        resamples = None if draws["left_out_score"] is None else Resamples(**draws)
        selected = typed(bundle["models.json"], list[Selected])
        run = Run(
            record, arrays, selected, bundle.get("students.json"), resamples, _sliced(bundle), _causes(bundle)
        )
        run = with_every_score(run)
        _check_shapes(run)
        # Version 1 kept too little of its bootstrap for a decision. The seed gives the same draws again.
        return run if draws["score"] is None else with_bootstrap(run)


def shared_data(content: bytes) -> pd.DataFrame | None:
    """The table that a run's file holds, if its author chose to share it."""
    with opened(content, "run.json", RUN, _needs) as (_, bundle):
        return bundle.get("data.parquet")


def shared_title(content: bytes) -> str:
    with opened(content, "run.json", RUN, _needs) as (_, bundle):
        return typed(bundle.get("title.json") or "", str)


def run_within(content: bytes) -> bytes:
    """The run's own file, if this is the download of all tables, which holds it. Anything else stays as it is."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except Exception:  # reading it as a run will say what is wrong
        return content
    if RUN_FILE not in archive.namelist():
        return content
    with opened(content, "run.json", RUN, _needs) as (_, bundle):
        return bundle[RUN_FILE]


def _needs(record: RunRecord) -> Needs:
    """The largest array holds a prediction of each model for each row, or else the folds or the draws."""
    settings = record.recipe.settings
    others = len(record.rivals) + len(record.references) + len(settings.classifiers) + 1
    models = len(settings.averaging) * max(len(settings.classifiers) * len(settings.metrics), others)
    for_each_row = settings.repeats * max(models, settings.outer_folds)
    return Needs(record.rows, max(for_each_row * record.rows, models * len(settings.scored) * DRAWS))


def _causes(bundle: Bundle) -> CauseFigures | None:
    stored = [bundle.get(f"causes/{field.name}.npy") for field in fields(CauseFigures)]
    return None if stored[0] is None else CauseFigures(*stored)


def _sliced(bundle: Bundle) -> tuple[Sliced, ...]:
    def arrays(folder: str) -> SlicedArrays:
        return SlicedArrays(*(bundle[f"groups/{folder}/{field.name}.npy"] for field in fields(SlicedArrays)))

    names = bundle.archive.namelist()
    return tuple(
        Sliced(
            record,
            arrays(f"{n}"),
            arrays(f"{n}/baselines") if f"groups/{n}/baselines/gaps.npy" in names else None,
        )
        for n, record in enumerate(typed(bundle.get("groups.json") or [], list[GroupsRecord]))
    )


def _check_folder(folder: Path) -> None:
    """A later release may lay its folder out differently, and `run.json` will say so."""
    try:
        header = json.loads((folder / "run.json").read_bytes())
    except (OSError, ValueError):
        return
    with naming(folder / "run.json"):
        RUN.check(header)


def _check_shapes(run: Run) -> None:
    settings, arrays, record = run.recipe.settings, run.arrays, run.record
    repeats, rows, scored, folds = settings.repeats, run.tested_rows, len(run.scored), run.fold_count
    key = (repeats, len(run.classifiers), len(run.averagings), len(run.metrics))
    others = (repeats, len(record.rivals) + len(record.references), key[2])
    ends = {"probabilities": rows, "risks": rows, "thresholds": folds, "scores": scored}
    starts = {"": key, "all_features_": key} | ({"unsearched_": others} if others[1] else {})
    shapes = {part + name: (*start, end) for part, start in starts.items() for name, end in ends.items()}
    shapes["base_rate_thresholds"] = (repeats, folds)
    shapes |= {
        name: shape + run.outcome.rule_shape for name, shape in shapes.items() if name.endswith("thresholds")
    }
    shapes |= dict.fromkeys(("rows", "students", "labels"), (rows,))
    shapes |= dict.fromkeys(("folds", "base_rate_probabilities"), (repeats, rows))
    shapes |= {
        "base_rate_scores": (repeats, key[2], scored),
        "inner_folds": (repeats, folds, len(arrays.study_rows)),
    }
    is_sound = [getattr(arrays, name).shape == shape for name, shape in shapes.items()]
    is_sound += [
        ((array >= 0) & (array <= 1) if run.outcome.is_binary else np.isfinite(array)).all()
        for name, array in vars(arrays).items()
        if name.endswith(("probabilities", "risks", "thresholds"))
    ]
    is_sound.append(not run.outcome.levels or np.isin(arrays.labels, range(len(run.outcome.levels))).all())
    students = rows if run.student_ids is None else len(run.student_ids)
    for codes, count in ((arrays.folds, folds), (arrays.students, students)):
        is_sound.append(codes.dtype.kind in "iu" and codes.min() >= 0 and codes.max() < count)
    for name, draws in vars(run.resamples).items() if run.resamples else ():
        models = (len(baselines(run)), key[2], 1) if name.startswith("baseline") else key[1:]
        is_sound.append(draws.shape == (len(run.resamples.cal), *models, *[scored] * name.endswith("score")))  # type: ignore[union-attr]
    if (causes := run.cause_figures) is not None:
        each, rules = (key[1], key[3], len(run.cause_quantities)), len(CAUSE_RULES)
        is_sound += [
            causes.all_features.shape == each,
            causes.searched.shape == (len(CAUSE_IMBALANCES), rules, rules, *each),
        ]
    if (
        not all(is_sound)
        or (arrays.labels.dtype == bool) != run.outcome.is_binary
        or len(run.selected) != np.prod(key) * folds
    ):
        raise ValueError("the arrays don't match the settings")


def _array(bundle: Bundle, name: str) -> Any:
    """Version 2 had other names for some."""
    stored, earlier = (
        bundle.get(f"{name}.npy"),
        name.replace("baseline", "yardstick").replace("unsearched", "rival"),
    )
    return bundle.get(f"{earlier}.npy") if stored is None else stored
