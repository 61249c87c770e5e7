"""Which members Laurel may write to, and let in by email."""

from collections.abc import Iterable
from functools import lru_cache

from bson import ObjectId

from app.communities.community import Community
from app.communities.members import Member, Status, load_members
from app.errors import ConflictError
from app.journal.mail import Mail, queue_mail
from app.settings import settings


def check_has_mail() -> None:
    if not settings().smtp_url:
        raise ConflictError("Laurel has no mail server. Set LAUREL_SMTP_URL first.", "NO_MAIL_SERVER")


def sends_member_mail(community: ObjectId) -> bool:
    return bool(settings().smtp_url) and Community.exists(id=community, sends_member_mail=True)


def allows_email_sign_in(community: ObjectId, version: int) -> bool:
    return bool(settings().smtp_url) and _allows_email_sign_in(community, version)


def mails_links(community: ObjectId) -> bool:
    """Whether a link that signs a member in may go to their address, now or once there is a mail server."""
    found = Community.one(id=community)
    return bool(found.allows_email_sign_in or found.sends_member_mail)


def takes_mail(member: Member) -> bool:
    """Other than what signs them in."""
    return bool(member.email) and not member.stops_mail and member.status is Status.ACTIVE


def mail_members(community: ObjectId, mails: Iterable[Mail]) -> list[Mail]:
    """Queue those that may be sent, and return them. Call it inside the change's transaction."""
    if not (settings().smtp_url and (mails := list(mails)) and sends_member_mail(community)):
        return []
    members = load_members(community, (str(mail.member) for mail in mails))
    wanted = [mail for mail in mails if takes_mail(members[str(mail.member)])]
    queue_mail(community, wanted)
    return wanted


@lru_cache(maxsize=1_000)
def _allows_email_sign_in(community: ObjectId, _version: int) -> bool:
    return Community.exists(id=community, allows_email_sign_in=True)
