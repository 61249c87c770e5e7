"""Members' names on the pages that scorekeepers share."""

from app.communities.members import Member
from app.communities.names import masked_names
from app.web.staff.sessions import session


def name_of(member: Member) -> str:
    """A scorekeeper sees no email, not even one that serves as a name."""
    return masked_names(member, {"email"})[1] if session().is_scorekeeper else member.name
