"""The two boards that every run goes to, and the ids by which players know their periods."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum

from bson import ObjectId

from app.boards.board import Board, Kind
from app.boards.catalog import Catalog
from app.communities.member_groups import everyone
from app.errors import NotFoundError
from app.rules.audience import Audience, MemberSet
from app.rules.calendar import Calendar, Frequency
from app.rules.instants import YEARS
from app.rules.metrics import own_metric
from app.rules.scoring import Ranked, Rule
from app.rules.timeline import Terms
from app.runs.settings import runs_are_off

GRACE = timedelta(minutes=5)
# An event's time picks the week, and the tie time may lie in the week before. So that is the second score.
RULE = Rule(earliest_wins_ties=False, ranked=Ranked.ANY)


class Series(StrEnum):
    """Each is the slug of one board."""

    WEEKLY = "weekly"
    ALL_TIME = "all-time"

    def board(self, boards: Catalog) -> Board:
        board = boards.by_slug(Kind.RUN, self)
        if board is None:
            raise runs_are_off()
        return board

    def first_terms(self, community: ObjectId, board: ObjectId, today: date) -> Terms:
        """From this week's Monday on, for every member."""
        monday = today - timedelta(days=today.weekday())
        schedule = Calendar(monday, frequency=Frequency.WEEKLY if self is Series.WEEKLY else None)
        return Terms(
            schedule, own_metric(board), RULE, audience=Audience(MemberSet(roles=(everyone(community),)))
        )

    def board_id(self, instant: datetime) -> str:
        return f"{self}-{instant.astimezone(UTC):%G-W%V}" if self is Series.WEEKLY else self.value


def read_board_id(board_id: str, now: datetime) -> tuple[Series, datetime]:
    """The series that an id names, and an instant in the period."""
    if board_id == Series.ALL_TIME:
        return Series.ALL_TIME, now
    if (week := re.fullmatch(r"weekly-(([0-9]{4})-W[0-9]{2})", board_id)) and int(week[2]) in YEARS:
        with suppress(ValueError):
            return Series.WEEKLY, datetime.fromisoformat(week[1]).replace(tzinfo=UTC)
    detail = f"A board's id is all-time, or names an ISO week, as {Series.WEEKLY.board_id(now)} does."
    raise NotFoundError(detail, "BOARD_NOT_FOUND")
