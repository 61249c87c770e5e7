"""Works out every table and wallet of the daily boards from what was sent and answered, and compares."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

DAY = timedelta(days=1)
PRIZES = {1: Decimal("100.1"), 2: Decimal("50.25")} | dict.fromkeys(range(3, 9), Decimal("7.3"))
GREATEST_SKEW = timedelta(seconds=4)


@dataclass(frozen=True)
class Board:
    """It resets at midnight in UTC, and those who tie share a rank and each get its prize."""

    id: str
    metric: str
    grace: timedelta

    def path(self, day=""):
        return f"/v1/leaderboards/{self.id}/periods/{day}".rstrip("/")


@dataclass(frozen=True)
class Acknowledged:
    user: str
    metric: str
    value: int
    occurred_at: datetime
    answered_at: datetime
    late_for: frozenset[str]


@dataclass
class Record:
    """What the clients know."""

    first_day: date
    users: list[str]
    boards: list[Board]
    events: list[Acknowledged] = field(default_factory=list)
    disqualified: dict[tuple[Board, date], list[str]] = field(default_factory=dict)
    """One user for each correction of a period, in order."""


def findings(client, record, today):
    """A sentence for each broken promise. Overpayments must have been reclaimed."""
    owed, most_owed = Counter(), Counter()
    for board in record.boards:
        scores = _scores(record, board)
        days = [record.first_day + DAY * number for number in range((today - record.first_day).days)]
        yield from _period_findings(client, board, days, today)
        yield from _table_findings(client, f"{board.path(today)}/standings?", _ranked(scores[today]))
        for day in days:
            out = record.disqualified.get((board, day), [])
            tables = [_ranked(scores[day], out[:number]) for number in range(len(out) + 1)]
            yield from _archive_findings(client, board.path(day), tables)
            for user in scores[day]:
                prizes = [PRIZES.get(table[user][0], 0) if user in table else 0 for table in tables]
                owed[user] += prizes[-1]
                most_owed[user] += max(prizes)
        yield from _lateness_findings(record, board)
    stored = client.send("GET", "/v1/events?limit=1").body["meta"]["total"]
    if stored != len(record.events):
        yield f"The ledger holds {stored} events, but {len(record.events)} were acknowledged."
    yield from _wallet_findings(client, record, owed, most_owed)


def _scores(record, board):
    scores = defaultdict(Counter)
    for event in record.events:
        if event.metric == board.metric and board.id not in event.late_for:
            scores[event.occurred_at.date()][event.user] += event.value
    return scores


def _ranked(scores, without=()):
    """Each user's rank and score."""
    kept = {user: score for user, score in scores.items() if user not in without}
    return {user: (1 + sum(other > score for other in kept.values()), score) for user, score in kept.items()}


def _period_findings(client, board, days, today):
    listed = [(period["label"], period["state"]) for period in reversed(client.every(board.path()))]
    if listed != [*((str(day), "archived") for day in days), (str(today), "open")]:
        yield f"{board.path()} does not list one archived period for each past day: {listed}."


def _archive_findings(client, path, tables):
    revisions = [each["revision"] for each in client.every(f"{path}/revisions")]
    if revisions != list(range(1, len(tables) + 1)):
        yield f"{path} has the revisions {revisions} after {len(tables) - 1} corrections."
        return
    for number, table in enumerate(tables, 1):
        yield from _table_findings(client, f"{path}/standings?revision={number}&", table)


def _table_findings(client, path, table):
    rows = client.get(f"{path}limit=100")
    held = Counter((row["user"]["username"], row["rank"], row["score"]) for row in rows)
    right = Counter((user, *placing) for user, placing in table.items())
    if held != right:
        yield f"{path[:-1]} holds {list(held - right)}, but the events give {list(right - held)}."


def _lateness_findings(record, board):
    """Calling every event late would otherwise pass."""
    for event in record.events:
        deadline = datetime.combine(event.occurred_at.date() + DAY, time(), UTC) + board.grace
        if board.id in event.late_for and event.answered_at < deadline - GREATEST_SKEW:
            yield f"{event} was called late before its period's grace had passed."


def _wallet_findings(client, record, owed, most_owed):
    earned, entered, won = Counter(), Counter(), Counter()
    for event in record.events:
        earned[event.user] += event.value if event.metric == "Coins" else 0
    for entry in client.wallet_entries():
        entered[entry["user"]["username"]] += entry["coinsDelta"]
        won[entry["user"]["username"]] += entry["coinsDelta"] if entry["cause"] == "prize" else 0
    for user in record.users:
        coins, right = client.get(f"/v1/users/{user}")["coins"], earned[user] + owed[user]
        if not coins == entered[user] == right:
            yield f"The wallet of {user} holds {coins} from entries of {entered[user]}, but is due {right}."
        if won[user] > most_owed[user]:
            yield f"The wallet of {user} got {won[user]} in prizes, but was owed at most {most_owed[user]}."
