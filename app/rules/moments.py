"""An instant that a message names."""

from dataclasses import dataclass
from datetime import datetime

from app.rules.calendar import Zone
from app.rules.instants import iso


@dataclass(frozen=True)
class Moment:
    """Programs read it in UTC. A page writes it in `zone`, which is that of the board it is about."""

    at: datetime
    zone: Zone

    def __str__(self) -> str:
        return iso(self.at)
