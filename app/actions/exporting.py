"""CSV files of standings and payouts, made as they are sent."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from app.communities.members import Member, load_members
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.prizes import Reward
from app.standings.ranking import Ranking
from app.storage.batches import batches

STRIDE = 5_000
# Excel reads a file without it in the local code page.
BYTE_ORDER_MARK = "\ufeff"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_MEMBER_HEADER = ("userId", "id", "username", "displayName", "externalId")

Cells = Sequence[object]


def standings_csv(ranking: Ranking) -> Iterator[str]:
    """For a board whose entrants are members, or one of opaque ids."""
    has_members = ranking.table.terms.audience is not None
    header = (
        "rank",
        *(_MEMBER_HEADER if has_members else ["entrant"]),
        "score",
        "tieBreak",
        "prizeName",
        "coins",
        "xp",
    )

    def pages() -> Iterator[list[Cells]]:
        offset = 0
        while rows := ranking.page(offset, STRIDE).rows:
            members = load_members(ranking.table.community, (row.entrant for row in rows if has_members))
            yield [
                (
                    row.rank,
                    *(_member_cells(members[row.entrant]) if has_members else [row.entrant]),
                    row.score.value,
                    row.score.second if ranking.table.terms.tie_metric or not has_members else None,
                    *((row.award.name, *_reward_cells(row.award.reward)) if row.award else (None,) * 3),
                )
                for row in rows
            ]
            offset += STRIDE

    return _csv(header, pages())


def payouts_csv(period: Period) -> Iterator[str]:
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

    return _csv((*header, *(f"claim: {name}" for name in asked)), pages())


def _member_cells(member: Member) -> Cells:
    return member.id, member.number, member.username, member.name, member.external_id


def _reward_cells(reward: Reward) -> Cells:
    return reward.coins, reward.xp


def _csv(header: Cells, pages: Iterable[list[Cells]]) -> Iterator[str]:
    for number, rows in enumerate(chain([[header]], pages)):
        text = io.StringIO()
        csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
        yield text.getvalue() if number else BYTE_ORDER_MARK + text.getvalue()


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    is_formula = isinstance(cell, str) and (
        cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS)
    )
    return f"'{cell}" if is_formula else cell
