"""Who may call a game-board route: a key that names an owner, and has the route's scope."""

from collections.abc import Callable

from flask import g, request

from app.actions.boards.games import owner_of
from app.communities.credentials import Caller, Permission
from app.http.callers import admit_caller, bearer_token
from app.http.guards import View, guard

TOKEN_HEADER = "X-TMC-Integration"
SCOPES = (Permission.LEADERBOARD_READ, Permission.LEADERBOARD_WRITE)


def requires(scope: Permission | None = None) -> Callable[[View], View]:
    def check() -> None:
        g.caller = admit_caller(request.headers.get(TOKEN_HEADER, "").strip() or bearer_token() or "")
        owner_of(caller().credential)
        if scope:
            caller().credential.require(scope)

    return guard(check, 401, 403, 429, **{"x-permission": f"`{scope}`" if scope else "any"})


def caller() -> Caller:
    current: Caller = g.caller
    return current
