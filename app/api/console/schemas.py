"""What the console takes and gives."""

from typing import Any

from marshmallow import RAISE, fields, post_load

from app.actions.boards.console import LONGEST_BOARD_ID
from app.actions.scores.console import LONGEST_USER_ID, Record
from app.api.console.fields import Int64, PageSize, Verbatim, opaque_id
from app.boards.console import ConsoleBoard, Operator, Sort
from app.communities.staff import StaffRole
from app.http.fields import Choice, FreeForm, QueryWhole, Schema, Text
from app.http.warnings import WarningsSchema
from app.results.periods import PeriodState

LARGEST_BODY = 64 * 1024


class Body(Schema):
    class Meta:
        unknown = RAISE


class LoginSchema(Body):
    username = Verbatim(required=True)
    password = Verbatim(required=True)


class SessionSchema(WarningsSchema):
    token = fields.String(required=True)
    role = Choice(StaffRole, required=True)
    expires_in_sec = fields.Integer(required=True)


class IdentitySchema(WarningsSchema):
    username = fields.String(required=True, attribute="name")
    role = Choice(StaffRole, required=True)


class NewLeaderboardSchema(Body):
    id = opaque_id(LONGEST_BOARD_ID)
    sort = Choice(Sort, load_default=Sort.DESCENDING)
    operator = Choice(Operator, load_default=Operator.BEST)
    reset_schedule = Verbatim(
        allow_none=True,
        metadata={"description": "Returned as sent. With LAUREL_CONSOLE_RESETS=on, five-field cron is run."},
    )

    @post_load
    def gather(self, body: dict[str, Any], **_: object) -> ConsoleBoard:
        return ConsoleBoard(**body)


class LeaderboardSchema(WarningsSchema):
    id = fields.String(required=True)
    sort = Choice(Sort, required=True)
    operator = Choice(Operator, required=True)
    reset_schedule = fields.String(required=True, allow_none=True)
    records = fields.Integer(required=True)


class LeaderboardListSchema(WarningsSchema):
    items = fields.Nested(LeaderboardSchema, many=True, required=True)
    total = fields.Integer(required=True)


class SubmissionSchema(Body):
    user_id = opaque_id(LONGEST_USER_ID)
    score = Int64(required=True, doc="Written without a fraction or an exponent.")
    subscore = Int64(doc="0 unless it is sent.")
    metadata = FreeForm(largest=2 * LARGEST_BODY, allow_none=True)

    @post_load
    def gather(self, body: dict[str, Any], **_: object) -> Record:
        return Record(**body)


class RecordSchema(WarningsSchema):
    user_id = fields.String(required=True)
    score = Int64(required=True)
    subscore = Int64(required=True)
    metadata = FreeForm(required=True, allow_none=True)
    updated_at_unix_ms = fields.Integer(required=True)
    submissions = fields.Integer(required=True)


class RankedRecordSchema(RecordSchema):
    rank = fields.Integer(required=True)


class PageQuery(Schema):
    limit = PageSize(50)
    offset = QueryWhole(0, 2**64 - 1, load_default=0)

    @post_load
    def fit_the_database(self, query: dict[str, Any], **_: object) -> dict[str, Any]:
        """Its integers are signed, and a page this far on is empty either way."""
        return query | {"offset": min(query["offset"], 2**53)}


class RecordsQuery(PageQuery):
    period = Text(doc="The label of a period. The open one unless it is sent.")


class RecordPageSchema(WarningsSchema):
    board = fields.String(required=True)
    total = fields.Integer(required=True)
    items = fields.Nested(RankedRecordSchema, many=True, required=True)


class PeriodSchema(Schema):
    label = fields.String(required=True)
    state = Choice(PeriodState, required=True)
    start_unix_ms = fields.Integer(required=True)
    end_unix_ms = fields.Integer(required=True, allow_none=True)
    records = fields.Integer(required=True)


class PeriodPageSchema(WarningsSchema):
    board = fields.String(required=True)
    total = fields.Integer(required=True)
    items = fields.Nested(PeriodSchema, many=True, required=True)


class AuditQuery(Schema):
    limit = PageSize(100)
    actor = Text()
    action = Text(doc="A prefix, such as `leaderboards.record`.")


class AuditEntrySchema(Schema):
    time_unix_ms = fields.Integer(required=True)
    actor = fields.String(required=True)
    role = fields.String(required=True)
    action = fields.String(required=True)
    target = fields.String(required=True)
    details = fields.String(required=True)


class AuditTrailSchema(WarningsSchema):
    entries = fields.Nested(AuditEntrySchema, many=True, required=True)
    retained = fields.Integer(required=True, metadata={"description": "All entries, whatever the filters."})
    capacity = fields.Integer(required=True, metadata={"description": "Never reached: none is dropped."})
