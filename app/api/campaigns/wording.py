"""What the campaign API calls the engine's fields, and the sentences that its contract fixes."""

from functools import partial

from app.errors import Field, Message

CAMPAIGN_NAMES = {
    "name": "name",
    "slug": "slug",
    "rankingField": "metric",
    "isEnabled": "is_enabled",
    "hasNoEndDate": "has_no_end",
    "timeZone": "zone_minutes",
    "timeZoneName": "zone_name",
    "enableLeaderboardReset": "resets",
    "leaderboardResetFrequency": "frequency",
    "resetAnchor": "anchor",
    "resetInterval": "interval",
    "graceMinutes": "grace_minutes",
    "measures": "measures",
    "scoreFormula": "score_formula",
    "qualifyWhen": "qualify_when",
    "rankOrder": "rank_order",
    "rankZero": "rank_zero",
    "entry": "entry",
    "teams": "teams",
    "groups": "divisions",
    "tieBreakField": "tie_metric",
    "tiePolicy": "tie_policy",
    "onlyPositiveRanks": "only_positive",
    "enablePrizePool": "pays_prizes",
    "prizes": "prize_rows",
    "awards": "award_rows",
    "requirePrizeApproval": "requires_approval",
    "budget": "budget",
    "claimWithinMinutes": "claim_minutes",
    "unclaimedPrizes": "unclaimed",
    "holdWinnersSharing": "unique_fields",
}
DISPLAY_NAMES = {
    "description": "description",
    "image": "image",
    "allowedTimeFilters": "time_filters",
    "topRankOnly": "top_only",
    "topRankLimit": "top_limit",
    "includeDummyUsers": "includes_dummies",
    "isPreviewEnabled": "allows_preview",
    "banner": "banner",
    "widget": "widget",
    "leaderboardPageConfig": "page_config",
    "translations": "translations",
    "userInformationDisplay": "masks",
    "scoreFormat": "score_format",
}
_NAMES = {ours: theirs for theirs, ours in (CAMPAIGN_NAMES | DISPLAY_NAMES).items()} | {
    "board": "leaderboard",
    "start": "startDate and startTime",
    "end": "endDate and endTime",
    "last_day": "endDate",
    "columns": "displayedColumns",
    "ranked": "rankedUserRoles",
    "viewers": "viewPermissionUserRoles",
    "topics": "events",
    "division": "group",
    "team_prizes": "teamPrizes",
    "field_key": "field",
}
_SENTENCES = {
    "NAME_TAKEN": "Custom leaderboard name is already exists!",
    "SLUG_TAKEN": "Leaderboard slug already exists: {slug}",
    "NEVER_PAID": "With no end date and no reset, prizes are paid only if you call /end.",
    "NO_AUDIENCE": "{field} is required: put at least one entry in "
    "allowedRolesTo{verb}, allowedUsersTo{verb} or allowedTagsTo{verb}.",
}


def worded(message: Message) -> str:
    # The contract fixes this one sentence with the setting's older name.
    names = _NAMES | {"metric": "rankBy"} if message.code == "UNKNOWN_METRIC" else _NAMES
    return message.worded(partial(_name, names), _SENTENCES.get(message.code))


def _name(names: dict[str, str], field: Field) -> str:
    return str(Field(names.get(str(field[0]), field[0]), *field[1:]))
