"""Each setting once. The API's schemas, the staff form's inputs and the names in errors follow from it.

A row has the engine's name, the field that checks it, and its name in the API (`data_key`) if that differs.
Errors in the staff console call it by its `label`, and an item of a list by its `noun`.
Dates, times, audiences and columns have another shape on each surface, and are not here.
"""

from decimal import Decimal
from typing import Any

from marshmallow import ValidationError, fields

from app.boards.campaign import LONGEST_INTERVAL, MOST_GRACE_MINUTES, MOST_PERIODS_PASSED_OVER, SLUG, Campaign
from app.boards.display import LARGEST_TRANSLATIONS, MOST_MASKS, Display, TimeFilter
from app.http.campaign_settings.appearance import BannerSchema, MaskSchema, TranslationsSchema, WidgetSettings
from app.http.campaign_settings.entrants import EntryRulesSchema, GroupRulesSchema, TeamRulesSchema
from app.http.campaign_settings.objects import SettingsSchema
from app.http.campaign_settings.prizes import BudgetSchema, PrizePoolSchema, award_rows, prize_rows
from app.http.campaign_settings.scoring import FormulaText, MeasureSchema, ScoreFormatSchema
from app.http.campaign_settings.tie_breaks import TieBreakSchema
from app.http.fields import Choice, Flag, FreeForm, Items, Number, Object, Text, Whole, ZoneName
from app.rules.calendar import Anchor, Frequency
from app.rules.claims import LONGEST_CLAIM_MINUTES, MOST_UNIQUE_FIELDS, Unclaimed
from app.rules.measures import MOST_MEASURES
from app.rules.metrics import METRIC
from app.rules.prizes import TiePolicy
from app.rules.tie_breaks import MOST_TIE_BREAKS, RankOrder

FURTHEST_ZONE_MINUTES = 14 * 60


class ZoneMinutes(Number):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        minutes = Decimal(str(super()._deserialize(value)))
        if abs(minutes) > FURTHEST_ZONE_MINUTES:
            raise ValidationError(f"must be minutes from UTC, at most {FURTHEST_ZONE_MINUTES} either way.")
        return minutes


class CampaignSettings(SettingsSchema):
    struct = Campaign

    name = Text(1, 100)
    slug = Text(1, 100, pattern=SLUG)
    is_enabled = Flag(data_key="isEnabled")

    has_no_end = Flag(data_key="hasNoEndDate")
    zone_minutes = ZoneMinutes(data_key="timeZone", doc="Minutes from UTC.")
    zone_name = ZoneName(
        data_key="timeZoneName", allow_none=True, doc="An IANA zone. It wins over `timeZone`."
    )
    resets = Flag(data_key="enableLeaderboardReset")
    frequency = Choice(Frequency, data_key="leaderboardResetFrequency", allow_none=True)
    anchor = Choice(Anchor, data_key="resetAnchor", allow_none=True)
    interval = Whole(1, LONGEST_INTERVAL, data_key="resetInterval", allow_none=True)
    grace_minutes = Whole(0, MOST_GRACE_MINUTES, data_key="graceMinutes", allow_none=True)

    metric = Text(
        1,
        100,
        pattern=METRIC,
        data_key="rankingField",
        label="what is ranked",
        doc="`XP`, `Coins`, `Referrals`, a numerical field's key, or a measure.",
    )
    measures = Items(Object(MeasureSchema), MOST_MEASURES, allow_none=True, noun="measure")
    score_formula = FormulaText(
        "The score, from the measures. It takes the place of `rankingField`.",
        data_key="scoreFormula",
        label="the formula",
    )
    qualify_when = FormulaText(
        "What a member must meet to win a prize. It may also use `score`.",
        data_key="qualifyWhen",
        label="the condition",
    )
    disqualify_when = FormulaText(
        "What takes a member out of the ranking, and out of their team. It may also use `score`.",
        data_key="disqualifyWhen",
        label="the condition that disqualifies",
    )
    finish_at = Number(
        data_key="finishAt",
        allow_none=True,
        label="the target",
        doc="Those who reach this score come first, in the order in which they did.",
    )
    rank_order = Choice(RankOrder, data_key="rankOrder", allow_none=True)
    rank_zero = Flag(
        data_key="rankZero",
        allow_none=True,
        doc="Whether a score of 0 is ranked. By default only with a formula.",
    )
    only_positive = Flag(data_key="onlyPositiveRanks")
    tie_metric = Text(
        1, 100, pattern=METRIC, data_key="tieBreakField", allow_none=True, label="the tie-break"
    )
    tie_breaks = Items(
        Object(TieBreakSchema),
        MOST_TIE_BREAKS,
        data_key="tieBreaks",
        allow_none=True,
        noun="tie-break",
        doc="In turn. `tieBreakField` is a list of one, and either takes the other's place.",
    )
    tie_policy = Choice(TiePolicy, data_key="tiePolicy", allow_none=True)

    entry = Object(EntryRulesSchema, allow_none=True)
    teams = Object(TeamRulesSchema, allow_none=True)
    divisions = Object(GroupRulesSchema, data_key="groups", allow_none=True)

    pays_prizes = Flag(data_key="enablePrizePool")
    prize_rows = prize_rows(data_key="prizes", noun="prize")
    award_rows = award_rows(data_key="awards", allow_none=True, noun="award")
    one_prize_each = Flag(
        data_key="onePrizeEach", allow_none=True, doc="Nobody wins two of a period's place prizes and draws."
    )
    win_once_in = Whole(
        1,
        MOST_PERIODS_PASSED_OVER,
        data_key="winOnceIn",
        allow_none=True,
        label="passing over recent winners",
        doc="Whoever won a place prize or a draw in so many earlier periods is passed over.",
    )
    pool = Object(PrizePoolSchema, data_key="prizePool", allow_none=True, label="the prize pool")
    requires_approval = Flag(data_key="requirePrizeApproval", allow_none=True)
    budget = Object(BudgetSchema, allow_none=True, label="the budget")
    claim_minutes = Whole(
        1,
        LONGEST_CLAIM_MINUTES,
        data_key="claimWithinMinutes",
        allow_none=True,
        label="the time to claim",
        doc="From when a payout comes to await its claim.",
    )
    unclaimed = Choice(Unclaimed, data_key="unclaimedPrizes", allow_none=True, label="passing prizes down")
    unique_fields = Items(
        Text(1, 100),
        MOST_UNIQUE_FIELDS,
        data_key="holdWinnersSharing",
        allow_none=True,
        label="“Hold winners who share”",
        doc="Keys of user fields, and names of custom fields.",
    )


class DisplaySettings(SettingsSchema):
    struct = Display

    description = Text(0, 2_000, multiline=True)
    image = Text(0, 2_000, allow_none=True, doc="An http or https URL.")
    time_filters = Items(Choice(TimeFilter), 20, data_key="allowedTimeFilters")
    top_only = Flag(data_key="topRankOnly")
    top_limit = Whole(data_key="topRankLimit")
    includes_dummies = Flag(data_key="includeDummyUsers")
    allows_preview = Flag(data_key="isPreviewEnabled")
    score_format = Object(ScoreFormatSchema, data_key="scoreFormat", allow_none=True)
    score_description = Text(
        1,
        500,
        multiline=True,
        data_key="scoreDescription",
        allow_none=True,
        label="the score in words",
        doc="What members read in place of the formula.",
    )
    banner = FreeForm(Object(BannerSchema))
    widget = WidgetSettings()
    page_config = FreeForm(data_key="leaderboardPageConfig", allow_none=True)
    translations = FreeForm(Object(TranslationsSchema), allow_none=True, largest=LARGEST_TRANSLATIONS)
    masks = FreeForm(Items(Object(MaskSchema), MOST_MASKS), data_key="userInformationDisplay")


SETTINGS: dict[str, fields.Field[Any]] = CampaignSettings().fields | DisplaySettings().fields


def setting(*path: str | int) -> Any:
    """The field at a path such as an error gives, or None."""
    found: Any = None
    parts = SETTINGS
    for step in (each for each in path if isinstance(each, str)):
        found = parts.get(step) or next((each for each in parts.values() if each.data_key == step), None)
        parts = _parts_of(found)
    return found


def _parts_of(field: object) -> dict[str, fields.Field[Any]]:
    if isinstance(field, FreeForm):
        return _parts_of(field.shape)
    if isinstance(field, Items):
        return _parts_of(field.inner)
    return field.schema.fields if isinstance(field, Object) else {}
