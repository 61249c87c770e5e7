"""What creating or editing a leaderboard takes."""

from typing import Any

from marshmallow import ValidationError, fields

from app.api.campaigns.aliases import ALIASES
from app.boards.campaign import SLUG
from app.boards.display import (
    MOST_COLUMNS,
    TimeFilter,
)
from app.http.campaign_settings.table import SETTINGS, ZoneMinutes
from app.http.fields import (
    Choice,
    Flag,
    Identifier,
    Items,
    Object,
    Schema,
    Text,
    Whole,
)
from app.rules.metrics import METRIC

MOST_LISTED = 1_000


class Day(fields.Raw):
    """Read later, once the zone is known."""

    def __init__(self, **options: Any) -> None:
        described = {"type": "string", "description": "ISO 8601 or DD-MM-YYYY."}
        super().__init__(
            metadata=described, error_messages={"required": "is required.", "null": "is required."}, **options
        )


class Reference(Identifier):
    """A name or an id; or the object that a response expands it to."""

    def __init__(self, id_prefix: str = "") -> None:
        super().__init__()
        self.metadata = {**self.metadata, "type": ["string", "integer", "object"]}
        self._id_prefix = id_prefix

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not isinstance(value, dict):
            return super()._deserialize(value)
        key = next((key for key in ("_id", "id", "name", "username", "email") if key in value), None)
        if key is None:
            raise ValidationError("must be a name, an id, or an object with one.")
        return (self._id_prefix if key == "_id" else "") + super()._deserialize(value[key])


def users() -> Items:
    return Items(Reference("_id:"), MOST_LISTED)


def groups() -> Items:
    return Items(Reference(), MOST_LISTED)


class CircleInputSchema(Schema):
    users = users()
    roles = groups()
    tags = groups()


class ColumnSchema(Schema):
    column = Text(1, 100, required=True)
    order = Whole(required=True)
    visible = Flag(required=True)


class ColumnOrName(fields.Field[Any]):
    def __init__(self) -> None:
        name = {"type": "string", "minLength": 1, "maxLength": 100}
        parts = {"column": name, "order": {"type": "integer", "minimum": 0}, "visible": {"type": "boolean"}}
        shapes = [name, {"type": "object", "properties": parts, "required": list(parts)}]
        super().__init__(metadata={"anyOf": shapes}, error_messages={"null": "cannot be null."})

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return ColumnSchema().load(value) if isinstance(value, dict) else Text(1, 100).deserialize(value)


class TimeOfDaySchema(Schema):
    hours = Whole(1, 12)
    minutes = Whole(0, 59, doc="0 if `hours` is sent without it.")
    ampm = Choice(("AM", "PM"))


class DurationSchema(Schema):
    start = Day(required=True)
    end = Day(allow_none=True)
    noEndDate = Flag(required=True)
    timeZone = ZoneMinutes(required=True, doc="Minutes from UTC.")
    startTime = Object(TimeOfDaySchema)
    endTime = Object(TimeOfDaySchema)


class SwitchSchema(Schema):
    enabled = Flag(required=True)


class ShowTopSchema(SwitchSchema):
    value = Whole()


class PerformanceDisplaySchema(Schema):
    showTop = Object(ShowTopSchema, required=True)
    showPositive = Object(SwitchSchema, required=True)
    showDummy = Object(SwitchSchema, required=True)


_BY_WIRE_NAME = {field.data_key or name: field for name, field in SETTINGS.items()}
Settings: Any = Schema.from_dict(_BY_WIRE_NAME)
# A response gives the others under their older names.
KeptAsSent: Any = Schema.from_dict(
    {name: field for name, field in _BY_WIRE_NAME.items() if name not in ALIASES}
)


class LeaderboardEditSchema(Settings):  # type: ignore[misc]
    read_only = ("_id", "communityID", "kind", "selected", "createdAt", "updatedAt", "endedAt")

    displayedColumns = Items(ColumnOrName(), MOST_COLUMNS)
    startDate = Day()
    endDate = Day(allow_none=True)
    startTime = Object(TimeOfDaySchema)
    endTime = Object(TimeOfDaySchema)
    allowedRolesToRank = groups()
    allowedUsersToRank = users()
    allowedTagsToRank = groups()
    allowedRolesToView = groups()
    allowedUsersToView = users()
    allowedTagsToView = groups()
    displayOrder = Whole(0, 2**53)
    excludedFromRank = Object(CircleInputSchema, allow_none=True)
    excludedFromPrizes = Object(CircleInputSchema, allow_none=True)

    leaderImage = Text(0, 2_000, allow_none=True)
    rankBy = Text(1, 100, pattern=METRIC)
    # A response holds `user` as well as the columns that were sent.
    displayedFields = Items(Text(1, 100), MOST_COLUMNS + 1)
    displayFieldsOrder = Items(Text(1, 100), MOST_COLUMNS + 1)
    timeFilters = Items(Choice(TimeFilter), 20)
    duration = Object(DurationSchema(partial=True))
    rankedUserRoles = Object(CircleInputSchema)
    viewPermissionUserRoles = Object(CircleInputSchema)
    performanceDisplay = Object(PerformanceDisplaySchema(partial=True))
    enabled = Flag()
    previewEnabled = Flag()
    order = Whole(0, 2**53)


class NewLeaderboardSchema(LeaderboardEditSchema):
    """Also required, each under its own name or its alias: `rankingField`, `displayedColumns`,
    `startDate`, `isEnabled`, an entry in a rank list and an entry in a view list.
    """

    name = Text(1, 100, required=True)
    slug = Text(1, 100, pattern=SLUG, required=True)
    displayedFields = Items(Text(1, 100), MOST_COLUMNS)
    displayFieldsOrder = Items(Text(1, 100), MOST_COLUMNS)
    duration = Object(DurationSchema)
    performanceDisplay = Object(PerformanceDisplaySchema)
