"""What the campaign API calls the engine's fields, and the sentences that its contract fixes."""

from functools import partial

from app.errors import Field, Message
from app.http.campaign_settings.table import CampaignSettings, DisplaySettings

CAMPAIGN_NAMES, DISPLAY_NAMES = (
    {field.data_key or name: name for name, field in table.fields.items()}
    for table in (CampaignSettings(), DisplaySettings())
)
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
