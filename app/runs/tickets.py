"""A ticket: the server's word for who started a run, on which install, and when. Issuing stores nothing."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import datetime, timedelta

import msgspec

from app.errors import InvalidError
from app.rules.instants import iso

LIFETIME = timedelta(days=7)
"""Long enough for a run that was played offline. An older ticket could backdate a tie, or stretch a run."""


class Ticket(msgspec.Struct, frozen=True, array_like=True):
    nonce: str
    entrant: str
    public_key: bytes
    issued_at: datetime

    @property
    def expires_at(self) -> datetime:
        return self.issued_at + LIFETIME

    def check_unexpired(self, now: datetime) -> None:
        if now >= self.expires_at:
            detail = f"ticket expired at {iso(self.expires_at)}. Take a new one as each run starts."
            raise InvalidError(detail, "TICKET_EXPIRED")

    def signed(self, key: bytes) -> str:
        claims = urlsafe_b64encode(msgspec.msgpack.encode(self)).decode()
        return f"{claims}.{_seal(claims, key)}"


def read_ticket(text: str, key: bytes, entrant: str) -> Ticket:
    claims, _, seal = text.partition(".")
    if not hmac.compare_digest(seal.encode(), _seal(claims, key).encode()):
        raise InvalidError("ticket is not one that this server issued.", "TICKET_INVALID")
    ticket = msgspec.msgpack.decode(urlsafe_b64decode(claims), type=Ticket)
    if ticket.entrant != entrant:
        raise InvalidError("ticket was issued to another player.", "TICKET_INVALID")
    return ticket


def _seal(claims: str, key: bytes) -> str:
    return hmac.new(key, claims.encode(), "sha256").hexdigest()
