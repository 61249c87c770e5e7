"""Personal links: for one member, or for all of a campaign's entrants."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from app.boards.board import Board
from app.boards.entries import load_entries
from app.communities.credentials import PRIZE_PERMISSIONS, Permission
from app.communities.links import PERSONAL_DAYS, Link, Purpose, page_address
from app.communities.mailing import check_has_mail, mail_members, sends_member_mail
from app.communities.members import Member, Status, every_member
from app.errors import ConflictError
from app.journal.audit import Actor, audit
from app.journal.mail import Mail, MailKind
from app.rules.instants import FOREVER
from app.storage.batches import batches
from app.storage.transactions import transact

BATCH = 500


class PersonalLink(NamedTuple):
    member: Member
    url: str
    expires_at: datetime


def create_links(
    actor: Actor,
    members: Sequence[Member],
    site: str,
    board: Board | None = None,
    days: int = PERSONAL_DAYS,
    granted: Iterable[Permission] = Permission,
) -> list[PersonalLink]:
    """Whoever makes a link can use it, so it opens no prize that the `granted` permissions do not."""
    for member in members:
        if member.status is not Status.ACTIVE:
            raise ConflictError(
                f"This member is {member.status}, and cannot be given a link.", "USER_SUSPENDED"
            )
    withheld, slug = tuple(sorted(PRIZE_PERMISSIONS.difference(granted))), board.slug if board else None

    def work() -> list[PersonalLink]:
        made, stored = [], []
        for member in members:
            link = Link(
                community=actor.community, purpose=Purpose.PERSONAL, member=member.entrant, withheld=withheld
            )
            url = page_address(site, actor.community, slug, link.new_code(timedelta(days=days)))
            made.append(PersonalLink(member, url, link.expires_at))
            stored.append(link.to_mongo())
        Link.collection().insert_many(stored)
        users = [member.entrant for member in members]
        target = board.id if board and len(users) > 1 else users[0]
        audit(actor, "links.create", target, users=users, days=days)
        return made

    return transact(work)


def create_entrants_links(actor: Actor, board: Board, site: str) -> Iterator[list[PersonalLink]]:
    return (create_links(actor, some, site, board) for some in _entrants(board))


def mail_entrants_links(actor: Actor, board: Board) -> tuple[int, int]:
    """Returns how many get a message, and how many cannot."""
    check_has_mail()
    if not sends_member_mail(actor.community):
        raise ConflictError("Mail to members is off. Turn it on under Mail first.", "MEMBER_MAIL_OFF")

    def work(members: Sequence[Member]) -> int:
        mails = [Mail(kind=MailKind.PERSONAL_LINK, member=each.entrant, about=board.id) for each in members]
        if queued := mail_members(actor.community, mails):
            audit(actor, "links.mail", board.id, users=[each.member for each in queued])
        return len(queued)

    counts = [(transact(partial(work, some)), len(some)) for some in _entrants(board)]
    return sum(sent for sent, _ in counts), sum(total - sent for sent, total in counts)


def _entrants(board: Board) -> Iterator[list[Member]]:
    """Those who have entered or, where nobody need enter, all whom the board ranks."""
    audience = board.terms.audience
    assert audience is not None
    for some in batches(every_member(board.community), BATCH):
        members = [
            each
            for each in some
            if each.status is Status.ACTIVE
            and audience.judge(each.entrant, each.groups_at(FOREVER)).is_ranked
        ]
        if board.terms.needs_entry:
            entries = load_entries(board.community, ((board.id, each.entrant) for each in members)).values()
            entered = {entry.entrant for entry in entries if entry.is_active}
            members = [each for each in members if each.entrant in entered]
        if members:
            yield members
