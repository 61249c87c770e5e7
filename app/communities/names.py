"""A member's names as others see them."""

import re
from collections.abc import Container

from app.communities.members import Member, Status
from app.rules.names import search_key

_ADDRESS = re.compile(r"[^\s@]@[^\s@.]+\.\w")


def masked_names(member: Member, masked: Container[str]) -> tuple[str, str]:
    """The username and the display name. One that is an email or an external id is masked as that is."""
    names = username, display_name = member.username, member.name
    if member.status is Status.DELETED:
        return names
    if "username" in masked or _is_masked_detail(username, member, masked):
        username = mask(username)
    display_name = member.display_name or username
    if "displayname" in masked or (member.display_name and _is_masked_detail(display_name, member, masked)):
        display_name = mask(display_name)
    # A name must not give away, by being the same, another that is masked.
    if (username, display_name) != names and search_key(member.name) == search_key(member.username):
        username = display_name = username if username != member.username else display_name
    return username, display_name


def _is_masked_detail(name: str, member: Member, masked: Container[str]) -> bool:
    details = member.known_ids if "externalid" in masked else []
    if "email" in masked:
        if _ADDRESS.search(name):
            return True
        details += [member.email] if member.email else []
    return bool(details) and search_key(name) in map(search_key, details)


def mask(text: str) -> str:
    """Always three stars, so that not even the length shows."""
    return f"{text[: min(2, len(text) // 3)]}***"
