"""Creating, changing and erasing members, so that every board shows it in its next read."""

from collections.abc import Sequence
from typing import NamedTuple

from app.actions.members.roster import Profile, Roster
from app.actions.payouts.payment import PAYOUT_LANE
from app.actions.runs.verdicts import forget_player
from app.communities.directory import find_member
from app.communities.fields import UserField
from app.communities.members import Member, replace_members
from app.errors import LaurelError
from app.journal.audit import Actor, audit
from app.ledger.writing import erase_texts
from app.results.payouts import Payout
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction, in_lane


class Upserted(NamedTuple):
    created: int
    updated: int
    rejected: dict[int, LaurelError]


def create_member(actor: Actor, profile: Profile) -> Member:
    def work(txn: Transaction) -> Member:
        roster = Roster(txn, [profile])
        member = roster.create(profile)
        roster.save()
        audit(actor, "users.create", member.id)
        return member

    return in_lane(actor.community, work)


def update_member(actor: Actor, reference: str, profile: Profile) -> Member:
    def work(txn: Transaction) -> tuple[Member, PendingRefresh | None]:
        roster = Roster(txn, [profile], reference)
        member = roster.update(roster.directory[reference], profile)
        audit(actor, "users.update", member.id, fields=sorted(profile), status=member.status)
        return member, roster.save()

    member, note = in_lane(actor.community, work)
    refresh(note)
    return member


def upsert_members(actor: Actor, profiles: Sequence[Profile]) -> Upserted:
    """Each profile updates the member with its external id, else its username; or makes one."""

    def work(txn: Transaction) -> tuple[Upserted, PendingRefresh | None]:
        roster = Roster(txn, profiles)
        created, rejected = 0, {}
        for index, profile in enumerate(profiles):
            try:
                if member := roster.match(profile):
                    roster.update(member, profile)
                else:
                    roster.create(profile)
                    created += 1
            except LaurelError as error:
                rejected[index] = error
        updated = len(profiles) - created - len(rejected)
        if created or updated:
            audit(actor, "users.upsert", actor.community, created=created, updated=updated)
        return Upserted(created, updated, rejected), roster.save()

    upserted, note = in_lane(actor.community, work)
    refresh(note)
    return upserted


def erase_member(actor: Actor, reference: str) -> Member:
    """Forget the person. Their numbers stay, so that archives and wallets still add up."""

    def work(txn: Transaction) -> tuple[Member, PendingRefresh]:
        member = find_member(actor.community, reference).erased(txn.now)
        replace_members([member])
        texts = [field.key for field in UserField.each(community=actor.community) if not field.is_numerical]
        erase_texts(txn, member.entrant, texts)
        forget_player(txn, member, actor.name)
        for payout in list(Payout.each(community=actor.community, entrant=member.entrant)):
            payout.record(payout.account.erased(), "member erased", txn.now, actor.name)
            payout.save()
        audit(actor, "users.delete", member.id)
        return member, request_refresh(txn, [member.entrant])

    member, note = in_lane(actor.community, work, PAYOUT_LANE)
    refresh(note)
    return member
