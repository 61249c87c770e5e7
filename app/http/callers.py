"""Whose request this is."""

from flask import request

from app.communities.credentials import Caller, authenticate
from app.communities.state import State
from app.settings import settings
from app.storage import quotas
from app.storage.outages import prompt_in_outage


def bearer_token() -> str | None:
    """None if there is no Authorization header; a header of another form gives a token that fails."""
    header = request.headers.get("Authorization", "").strip()
    scheme, _, token = header.partition(" ")
    if scheme.lower() == "bearer":
        return token.strip() or None
    return "malformed" if header else None


@prompt_in_outage
def admit_caller(secret: str, state: State | None = None) -> Caller:
    """Check a credential, and count the request against its rate limit."""
    caller = authenticate(secret, state)
    count_request(str(caller.credential.id))
    return caller


@prompt_in_outage
def admit_guest() -> None:
    count_request(f"guest:{request.remote_addr}")


def count_request(name: str) -> None:
    if rate := settings().rate_limit:
        quotas.spend(name, rate)
