"""From boards to what `LeaderboardSchema` writes."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from flask import Response, after_this_request, request
from msgspec import structs

from app.api.campaigns.definitions import time_of_day
from app.api.campaigns.wording import CAMPAIGN_NAMES, DISPLAY_NAMES
from app.boards.board import Board
from app.boards.campaign import Campaign
from app.communities.member_groups import MemberGroups
from app.communities.members import Status, load_members
from app.queries.viewers.permissions import Viewer
from app.rules.audience import MemberSet


def presented(viewer: Viewer, boards: Sequence[Board]) -> list[dict[str, Any]]:
    """A key gets each board as stored. Others get it in their language, without its people and budget."""
    campaigns = [(board, board.definition) for board in boards]
    if not viewer.sees_all:
        after_this_request(_varied_by_language)
        return [
            _settings(board, structs.replace(campaign, budget=None)) | _translated(campaign)
            for board, campaign in campaigns
        ]
    member_sets = [_member_sets(campaign) for _, campaign in campaigns]
    groups = MemberGroups(viewer.community)
    listed = (
        each for by_name in member_sets for member_set in by_name.values() for each in member_set.members
    )
    members = load_members(viewer.community, listed)

    def expanded(member_set: MemberSet) -> dict[str, object]:
        users = [members[each] for each in member_set.members if members[each].status is not Status.DELETED]
        return {
            "users": users,
            "roles": groups.expand(member_set.roles),
            "tags": groups.expand(member_set.tags),
        }

    return [
        _settings(board, campaign) | {name: expanded(member_set) for name, member_set in by_name.items()}
        for (board, campaign), by_name in zip(campaigns, member_sets, strict=True)
    ]


def _settings(board: Board, campaign: Campaign) -> dict[str, Any]:
    display = campaign.display
    settings = {
        **{theirs: getattr(campaign, ours) for theirs, ours in CAMPAIGN_NAMES.items()},
        **{theirs: getattr(display, ours) for theirs, ours in DISPLAY_NAMES.items()},
        "_id": board.id,
        "communityID": board.community,
        "kind": "custom",
        "rankBy": campaign.metric or None,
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


def _member_sets(campaign: Campaign) -> dict[str, MemberSet]:
    member_sets = {
        "rankedUserRoles": campaign.ranked,
        "viewPermissionUserRoles": campaign.viewers,
        "excludedFromRank": campaign.excluded_from_rank,
        "excludedFromPrizes": campaign.excluded_from_prizes,
    }
    return {name: member_set for name, member_set in member_sets.items() if member_set is not None}


def _translated(campaign: Campaign) -> dict[str, str]:
    languages = [language for language, quality in request.accept_languages if quality > 0]
    texts = {subject: campaign.display.translated(subject, languages) for subject in ("name", "description")}
    return {subject: text for subject, text in texts.items() if text}


def _varied_by_language(response: Response) -> Response:
    response.vary.add("Accept-Language")
    return response


def _midnight(day: date) -> str:
    return f"{day.isoformat()}T00:00:00.000Z"
