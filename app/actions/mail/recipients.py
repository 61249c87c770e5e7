"""Whom a message goes to, as things stand when it is sent, and the links that are made for it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from app.actions.access.sessions import SIGN_IN_LIFETIME
from app.actions.access.sign_ups import TO_CONFIRM, may_enter_by_mail, owner_of
from app.boards.board import Board
from app.boards.sign_ups import SignUp, SignUpState
from app.communities.community import Community
from app.communities.links import PERSONAL_DAYS, Link, Purpose, page_address
from app.communities.mailing import takes_mail
from app.communities.members import Member, Status, load_members, member_with_address
from app.journal.mail import Mail, MailKind
from app.settings import settings
from app.storage.clock import clock

STOP_LIFETIME = timedelta(days=366)
SIGN_IN_WANTED_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Recipient:
    mail: Mail
    community: Community
    address: str
    member: Member | None = None

    @property
    def language(self) -> str | None:
        return self.mail.language or (self.member.language if self.member else None)

    def link(self, board: Board | None = None, until: datetime | None = None) -> str:
        """It signs them in. A personal one lasts at least `until`."""
        if self.mail.kind is MailKind.SIGN_UP:
            code = self._code(Purpose.SIGN_UP, TO_CONFIRM, sign_up=self.mail.about)
        elif self.mail.kind is MailKind.SIGN_IN:
            code = self._code(Purpose.SIGN_IN, SIGN_IN_LIFETIME)
        else:
            usual = timedelta(days=PERSONAL_DAYS)
            code = self._code(Purpose.PERSONAL, max(usual, until - clock.now()) if until else usual)
        return page_address(
            str(settings().public_url), self.community.id, board.slug if board else None, code
        )

    def stop_link(self) -> str | None:
        if self.mail.kind.is_asked_for:
            return None
        home = page_address(str(settings().public_url), self.community.id)
        return f"{home}?view=mail#stop={self._code(Purpose.STOP_MAIL, STOP_LIFETIME)}"

    def _code(self, purpose: Purpose, lifetime: timedelta, **more: object) -> str:
        member = self.member.entrant if self.member else None
        link = Link(
            community=self.community.id, purpose=purpose, member=member, mailed_to=self.address, **more
        )
        return link.issue(lifetime)


def recipient_of(mail: Mail, community: Community) -> Recipient | None:
    """None if it is not to be sent."""
    if mail.kind is MailKind.TEST:
        return Recipient(mail, community, str(mail.address))
    if mail.kind is MailKind.SIGN_UP:
        return _signing_up(mail, community)
    if mail.kind is MailKind.SIGN_IN:
        return _signing_in(mail, community)
    member = load_members(community.id, [str(mail.member)])[str(mail.member)]
    is_wanted = mail.kind.is_asked_for or (community.sends_member_mail and takes_mail(member))
    return Recipient(mail, community, member.email, member) if is_wanted and member.email else None


def _signing_up(mail: Mail, community: Community) -> Recipient | None:
    asked = SignUp.first(id=mail.about, state=SignUpState.MAILED, expires_at__gt=clock.now())
    owner = owner_of(asked) if asked else None
    if asked is None or (owner and not may_enter_by_mail(owner)):
        return None
    return Recipient(mail, community, (owner and owner.email) or asked.email, owner)


def _signing_in(mail: Mail, community: Community) -> Recipient | None:
    """For an unconfirmed address, this is its confirmation."""
    if not community.allows_email_sign_in or clock.now() > mail.created_at + SIGN_IN_WANTED_FOR:
        return None
    member = member_with_address(community.id, str(mail.address))
    is_active = member is not None and member.status is Status.ACTIVE
    return Recipient(mail, community, str(member.any_email), member) if member and is_active else None
