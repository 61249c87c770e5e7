"""Trading a link's code for a session, and ending one."""

from datetime import timedelta
from functools import partial

from msgspec import structs

from app.actions.access.sign_ups import SESSION_LIFETIME, follow_sign_up
from app.actions.communities.keys import create_token, revoke_tokens
from app.boards.sign_ups import SignUp
from app.communities.community import change
from app.communities.credentials import Credential, Issued, Permission, member_actor, revoke
from app.communities.links import Link, Purpose, find_link, invalid_link
from app.communities.mailing import allows_email_sign_in
from app.communities.members import Member, Status, handle, load_members, members_by_handle, replace_members
from app.communities.state import current_state
from app.errors import ConflictError, NotFoundError
from app.journal.audit import audit
from app.journal.mail import Mail, MailKind, queue_mail
from app.standings.refresh import PendingRefresh, refresh
from app.storage.documents import object_id
from app.storage.lanes import Transaction, in_lane, lane_of

SIGN_IN_LIFETIME = timedelta(minutes=15)


def open_session(code: str, language: str | None = None) -> Issued:
    find = partial(find_link, code, Purpose.PERSONAL, Purpose.SIGN_IN, Purpose.SIGN_UP)
    found = find()
    if found.purpose is Purpose.SIGN_IN and (person := _member_of(found)).email is None:
        # Whoever typed this address at first need not be its owner.
        revoke_tokens(member_actor(person.community, person.entrant), person, sparing=found.id)
    sign_up = SignUp.first(community=found.community, id=found.sign_up) if found.sign_up else None

    def work(txn: Transaction) -> tuple[Issued | None, PendingRefresh | None]:
        link, note = find(), None
        if link.sign_up:
            link.member, note = follow_sign_up(txn, link)
            if link.member is None:
                return None, None
        member = _member_of(link)
        # Either is a write, so that it cannot overlap a second use or a revocation.
        if link.purpose is Purpose.PERSONAL:
            link.update(used_at=txn.now)
        else:
            link.delete()
        seen = structs.replace(member, language=language or member.language)
        if link.purpose is Purpose.SIGN_IN and member.email is None:
            seen = _confirmed(seen)
        if seen != member:
            replace_members([seen])
        return create_token(seen, SESSION_LIFETIME, {*Permission} - {*link.withheld}), note

    session, note = in_lane(found.community, work, lane_of(str(sign_up.board)) if sign_up else None)
    refresh(note)
    if session is None:
        raise ConflictError("This sign-up waits for staff. Send the code again later.", "SIGN_UP_WAITING")
    return session


def end_session(session: Credential) -> None:
    change(session.community, lambda changing: revoke(session.community, changing.now, id=session.id))


def ask_to_sign_in(community: str, address: str, language: str | None) -> None:
    """The job looks the address up, so that not even the time that this takes tells who is a member."""
    state = current_state(identifier) if (identifier := object_id(community)) else None
    if not (state and allows_email_sign_in(state.community, state.version)):
        raise NotFoundError("No community with this id lets its members sign in by email.", "SIGN_IN_OFF")
    queue_mail(state.community, [Mail(kind=MailKind.SIGN_IN, address=address, language=language)])


def _member_of(link: Link) -> Member:
    member = load_members(link.community, [str(link.member)])[str(link.member)]
    has_moved = link.mailed_to and link.mailed_to.lower() != (member.any_email or "").lower()
    if member.status is Status.DELETED or has_moved:
        raise invalid_link()
    return member


def _confirmed(member: Member) -> Member:
    address = member.unconfirmed_email
    if not address or members_by_handle(member.community, {handle("email", address)}):
        raise invalid_link()
    audit(member_actor(member.community, member.entrant), "users.confirm_email", member.id)
    return structs.replace(member, email=address, unconfirmed_email=None)
