"""What a community asks of runs. It takes none until it has these settings."""

from functools import lru_cache

from bson import ObjectId
from mongoengine import BinaryField
from msgspec import Struct

from app.boards.prize_rows import PrizeRow
from app.errors import NotFoundError
from app.storage.documents import Stored, value_field
from app.storage.transactions import detached


class RunSettings(Struct, frozen=True):
    max_points_per_second: int = 2_000
    provisional_depth: int = 1_000
    runs_per_minute: int = 30
    has_external_validator: bool = False
    prize_rows: tuple[PrizeRow, ...] = ()
    requires_approval: bool = False


class RunSetup(Stored):
    """Stored under its community's id."""

    settings: RunSettings = value_field(RunSettings, required=True)
    ticket_key: bytes = BinaryField(required=True)

    meta = {"collection": "run_setups"}


@lru_cache(maxsize=1_000)
def run_setup(community: ObjectId, _version: int) -> RunSetup:
    """As of that version of the community, or later."""
    with detached():
        setup = RunSetup.first(id=community)
    if setup is None:
        raise runs_are_off()
    return setup


def runs_are_off() -> NotFoundError:
    detail = "This community has no run boards. PUT /v1/run-settings with an API key turns them on."
    return NotFoundError(detail, "RUNS_NOT_ENABLED")
