"""CORS: a page on a site that its community lists may call `/v1` for a member or a guest.

A key's replies are never shared, because a key in a web page is a key that everyone has.
"""

from functools import lru_cache

from bson import ObjectId
from flask import Response, g, request

from app.boards.catalog import community_of
from app.communities.community import Community
from app.communities.credentials import Holder, named_in
from app.communities.state import current_state
from app.http import warnings
from app.http.callers import bearer_token
from app.storage.documents import object_id
from app.storage.outages import is_outage, prompt_in_outage

_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, If-None-Match",
    "Access-Control-Max-Age": "7200",
}
_REPLY = {"Access-Control-Expose-Headers": f"Date, ETag, Retry-After, {warnings.HEADER}"}


def share_with_listed_sites(response: Response) -> Response:
    """Failures too, so that a page can tell an expired token from a broken network."""
    if not request.path.startswith("/v1/"):
        return response
    response.vary.add("Origin")
    try:
        if (origin := request.headers.get("Origin")) and _is_listed(origin):
            response.headers["Access-Control-Allow-Origin"] = origin
            response.headers.update(_PREFLIGHT if request.method == "OPTIONS" else _REPLY)
    except Exception as error:
        if not is_outage(error):
            raise
    return response


@prompt_in_outage
def _is_listed(origin: str) -> bool:
    if request.method == "OPTIONS":
        # A preflight carries no token, and so names no community. The request that follows does.
        return Community.exists(__raw__={"allowed_origins": origin})
    if (community := _community()) is None:
        return False
    state = g.caller.state if "caller" in g else current_state(community)
    return origin in _origins(community, state.version if state else None)


def _community() -> ObjectId | None:
    if token := bearer_token():
        holder, community = named_in(token)
        return community if holder == Holder.MEMBER else None
    community = object_id(request.args.get("communityId", ""))
    if community is None and (board := object_id((request.view_args or {}).get("id", ""))):
        community = community_of(board)
    return community


@lru_cache(maxsize=1_024)
def _origins(community: ObjectId, _version: int | None) -> tuple[str, ...]:
    found = Community.first(id=community)
    return found.allowed_origins if found else ()
