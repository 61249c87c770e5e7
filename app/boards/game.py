"""A game board: declared by a game, and found by its key and its scope."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Self

import msgspec
from bson import ObjectId
from msgspec import Struct

from app.boards.board import Board
from app.rules.calendar import Cron
from app.rules.metrics import own_metric
from app.rules.numbers import Amount
from app.rules.scoring import Ranked, Rule
from app.rules.timeline import Terms


class ValueKind(StrEnum):
    TIME = "TIME"
    PENALTY = "PENALTY"
    SCORE = "SCORE"
    POINTS = "POINTS"

    def allows(self, value: Amount) -> bool:
        """No real run could ever beat a negative time."""
        return self is not ValueKind.TIME or value >= 0


class Address(Struct, frozen=True):
    """Which of an owner's boards is meant."""

    key: str
    scope: str = ""
    """Its dimensions as `name=value;name=value`, in the order of their names."""

    @classmethod
    def of(cls, key: str, dimensions: Mapping[str, str]) -> Self:
        return cls(key, ";".join(f"{name}={value}" for name, value in sorted(dimensions.items())))

    @property
    def slug(self) -> str:
        return f"{self.key}|{self.scope}" if self.scope else self.key


class GameBoard(Struct, frozen=True):
    address: Address
    name: str
    kind: ValueKind
    decimals: int = 0
    unit: str = ""
    description: str | None = None
    visible: bool | None = None
    """Whether the game means to show it to players. None if it did not say."""

    @classmethod
    def of(cls, board: Board) -> Self:
        return msgspec.json.decode(board.details, type=cls)

    @property
    def title(self) -> str:
        """A name that tells it from the same key's boards in other scopes."""
        return f"{self.name} ({self.address.scope.replace(';', ', ')})" if self.address.scope else self.name

    def terms(self, board: ObjectId, start: datetime) -> Terms:
        lower_is_better = self.kind in (ValueKind.TIME, ValueKind.PENALTY)
        return Terms(
            Cron(start), own_metric(board), Rule(lower_is_better, joint_ranks=True, ranked=Ranked.ANY)
        )
