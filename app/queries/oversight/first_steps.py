"""How far a new community is on the way to its first running contest."""

from typing import NamedTuple

from app.boards.board import Board, Kind
from app.boards.catalog import Catalog
from app.communities.fields import NUMERICAL_TYPES, UserField
from app.communities.listing import list_members
from app.communities.members import Member
from app.ledger.reading import count_events
from app.rules.instants import EPOCH


class FirstSteps(NamedTuple):
    has_metric: bool
    campaign: Board | None
    member: Member | None


def first_steps(boards: Catalog) -> FirstSteps | None:
    """None once a board has a score, or if the community uses boards of other kinds."""
    community, campaigns = boards.community, boards.boards(Kind.CAMPAIGN)
    if len(boards.boards()) > len(campaigns) or count_events(community, boards.metrics, EPOCH, at_most=1):
        return None
    members, _ = list_members(community, 0, 1)
    return FirstSteps(
        has_metric=bool(campaigns or UserField.first(community=community, type__in=NUMERICAL_TYPES)),
        campaign=campaigns[0] if campaigns else None,
        member=members[0] if members else None,
    )
