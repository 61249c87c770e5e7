"""Whether a board takes an entry. Entering checks this, and so does a page before it offers to."""

from datetime import datetime

from app.boards.board import Board
from app.boards.entries import EntryRules, SignUpMode
from app.communities.member_groups import everyone
from app.communities.members import Member, Status
from app.errors import ConflictError, ForbiddenError
from app.rules.instants import FOREVER
from app.rules.moments import Moment


def check_open(board: Board, now: datetime, heeds_deadline: bool = True) -> None:
    closes_at = board.definition.entry_rules.closes_at
    if board.timeline.has_ended(now):
        raise ConflictError("This leaderboard has ended.", "ENTRY_CLOSED")
    if heeds_deadline and closes_at and now >= closes_at:
        raise ConflictError(
            "Entries closed at {time}.", "ENTRY_CLOSED", time=Moment(closes_at, board.definition.zone)
        )


def check_may_enter(board: Board, member: Member | None, now: datetime) -> None:
    """Without a `member`, for one who is yet to be made."""
    check_open(board, now)
    audience = board.terms.audience
    if member and member.status is Status.SUSPENDED:
        raise ForbiddenError("This member is suspended.", "USER_SUSPENDED")
    groups = member.groups_at(FOREVER) if member else [everyone(board.community)]
    if audience and not audience.judge(member.entrant if member else "", groups).is_ranked:
        raise ForbiddenError("This member is not among those whom the leaderboard ranks.", "OUTSIDE_AUDIENCE")


def check_room(rules: EntryRules, taken: int) -> None:
    if rules.max_entrants and taken >= rules.max_entrants:
        raise ConflictError(f"All {rules.max_entrants} places are taken.", "ENTRY_FULL")


def takes_sign_ups(board: Board) -> bool:
    campaign = board.campaign
    is_shown = campaign is not None and campaign.is_enabled and not board.is_deleted
    return is_shown and board.definition.entry_rules.sign_up is not SignUpMode.OFF
