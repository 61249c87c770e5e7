"""Who may see which board. Every route and page asks here."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from bson import ObjectId

from app.boards.board import Board, Kind
from app.boards.catalog import Catalog, unknown_board
from app.communities.community import Community
from app.communities.credentials import PRIZE_PERMISSIONS, Caller, Holder, Permission
from app.communities.directory import Directory, split_reference, unknown_member
from app.communities.members import Member, Status, load_members
from app.communities.names import masked_names
from app.communities.state import State, cached_members, current_state
from app.errors import ForbiddenError, UnauthenticatedError
from app.results.payouts import Payout
from app.rules.instants import FOREVER
from app.rules.names import name_key
from app.rules.payouts import PayoutState

ME = "me"


@dataclass(frozen=True)
class Viewer:
    community: ObjectId
    sees_all: bool = False
    """A key or a member of staff."""
    member: Member | None = None
    is_welcome_guest: bool = False
    state: State | None = field(default=None, compare=False)
    """As their request began. What they are shown may come from caches that are as new as this."""
    sees_codes: bool = False
    """Of the vouchers in the payouts that they may read."""
    sees_claims: bool = False
    """What winners have filled in. A member who does not see that cannot claim either."""

    @classmethod
    def holding(cls, caller: Caller) -> "Viewer":
        credential = caller.credential
        if credential.holder is Holder.MEMBER:
            granted = PRIZE_PERMISSIONS.difference(credential.withheld)
            return cls._with(granted, caller, member=token_member(caller))
        if credential.holder is Holder.KEY:
            credential.require(Permission.LEADERBOARD)
        return cls.of_key(caller)

    @classmethod
    def of_key(cls, caller: Caller) -> "Viewer":
        return cls._with(PRIZE_PERMISSIONS.intersection(caller.credential.permissions), caller)

    @classmethod
    def _with(cls, granted: frozenset[Permission], caller: Caller, member: Member | None = None) -> "Viewer":
        return cls(
            caller.credential.community,
            sees_all=member is None,
            member=member,
            state=caller.state,
            sees_codes=Permission.PAYOUTS in granted,
            sees_claims=bool(granted),
        )

    @classmethod
    def guest(cls, community: ObjectId, state: State | None = None) -> "Viewer":
        state = state or current_state(community)
        return cls(
            community,
            is_welcome_guest=state is not None and _welcomes_guests(community, state.version),
            state=state,
        )

    def members(self, entrants: Iterable[str]) -> dict[str, Member]:
        return cached_members(self.state, entrants) if self.state else load_members(self.community, entrants)

    def may_see(self, board: Board) -> bool:
        campaign = board.campaign
        if board.community != self.community:
            return False
        if self.sees_all or campaign is None:
            return self.sees_all
        if board.is_deleted or not campaign.is_enabled:
            return False
        if self.member is None:
            return self.is_welcome_guest and campaign.display.allows_preview
        entrant, groups = self.member.entrant, self.member.groups_at(FOREVER)
        return campaign.viewers.holds(entrant, groups) or campaign.ranked.holds(entrant, groups)

    def board(self, catalog: Catalog, reference: str, or_deleted: bool = False) -> Board:
        """A board that the viewer may not see answers as an unknown one does."""
        board = catalog.campaign(reference, or_deleted)
        if not self.may_see(board):
            raise unknown_board(reference)
        return board

    def boards(self, catalog: Catalog) -> list[Board]:
        return sorted(filter(self.may_see, catalog.boards(Kind.CAMPAIGN)), key=lambda board: board.position)

    def prizes(self, board: Board) -> list[Payout]:
        """What the member has won on a board. It stays theirs to see and claim, whoever may see the board."""
        return prizes_of(board, [self.member.entrant])[self.member.entrant] if self.member else []

    def check_may_claim(self) -> None:
        if not self.sees_claims:
            detail = "This token cannot claim: the key that issued it has neither leaderboard nor payouts."
            raise ForbiddenError(detail, "TOKEN_CANNOT_CLAIM")

    def is_self(self, entrant: str) -> bool:
        return self.member is not None and self.member.entrant == entrant

    def look_up(self, board: Board, references: list[str]) -> list[Member]:
        """Members and guests can name others only by what the board shows of them."""
        if self.member and references == [ME]:
            return [self.member]
        directory = Directory(self.community, references)
        if self.sees_all:
            return [directory[reference] for reference in references]
        return [self._look_up_publicly(board, directory, reference) for reference in references]

    def _look_up_publicly(self, board: Board, directory: Directory, reference: str) -> Member:
        if self.member and reference == ME:
            return self.member
        masked = board.visibility().display.masked_details
        kind, text = split_reference(reference)
        for member in directory.fitting(reference):
            is_id = text in (member.entrant, str(member.number)) and kind in (None, "id", "_id")
            is_username = name_key(text) == name_key(member.username) and kind in (None, "username")
            shows_username = masked_names(member, masked)[0] == member.username
            if self.is_self(member.entrant) or is_id or (is_username and shows_username):
                return member
        raise unknown_member(reference)


def prizes_of(board: Board, entrants: list[str]) -> dict[str, list[Payout]]:
    """What each of them may be shown as their own."""
    prizes: dict[str, list[Payout]] = {entrant: [] for entrant in entrants}
    for each in Payout.each(community=board.community, entrant__in=entrants, board=board.id):
        if each.entitlement.award and (each.state is not PayoutState.CANCELLED or each.has_lapsed):
            prizes[each.entrant].append(each)
    return prizes


@lru_cache(maxsize=1_000)
def _welcomes_guests(community: ObjectId, _version: int) -> bool:
    return bool(Community.how_many(id=community, allow_guest_preview=True))


def token_member(caller: Caller) -> Member:
    """The member that a token acts as, as they are now."""
    entrant = caller.credential.subject_or_id
    member = cached_members(caller.state, [entrant]).get(entrant)
    if member is None or member.status is Status.DELETED:
        raise UnauthenticatedError("The member of this token has been deleted.")
    if member.status is Status.SUSPENDED:
        raise ForbiddenError("This member is suspended.", "USER_SUSPENDED")
    return member
