"""How large a search is, known before it starts."""

from dataclasses import dataclass

from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.rows import LogRows
from fsmetrics.discovery.search.candidates import Space
from fsmetrics.discovery.search.roles import guess_roles
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError, counted

# Each candidate's score is held until its round ends.
_MOST_CANDIDATES = 500_000
_SECONDS_PER_CANDIDATE = 2e-4
_SECONDS_PER_LOG_ROW = 2e-9
_SECONDS_PER_PAST_ONLY_ROW = 1.2e-8
_SECONDS_PER_OUTCOME_ROW = 2.5e-8


@dataclass(frozen=True)
class SearchSize:
    """At most `candidates` over `rows` log rows, in roughly `seconds` on one core."""

    candidates: int
    rows: int
    seconds: float
    refusal: str | None
    """Why the search is too large and what to narrow, or None when it may run."""

    def require_feasible(self) -> None:
        if self.refusal:
            raise InputError(self.refusal)


def search_size(data: Joined, settings: DiscoverySettings) -> SearchSize:
    settings = guess_roles(data, settings)
    return size_of(Space(LogRows(data, settings.time), settings), data, settings)


def size_of(space: Space, data: Joined, settings: DiscoverySettings) -> SearchSize:
    candidates, rows = space.most_candidates(), len(data.log)
    per_row = _SECONDS_PER_PAST_ONLY_ROW if settings.past_only else _SECONDS_PER_LOG_ROW
    each = _SECONDS_PER_CANDIDATE + rows * per_row + len(data.outcomes) * _SECONDS_PER_OUTCOME_ROW
    seconds = candidates * each
    if candidates <= _MOST_CANDIDATES and seconds <= settings.max_seconds:
        return SearchSize(candidates, rows, seconds, None)
    pool = space.whole
    refusal = (
        f"The search is too large: up to {counted(candidates, 'candidate')} over {counted(rows, 'row')}, "
        f"or about {seconds:,.0f} seconds. The limits are {_MOST_CANDIDATES:,} candidates and "
        f"{settings.max_seconds:,g} seconds. Narrow the keys (now {len(pool.keys)}), "
        f"values ({len(pool.columns)}), filter levels ({len(pool.filters)}) or "
        f"calculators ({len(settings.calculators)}), or lower rounds ({settings.rounds}) or "
        f"keep ({settings.keep})."
    )
    return SearchSize(candidates, rows, seconds, refusal)
