"""The search, round by round."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.definitions import Aggregate, Definition
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.search.candidates import Space
from fsmetrics.discovery.search.diversity import DifferingWinners, finalists
from fsmetrics.discovery.search.ranking import Ranker, RatedFeature
from fsmetrics.discovery.search.roles import guess_roles
from fsmetrics.discovery.search.scoring import Target
from fsmetrics.discovery.search.size import size_of
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError

OnProgress: TypeAlias = Callable[[float], None]

_CANDIDATES_PER_BATCH = 40
# On fewer rows a candidate is mostly Python, and threads only wait for each other.
_FEWEST_ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True)
class FoundFeatures:
    winners: list[RatedFeature]
    """Best first."""
    tried: list[Definition]
    settings: DiscoverySettings
    """With the roles that were used."""
    computer: Computer
    notes: list[str]


def search(
    training: Joined,
    target: Target,
    settings: DiscoverySettings,
    progress: OnProgress | None = None,
    threads: int = 1,
) -> FoundFeatures:
    """Search the training rows, which are all that this function can see. Threads don't change the result."""
    if not len(target.values) or np.ptp(target.values) == 0:
        raise InputError(
            f"The outcome '{settings.outcome}' doesn't vary among the rows to search. "
            "Choose another outcome or seed, or add students."
        )
    if not len(training.log):
        raise InputError(
            "None of the students to search has a log row. Choose a later as-of time, or add students."
        )
    named_time, settings = settings.time, guess_roles(training, settings)
    computer = Computer(training, settings.time, attempt=settings.attempt)
    space = Space(computer.rows, settings)
    size = size_of(space, training, settings)
    size.require_feasible()

    def report(tried: int) -> None:
        if progress:
            progress(min(tried / max(1, size.candidates), 0.99))

    threads = threads if len(training.log) >= _FEWEST_ROWS_FOR_THREADS else 1
    rounds = _Rounds(space, Ranker(computer, target, settings, threads), target, settings, report)
    with threadpool_limits(1, "blas"):
        winners = rounds.differing() if settings.winners == "differing" else rounds.k_best()
    notes = space.notes
    if named_time and not settings.time:
        notes = [*notes, f"The time '{named_time}' has one value, so no feature uses it."]
    return FoundFeatures(winners, list(rounds.tried), settings, computer, notes)


class _Rounds:
    def __init__(
        self,
        space: Space,
        ranker: Ranker,
        target: Target,
        settings: DiscoverySettings,
        report: Callable[[int], None],
    ) -> None:
        self._space, self._ranker, self._target, self._settings = space, ranker, target, settings
        self._report = report
        self.tried: dict[Definition, None] = {}

    def k_best(self) -> list[RatedFeature]:
        winners: list[RatedFeature] = []
        latest: list[RatedFeature] = []
        for number in range(self._settings.rounds):
            sources, latest = latest, []
            for rated in self._rated_pools(number, sources):
                latest += self._ranker.best(rated, self._settings.keep, earlier=winners)
            winners = self._ranker.best([*winners, *latest], len(winners) + len(latest))
            if number and not latest:
                break
        return winners

    def differing(self) -> list[RatedFeature]:
        keep = self._settings.keep
        power = self._settings.interpretability_power
        chooser = DifferingWinners(self._ranker, self._target, power, self._space.courses())
        everything: list[RatedFeature] = []
        winners: list[RatedFeature] = []
        sources: list[RatedFeature] = []
        for number in range(self._settings.rounds):
            pools, earlier = list(self._rated_pools(number, sources)), winners
            everything += [item for rated in pools for item in rated]
            if number:
                winners = chooser.choose(everything, keep, earlier)
            else:
                winners = [item for rated in pools for item in chooser.choose(rated, keep)]
                winners = chooser.choose([], 0, winners)
            # A feature that adds little may still be the inside of a good one, so the best scores are nested too.
            runners_up = [item for rated in pools for item in finalists(rated, keep)]
            sources = [item for item in [*winners, *runners_up] if item not in earlier]
            if not sources:
                break
        chooser.list_look_alikes(winners, everything)
        return winners

    def _rated_pools(self, number: int, sources: Sequence[RatedFeature]) -> Iterator[list[RatedFeature]]:
        inner = [item.definition for item in sources if isinstance(item.definition, Aggregate)]
        for pool in [self._space.whole] if number else self._space.buckets:
            new = dict.fromkeys(
                found for found in self._space.candidates(pool, inner) if found not in self.tried
            )
            yield self._rate(list(new))

    def _rate(self, definitions: list[Definition]) -> list[RatedFeature]:
        rated, untried = [], iter(definitions)
        self._report(len(self.tried))
        with closing(self._ranker.in_batches(Ranker.score, definitions, _CANDIDATES_PER_BATCH)) as batches:
            for found in batches:
                rated += [item for item in found if item]
                self.tried |= dict.fromkeys(islice(untried, len(found)))
                self._report(len(self.tried))
        return rated
