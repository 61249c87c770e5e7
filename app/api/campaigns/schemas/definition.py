"""What creating or editing a leaderboard takes."""

from decimal import Decimal
from typing import Any

from marshmallow import ValidationError, fields

from app.api.campaigns.schemas.prizes import PrizeSettings
from app.api.campaigns.schemas.scoring import EntryRulesSchema, FormulaText, MeasureSchema, ScoreFormatSchema
from app.api.campaigns.schemas.teams import GroupRulesSchema, TeamRulesSchema
from app.boards.campaign import LONGEST_INTERVAL, MOST_GRACE_MINUTES, SLUG, RankOrder
from app.boards.display import (
    LARGEST_TRANSLATIONS,
    MOST_COLUMNS,
    MOST_LANGUAGES,
    MOST_MASKS,
    MOST_SITES,
    TimeFilter,
)
from app.http.fields import (
    Choice,
    Flag,
    FreeForm,
    Identifier,
    Items,
    Number,
    Object,
    Schema,
    Text,
    Whole,
    ZoneName,
)
from app.rules.calendar import Anchor, Frequency
from app.rules.exact_json import JsonText
from app.rules.measures import MOST_MEASURES
from app.rules.metrics import METRIC
from app.rules.prizes import TiePolicy

MOST_LISTED = 1_000
FURTHEST_ZONE_MINUTES = 14 * 60


class Day(fields.Raw):
    """Read later, once the zone is known."""

    def __init__(self, **options: Any) -> None:
        described = {"type": "string", "description": "ISO 8601 or DD-MM-YYYY."}
        super().__init__(
            metadata=described, error_messages={"required": "is required.", "null": "is required."}, **options
        )


class ZoneMinutes(Number):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        minutes = Decimal(str(super()._deserialize(value)))
        if abs(minutes) > FURTHEST_ZONE_MINUTES:
            raise ValidationError(f"must be minutes from UTC, at most {FURTHEST_ZONE_MINUTES} either way.")
        return minutes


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


class TranslationSchema(Schema):
    languageCode = Text(1, 35, required=True)
    translation = Text(0, 2_000, multiline=True, required=True)


class TranslationsSchema(Schema):
    name = Items(Object(TranslationSchema), MOST_LANGUAGES)
    description = Items(Object(TranslationSchema), MOST_LANGUAGES)


class WidgetButtonSchema(Schema):
    enabled = Flag()
    text = Text(0, 200, allow_none=True)
    link = Text(0, 2_000, allow_none=True)


class WidgetSizeSchema(Schema):
    type = Text(0, 50)
    value = fields.Dict(allow_none=True, error_messages={"invalid": "must be an object."})


def checked_later(doc: str) -> fields.Raw:
    """Takes any value. One that cannot be used draws a warning."""
    return fields.Raw(allow_none=True, metadata={"description": doc})


class BannerSchema(Schema):
    enabled = checked_later("`false` hides it.")
    title = checked_later("Text.")
    description = checked_later("Text.")
    image = checked_later("An http or https URL.")
    imageUrl = checked_later("Alias for `image`.")


class WidgetSchema(Schema):
    enabled = Flag()
    whitelistedDomains = Items(Text(1, 300), MOST_SITES)
    size = Object(WidgetSizeSchema, allow_none=True)
    button = Object(WidgetButtonSchema, allow_none=True)
    ctaButton = checked_later("Alias for `button`.")
    theme = checked_later("`light`, `dark` or `auto`.")
    font = checked_later("Font families, with commas between.")


class WidgetSettings(FreeForm):
    def __init__(self) -> None:
        doc = 'A `size` sent as a word, such as "dynamic", is stored as its `type`.'
        super().__init__(Object(WidgetSchema), allow_none=True, doc=doc)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> JsonText:
        if isinstance(value, dict) and isinstance(value.get("size"), str):
            value = value | {"size": {"type": value["size"]}}
        return super()._deserialize(value)


class MaskSchema(Schema):
    field = Text(1, 100, doc="`username`, `displayName`, `email` or a column.")
    display = Choice(("full", "partial"))


class KeptAsSent(PrizeSettings):
    """Settings that a response gives back under the name and in the shape they were sent."""

    widget = WidgetSettings()
    banner = FreeForm(Object(BannerSchema))
    translations = FreeForm(Object(TranslationsSchema), allow_none=True, largest=LARGEST_TRANSLATIONS)
    userInformationDisplay = FreeForm(Items(Object(MaskSchema), MOST_MASKS))
    leaderboardPageConfig = FreeForm(allow_none=True)
    enableLeaderboardReset = Flag()
    leaderboardResetFrequency = Choice(Frequency, allow_none=True)
    timeZoneName = ZoneName(allow_none=True, doc="An IANA zone. It wins over `timeZone`.")
    resetAnchor = Choice(Anchor, allow_none=True)
    resetInterval = Whole(1, LONGEST_INTERVAL, allow_none=True)
    graceMinutes = Whole(0, MOST_GRACE_MINUTES, allow_none=True)
    tieBreakField = Text(1, 100, pattern=METRIC, allow_none=True)
    tiePolicy = Choice(TiePolicy, allow_none=True)
    measures = Items(Object(MeasureSchema), MOST_MEASURES, allow_none=True)
    scoreFormula = FormulaText("The score, from the measures. It takes the place of `rankingField`.")
    qualifyWhen = FormulaText("What a member must meet to win a prize. It may also use `score`.")
    rankOrder = Choice(RankOrder, allow_none=True)
    rankZero = Flag(allow_none=True, doc="Whether a score of 0 is ranked. By default only with a formula.")
    scoreFormat = Object(ScoreFormatSchema, allow_none=True)
    entry = Object(EntryRulesSchema, allow_none=True)
    teams = Object(TeamRulesSchema, allow_none=True)
    divisions = Object(GroupRulesSchema, data_key="groups", attribute="groups", allow_none=True)


class LeaderboardEditSchema(KeptAsSent):
    read_only = ("_id", "communityID", "kind", "selected", "createdAt", "updatedAt", "endedAt")

    name = Text(1, 100)
    slug = Text(1, 100, pattern=SLUG)
    description = Text(0, 2_000, multiline=True)
    image = Text(0, 2_000, allow_none=True, doc="An http or https URL.")
    rankingField = Text(
        1, 100, pattern=METRIC, doc="`XP`, `Coins`, `Referrals`, a numerical field's key, or a measure."
    )
    displayedColumns = Items(ColumnOrName(), MOST_COLUMNS)
    startDate = Day()
    endDate = Day(allow_none=True)
    hasNoEndDate = Flag()
    timeZone = ZoneMinutes(doc="Minutes from UTC.")
    startTime = Object(TimeOfDaySchema)
    endTime = Object(TimeOfDaySchema)
    allowedTimeFilters = Items(Choice(TimeFilter), 20)
    allowedRolesToRank = groups()
    allowedUsersToRank = users()
    allowedTagsToRank = groups()
    allowedRolesToView = groups()
    allowedUsersToView = users()
    allowedTagsToView = groups()
    isEnabled = Flag()
    displayOrder = Whole(0, 2**53)
    topRankOnly = Flag()
    topRankLimit = Whole()
    onlyPositiveRanks = Flag()
    includeDummyUsers = Flag()
    isPreviewEnabled = Flag()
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
