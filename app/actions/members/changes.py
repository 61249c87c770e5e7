"""Creating, changing and erasing members, so that every board shows it in its next read."""

from collections import defaultdict
from collections.abc import Sequence

from app.actions.access.erasure import forget_access
from app.actions.entries.changes import withdraw_everywhere
from app.actions.members.roster import Profile, Roster, Upserted
from app.actions.payouts.payment import PAYOUT_LANE
from app.actions.runs.verdicts import forget_player
from app.boards.catalog import catalog
from app.communities.directory import find_member
from app.communities.erased import remember_erased
from app.communities.fields import UserField
from app.communities.members import Member, Status, replace_members
from app.journal.audit import Actor, audit, diff, forget_changes
from app.ledger.events import Event
from app.ledger.self_reports import erase_reports
from app.ledger.writing import erase_fields, erase_texts
from app.results.payout_writer import save_payouts
from app.results.payouts import Payout, lock_period
from app.rules.claims import Unclaimed
from app.rules.metrics import BUILT_IN
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction, in_lane


def create_member(actor: Actor, profile: Profile) -> Member:
    def work(txn: Transaction) -> Member:
        roster = Roster(txn, actor, [profile])
        member = roster.create(profile)
        roster.save()
        audit(actor, "users.create", member.id)
        return member

    return in_lane(actor.community, work)


def update_member(actor: Actor, reference: str, profile: Profile, reason: str | None = None) -> Member:
    def work(txn: Transaction) -> tuple[Member, PendingRefresh | None]:
        roster = Roster(txn, actor, [profile], reference)
        old = roster.directory[reference]
        member = roster.update(old, profile)
        changes = diff(*({name: getattr(each, name) for name in profile} for each in (old, member)))
        details = {"fields": sorted(profile), "status": member.status, "changes": changes, "reason": reason}
        audit(actor, "users.update", member.id, **details)
        return member, roster.save()

    member, note = in_lane(actor.community, work)
    refresh(note)
    return member


def upsert_members(actor: Actor, profiles: Sequence[Profile]) -> Upserted:
    """Each profile updates the member with its external id, else its username; or makes one."""

    def work(txn: Transaction) -> tuple[Upserted, PendingRefresh | None]:
        roster = Roster(txn, actor, profiles)
        created, updated, rejected = roster.upsert(profiles)
        if created or updated:
            audit(actor, "users.upsert", actor.community, created=created, updated=updated, **_moves(roster))
        return Upserted(created, updated, rejected), roster.save()

    upserted, note = in_lane(actor.community, work)
    refresh(note)
    return upserted


def erase_member(actor: Actor, reference: str, reason: str | None = None) -> Member:
    """Forget the person. Their numbers stay, so that archives and wallets still add up."""

    def work(txn: Transaction) -> tuple[Member, PendingRefresh]:
        remember_erased(person := find_member(actor.community, reference))
        forget_access(person)
        member = person.erased(txn.now)
        replace_members([member])
        _erase_from_events(txn, member)
        erase_reports(txn.community, member.entrant)
        withdraw_everywhere(txn, member)
        forget_player(txn, member, actor.name)
        for payout in list(Payout.each(community=actor.community, entrant=member.entrant)):
            period, claim_by = lock_period(payout.period), payout.claim_by
            payout.record(payout.entitlement.erased(), "member erased", txn.now, actor.name)
            if period.claim_terms.unclaimed is Unclaimed.PASS_DOWN:
                payout.claim_by = claim_by  # The next member still gets their turn.
            save_payouts(period, [payout])
        forget_changes(actor.community, member.id)
        audit(actor, "users.delete", member.id, reason=reason)
        return member, request_refresh(txn, [member.entrant])

    member, note = in_lane(actor.community, work, PAYOUT_LANE)
    refresh(note)
    return member


def _erase_from_events(txn: Transaction, member: Member) -> None:
    """The fields that a closed period was worked out from stay, or the places of others would change."""
    boards, fields = catalog(txn.community), list(UserField.each(community=txn.community))

    def kept(event: Event) -> set[str]:
        readers = boards.ever_fed_by([event.metric])
        return {name for board in readers for name in board.fields_read(event.metric, event.occurred_at)}

    erase_texts(txn, member.entrant, [field.key for field in fields if not field.is_numerical])
    erase_fields(txn, member.entrant, [*BUILT_IN, *(field.key for field in fields)], kept)


def _moves(roster: Roster) -> dict[str, list[str]]:
    """Of many members, the log names those whose place on the boards may have changed."""
    moves = defaultdict(list)
    for old, new in roster.moved:
        what = "suspended" if new.status is Status.SUSPENDED else "reinstated"
        moves["regrouped" if old.status is new.status else what].append(new.entrant)
    return moves
