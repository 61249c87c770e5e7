"""A console board: one record for each user id, kept by an operator."""

from datetime import datetime
from enum import StrEnum
from typing import Self

import msgspec
from bson import ObjectId
from msgspec import Struct

from app.boards.board import Board
from app.rules.calendar import Cron
from app.rules.measures import Action
from app.rules.metrics import own_metric
from app.rules.scoring import Ranked, Rule
from app.rules.timeline import Terms


class Sort(StrEnum):
    ASCENDING = "asc"
    DESCENDING = "desc"


class Operator(StrEnum):
    """How a submission combines with the record that its user holds."""

    BEST = "best"
    SET = "set"
    INCREMENT = "incr"
    DECREMENT = "decr"


_ACTIONS = {
    Operator.BEST: Action.BEST,
    Operator.SET: Action.OVERWRITE,
    Operator.INCREMENT: Action.ADD,
    Operator.DECREMENT: Action.COUNT_DOWN,
}


class ConsoleBoard(Struct, frozen=True):
    id: str
    sort: Sort = Sort.DESCENDING
    operator: Operator = Operator.BEST
    reset_schedule: str | None = None

    @classmethod
    def of(cls, board: Board) -> Self:
        return msgspec.json.decode(board.details, type=cls)

    @property
    def action(self) -> Action:
        return _ACTIONS[self.operator]

    def terms(self, board: ObjectId, start: datetime, may_reset: bool) -> Terms:
        expression = self.reset_schedule or ""
        schedule = Cron(start, expression if may_reset and Cron.understands(expression) else None)
        rule = Rule(
            lower_is_better=self.sort is Sort.ASCENDING,
            earliest_wins_ties=False,
            ranked=Ranked.ANY,
            stops_at_64_bits=True,
        )
        return Terms(schedule, own_metric(board), rule)
