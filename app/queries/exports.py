"""Standings, teams, payouts and members as files for a spreadsheet."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from decimal import Decimal
from typing import IO

from bson import ObjectId

from app.boards.teams import load_teams
from app.communities.member_groups import MemberGroups
from app.communities.members import Member, every_member, load_members
from app.ledger.wallets import balances
from app.queries.divisions import named_division
from app.queries.prizes.awards import awarded_rows
from app.queries.prizes.to_send import Unsent, unsent_prizes
from app.results.payouts import Download, Payout
from app.results.periods import Period
from app.rules.instants import from_millis, iso
from app.rules.measures import MOST_PARTS
from app.rules.payouts import PayoutState
from app.rules.rewards import Reward
from app.rules.rounds import RoundColumn, round_columns, rounds_in
from app.rules.teams import TeamRow, TeamRules
from app.standings.entrants import load_entrants
from app.standings.live_ranking import LiveRanking
from app.standings.ranking import Ranking, Row
from app.standings.tables import Table
from app.storage.batches import batches
from app.storage.connection import Raw
from app.storage.spreadsheets import Cells, FileFormat, write_table
from app.storage.transactions import snapshot

STRIDE = 5_000
_BEYOND_WALLET = ("cash", "items", "vouchers")
_MEMBER_HEADER = ("userId", "id", "username", "displayName", "externalId")


def standings_file(file_format: FileFormat, ranking: Ranking) -> IO[bytes]:
    """For a board whose entrants are members, or one of opaque ids."""
    table = ranking.table
    has_members, scoring = ranking.table.terms.audience is not None, ranking.table.terms.scoring
    prizes = (*table.terms.prizes.prizes, *(table.terms.teams or TeamRules()).prizes)
    offered = [each.reward for each in prizes] + [each.reward for each in table.terms.prizes.awards]
    has_finish = scoring.rule.finish_at is not None
    gives_more = table.terms.prizes.pool is not None or any(each != each.for_wallet for each in offered)
    rounds = _round_columns(ranking) if scoring.rounds else []
    header = (
        "rank",
        *(_MEMBER_HEADER if has_members else ["entrant"]),
        "score",
        "tieBreak",
        *(f"tieBreak{number}" for number in range(2, len(scoring.rule.tie_breaks) + 1)),
        *(["finishedAt"] if has_finish else []),
        "prizeName",
        "coins",
        "xp",
        *(_BEYOND_WALLET if gives_more else ()),
        *(["qualified"] if scoring.condition else []),
        *(f"measure: {name}" for name in scoring.named),
        *(f"{what}: {each.measure} in {each.name}" for each in rounds for what in ("place", "round")),
        *(["group", "tier", "movement"] if table.terms.divisions else ["team"] if table.terms.teams else []),
    )

    def pages() -> Iterator[list[Cells]]:
        for rows in batches(awarded_rows(ranking), STRIDE):
            members = load_members(ranking.table.community, (row.entrant for row in rows if has_members))
            places = _places(table, rows)
            yield [
                (
                    row.rank,
                    *(_member_cells(members[row.entrant]) if has_members else [row.entrant]),
                    row.score.value,
                    row.score.second if table.terms.tie_breaks or not has_members else None,
                    *(next(iter(each), None) for each in row.score.tie_breaks[1:]),
                    *([_finish_cell(row.score.finished)] if has_finish else []),
                    *((row.award.name, *_reward_cells(row.award.reward)) if row.award else (None,) * 3),
                    *(_beyond_wallet(row.award.reward if row.award else Reward()) if gives_more else ()),
                    *([str(row.score.is_qualified).lower()] if scoring.condition else []),
                    *scoring.measured(row.score).values(),
                    *(cell for each in rounds for cell in _round_cells(each, row)),
                    *places.get(row.entrant, ()),
                )
                for row in rows
            ]

    # An archive never changes, so it may take longer than a snapshot lasts.
    with snapshot() if isinstance(ranking, LiveRanking) else nullcontext():
        return write_table(file_format, header, pages())


def teams_file(file_format: FileFormat, community: ObjectId, rows: Sequence[TeamRow]) -> IO[bytes]:
    teams = load_teams(community, (row.team for row in rows))
    has_finish = any(row.finished for row in rows)
    header = (
        "rank",
        "teamId",
        "team",
        "score",
        "memberCount",
        "prize",
        *(["finishedAt"] if has_finish else []),
    )
    cells: list[Cells] = [
        (
            *(row.rank, row.team, teams[row.team].name, row.score, row.members, row.award and str(row.award)),
            *([_finish_cell(row.finished)] if has_finish else []),
        )
        for row in rows
    ]
    return write_table(file_format, header, [cells])


def _finish_cell(finished: int | None) -> str | None:
    return iso(from_millis(finished)) if finished else None


def _round_columns(ranking: Ranking) -> list[RoundColumn]:
    columns: dict[tuple[str, str], RoundColumn] = {}
    for rows in batches(awarded_rows(ranking), STRIDE):
        for each in round_columns(rounds_in(row.score.measures) for row in rows):
            columns.setdefault((each.measure, each.name.casefold()), each)
    return list(columns.values())[:MOST_PARTS]


def _round_cells(column: RoundColumn, row: Row) -> Cells:
    result = column.result(rounds_in(row.score.measures))
    return (result.place, result.number) if result else (None, None)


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


def payouts_file(file_format: FileFormat, period: Period) -> IO[bytes]:
    where = {"community": period.community, "period": period.id}
    asked = _claim_fields(where)
    kinds = (
        f"entitlement.{part}.{kind}"
        for part in ("award.reward", "kept.reward", "credited")
        for kind in ("cash", "goods", "vouchers")
    )
    gives_more = Payout.collection().find_one(where | {"$or": [{each: {"$exists": True}} for each in kinds]})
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
        *((*_BEYOND_WALLET, *(f"credited{each.title()}" for each in _BEYOND_WALLET)) if gives_more else ()),
        *(["toSend"] if gives_more else ()),
    )

    def cells(payout: Payout, member: Member) -> Cells:
        entitlement = payout.entitlement
        to_send = str(entitlement.to_deliver) if payout.state is PayoutState.AWAITING_DELIVERY else None
        return (
            payout.id,
            payout.rank,
            *_member_cells(member),
            entitlement.due_name,
            *_reward_cells(entitlement.due),
            *_reward_cells(entitlement.credited),
            payout.state,
            *(
                (*_beyond_wallet(entitlement.due), *_beyond_wallet(entitlement.credited), to_send)
                if gives_more
                else ()
            ),
            *map(dict(entitlement.answers).get, asked),
        )

    def pages() -> Iterator[list[Cells]]:
        for payouts in batches(Payout.each("position", **where), STRIDE):
            members = load_members(period.community, (payout.entrant for payout in payouts))
            yield [cells(payout, members[payout.entrant]) for payout in payouts]

    with snapshot():  # A correction moves payouts to other positions.
        return write_table(file_format, (*header, *(f"claim: {name}" for name in asked)), pages())


def to_send_file(
    file_format: FileFormat, community: ObjectId, with_emails: bool, download: Download
) -> IO[bytes]:
    """Only what is left to send. `importing/receipts.py` takes it back with references."""
    asked = _claim_fields({"state": PayoutState.AWAITING_DELIVERY, "community": community})
    header = (
        *("payoutId", "step", "reference", "downloadedBefore", "toSend", "amount", "currency", "items"),
        *(*_MEMBER_HEADER, "email", "status", "leaderboard", "period", "prizeName"),
        *(f"claim: {name}" for name in asked),
    )

    def cells(unsent: Unsent) -> Cells:
        payout, member, board, period = unsent
        due = payout.entitlement.to_deliver
        cash = (Decimal(due.cash[0].digits), due.cash[0].currency) if len(due.cash) == 1 else (None, None)
        before = (
            f"{each.by}, {each.at:%Y-%m-%d %H:%M} UTC" for each in payout.downloads or () if each != download
        )
        return (
            *(payout.id, payout.step, "", "; ".join(before), str(due), *cash, ", ".join(due.item_names)),
            *(*_member_cells(member), member.email if with_emails else None, member.status),
            *(board.name, period.label, payout.entitlement.due_name),
            *map(dict(payout.entitlement.answers).get, asked),
        )

    # What has come due since the download was noted waits for the next.
    noted = (
        each
        for each in unsent_prizes(community)
        if download.by in {one.by for one in each.payout.downloads or ()}
    )
    return write_table(file_format, header, batches(map(cells, noted), STRIDE))


def _claim_fields(payouts: Raw) -> list[str]:
    names = (f"entitlement.{part}.claim_fields.name" for part in ("award", "kept"))
    return sorted({name for each in names for name in Payout.collection().distinct(each, payouts)})


def members_file(file_format: FileFormat, community: ObjectId) -> IO[bytes]:
    """Its columns are those of a file of members that is imported."""
    header = (
        *_MEMBER_HEADER,
        "email",
        "status",
        "roles",
        "tags",
        "tier",
        "level",
        "badges",
        "coins",
        "xp",
        "createdAt",
    )
    groups = MemberGroups(community)

    def cells(member: Member, wallet: Reward) -> Cells:
        return (
            *(member.id, member.number, member.username, member.display_name, member.external_id),
            *(member.email, member.status),
            *(", ".join(group.name for group in groups.expand(ids)) for ids in (member.roles, member.tags)),
            *(member.tier, member.level, ", ".join(member.badges)),
            *_reward_cells(wallet),
            iso(member.created_at),
        )

    def pages() -> Iterator[list[Cells]]:
        for members in batches(every_member(community), STRIDE):
            wallets = balances(community, (member.entrant for member in members))
            yield [cells(member, wallets[member.entrant]) for member in members]

    return write_table(file_format, header, pages())


def _member_cells(member: Member) -> Cells:
    return member.id, member.number, member.username, member.name, member.external_id


def _beyond_wallet(reward: Reward) -> Cells:
    """Vouchers by their pool, and never by their code."""
    return [", ".join(map(str, each)) for each in (reward.cash, reward.item_names, reward.voucher_pools)]


def _reward_cells(reward: Reward) -> Cells:
    return reward.coins, reward.xp
