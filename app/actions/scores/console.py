"""Submitting, reading and deleting the records of a console board."""

from dataclasses import dataclass

from app.actions.boards.console import check_id, find_console_board
from app.actions.scores.group_commit import Plan, Write, commit
from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Outcome, submission_to
from app.boards.board import Board
from app.boards.catalog import Catalog, catalog
from app.boards.console import ConsoleBoard
from app.errors import NotFoundError
from app.journal.audit import Actor, audit
from app.queries.periods import open_ranking, period_ranking
from app.results.periods import find_period
from app.rules.exact_json import JsonText
from app.rules.measures import Action
from app.rules.numbers import ZERO, Amount
from app.rules.scoring import Score
from app.standings.ranking import Page
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane, lane_of

LONGEST_USER_ID = 256


@dataclass(frozen=True)
class Record:
    user_id: str
    score: Amount
    subscore: Amount = ZERO
    metadata: JsonText | None = None


def submit_record(actor: Actor, slug: str, record: Record) -> Score:
    """Returns what the user holds once the board's operator has been applied."""
    check_id("user_id", record.user_id, LONGEST_USER_ID)

    def plan(txn: Transaction, boards: Catalog) -> Plan[Score]:
        board = find_console_board(boards, slug)
        submission = submission_to(
            board,
            record.user_id,
            txn.now,
            action=ConsoleBoard.of(board).action,
            value=record.score,
            second=record.subscore,
            payload={"metadata": record.metadata},
        )
        return Plan([submission], conclude)

    def conclude(outcomes: list[Outcome]) -> Score:
        target, held = f"{slug}/{record.user_id}", outcomes[0].step.after
        audit(actor, "leaderboards.record.submit", target, score=record.score, subscore=record.subscore)
        assert held is not None
        return held.score

    return commit(actor.community, Write(plan), lane_of(record.user_id))


def delete_record(actor: Actor, slug: str, user_id: str) -> None:
    def work(txn: Transaction) -> None:
        boards = catalog(txn.community)
        removal = submission_to(find_console_board(boards, slug), user_id, txn.now, action=Action.REMOVE)
        if ingest(txn, [removal], boards=boards)[0].step.before is None:
            raise NotFoundError(f"the leaderboard {slug} has no record of {user_id}", "RECORD_NOT_FOUND")
        audit(actor, "leaderboards.record.delete", f"{slug}/{user_id}")

    in_lane(actor.community, work, lane_of(user_id))


def ranked_records(board: Board, offset: int, limit: int, period: str | None = None) -> Page:
    """Of the open period, unless `period` names another."""
    now = board.open_instant(clock.now())
    ranking = period_ranking(board, find_period(board, period, now)) if period else open_ranking(board, now)
    return ranking.page(offset, limit)
