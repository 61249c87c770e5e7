"""Signing up. Nobody becomes a member before the mailed link is opened, and staff have approved if they must.

Without mail, an address proves nothing. It is kept apart from the addresses by which members are found, so it
neither reaches one, nor tells of one, nor is later taken for one by an import or an event.
"""

from collections.abc import Callable
from datetime import timedelta
from secrets import token_hex
from typing import NamedTuple

from msgspec import structs

from app.actions.communities.keys import create_token
from app.actions.entries.changes import Application, Applied, enter_within, foresee_entry
from app.boards.board import Board
from app.boards.catalog import catalog
from app.boards.entries import SignUpMode, keep_terms, load_entries, terms_id
from app.boards.sign_ups import SignUp, SignUpState, find_waiting
from app.communities.community import Community
from app.communities.credentials import Issued, member_actor
from app.communities.links import Link, Purpose, invalid_link
from app.communities.member_numbers import new_members
from app.communities.members import Member, Status, handle, insert_members, members_by_handle
from app.errors import ConflictError, Field, InvalidError
from app.journal.audit import Actor, audit
from app.journal.mail import Mail, MailKind, queue_mail
from app.queries.admission import takes_sign_ups
from app.rules.names import visible
from app.settings import settings
from app.standings.refresh import PendingRefresh, refresh
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane, lane_of

SESSION_LIFETIME = timedelta(days=30)
TO_CONFIRM = timedelta(days=2)
TO_APPROVE = timedelta(days=30)


class Applicant(NamedTuple):
    display_name: str
    email: str
    accepts_terms: bool = False
    team: str | None = None
    division: str | None = None
    terms: str | None = None
    """The id of the wording that they read, if they name it."""
    language: str | None = None


class SignedUp(NamedTuple):
    state: SignUpState
    session: Issued | None = None
    code: str | None = None
    """Without mail, this opens a session once staff have approved."""


def sign_up(board: Board, applicant: Applicant, count_address: Callable[[str], None]) -> SignedUp:
    """Every refusal is one that a stranger would get, whoever the address belongs to.

    Only a form that is in order counts against its address's limit.
    """
    rules, has_mail = board.definition.entry_rules, bool(settings().smtp_url)
    _check(board, applicant)
    count_address(applicant.email)

    def work(txn: Transaction) -> tuple[SignedUp, PendingRefresh | None]:
        asked = SignUp(
            community=board.community,
            board=board.id,
            state=SignUpState.MAILED if has_mail else SignUpState.WAITING,
            display_name=applicant.display_name,
            email=applicant.email,
            language=applicant.language,
            terms=terms_id(board.id, rules.terms) if rules.terms else None,
            team=applicant.team,
            division=applicant.division,
            created_at=txn.now,
            expires_at=txn.now + (TO_CONFIRM if has_mail else TO_APPROVE),
        )
        if rules.terms:
            keep_terms(board.community, board.id, rules.terms)
        if not has_mail and rules.sign_up is SignUpMode.OPEN:
            member, note = _admit(txn, asked, None)
            return SignedUp(SignUpState.ACCEPTED, create_token(member, SESSION_LIFETIME)), note
        asked.insert()
        if has_mail:
            mail = Mail(kind=MailKind.SIGN_UP, address=asked.email, language=asked.language, about=asked.id)
            queue_mail(board.community, [mail])
            return SignedUp(asked.state), None
        link = Link(community=board.community, purpose=Purpose.SIGN_UP, sign_up=asked.id)
        return SignedUp(asked.state, code=link.issue(2 * TO_APPROVE)), None

    result, note = in_lane(board.community, work, lane_of(str(board.id)))
    refresh(note)
    return result


def follow_sign_up(txn: Transaction, link: Link) -> tuple[str | None, PendingRefresh | None]:
    """Its link was opened. Returns the member, or None while staff have yet to approve."""
    asked = SignUp.first(community=link.community, id=link.sign_up, expires_at__gt=txn.now)
    if asked is None:
        raise invalid_link()
    if asked.state is not SignUpState.MAILED:
        return asked.member, None
    board = catalog(txn.community).get(asked.board)
    if not (board and takes_sign_ups(board)):
        raise ConflictError("This leaderboard no longer takes sign-ups.", "ENTRY_CLOSED")
    asked.is_confirmed = True
    # Approval is for strangers: a member can join from the board itself.
    if board.definition.entry_rules.sign_up is SignUpMode.APPROVAL and not owner_of(asked):
        same = {"community": asked.community, "board": asked.board, "email": asked.email}
        SignUp.objects(state=SignUpState.WAITING, is_confirmed=True, **same).delete()
        asked.state, asked.expires_at = SignUpState.WAITING, txn.now + TO_APPROVE
        asked.save()
        link.update(expires_at=txn.now + 2 * TO_APPROVE)
        return None, None
    member, note = _admit(txn, asked, None)
    asked.delete()
    return member.entrant, note


def decide_sign_up(actor: Actor, reference: str, accepts: bool) -> SignUp:
    """Of one that is rejected nothing is kept."""

    def work(txn: Transaction) -> tuple[SignUp, PendingRefresh | None]:
        asked = find_waiting(actor.community, reference, txn.now)
        links = Link.objects(community=actor.community, sign_up=asked.id)
        if not accepts:
            audit(actor, "sign_ups.reject", asked.id, leaderboard=asked.board)
            links.delete()
            asked.delete()
            return asked, None
        member, note = _admit(txn, asked, actor)
        asked.state, asked.member, asked.expires_at = (
            SignUpState.ACCEPTED,
            member.entrant,
            txn.now + TO_APPROVE,
        )
        asked.save()
        links.update(member=member.entrant)  # So that revoking their tokens ends these too.
        if asked.is_confirmed:
            queue_mail(
                actor.community, [Mail(kind=MailKind.ADMITTED, member=member.entrant, about=asked.board)]
            )
        audit(actor, "sign_ups.accept", asked.id, leaderboard=asked.board, user=member.entrant)
        return asked, note

    board = find_waiting(actor.community, reference, clock.now()).board
    asked, note = in_lane(actor.community, work, lane_of(str(board)))
    refresh(note)
    return asked


def owner_of(asked: SignUp) -> Member | None:
    key = handle("email", asked.email)
    return members_by_handle(asked.community, {key}).get(key)


def may_enter_by_mail(member: Member) -> bool:
    """Members whom the community made belong to its own site, until it allows otherwise."""
    is_allowed = member.has_signed_up or Community.exists(id=member.community, allows_email_sign_in=True)
    return is_allowed and member.status is Status.ACTIVE


def _check(board: Board, applicant: Applicant) -> None:
    rules = board.definition.entry_rules
    domains = [each.lower() for each in rules.email_domains or ()]
    if domains and applicant.email.rpartition("@")[2] not in domains:
        sentence = "{field} must be an address at {domains}."
        raise InvalidError(sentence, "EMAIL_DOMAIN", field=Field("email"), domains=" or ".join(domains))
    if applicant.email in applicant.display_name.lower():
        sentence = "{field} is public, so it cannot hold the email address."
        raise InvalidError(sentence, "NAME_IS_EMAIL", field=Field("display_name"))
    if not visible(applicant.display_name).strip():
        raise InvalidError("{field} must hold a character that can be seen.", field=Field("display_name"))
    if rules.terms and applicant.terms not in (None, str(terms_id(board.id, rules.terms))):
        raise ConflictError("The terms have changed since they were read.", "TERMS_CHANGED")
    application = Application(_username(), applicant.accepts_terms, applicant.team, applicant.division)
    foresee_entry(board, application)


def _admit(txn: Transaction, asked: SignUp, staff: Actor | None) -> tuple[Member, PendingRefresh | None]:
    """Their entry is judged as any member's own, unless `staff` make it."""
    member = owner_of(asked) if asked.is_confirmed else None
    if member is None:
        member = _new_member(txn, asked)
    elif not may_enter_by_mail(member):
        raise ConflictError("This address is a member's, who cannot sign in by email.", "USER_EXISTS")
    elif any(
        each.is_active for each in load_entries(txn.community, [(asked.board, member.entrant)]).values()
    ):
        return member, None  # Someone else may have filled in the form, and must not move them.
    applied = Applied(asked.created_at, asked.terms)
    application = Application(f"_id:{member.entrant}", True, asked.team, asked.division, applied=applied)
    actor = staff or member_actor(txn.community, member.entrant)
    return member, enter_within(txn, actor, asked.board, application)


def _new_member(txn: Transaction, asked: SignUp) -> Member:
    member = structs.replace(
        new_members(txn.community, 1, txn.now)[0],
        username=_username(),
        display_name=asked.display_name,
        email=asked.email if asked.is_confirmed else None,
        unconfirmed_email=None if asked.is_confirmed else asked.email,
        language=asked.language,
        has_signed_up=True,
    )
    insert_members([member])
    audit(member_actor(txn.community, member.entrant), "users.sign_up", member.id, leaderboard=asked.board)
    return member


def _username() -> str:
    """Never what they typed: events and files name members by username, so it would draw another's scores."""
    return f"member-{token_hex(6)}"
