"""A member's names as others see them."""

import re
from collections.abc import Container

from app.communities.members import Member, Status
from app.rules.names import search_key

_ADDRESS = re.compile(r"[^\s@]@[^\s@.]+\.\w")


def masked_names(member: Member, masked: Container[str]) -> tuple[str, str]:
    """The username and the display name. One that is an email or an external id is masked as that is."""
    if member.status is Status.DELETED:
        return member.username, member.name
    given = {"email": [member.email or ""], "externalid": member.known_ids}
    secrets = {search_key(text) for detail in given if detail in masked for text in given[detail] if text}

    def seen(detail: str, text: str) -> str:
        is_address = "email" in masked and _ADDRESS.search(text)
        return mask(text) if detail in masked or is_address or search_key(text) in secrets else text

    username = seen("username", member.username)
    display_name = seen("displayname", member.display_name or username)
    is_masked = (username, display_name) != (member.username, member.name)
    # A name must not give away, by being the same, another that is masked.
    if is_masked and search_key(member.name) == search_key(member.username):
        username = display_name = username if username != member.username else display_name
    return username, display_name


def mask(text: str) -> str:
    """Always three stars, so that not even the length shows."""
    return f"{text[: min(2, len(text) // 3)]}***"
