"""What a player sends as a run, and the checks that it must pass."""

from base64 import b64decode
from datetime import datetime

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec import Struct

from app.errors import InvalidError
from app.rules.exact_json import from_json
from app.rules.instants import MILLISECOND, iso
from app.runs.tickets import Ticket


class Evidence(Struct, frozen=True):
    run_id: str
    ended_at: datetime
    duration_ms: int
    score: int
    ticket: str
    summary: str
    signature: str

    def tie_time(self, ticket: Ticket) -> datetime:
        """The earliest that the run can have ended. Unlike `ended_at`, no device's clock has a say in it."""
        return ticket.issued_at + self.duration_ms * MILLISECOND

    def check(self, ticket: Ticket, arrived_at: datetime, max_points_per_second: int) -> None:
        self._check_signature(ticket.public_key)
        self._check_summary()
        self._check_times(self.tie_time(ticket), arrived_at)
        if self.score * 1_000 > max_points_per_second * self.duration_ms:
            detail = f"score is more than {max_points_per_second} points for each second of durationMs."
            raise InvalidError(detail, "SCORE_IMPLAUSIBLE")

    def _check_signature(self, public_key: bytes) -> None:
        try:
            signature = b64decode(self.signature, validate=True)
            Ed25519PublicKey.from_public_bytes(public_key).verify(signature, self.summary.encode())
        except (InvalidSignature, ValueError):
            detail = "signature must be the Ed25519 signature of summary by the ticket's install, in base64."
            raise InvalidError(detail, "SIGNATURE_INVALID") from None

    def _check_summary(self) -> None:
        """A signature vouches only for what the summary says."""
        try:
            summary = from_json(self.summary)
        except (ValueError, ArithmeticError, RecursionError):
            summary = None
        if not isinstance(summary, dict):
            raise InvalidError("summary must be the text of a JSON object.", "SUMMARY_INVALID")
        for name, value in (("runId", self.run_id), ("durationMs", self.duration_ms), ("score", self.score)):
            if summary.get(name) != value or isinstance(summary[name], bool):
                raise InvalidError(f"summary must hold the same {name} as the run.", "SUMMARY_INVALID")

    def _check_times(self, earliest: datetime, latest: datetime) -> None:
        if self.ended_at < earliest:
            detail = f"endedAt is before the ticket's time plus durationMs, which is {iso(earliest)}."
            raise InvalidError(detail, "TIME_OUT_OF_BOUNDS")
        if self.ended_at > latest:
            detail = f"endedAt is after the time at which the run arrived, which is {iso(latest)}."
            raise InvalidError(detail, "TIME_OUT_OF_BOUNDS")
