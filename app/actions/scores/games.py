"""Filing entries on game boards, and reading them back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from app.actions.boards.games import find_game_board, owner_of
from app.actions.scores.group_commit import Plan, Write, commit
from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Outcome, submission_to
from app.boards.board import Board
from app.boards.catalog import Catalog
from app.boards.game import Address, GameBoard, ValueKind
from app.communities.credentials import Credential
from app.communities.nonces import UNSTAMPED, Stamp
from app.errors import InvalidError, LaurelError, NotFoundError
from app.queries.periods import open_ranking
from app.rules.exact_json import JsonText
from app.rules.instants import to_millis
from app.rules.measures import Action, Payload
from app.rules.numbers import Amount
from app.standings.ranking import Page, Row
from app.standings.updates import Step
from app.storage.clock import clock
from app.storage.lanes import Transaction, lane_of
from app.storage.transactions import snapshot

MOST_ENTRIES = 10_000


@dataclass(frozen=True)
class GameScore:
    address: Address
    player: str
    value: Amount
    name: str = ""
    set_at: int = 0
    """In Unix seconds; 0 means now."""
    meta: JsonText | None = None
    """None leaves what the player's row holds, and the text `null` clears it."""
    kind: ValueKind | None = None
    """What its sender takes the board for. The board's own kind decides."""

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
    key: Credential, entries: Sequence[GameScore], overwrite: bool = False, stamp: Stamp = UNSTAMPED
) -> list[Filing | LaurelError]:
    """Keep each player's best, or with `overwrite` their latest. An entry that is refused fails no other."""
    owner, action = owner_of(key), Action.OVERWRITE if overwrite else Action.BEST

    def plan(txn: Transaction, boards: Catalog) -> Plan[list[Filing | LaurelError]]:
        stamp.spend(key, txn.now)
        found = [_board_for(boards, owner, entry) for entry in entries]
        submissions = [
            submission_to(
                board,
                entry.player,
                txn.now,
                action=action,
                value=entry.value,
                payload=entry.payload(txn.now),
                breaks_ties=True,
            )
            for board, entry in zip(found, entries, strict=True)
            if isinstance(board, Board)
        ]

        def conclude(outcomes: list[Outcome]) -> list[Filing | LaurelError]:
            steps = [each.step for each in outcomes]
            taken = zip((board for board in found if isinstance(board, Board)), steps, strict=True)
            for board in {board for board, step in taken if step.before is None}:
                _prune(txn, boards, board)
            filings = (Filing.IMPROVED if overwrite else _filing(step) for step in steps)
            return [next(filings) if isinstance(each, Board) else each for each in found]

        return Plan(submissions, conclude)

    # One lane for each owner, or two batches could both take a board's last free place.
    return commit(key.community, Write(plan), lane_of(owner))


def read_entries(board: Board, offset: int, limit: int, player: str | None = None) -> Reading:
    ranking = open_ranking(board, clock.now())
    with snapshot():
        own = ranking.among([player]).rows if player else []
        return Reading(ranking.page(offset, limit), next(iter(own), None))


def _board_for(boards: Catalog, owner: str, entry: GameScore) -> Board | LaurelError:
    """The board that takes an entry, or why none does."""
    try:
        board = find_game_board(boards, owner, entry.address)
    except NotFoundError as error:
        return error
    if not (kind := GameBoard.of(board).kind).allows(entry.value):
        return InvalidError(f"value cannot be negative on the {kind} board {board.slug}.")
    return board


def _filing(step: Step) -> Filing:
    before, after = (standing and standing.score.value for standing in (step.before, step.after))
    return Filing.UNCHANGED if before == after else Filing.IMPROVED


def _prune(txn: Transaction, boards: Catalog, board: Board) -> None:
    """Remove the worst rows, down to what a board holds. Removals are events, so that a recount agrees."""
    ranks = open_ranking(board, txn.now).positions()
    if worst := ranks.at(MOST_ENTRIES, ranks.total - MOST_ENTRIES):
        removals = [submission_to(board, row.entrant, txn.now, action=Action.REMOVE) for row in worst]
        ingest(txn, removals, boards=boards)
