"""CSV files of standings and payouts, each written whole to a temporary file before any is sent."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

from bson import ObjectId

from app.boards.teams import load_teams
from app.communities.members import Member, load_members
from app.queries.divisions import named_division
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.prizes import Reward
from app.rules.teams import TeamRow
from app.standings.entrants import load_entrants
from app.standings.ranking import LiveRanking, Ranking, Row
from app.standings.tables import Table
from app.storage.batches import batches
from app.storage.transactions import snapshot

STRIDE = 5_000
# Excel reads a file without a byte order mark in the local code page.
ENCODING = "utf-8-sig"
_FORMULA_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA_AT_START = re.compile(rf"[\t\r\n]|\s*{_FORMULA_SIGN}")
# Read with semicolons or tabs, a cell's quotes protect nothing, and a new cell begins after each of these.
_FORMULA_WITHIN = re.compile(rf'(?<=[;\t\r\n])(?=(?:"|[^\S\t\r\n])*{_FORMULA_SIGN})')
_MEMBER_HEADER = ("userId", "id", "username", "displayName", "externalId")

Cells = Sequence[object]


def standings_csv(ranking: Ranking) -> IO[bytes]:
    """For a board whose entrants are members, or one of opaque ids."""
    table = ranking.table
    has_members, scoring = ranking.table.terms.audience is not None, ranking.table.terms.scoring
    header = (
        "rank",
        *(_MEMBER_HEADER if has_members else ["entrant"]),
        "score",
        "tieBreak",
        "prizeName",
        "coins",
        "xp",
        *(["qualified"] if scoring.condition else []),
        *(f"measure: {name}" for name in scoring.named),
        *(["group", "tier", "movement"] if table.terms.divisions else ["team"] if table.terms.teams else []),
    )

    def pages() -> Iterator[list[Cells]]:
        offset = 0
        while rows := ranking.page(offset, STRIDE).rows:
            members = load_members(ranking.table.community, (row.entrant for row in rows if has_members))
            places = _places(table, rows)
            yield [
                (
                    row.rank,
                    *(_member_cells(members[row.entrant]) if has_members else [row.entrant]),
                    row.score.value,
                    row.score.second if ranking.table.terms.tie_metric or not has_members else None,
                    *((row.award.name, *_reward_cells(row.award.reward)) if row.award else (None,) * 3),
                    *([str(row.score.is_qualified).lower()] if scoring.condition else []),
                    *scoring.measured(row.score).values(),
                    *places.get(row.entrant, ()),
                )
                for row in rows
            ]
            offset += STRIDE

    # An archive never changes, so it may take longer than a snapshot lasts.
    with snapshot() if isinstance(ranking, LiveRanking) else nullcontext():
        return _csv(header, pages())


def teams_csv(community: ObjectId, rows: Sequence[TeamRow]) -> IO[bytes]:
    teams = load_teams(community, (row.team for row in rows))
    cells: list[Cells] = [
        (row.rank, row.team, teams[row.team].name, row.score, row.members, row.award and str(row.award))
        for row in rows
    ]
    return _csv(("rank", "teamId", "team", "score", "memberCount", "prize"), [cells])


def _places(table: Table, rows: Sequence[Row]) -> dict[str, Cells]:
    """By entrant, the cells for their group or their team."""
    if table.terms.teams:
        entrants = load_entrants([(table, row.entrant) for row in rows]).values()
        teams = load_teams(table.community, (each.team for each in entrants))
        return {each.id: [teams[each.team].name if each.team else None] for each in entrants}
    named = {row.entrant: (named_division(table, row.division), row.movement) for row in rows if row.division}
    return {
        entrant: (division.name, division.tier, movement) for entrant, (division, movement) in named.items()
    }


def payouts_csv(period: Period) -> IO[bytes]:
    where = {"community": period.community, "period": period.id}
    asked: list[str] = sorted(Payout.collection().distinct("account.award.claim_fields.name", where))
    header = (
        "payoutId",
        "rank",
        *_MEMBER_HEADER,
        "prizeName",
        "coins",
        "xp",
        "creditedCoins",
        "creditedXp",
        "state",
    )

    def cells(payout: Payout, member: Member) -> Cells:
        account = payout.account
        return (
            payout.id,
            payout.rank,
            *_member_cells(member),
            account.award.name if account.award else None,
            *_reward_cells(account.owed),
            *_reward_cells(account.credited),
            payout.state,
            *map(dict(account.answers).get, asked),
        )

    def pages() -> Iterator[list[Cells]]:
        for payouts in batches(Payout.each("position", **where), STRIDE):
            members = load_members(period.community, (payout.entrant for payout in payouts))
            yield [cells(payout, members[payout.entrant]) for payout in payouts]

    with snapshot():  # A correction moves payouts to other positions.
        return _csv((*header, *(f"claim: {name}" for name in asked)), pages())


def _member_cells(member: Member) -> Cells:
    return member.id, member.number, member.username, member.name, member.external_id


def _reward_cells(reward: Reward) -> Cells:
    return reward.coins, reward.xp


def _csv(header: Cells, pages: Iterable[list[Cells]]) -> IO[bytes]:
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        text = io.TextIOWrapper(file, ENCODING, newline="")
        csv.writer(text).writerows(map(_inert, row) for row in chain([header], chain.from_iterable(pages)))
        text.detach()
        on_failure.pop_all()
    return file


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if not isinstance(cell, str):
        return cell
    return ("'" if _FORMULA_AT_START.match(cell) else "") + _FORMULA_WITHIN.sub("'", cell)
