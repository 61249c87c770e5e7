"""Filing entries on game boards, and reading them back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from app.actions.admitting import admit
from app.actions.game_boards import find_game_board, owner_of
from app.actions.own_submissions import lane_of, open_instant, open_ranking
from app.actions.submissions import Naming, Submission
from app.boards.board import Board
from app.boards.catalog import Catalog, catalog
from app.boards.game import Address, GameBoard
from app.communities.credentials import Credential
from app.communities.nonces import UNSTAMPED, Stamp
from app.errors import InvalidError, LaurelError, NotFoundError
from app.rules.exact_json import JsonText
from app.rules.instants import to_millis
from app.rules.numbers import Amount
from app.rules.scoring import Action, Payload
from app.standings.posting import Step
from app.standings.rank import Ranks
from app.standings.ranking import Page, Row
from app.standings.tables import Table
from app.storage.clock import clock
from app.storage.lanes import Turn, in_lane
from app.storage.transactions import snapshot

MOST_ENTRIES = 10_000


@dataclass(frozen=True)
class Entry:
    address: Address
    player: str
    value: Amount
    name: str = ""
    set_at: int = 0
    """In Unix seconds; 0 means now."""
    meta: JsonText | None = None
    """None leaves what the player's row holds, and the text `null` clears it."""

    def payload(self, now: datetime) -> Payload:
        given = {"name": self.name, "set_at": self.set_at or to_millis(now) // 1000, "meta": self.meta}
        return {name: value for name, value in given.items() if value}


class Filing(Enum):
    IMPROVED = auto()
    UNCHANGED = auto()


class Reading(NamedTuple):
    page: Page
    own: Row | None


def file_entries(
    key: Credential, entries: Sequence[Entry], overwrite: bool = False, stamp: Stamp = UNSTAMPED
) -> list[Filing | LaurelError]:
    """Keep each player's best, or with `overwrite` their latest. An entry that is refused fails no other."""
    owner, action = owner_of(key), Action.OVERWRITE if overwrite else Action.BEST

    def work(turn: Turn) -> list[Filing | LaurelError]:
        stamp.spend(key, turn.now)
        boards = catalog(turn.community)
        found = [_board_for(boards, owner, entry) for entry in entries]
        now = open_instant((board for board in found if isinstance(board, Board)), turn.now)
        submissions = [
            _submission(board, entry, action, now)
            for board, entry in zip(found, entries, strict=True)
            if isinstance(board, Board)
        ]
        steps = [step for outcome in admit(turn, submissions, now, boards) for step in outcome.steps]
        grown = {step.table for step in steps if step.before is None}
        if removals := [removal for table in grown for removal in _pruning(table)]:
            admit(turn, removals, now, boards)
        filings = (
            Filing.IMPROVED if overwrite or _has_improved(step) else Filing.UNCHANGED for step in steps
        )
        return [each if isinstance(each, LaurelError) else next(filings) for each in found]

    # One lane for each owner, or two batches could both take a board's last free place.
    return in_lane(key.community, work, lane_of(owner))


def read_entries(board: Board, offset: int, limit: int, player: str | None = None) -> Reading:
    ranking = open_ranking(board, clock.now())
    with snapshot():
        own = ranking.among([player]).rows if player else []
        return Reading(ranking.page(offset, limit), next(iter(own), None))


def _board_for(boards: Catalog, owner: str, entry: Entry) -> Board | LaurelError:
    """The board that takes an entry, or why none does."""
    try:
        board = find_game_board(boards, owner, entry.address)
    except NotFoundError as error:
        return error
    if not (kind := GameBoard.of(board).kind).allows(entry.value):
        return InvalidError(f"value cannot be negative on the {kind} board {board.slug}.")
    return board


def _submission(board: Board, entry: Entry, action: Action, now: datetime) -> Submission:
    return Submission(
        entry.player,
        board.terms.metric,
        entry.value,
        action,
        payload=entry.payload(now),
        naming=Naming.ENTRANT,
    )


def _has_improved(step: Step) -> bool:
    before, after = (standing and standing.score.value for standing in (step.before, step.after))
    return before != after


def _pruning(table: Table) -> list[Submission]:
    """Removals of the worst rows, down to what a board holds. As events, they make a recount agree."""
    ranks = Ranks(table.community, table.id)
    return [
        Submission(row.entrant, table.terms.metric, action=Action.REMOVE, naming=Naming.ENTRANT)
        for row in ranks.at(MOST_ENTRIES, ranks.total - MOST_ENTRIES)
    ]
