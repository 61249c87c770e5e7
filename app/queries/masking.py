"""Rows as one viewer may see them. What is blurred or masked here never reaches a view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bson import ObjectId

from app.boards.board import Board
from app.boards.display import MEMBER_COLUMNS, USER_COLUMN, WALLET_COLUMNS, Display
from app.communities.members import Member, Status
from app.communities.state import State
from app.ledger.wallets import balances
from app.queries.divisions import NamedDivision, named_division
from app.queries.permissions import Viewer
from app.rules.divisions import Movement
from app.rules.names import search_key
from app.rules.numbers import Amount
from app.rules.prizes import Award
from app.standings.movement import previous_ranks
from app.standings.ranking import LiveRanking, Ranking, Row
from app.standings.rows import load_rows
from app.standings.tables import column_table

TEXT = "text"
"""The key under which the event of a text field carries its value."""


class Person(NamedTuple):
    id: ObjectId
    number: int
    username: str
    display_name: str
    external_id: str | None
    shows_external_id: bool
    is_deleted: bool

    @classmethod
    def in_full(cls, member: Member) -> "Person":
        is_deleted = member.status is Status.DELETED
        return cls(
            member.id, member.number, member.username, member.name, member.external_id, True, is_deleted
        )


@dataclass(frozen=True, slots=True)
class BlurredRow:
    rank: int
    is_blurred: bool = True


@dataclass(frozen=True, slots=True)
class ShownRow:
    rank: int
    score: Amount
    tie_break: Amount | None
    person: Person
    previous_rank: int | None
    award: Award | None
    columns: Mapping[str, object]
    is_own: bool
    measures: Mapping[str, object]
    is_qualified: bool
    division: NamedDivision | None = None
    movement: Movement | None = None


def show(viewer: Viewer, board: Board, ranking: Ranking, rows: Sequence[Row]) -> list[ShownRow | BlurredRow]:
    """For a board whose entrants are members."""
    display = board.campaign.display if board.campaign else Display()
    clear = [row for row in rows if not is_blurred(viewer, board, row)]
    members = viewer.members(row.entrant for row in clear)
    columns = _column_values(board, display, members)
    previous = previous_ranks(ranking.table.id, board.noted_at) if isinstance(ranking, LiveRanking) else {}
    masked = frozenset() if viewer.sees_all else display.masked_details
    terms = ranking.table.terms

    def shown(row: Row) -> ShownRow:
        is_own = viewer.is_self(row.entrant)
        hidden = frozenset() if is_own else masked
        measures = terms.scoring.measured(row.score) if terms.measures else {}
        hides_tie_break = terms.tie_metric in measures and (terms.tie_metric or "").lower() in hidden
        return ShownRow(
            rank=row.rank,
            score=row.score.value,
            tie_break=row.score.second if terms.tie_metric and not hides_tie_break else None,
            person=_person(members[row.entrant], viewer, hidden),
            previous_rank=previous.get(row.entrant),
            award=row.award,
            columns=_masked(columns[row.entrant], hidden),
            is_own=is_own,
            measures=_masked(measures, hidden),
            is_qualified=row.score.is_qualified,
            division=named_division(ranking.table, row.division) if row.division else None,
            movement=row.movement,
        )

    return [shown(row) if row.entrant in members else BlurredRow(row.rank) for row in rows]


def scores_shown(board: Board, state: State) -> object:
    """A stamp that moves with every write, if a column shows a wallet or a field."""
    display = board.campaign.display if board.campaign else Display()
    return (display.field_columns or set(display.visible_columns) & set(WALLET_COLUMNS)) and state.lanes


def is_blurred(viewer: Viewer, board: Board, row: Row) -> bool:
    if viewer.sees_all or board.campaign is None or viewer.is_self(row.entrant):
        return False
    return board.campaign.display.top_only and row.rank > board.campaign.display.top_limit


def person_for(viewer: Viewer, board: Board, member: Member) -> Person:
    is_masked = board.campaign and not viewer.is_self(member.entrant)
    return _person(
        member, viewer, board.campaign.display.masked_details if board.campaign and is_masked else frozenset()
    )


def _person(member: Member, viewer: Viewer, hidden: frozenset[str]) -> Person:
    if viewer.sees_all:
        return Person.in_full(member)
    person = Person(
        member.id, member.number, member.username, member.name, None, False, member.status is Status.DELETED
    )
    if person.is_deleted or not hidden:
        return person

    email = search_key(member.email) if member.email and "email" in hidden else None

    def seen(detail: str, text: str) -> str:
        return _mask(text) if detail in hidden or (email and search_key(text) == email) else text

    username = seen("username", member.username)
    display_name = seen("displayname", member.display_name or username)
    if username == member.username and display_name == member.name:
        return person
    # A name must not give away, by being the same, another that is masked.
    if search_key(member.name) == search_key(member.username):
        username = display_name = username if username != member.username else display_name
    return person._replace(username=username, display_name=display_name)


def _column_values(
    board: Board, display: Display, members: Mapping[str, Member]
) -> dict[str, dict[str, object]]:
    names = [name for name in display.visible_columns if name != USER_COLUMN]
    wallets = balances(board.community, members) if set(names) & set(WALLET_COLUMNS) else {}
    tables = {field: column_table(board, field).id for field in display.field_columns}
    fields = load_rows(
        board.community, ((table, entrant) for table in tables.values() for entrant in members)
    )

    def value(member: Member, name: str) -> object:
        if member.status is Status.DELETED:
            return None
        if name in WALLET_COLUMNS or name in MEMBER_COLUMNS:
            return getattr(wallets[member.entrant] if name in WALLET_COLUMNS else member, name)
        standing = fields.get((tables[name], member.entrant)) if name in tables else None
        if standing is None:
            return None
        return standing.score.payload[TEXT] if standing.score.payload else standing.score.value

    return {entrant: {name: value(member, name) for name in names} for entrant, member in members.items()}


def _masked(values: Mapping[str, object], hidden: frozenset[str]) -> Mapping[str, object]:
    return {name: _partial(value) if name.lower() in hidden else value for name, value in values.items()}


def _partial(value: object) -> object:
    if isinstance(value, tuple):
        return [_partial(each) for each in value]
    return None if value is None else _mask(str(value)) if isinstance(value, str) else "***"


def _mask(text: str) -> str:
    """Always three stars, so that not even the length shows."""
    return f"{text[: min(2, len(text) // 3)]}***"
