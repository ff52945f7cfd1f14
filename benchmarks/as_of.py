"""Discovered features beside hand-made ones, on students that training never saw.

    FSMETRICS_TEST_DATA=<folder> python -m benchmarks.as_of

Every column of the table is the AUC of one logistic regression on all its features, so only the features differ.
With --command, the whole `fsmetrics run` is timed on OULAD instead, with its own feature selection.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsmetrics import read_table
from fsmetrics.arrays import Flags, Ints
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.search.discover import discover_in_fold
from fsmetrics.discovery.settings import DiscoverySettings

DAYS = (30, 60, 90)


@dataclass(frozen=True)
class Job:
    name: str
    data: Joined
    settings: DiscoverySettings
    labels: Flags
    splits: list[tuple[Ints, Ints]]
    background: pd.DataFrame
    plain: pd.DataFrame
    relative: pd.DataFrame


def by_outcome_row(data: Joined, log: pd.DataFrame, **aggregates: tuple[str, str]) -> pd.DataFrame:
    return log.groupby(data.outcome_of_row).agg(**aggregates).reindex(range(len(data.outcomes)))


def against(values: pd.DataFrame, *keys: pd.Series) -> pd.DataFrame:
    return values - values.groupby([key.to_numpy() for key in keys]).transform("mean")


def student_folds(students: pd.Series) -> list[tuple[Ints, Ints]]:
    return list(GroupKFold(4, shuffle=True, random_state=0).split(students, groups=students))


def oulad(folder: Path) -> Iterator[Job]:
    """Who fails or withdraws: trained on 2013, and tested on 2014."""
    names = ["studentAssessment", "assessments", "studentInfo", "studentRegistration"]
    results, assessments, *rosters = (pd.read_csv(folder / "oulad" / f"{name}.csv") for name in names)
    for day in DAYS:
        levers = {"time": "date_submitted", "until": "date_unregistration", "positive": ["Fail", "Withdrawn"]}
        settings = DiscoverySettings("final_result", "id_student", as_of=str(day), **levers)  # type: ignore[arg-type]
        data = join_tables(results, settings, [assessments], rosters)
        log, roster = data.log, data.outcomes
        tested = roster["code_presentation"].str.startswith("2014")
        split = (
            np.flatnonzero(~roster["id_student"].isin(roster["id_student"][tested])),
            np.flatnonzero(tested),
        )
        plain = by_outcome_row(
            data,
            log,
            count=("score", "size"),
            mean=("score", "mean"),
            lowest=("score", "min"),
            last=("date_submitted", "max"),
        ).fillna({"count": 0})
        log = log.assign(
            late=log["date_submitted"] - log["date"], gap=against(log[["score"]], log["id_assessment"])
        )
        relative = by_outcome_row(data, log, late=("late", "mean"), gap=("gap", "mean"))
        relative["more"] = against(plain[["count"]], roster["code_module"], roster["code_presentation"])
        background = pd.get_dummies(roster.drop(columns=[*data.outcome_keys, "final_result", settings.until]))
        labels = data.outcome.isin(settings.positive).to_numpy()
        yield Job(f"OULAD, day {day}", data, settings, labels, [split], background, plain, relative)


def epm(folder: Path) -> Iterator[Job]:
    """A session's grade above the median, from the session's events: four folds of students."""
    dates = {"parse_dates": ["start_time", "end_time"], "date_format": "%d.%m.%Y %H:%M:%S"}
    events = pd.read_csv(folder / "epm/events.csv.gz", **dates)  # type: ignore[call-overload]
    settings = DiscoverySettings("grade", "student_Id", split="median")
    data = join_tables(events, settings, outcomes=pd.read_csv(folder / "epm/grades.csv"))
    measures = [
        "idle_time",
        "mouse_click_left",
        "mouse_movement",
        "keystroke",
        "seconds from start_time to end_time",
    ]
    totals = {name: (name, "sum") for name in measures}
    plain = by_outcome_row(
        data, data.log, count=("activity", "size"), exercises=("exercise", "nunique"), **totals
    )
    session = data.outcomes["session"]
    labels = (data.outcome > data.outcome.median()).to_numpy()
    background, relative = (
        pd.get_dummies(session, prefix="session"),
        against(plain, session).add_prefix("relative "),
    )
    yield Job("EPM", data, settings, labels, student_folds(data.students), background, plain, relative)


def egsingle(folder: Path) -> Iterator[Job]:
    """A year's mathematics score above the median, from earlier years: four folds of students."""
    log = read_table("example:egsingle").sort_values(["childid", "year"], ignore_index=True)
    settings = DiscoverySettings("math", "childid", split="median", time="year", past_only=True)
    data = join_tables(log, settings)

    def history(values: pd.Series) -> pd.DataFrame:
        earlier = values.groupby(log["childid"]).shift().groupby(log["childid"]).expanding()
        return earlier.agg(["count", "mean", "min"]).droplevel(0).add_prefix(f"{values.name} ")

    gap = against(log[["math"]], log["year"])["math"].rename("gap")
    background = pd.get_dummies(log[["year", "female", "black", "hispanic", "size", "lowinc", "mobility"]])
    labels = (log["math"] > log["math"].median()).to_numpy()
    folds = student_folds(log["childid"])
    yield Job("egsingle", data, settings, labels, folds, background, history(log["math"]), history(gap))


def auc(job: Job, more: Callable[[Ints], list[pd.DataFrame]]) -> float:
    scores = []
    for train, test in job.splits:
        matrix = np.hstack([table.to_numpy(dtype=float) for table in [job.background, *more(train)]])
        model = make_pipeline(
            SimpleImputer(strategy="median", add_indicator=True),
            StandardScaler(),
            LogisticRegression(max_iter=1000),
        )
        model.fit(matrix[train], job.labels[train])
        scores.append(roc_auc_score(job.labels[test], model.decision_function(matrix[test])))
    return float(np.mean(scores))


def compare(job: Job) -> dict[str, float]:
    correlations = []

    def discovered(train: Ints) -> list[pd.DataFrame]:
        values = discover_in_fold(job.data, job.settings, train, job.labels[train]).values
        correlations.append(values.corr().abs().to_numpy()[np.triu_indices(values.shape[1], 1)].max())
        return [values]

    return {
        "background": auc(job, lambda train: []),
        "with plain": auc(job, lambda train: [job.plain]),
        "with relative": auc(job, lambda train: [job.plain, job.relative]),
        "discovered": auc(job, discovered),
        "highest correlation": max(correlations),
    }


def whole_command(folder: Path, day: int) -> dict[str, float]:
    flags = (
        "run studentAssessment.csv --discover --lookup assessments.csv --outcomes studentInfo.csv "
        "--outcomes studentRegistration.csv --label final_result --positive Fail --positive Withdrawn "
        f"--student id_student --time date_submitted --as-of {day} --until date_unregistration "
        "--known gender,region,highest_education,imd_band,age_band,num_of_prev_attempts,studied_credits,disability,"
        "date_registration --test-on code_presentation=2014B,2014J --classifiers logreg --metrics auc"
    )
    with tempfile.TemporaryDirectory() as scratch:
        began, out = time.monotonic(), Path(scratch) / "out"
        process = subprocess.Popen(
            [sys.executable, "-m", "fsmetrics", *flags.split(), "--out", str(out)],
            cwd=folder / "oulad",
            env=os.environ | {"FSMETRICS_HOME": scratch},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        usage = os.wait4(process.pid, 0)[2]
        predictions = pd.read_csv(out / "predictions.csv")
    models = predictions.groupby(["repeat", "averaging"])
    return {
        "auc": float(np.mean([roc_auc_score(rows["label"], rows["probability"]) for _, rows in models])),
        "seconds": time.monotonic() - began,
        "CPU seconds": usage.ru_utime + usage.ru_stime,
        "MB, largest process": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare discovered features with hand-made ones.")
    parser.add_argument("--command", action="store_true", help="time the whole command on OULAD instead")
    arguments = parser.parse_args()
    if "FSMETRICS_TEST_DATA" not in os.environ:
        parser.error("FSMETRICS_TEST_DATA must name the folder that holds oulad/ and epm/")
    folder = Path(os.environ["FSMETRICS_TEST_DATA"])
    if arguments.command:
        rows = {f"OULAD, day {day}": whole_command(folder, day) for day in DAYS}
    else:
        rows = {job.name: compare(job) for jobs in (oulad, epm, egsingle) for job in jobs(folder)}
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    main()
