"""Finding entries by their requests."""

from collections.abc import Mapping
from datetime import datetime

from bson import ObjectId

from app.boards.entries import BY_REQUEST, BY_REQUEST_TIME, HAS_REQUEST, Entry, EntryDocument
from app.storage.connection import Raw
from app.storage.documents import unpack


def oldest_requests(community: ObjectId | None = None) -> dict[ObjectId, datetime]:
    """By board, when its oldest was made. Without a community, of them all."""
    if community:
        oldest, index = {"$min": "$request.made_at"}, BY_REQUEST
        stages: list[Raw] = [{"$match": {"community": community} | HAS_REQUEST}]
    else:  # A job asks every second. With no $match, MongoDB reads one index key for each board.
        oldest, index = {"$first": "$request.made_at"}, BY_REQUEST_TIME
        stages = [{"$sort": {"board": 1, "request.made_at": 1}}]
    stages.append({"$group": {"_id": "$board", "made_at": oldest}})
    groups = EntryDocument.collection().aggregate(stages, hint=index)
    return {each["_id"]: each["made_at"] for each in groups}


def requests_before(community: ObjectId, board: ObjectId, instant: datetime, limit: int) -> list[Entry]:
    query = {"community": community, "board": board, "request.made_at": {"$lt": instant}}
    return _find(query | HAS_REQUEST, limit=limit)


def entry_with_request(community: ObjectId, request: ObjectId) -> Entry | None:
    return next(iter(_find({"community": community, "request._id": request} | HAS_REQUEST, limit=1)), None)


def count_requests(community: ObjectId, since: Mapping[ObjectId, datetime]) -> int:
    """`since` gives, for each board that is wanted, when its earliest may have been made."""
    if not since:
        return 0
    return EntryDocument.collection().count_documents(_since(community, since), hint=BY_REQUEST)


def list_requests(
    community: ObjectId, since: Mapping[ObjectId, datetime], offset: int, limit: int
) -> list[Entry]:
    """A page of those that `count_requests` counts, oldest first."""
    return _find(_since(community, since), offset, limit) if since else []


def places_asked_for(community: ObjectId, board: ObjectId, team: ObjectId) -> int:
    query = {"community": community, "board": board, "request.team": team} | HAS_REQUEST
    return EntryDocument.collection().count_documents(query, hint=BY_REQUEST)


def _since(community: ObjectId, since: Mapping[ObjectId, datetime]) -> Raw:
    boards = [{"board": board, "request.made_at": {"$gte": start}} for board, start in since.items()]
    return {"community": community, "$or": boards} | HAS_REQUEST


def _find(query: Raw, offset: int = 0, limit: int = 0) -> list[Entry]:
    order = [("request.made_at", 1), ("entrant", 1)]
    found = EntryDocument.collection().find(query, sort=order, skip=offset, limit=limit, hint=BY_REQUEST)
    return unpack(found.to_list(), list[Entry])
