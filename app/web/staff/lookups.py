"""The things that an address names. Each is looked for in the signed-in community alone."""

from collections.abc import Iterable

from app.boards.board import Board, Kind
from app.boards.catalog import catalog, unknown_board
from app.communities.directory import unknown_member
from app.communities.fields import UserField
from app.communities.member_groups import MemberGroup, MemberGroupKind, everyone
from app.communities.members import Member, load_members
from app.errors import NotFoundError
from app.results.periods import Period, find_period
from app.rules.metrics import BUILT_IN
from app.rules.names import accentless_key
from app.storage.clock import clock
from app.storage.documents import object_id
from app.web.staff.sessions import community


def board_of(reference: str) -> Board:
    """A deleted board too, whose archives and payouts remain."""
    identifier = object_id(reference)
    board = Board.first(community=community(), id=identifier) if identifier else None
    if board is None:
        raise unknown_board(reference)
    return board


def boards_called(text: str, kind: Kind | None = None) -> list[Board]:
    """Those whose name, slug or owner holds every word of `text`, in the order of the overview."""
    words = accentless_key(text).split()
    keyed = (
        (board, f"{board.name} {board.slug} {board.owner}") for board in catalog(community()).boards(kind)
    )
    found = (board for board, names in keyed if all(word in accentless_key(names) for word in words))
    return sorted(found, key=lambda board: (list(Kind).index(board.kind), board.position, board.name))


def campaign_of(reference: str) -> Board:
    board = board_of(reference)
    if board.kind is not Kind.CAMPAIGN or board.is_deleted:
        raise unknown_board(reference)
    return board


def period_of(board_id: str, period_id: str) -> tuple[Board, Period]:
    board = board_of(board_id)
    return board, find_period(board, period_id, clock.now())


def member_of(reference: str) -> Member:
    """An erased member too, whose placings remain."""
    found = load_members(community(), [reference]) if object_id(reference) else {}
    if reference not in found:
        raise unknown_member(reference)
    return found[reference]


def group_of(reference: str) -> MemberGroup:
    identifier = object_id(reference)
    group = MemberGroup.first(community=community(), id=identifier) if identifier else None
    if group is None:
        raise NotFoundError("This role or tag does not exist, or has been deleted.")
    return group


def members_on(board: Board, entrants: Iterable[str]) -> dict[str, Member]:
    """Empty where entrants are opaque ids, even ids that look like a member's."""
    return load_members(board.community, entrants) if board.terms.audience else {}


def metric_names() -> dict[str, str]:
    """By key."""
    fields = UserField.each("name", community=community())
    return {name: name for name in BUILT_IN} | {field.key: field.name for field in fields}


def boards_of(periods: Iterable[Period]) -> dict[object, Board]:
    wanted = list({period.board for period in periods})
    return {board.id: board for board in Board.each(community=community(), id__in=wanted)}


def group_names() -> dict[str, str]:
    """Of roles and tags, by id. Everyone comes first."""
    names = {
        str(group.id): f"Tagged {group.name}" if group.kind is MemberGroupKind.TAG else group.name
        for group in MemberGroup.each("kind", "name", community=community())
    }
    return {everyone(community()): ""} | names | {everyone(community()): "Everyone"}
