"""Who the player is. Only their token says."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import g

from app.api.campaigns.envelope import View
from app.api.runs.errors import RefusalSchema
from app.boards.catalog import Catalog, catalog
from app.communities.credentials import Holder
from app.communities.members import Member
from app.errors import ForbiddenError, UnauthenticatedError
from app.http.callers import admit_caller, bearer_token
from app.http.parsing import Routes
from app.queries.viewers.permissions import token_member

_REFUSALS: dict[int | str, str] = {
    400: "The body is not a JSON object, or the query is wrong.",
    401: "The token is missing, unknown or expired.",
    403: "The credential is not a member token, or its member is suspended.",
    429: "Too many requests or runs; `Retry-After` says when to send it again.",
    "default": "Any other refusal.",
}


def for_players(refusals: dict[int, str] | None = None) -> Callable[[View], View]:
    """`refusals` describes those that are particular to the route."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(*arguments: Any, **keywords: Any) -> Any:
            _identify()
            return view(*arguments, **keywords)

        responses = {
            status: {"description": text, "content": {"application/json": {"schema": RefusalSchema}}}
            for status, text in (*_REFUSALS.items(), *(refusals or {}).items())
        }
        described: View = Routes.doc(responses=responses, **{"x-permission": "a member token"})(guarded)
        return described

    return decorate


def player() -> Member:
    member: Member = g.player
    return member


def boards() -> Catalog:
    return catalog(player().community, g.caller.version)


def _identify() -> None:
    token = bearer_token()
    if token is None:
        raise UnauthenticatedError("Send the header Authorization: Bearer <token>.", "AUTH_API_KEY_REQUIRED")
    g.caller = admit_caller(token)
    if g.caller.credential.holder is not Holder.MEMBER:
        raise ForbiddenError("This needs a member token, from POST /v1/users/{user}/tokens.")
    g.player = token_member(g.caller)
