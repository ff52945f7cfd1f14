"""The k-best search, round by round."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from fsmetrics.discovery.candidates import Space
from fsmetrics.discovery.computing import Computer
from fsmetrics.discovery.definitions import Aggregate, Definition
from fsmetrics.discovery.joining import Joined
from fsmetrics.discovery.ranking import Ranker, RatedFeature
from fsmetrics.discovery.roles import guess_roles
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.size import size_of
from fsmetrics.discovery.targets import Target
from fsmetrics.errors import InputError

OnProgress: TypeAlias = Callable[[float], None]

_CANDIDATES_PER_REPORT = 25


@dataclass(frozen=True)
class Shortlist:
    winners: list[RatedFeature]
    """Best first."""
    tried: list[Definition]
    settings: DiscoverySettings
    """With the roles that were used."""
    computer: Computer
    notes: list[str]


def search(
    training: Joined, target: Target, settings: DiscoverySettings, progress: OnProgress | None = None
) -> Shortlist:
    """Search the training rows, which are all that this function can see."""
    if not len(target.values) or np.ptp(target.values) == 0:
        raise InputError(
            f"The outcome '{settings.outcome}' doesn't vary among the rows to search. "
            "Choose another outcome or seed, or add students."
        )
    settings = guess_roles(training, settings)
    computer = Computer(training, settings.time)
    space = Space(computer, settings)
    size = size_of(space, training, settings)
    size.require_feasible()

    ranker = Ranker(computer, target, settings)
    tried: dict[Definition, None] = {}
    winners: list[RatedFeature] = []
    latest: list[RatedFeature] = []
    for number in range(settings.rounds):
        sources = [item.definition for item in latest if isinstance(item.definition, Aggregate)]
        latest = []
        for pool in [space.whole] if number else space.buckets:
            scored = []
            for definition in space.candidates(pool, sources):
                if definition in tried:
                    continue
                if progress and len(tried) % _CANDIDATES_PER_REPORT == 0:
                    progress(min(len(tried) / size.candidates, 0.99))
                tried[definition] = None
                if item := ranker.score(definition):
                    scored.append(item)
            latest += ranker.best(scored, settings.keep, earlier=winners)
        winners = ranker.best([*winners, *latest], len(winners) + len(latest))
        if number and not latest:
            break
    return Shortlist(winners, list(tried), settings, computer, space.notes)
