"""Time discovery on OULAD against pandas groupby-transform, and again at ten times the rows.

    FSMETRICS_TEST_DATA=<folder> python benchmarks/discovery.py

Times are taken after compilation. Each size runs in a process of its own,
so that its peak memory is its own.
"""

import argparse
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from fsmetrics.discovery.features.definitions import Column, Definition
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.search.discover import discover
from fsmetrics.discovery.search.ranking import Ranker
from fsmetrics.discovery.search.rounds import search
from fsmetrics.discovery.search.scoring import Target, target_of
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.execution.workers import available_cores

SETTINGS = DiscoverySettings("final_result", "id_student", positive=["Pass", "Distinction"])
# The candidates that groupby-transform can compute.
PLAIN = replace(SETTINGS, calculators=["mean", "sum", "max", "min", "count", "std"], peers=[], differences=[])
TURNS = 5
"""The two sides take turns, since a shared machine's speed drifts."""


def oulad(folder: Path, copies: int) -> Joined:
    """The joined data; each copy brings new students."""
    names = ["studentAssessment", "assessments", "studentInfo"]
    log, assessments, students = (pd.read_csv(folder / "oulad" / f"{name}.csv") for name in names)
    log, students = (
        pd.concat(table.assign(id_student=table["id_student"] * copies + copy) for copy in range(copies))
        for table in (log, students)
    )
    return join_tables(log, SETTINGS, [assessments], students)


def warm_up(data: Joined) -> None:
    discover(data.take(np.arange(2000)), SETTINGS)


def cost(folder: Path, copies: int) -> tuple[int, int, float, float, float]:
    """Rows, candidates, CPU seconds and peak megabytes of a whole discovery, and its wall time on every core."""
    data = oulad(folder, copies)
    warm_up(data)
    started = time.process_time()
    result = discover(data, SETTINGS)
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    started = time.monotonic()
    discover(data, SETTINGS, threads=available_cores())
    return len(data.log), result.candidates, seconds, peak, time.monotonic() - started


def with_pandas(
    data: Joined, target: Target, candidates: list[Definition]
) -> tuple[list[float], float, float]:
    """Each candidate's predictiveness, the seconds spent in pandas, and those spent in scikit-learn."""
    log, y = data.log, target.values
    null = -np.log(np.where(y, y.mean(), 1 - y.mean())).sum()

    def per_row(definition: Definition) -> pd.Series:
        if isinstance(definition, Column):
            return log[definition.column]
        values = source(definition.source) if definition.source else pd.Series(1.0, log.index)
        if definition.filter:
            values = values.where(log[definition.filter.column] == definition.filter.level)
        groups = values.groupby([log[key] for key in definition.keys], sort=False)
        options = {"min_count": 1} if definition.calculator == "sum" else {}
        return groups.transform(definition.calculator, **options)

    source = cache(per_row)
    scores, grouping, fitting = [], 0.0, 0.0
    for definition in candidates:
        started = time.process_time()
        x = per_row(definition).groupby(data.outcome_of_row).mean()
        x = x.fillna(x.median())
        grouped = time.process_time()
        if x.std() > 1e-12 * abs(x.mean()):
            scaled = ((x - x.mean()) / x.std()).to_numpy()[:, None]
            chances = LogisticRegression(C=1e9, tol=1e-6).fit(scaled, y).predict_proba(scaled)[:, 1]
            scores.append(1 + np.log(np.where(y, chances, 1 - chances)).sum() / null)
        else:
            scores.append(0.0)
        grouping, fitting = grouping + grouped - started, fitting + time.process_time() - grouped
    return scores, grouping, fitting


def compare(folder: Path) -> None:
    data = oulad(folder, 1)
    warm_up(data)
    target, _ = target_of(data.outcome, SETTINGS)
    found = search(data, target, PLAIN)
    tried, theirs, times = found.tried, [], []
    for part in np.array_split(np.arange(len(tried)), TURNS):
        started = time.process_time()
        search(data, target, PLAIN)
        own = (time.process_time() - started) / TURNS
        scores, *seconds = with_pandas(data, target, [tried[place] for place in part])
        theirs, times = theirs + scores, [*times, (own, *seconds)]
    ours, grouping, fitting = np.sum(times, axis=0)
    scored = map(Ranker(found.computer, target, found.settings).score, tried)
    gaps = np.abs(np.subtract([item.line.predictiveness if item else 0.0 for item in scored], theirs))
    print(f"A search of {len(found.tried):,} candidates on all rows")
    print(f"  fsmetrics, the whole search     {ours:7.1f} s")
    print(f"  pandas alone, without any fit   {grouping:7.1f} s  {grouping / ours:5.1f}x")
    print(
        f"  pandas and scikit-learn         {grouping + fitting:7.1f} s  {(grouping + fitting) / ours:5.1f}x"
    )
    print(f"  largest gap in predictiveness   {gaps.max():7.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time feature discovery on OULAD.")
    parser.add_argument(
        "--copies", type=int, nargs="*", default=[1, 10], help="multiples of the rows to time"
    )
    arguments = parser.parse_args()
    if "FSMETRICS_TEST_DATA" not in os.environ:
        parser.error("FSMETRICS_TEST_DATA must name the folder that holds oulad/")
    folder = Path(os.environ["FSMETRICS_TEST_DATA"])
    for copies in arguments.copies:
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
            rows, candidates, seconds, peak, wall = process.submit(cost, folder, copies).result()
        print(
            f"{rows:>9,} rows  {candidates:,} candidates  {seconds:6.1f} s  {peak:6,.0f} MB at peak", end=""
        )
        print(f"  {wall:6.1f} s on {available_cores()} cores", flush=True)
    with threadpool_limits(1):
        compare(folder)


if __name__ == "__main__":
    main()
