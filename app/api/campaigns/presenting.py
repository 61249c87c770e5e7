"""From boards to what `LeaderboardSchema` writes."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from flask import Response, after_this_request, request

from app.actions.viewing import Viewer
from app.api.campaigns.definitions import CAMPAIGN_NAMES, DISPLAY_NAMES, time_of_day
from app.boards.board import Board
from app.boards.campaign import Campaign
from app.communities.groups import Groups
from app.communities.members import Status, load_members
from app.rules.audience import Circle


def presented(viewer: Viewer, boards: Sequence[Board]) -> list[dict[str, Any]]:
    """A key gets each board as it is stored. Others get it in their language, without its lists of people."""
    campaigns = [(board, board.campaign) for board in boards if board.campaign]
    if not viewer.sees_all:
        after_this_request(_varied_by_language)
        return [_settings(board, campaign) | _translated(campaign) for board, campaign in campaigns]
    circles = [_circles(campaign) for _, campaign in campaigns]
    groups = Groups(viewer.community)
    listed = (each for by_name in circles for circle in by_name.values() for each in circle.members)
    members = load_members(viewer.community, listed)

    def expanded(circle: Circle) -> dict[str, object]:
        users = [members[each] for each in circle.members if members[each].status is not Status.DELETED]
        return {"users": users, "roles": groups.expand(circle.roles), "tags": groups.expand(circle.tags)}

    return [
        _settings(board, campaign) | {name: expanded(circle) for name, circle in by_name.items()}
        for (board, campaign), by_name in zip(campaigns, circles, strict=True)
    ]


def _settings(board: Board, campaign: Campaign) -> dict[str, Any]:
    display = campaign.display
    settings = {
        **{theirs: getattr(campaign, ours) for theirs, ours in CAMPAIGN_NAMES.items()},
        **{theirs: getattr(display, ours) for theirs, ours in DISPLAY_NAMES.items()},
        "_id": board.id,
        "communityID": board.community,
        "kind": "custom",
        "rankBy": campaign.metric,
        "displayedFields": display.visible_columns,
        "displayFieldsOrder": [column.name for column in display.columns],
        "timeFilters": display.time_filters,
        "performanceDisplay": {
            "showTop": {"enabled": display.top_only, "value": display.top_limit},
            "showPositive": {"enabled": campaign.only_positive},
            "showDummy": {"enabled": display.includes_dummies},
        },
        "duration": {
            "start": _midnight(campaign.first_day),
            "end": _midnight(campaign.last_day) if campaign.last_day else None,
            "noEndDate": campaign.has_no_end,
            "timeZone": campaign.zone_minutes,
            "startTime": time_of_day(campaign.start_time),
            "endTime": time_of_day(campaign.end_time),
        },
        "enabled": campaign.is_enabled,
        "previewEnabled": display.allows_preview,
        "selected": False,
        "displayOrder": board.position,
        "order": board.position,
        "endedAt": board.stop.at if board.stop and board.stop.grace_minutes is not None else None,
        "updatedAt": board.updated_at,
        "createdAt": board.created_at,
    }
    return {name: value for name, value in settings.items() if value is not None}


def _circles(campaign: Campaign) -> dict[str, Circle]:
    circles = {
        "rankedUserRoles": campaign.ranked,
        "viewPermissionUserRoles": campaign.viewers,
        "excludedFromRank": campaign.excluded_from_rank,
        "excludedFromPrizes": campaign.excluded_from_prizes,
    }
    return {name: circle for name, circle in circles.items() if circle is not None}


def _translated(campaign: Campaign) -> dict[str, str]:
    languages = [language for language, quality in request.accept_languages if quality > 0]
    texts = {subject: campaign.display.translated(subject, languages) for subject in ("name", "description")}
    return {subject: text for subject, text in texts.items() if text}


def _varied_by_language(response: Response) -> Response:
    response.vary.add("Accept-Language")
    return response


def _midnight(day: date) -> str:
    return f"{day.isoformat()}T00:00:00.000Z"
