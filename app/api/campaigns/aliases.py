"""Many settings of a leaderboard have an older name. This is the one place that knows both."""

from collections.abc import Mapping
from typing import Any

ALIASES = {
    "image": "leaderImage",
    "rankingField": "rankBy",
    "allowedTimeFilters": "timeFilters",
    "startDate": "duration.start",
    "endDate": "duration.end",
    "hasNoEndDate": "duration.noEndDate",
    "timeZone": "duration.timeZone",
    "startTime": "duration.startTime",
    "endTime": "duration.endTime",
    "allowedUsersToRank": "rankedUserRoles.users",
    "allowedRolesToRank": "rankedUserRoles.roles",
    "allowedTagsToRank": "rankedUserRoles.tags",
    "allowedUsersToView": "viewPermissionUserRoles.users",
    "allowedRolesToView": "viewPermissionUserRoles.roles",
    "allowedTagsToView": "viewPermissionUserRoles.tags",
    "topRankOnly": "performanceDisplay.showTop.enabled",
    "topRankLimit": "performanceDisplay.showTop.value",
    "onlyPositiveRanks": "performanceDisplay.showPositive.enabled",
    "includeDummyUsers": "performanceDisplay.showDummy.enabled",
    "isEnabled": "enabled",
    "isPreviewEnabled": "previewEnabled",
    "displayOrder": "order",
}
ALIASES_THAT_WIN = {"order"}

_ABSENT = object()


def normalized(body: Mapping[str, Any]) -> dict[str, Any]:
    """The body with every setting under its present name."""
    old_names = {alias.partition(".")[0] for alias in ALIASES.values()}
    settings = {name: value for name, value in body.items() if name not in old_names}
    for name, alias in ALIASES.items():
        value: Any = body
        for step in alias.split("."):
            value = value.get(step, _ABSENT) if isinstance(value, Mapping) else _ABSENT
        if value is not _ABSENT and (name not in settings or alias in ALIASES_THAT_WIN):
            settings[name] = value
    return settings
