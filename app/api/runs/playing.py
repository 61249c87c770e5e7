"""What a game sends: its key once, a request for a ticket as a run starts, and the run as it ends."""

from base64 import b64decode
from typing import Any

from marshmallow import fields, post_load

from app.actions.runs.submission import issue_ticket, submit_run
from app.api.runs.access import boards, for_players, player
from app.http.fields import Choice, Instant, Number, Schema, Text, Whole
from app.http.warnings import Routes, WarningsSchema
from app.runs.evidence import Evidence
from app.runs.installs import register_install
from app.runs.run import Status
from app.runs.series import Series
from app.storage.clock import clock

routes = Routes("Runs", __name__, url_prefix="/v1")

LONGEST_SUMMARY = 65_536
LONGEST_DURATION_MS = 365 * 24 * 3_600_000
PUBLIC_KEY = (r"[A-Za-z0-9+/]{43}=", "must be the 32 bytes of an Ed25519 key, in base64.")
# It has to fit in the path of a verdict.
RUN_ID = (r"[^/.][^/]*", "cannot hold a slash, or begin with a dot.")


class NewInstallSchema(Schema):
    publicKey = Text(1, 200, pattern=PUBLIC_KEY, required=True, doc="32 Ed25519 bytes, in base64.")


class InstallSchema(Schema):
    installId = Text(required=True)


class RegisteredSchema(InstallSchema, WarningsSchema):
    pass


class TicketSchema(WarningsSchema):
    ticket = fields.String(required=True)
    issuedAt = Instant(required=True)
    expiresAt = Instant(required=True, doc="The run has to arrive before this.")


class EvidenceSchema(Schema):
    run_id = Text(1, 128, pattern=RUN_ID, data_key="runId", required=True, doc="Unique for the player.")
    ended_at = Instant(data_key="endedAt", required=True, doc="It decides the week.")
    duration_ms = Whole(1, LONGEST_DURATION_MS, data_key="durationMs", required=True)
    score = Whole(0, 2**63 - 1, required=True)
    ticket = Text(1, 1_000, required=True)
    summary = Text(
        1,
        LONGEST_SUMMARY,
        multiline=True,
        required=True,
        doc="The text of a JSON object that holds at least the same `runId`, `durationMs` and `score`.",
    )
    signature = Text(1, 200, required=True, doc="Ed25519 over the summary's UTF-8 bytes, in base64.")

    @post_load
    def typed(self, evidence: dict[str, Any], **_: object) -> Evidence:
        return Evidence(**evidence)


class PlacementSchema(Schema):
    rank = fields.Integer(required=True, allow_none=True)
    best = Number(required=True, allow_none=True)
    improved = fields.Boolean(required=True, allow_none=True)
    status = Choice(Status, required=True)


class ReceiptSchema(WarningsSchema):
    weekly = fields.Nested(PlacementSchema, required=True)
    allTime = fields.Nested(PlacementSchema, required=True)
    ranksPending = fields.Boolean(metadata={"description": "The run is stored, but has no ranks yet."})


@routes.post("/installs")
@for_players({422: "The key is not 32 bytes in base64."})
@routes.arguments(NewInstallSchema)
@routes.response(201, RegisteredSchema)
def create_install(body: dict[str, str]) -> dict[str, object]:
    """Register the key with which this copy of the game signs its runs"""
    return {"installId": register_install(player(), b64decode(body["publicKey"]), clock.now())}


@routes.post("/run-tickets")
@for_players({422: "`INSTALL_NOT_FOUND`: the install is not one of the player's."})
@routes.arguments(InstallSchema)
@routes.response(201, TicketSchema)
def create_ticket(body: dict[str, str]) -> dict[str, object]:
    """Take a ticket as a run starts; it is good for that one run"""
    signed, ticket = issue_ticket(boards(), player(), body["installId"])
    return {"ticket": signed, "issuedAt": ticket.issued_at, "expiresAt": ticket.expires_at}


@routes.post("/runs")
@for_players(
    {
        409: "`RUN_ID_CONFLICT` or `TICKET_USED`: its id or its ticket was used for another run.",
        422: "The evidence does not hold up: `VALIDATION_FAILED`, `TICKET_INVALID`, `TICKET_EXPIRED`, "
        "`SIGNATURE_INVALID`, `SUMMARY_INVALID`, `TIME_OUT_OF_BOUNDS` or `SCORE_IMPLAUSIBLE`.",
    }
)
@routes.arguments(EvidenceSchema)
@routes.response(200, ReceiptSchema)
def create_run(evidence: Evidence) -> dict[str, object]:
    """Submit a finished run, and get both ranks back; safe to repeat"""
    run = submit_run(player(), evidence)
    placements = {"weekly": run.placement(Series.WEEKLY), "allTime": run.placement(Series.ALL_TIME)}
    return {**placements, **({} if run.placements else {"ranksPending": True})}
