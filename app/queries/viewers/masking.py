"""Rows as one viewer may see them. What is blurred or masked here never reaches a view."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bson import ObjectId
from msgspec import Struct, structs

from app.boards.board import Board
from app.boards.display import MEMBER_COLUMNS, USER_COLUMN, WALLET_COLUMNS, Display
from app.boards.visibility import Visibility
from app.communities.members import Member, Status
from app.communities.names import mask, masked_names
from app.communities.state import State
from app.ledger.wallets import balances
from app.queries.divisions import NamedDivision, named_division
from app.queries.viewers.permissions import Viewer
from app.rules.divisions import Movement
from app.rules.numbers import Amount
from app.rules.order import finish_time
from app.rules.prizes import Award, combined
from app.rules.rounds import Rounds, rounds_in
from app.standings.live_ranking import LiveRanking
from app.standings.movement import previous_ranks
from app.standings.ranking import Ranking, Row
from app.standings.rows import load_rows
from app.standings.tables import column_table

TEXT = "text"
"""The key under which the event of a text field carries its value."""
MASKED = "***"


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


class ShownRow(Struct, frozen=True):
    rank: int
    score: Amount | None
    """None if it is hidden, as are the tie-break and `is_qualified`."""
    tie_break: Amount | None
    person: Person
    previous_rank: int | None
    award: Award | None
    columns: Mapping[str, object]
    is_own: bool
    measures: Mapping[str, object]
    is_qualified: bool | None
    division: NamedDivision | None = None
    movement: Movement | None = None
    rounds: Rounds | None = None
    finished_at: datetime | None = None
    """Hidden with the score."""


def show(viewer: Viewer, board: Board, ranking: Ranking, rows: Sequence[Row]) -> list[ShownRow | BlurredRow]:
    """For a board whose entrants are members."""
    table, terms = ranking.table, ranking.table.terms
    seen = board.visibility(terms)
    clear = [row for row in rows if not is_blurred(viewer, board, row)]
    members = viewer.members([row.entrant for row in clear])
    columns = _column_values(board, seen.display, members)
    previous = previous_ranks(table.id, board.noted_at) if isinstance(ranking, LiveRanking) else {}
    divisions = {code: named_division(table, code) for code in {row.division for row in clear} if code}

    def rounds_of(row: Row, in_full: bool) -> Rounds | None:
        rounds = {} if members[row.entrant].status is Status.DELETED else rounds_in(row.score.measures)
        return {
            name: results for name, results in rounds.items() if in_full or seen.measures.get(name)
        } or None

    def shown(row: Row) -> ShownRow:
        is_own, score = viewer.is_self(row.entrant), row.score
        in_full = is_own or viewer.sees_all
        tells_score = in_full or seen.shows_score
        values = columns.get(row.entrant, {})
        measures = terms.scoring.measured(score) if terms.measures else {}
        # In the places that pay, the prizes tell who qualifies.
        tells_qualified = in_full or seen.shows_qualified or row.rank <= terms.prizes.last_place
        return ShownRow(
            rank=row.rank,
            score=score.value if tells_score else None,
            tie_break=score.second if terms.tie_breaks and (in_full or seen.tie_breaks_shown) else None,
            person=_person(viewer, seen.display, members[row.entrant], is_own),
            previous_rank=previous.get(row.entrant),
            award=row.award and _award(viewer, seen, ranking, row),
            columns=values if in_full or not values else _masked(values, seen.columns),
            is_own=is_own,
            measures=measures if in_full or not measures else _masked(measures, seen.measures),
            is_qualified=score.is_qualified if tells_qualified else None,
            division=divisions[row.division] if row.division else None,
            movement=row.movement,
            rounds=rounds_of(row, in_full) if terms.scoring.rounds else None,
            finished_at=finish_time(score.finished) if tells_score else None,
        )

    return [shown(row) if row.entrant in members else BlurredRow(row.rank) for row in rows]


def shown_award(viewer: Viewer, board: Board, ranking: Ranking, row: Row) -> Award | None:
    return _award(viewer, board.visibility(ranking.table.terms), ranking, row)


def shown_winners(viewer: Viewer, board: Board, ranking: Ranking, rows: Iterable[Row]) -> Iterator[Row]:
    """With only the prizes that the viewer may see, so that a count or a total tells of no others."""
    seen = board.visibility(ranking.table.terms)
    for row in rows:
        if award := _award(viewer, seen, ranking, row):
            yield structs.replace(row, award=award)


def scores_shown(board: Board, state: State) -> object:
    """A stamp that moves with every write, if a column shows a wallet or a field."""
    display = board.display
    return (display.field_columns or set(display.visible_columns) & set(WALLET_COLUMNS)) and state.lanes


def is_blurred(viewer: Viewer, board: Board, row: Row) -> bool:
    return not (viewer.sees_all or viewer.is_self(row.entrant)) and board.visibility().is_blurred(row.rank)


def shows_score(viewer: Viewer, board: Board, ranking: Ranking, row: Row) -> bool:
    """Whether the viewer may be told it, or anything that follows from it, such as a gap or a tie."""
    is_public = board.visibility(ranking.table.terms).shows_score and not is_blurred(viewer, board, row)
    return is_public or viewer.sees_all or viewer.is_self(row.entrant)


def person_for(viewer: Viewer, board: Board, member: Member) -> Person:
    return _person(viewer, board.visibility().display, member, viewer.is_self(member.entrant))


def _person(viewer: Viewer, display: Display, member: Member, is_own: bool) -> Person:
    if viewer.sees_all:
        return Person.in_full(member)
    names = masked_names(member, () if is_own else display.masked_details)
    return Person(member.id, member.number, *names, None, False, member.status is Status.DELETED)


def _award(viewer: Viewer, seen: Visibility, ranking: Ranking, row: Row) -> Award | None:
    """A prize for a place mostly follows from the order. A threshold, share or draw may tell more."""
    rules = seen.terms.prizes.awards
    if viewer.sees_all or not row.award:
        return row.award
    is_own = viewer.is_self(row.entrant)

    def is_shown(win: Award) -> bool:
        if not win.kind:
            is_public = seen.shows_team_parts if win.team else seen.shows_place_prizes
            if is_own:
                return is_public or not isinstance(ranking, LiveRanking)
            return is_public and not (seen.has_telling_prizes and seen.is_blurred(row.rank))
        if is_own:
            return not isinstance(ranking, LiveRanking) or seen.shows_own_outlook(rules[win.prize_index])
        return seen.shows_award(rules[win.prize_index]) and not seen.is_blurred(row.rank)

    wins = row.award.wins
    return row.award if all(map(is_shown, wins)) else combined(*filter(is_shown, wins))


def _column_values(
    board: Board, display: Display, members: Mapping[str, Member]
) -> dict[str, dict[str, object]]:
    names = [name for name in display.visible_columns if name != USER_COLUMN]
    if not names:
        return {}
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


def _masked(values: Mapping[str, object], in_full: Mapping[str, bool]) -> Mapping[str, object]:
    """Only those that `in_full` lists."""
    return {
        name: value if in_full[name] else None if name == "email" and not value else _partial(value)
        for name, value in values.items()
        if name in in_full
    }


def _partial(value: object) -> object:
    """Whether there is a number at all is hidden with it."""
    if isinstance(value, tuple):
        return [_partial(each) for each in value]
    return mask(value) if isinstance(value, str) else MASKED
