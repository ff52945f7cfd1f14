"""What a user may change of a saved model's timing, when it scores new rows."""

from dataclasses import dataclass, replace

from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.timing import Timing
from fsmetrics.errors import InputError, counted


@dataclass(frozen=True)
class Retiming:
    """With nothing set, the model's own time holds, and everyone on the roster is scored."""

    as_of: str | None = None
    start: str | None = None
    until: str | None = None
    keep_inactive: bool = False
    attempt: tuple[str, ...] = ()

    def applied_to(self, fitted: FittedFeatures) -> FittedFeatures:
        own = fitted.timing
        as_of = own.as_of if self.as_of is None else self.as_of.strip()
        if as_of is None and (self.start or self.until):
            raise InputError(
                f"The column '{self.start or self.until}' is used with an as-of time, and this model has none."
            )
        keep_inactive = self.keep_inactive or own.keep_inactive or as_of is not None
        timing = Timing(as_of, self.start or own.start, self.until, keep_inactive)
        return replace(fitted, timing=timing, attempt=self.attempt or fitted.attempt)

    def notes(self, fitted: FittedFeatures, joined: Joined) -> list[str]:
        own, notes = fitted.timing, []
        if joined.timing.as_of != own.as_of:
            trained = "on a whole log" if own.as_of is None else f"as of {own.moment}"
            notes.append(
                f"The model was fitted {trained}. Its scores hold only at the same point of a course."
            )
        if joined.time and own.until in joined.outcomes and not self.until:
            ended = replace(joined.timing, until=own.until).ended(joined.log[joined.time], joined.outcomes)
            if ended.any():
                notes.append(
                    f"By '{own.until}', {counted(int(ended.sum()), 'scored row')} had already ended. The model was "
                    "fitted without such rows. To leave them out, name that column as the one that says who has left."
                )
        return notes
