"""Imports and their mappings."""

from typing import Any

from marshmallow import ValidationError, fields, post_load
from msgspec import structs

from app.api.campaigns.schemas.events import outdated_periods
from app.http.fields import Choice, Flag, Instant, Items, Number, Schema, Text
from app.importing.mapping import ACTIONS, LONGEST_OPTION, MOST_VALUES, FileMapping, Kind
from app.importing.report import Omission
from app.importing.stored.records import State
from app.importing.values.numbers import DecimalMark
from app.importing.values.times import DateOrder, RepeatedHour


class Titles(fields.Dict):
    def __init__(self, doc: str, **options: Any) -> None:
        super().__init__(Text(1, 100), Text(0, LONGEST_OPTION), metadata={"description": doc}, **options)

    def _serialize(self, value: Any, *_: Any, **__: Any) -> dict[str, str]:
        return dict(value)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> dict[str, str]:
        if not isinstance(value, dict) or len(value) > MOST_VALUES:
            raise ValidationError(f"must be an object with at most {MOST_VALUES} keys.")
        return dict(super()._deserialize(value, None, None))  # type: ignore[no-untyped-call]


def _option(doc: str, **options: Any) -> Text:
    return Text(1, LONGEST_OPTION, doc=doc, **options)


class MappingSchema(Schema):
    read_only = ("name", "updatedAt")

    kind = Choice(Kind, doc="What the rows are; `events` if left out.")
    encoding = _option("Of a CSV file that is not in UTF-8.")
    sheet = _option("Which sheet of a workbook.")
    section = _option("The title above the table, in a report that has several.")
    columns = Titles('What the file calls a column, as in `{"user": "Email"}`. `""` says that it has none.')
    values = Titles('Metrics and their columns, as in `{"net": "Profit+Swap"}`.')
    event_fields = Titles(
        'The fields of events and their columns, as in `{"stake": "Bet"}`.',
        attribute="fields",
        data_key="fields",
    )
    date_columns = Flag(
        data_key="dateColumns", doc="Each column whose title is a date holds that day's value."
    )
    where = Items(
        Text(1, LONGEST_OPTION), MOST_VALUES, doc="Which rows count: `Type=buy,sell`, `Type!=fee`, `Km>=5`."
    )
    skip_empty = Flag(data_key="skipEmpty", doc="Leave out the rows that have no member or no time.")
    user = _option("The member whose file it is.")
    metric = _option("Of the rows that have none.")
    action = Choice(ACTIONS, doc="Of the rows that have none.")
    decimal = Choice(DecimalMark)
    date_order = Choice(DateOrder, data_key="dateOrder")
    time_zone = _option("An IANA zone or an offset, for times that have none.", data_key="timeZone")
    repeated_hour = Choice(RepeatedHour, data_key="repeatedHour")
    replace = Flag(doc="A changed row takes the place of its earlier self.")
    add = Flag(
        doc="A row with the member, metric and time of an earlier one, and another value, counts beside it."
    )
    move = Flag(doc="With `replace`, an id may come back with another time or member.")
    display_names = Flag(
        data_key="displayNames", doc="A user who is not found may be a member's display name."
    )
    create_users = Flag(data_key="createUsers")
    create_fields = Flag(data_key="createFields", doc="Make a user field of each unknown metric named here.")
    leaderboard = _option("Its id or slug, for entries.")
    accept_terms = Flag(data_key="acceptTerms", doc="Everyone in a file of entries has accepted the terms.")

    @post_load
    def build(self, given: dict[str, Any], **_: object) -> FileMapping:
        lists: dict[str, Any] = {
            "values": tuple(given.get("values", {}).items()),
            "fields": tuple(given.get("fields", {}).items()),
            "where": tuple(given.get("where", ())),
        }
        return FileMapping(**given | lists)

    def get_attribute(self, obj: Any, attr: str, default: Any) -> Any:
        """What a mapping does not say is left out."""
        return (structs.asdict(obj) if isinstance(obj, FileMapping) else obj).get(attr) or default


class SavedMappingSchema(MappingSchema):
    name = fields.String(required=True)
    updated_at = Instant(data_key="updatedAt", required=True)


class LeftOutSchema(Schema):
    reason = Choice(Omission, required=True)
    count = fields.Integer(required=True)
    firstLine = fields.Integer(required=True)


class LateRowsSchema(Schema):
    leaderboardId = fields.String(required=True)
    slug = fields.String(required=True, allow_none=True)
    periodId = fields.String(required=True)
    label = fields.String(required=True)
    rows = fields.Integer(required=True)
    firstLine = fields.Integer(required=True)


class ImportReportSchema(Schema):
    rows = fields.Integer(required=True)
    recorded = fields.Integer(required=True)
    duplicates = fields.Integer(required=True)
    replaced = fields.Integer(required=True)
    createdUsers = fields.Integer(required=True)
    updatedUsers = fields.Integer(required=True)
    changedUsers = fields.Integer(
        required=True, metadata={"description": "Those who existed, and now differ."}
    )
    createdFields = fields.List(fields.String(), required=True)
    createdRoles = fields.List(fields.String(), required=True)
    createdTags = fields.List(fields.String(), required=True)
    createdTeams = fields.List(fields.String(), required=True)
    leftOut = fields.List(fields.Nested(LeftOutSchema), required=True)
    late = fields.List(fields.Nested(LateRowsSchema), required=True)
    rejectedRows = fields.Integer(required=True)
    ignoredColumns = fields.List(fields.String(), required=True)
    notes = fields.List(fields.String(), required=True)


class ImportProblemSchema(Schema):
    line = fields.Integer(required=True, allow_none=True)
    code = fields.String(required=True)
    detail = fields.String(required=True)


class ImportChangeSchema(Schema):
    line = fields.Integer(required=True)
    name = fields.String(data_key="user", required=True)
    what = fields.String(required=True)
    before = fields.String(data_key="from", required=True)
    after = fields.String(data_key="to", required=True)


class ImportProgressSchema(Schema):
    name = fields.String(data_key="stage", required=True)
    done = fields.Integer(required=True)
    total = fields.Integer(required=True, allow_none=True)


class ImportVoidSchema(Schema):
    at = Instant(required=True)
    by = fields.String(required=True)
    reason = fields.String(required=True)
    events = fields.Integer(required=True)
    kept = fields.Integer(required=True, metadata={"description": "Events that another import holds too."})


class ImportSchema(Schema):
    id = fields.String(data_key="_id", required=True)
    name = fields.String(required=True)
    state = Choice(State, required=True)
    by = fields.String(required=True)
    createdAt = Instant(required=True)
    mapping = fields.Nested(MappingSchema, required=True)
    progress = fields.Nested(ImportProgressSchema, required=True, allow_none=True)
    report = fields.Nested(ImportReportSchema, required=True, allow_none=True)
    error = fields.Nested(
        ImportProblemSchema,
        required=True,
        allow_none=True,
        metadata={"description": "Why the file as a whole cannot be read."},
    )
    voided = fields.Nested(ImportVoidSchema, required=True, allow_none=True)
    outdated = outdated_periods()


class ImportTotalSchema(Schema):
    name = fields.String(data_key="user", required=True)
    is_new = fields.Boolean(data_key="isNew", required=True)
    events = fields.Integer(required=True)
    values = fields.Dict(fields.String(), Number(), required=True)
    totals = fields.Dict(
        fields.String(),
        Number(),
        required=True,
        allow_none=True,
        metadata={"description": "After a dry run: each metric's total once the file is imported."},
    )
    scores = fields.Dict(
        fields.String(),
        Number(),
        required=True,
        allow_none=True,
        metadata={"description": "The same of each leaderboard's score, by its id. It needs `leaderboard`."},
    )
