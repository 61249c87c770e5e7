"""Who may call a route of the campaign API."""

from collections.abc import Callable, Mapping, Sequence

from flask import g, request

from app.api.campaigns.envelope import Routes, View
from app.boards.board import Board, Kind
from app.boards.catalog import Catalog, catalog, community_of
from app.communities.community import unknown_community
from app.communities.credentials import Caller, Credential, Holder, Permission
from app.communities.fields import UserField, user_fields
from app.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from app.http.caching import share_between_guests
from app.http.callers import admit_caller, admit_guest, bearer_token
from app.http.guards import guard
from app.journal.audit import Actor
from app.queries.viewers.permissions import Viewer
from app.results.periods import Period, find_period
from app.storage.clock import clock
from app.storage.documents import object_id
from app.storage.outages import is_outage

_COMMUNITY_OF_GUEST = {
    "in": "query",
    "name": "communityId",
    "description": "For a guest, unless the leaderboard is named by its `_id`.",
    "schema": {"type": "string"},
}


def requires(*permissions: Permission, or_member: bool = False) -> Callable[[View], View]:
    """A key with any of these permissions (any key, if none is named) or, if allowed, a member token."""

    def check() -> None:
        g.viewer = _key_or_member(bearer_token(), permissions, or_member)

    return _guard(check, _needs(permissions, or_member))


def for_members(view: View) -> View:
    """A member token, and no key."""

    def check() -> None:
        caller = _identify(bearer_token())
        if caller.credential.holder is not Holder.MEMBER:
            raise ForbiddenError("This needs a member token, from POST /v1/users/{user}/tokens.")
        g.viewer = Viewer.holding(caller)

    return _guard(check, "a member token")(view)


def readable(view: View) -> View:
    """A key with `leaderboard`, a member token, or a guest where the board allows one."""
    permissions = (Permission.LEADERBOARD,)

    def check() -> None:
        if token := bearer_token():
            g.viewer = _key_or_member(token, permissions, or_member=True)
        else:
            g.viewer = _guest((request.view_args or {}).get("id"))
            share_between_guests()

    # A list that is given to `doc` replaces the one from the view's query schema, so it must repeat that.
    declared = getattr(view, "_apidoc", {}).get("arguments", {}).get("parameters", [])
    describe = Routes.doc(security=[{"bearer": []}, {}], parameters=[*declared, _COMMUNITY_OF_GUEST])
    return describe(_guard(check, _needs(permissions, or_member=True))(view))


def credential() -> Credential:
    caller: Caller = g.caller
    return caller.credential


def actor() -> Actor:
    return credential().actor


def viewer() -> Viewer:
    current: Viewer = g.viewer
    return current


def boards() -> Catalog:
    reader = viewer()
    return catalog(reader.community, reader.state.version if reader.state else None)


def community_fields(community: str | None = None) -> Mapping[str, UserField]:
    """A `community` in the path must be the key's own."""
    if community not in (None, str(viewer().community)):
        raise unknown_community(community)
    return user_fields(viewer().community, g.caller.version)


def visible_board(reference: str, or_deleted: bool = False) -> Board:
    """`or_deleted` is for routes about history, which a key also reads of a run board, by its id."""
    identifier = object_id(reference) if or_deleted and viewer().sees_all else None
    if identifier and (board := boards().get(identifier)) and board.kind is Kind.RUN:
        return board
    return viewer().board(boards(), reference, or_deleted)


def visible_period(board_reference: str, reference: str) -> tuple[Board, Period]:
    board = visible_board(board_reference, or_deleted=True)
    return board, find_period(board, reference, clock.now())


def _guard(check: Callable[[], None], needs: str) -> Callable[[View], View]:
    return guard(check, 401, 403, 429, **{"x-permission": needs})


def _needs(permissions: Sequence[Permission], or_member: bool) -> str:
    needs = " or ".join(f"`{each}`" for each in permissions) or "any"
    return f"{needs}, or a member token" if or_member else needs


def _key_or_member(token: str | None, permissions: Sequence[Permission], or_member: bool) -> Viewer:
    caller = _identify(token)
    held = caller.credential
    if held.holder is Holder.MEMBER and or_member:
        return Viewer.holding(caller)
    if held.holder is not Holder.KEY or (permissions and not set(permissions) & set(held.permissions)):
        needed = f" with the permission {' or '.join(permissions)}" if permissions else ""
        raise ForbiddenError(f"This needs an API key{needed}.")
    return Viewer.of_key(caller)


def _identify(token: str | None) -> Caller:
    if token is None:
        raise _key_required()
    try:
        g.caller = caller = admit_caller(token)
    except Exception as error:
        if not is_outage(error):
            raise
        detail = "The key could not be checked just now, and nothing was changed. Retry with backoff."
        raise UnauthenticatedError(detail, "AUTH_API_KEY_VALIDATION_FAILED") from None
    return caller


def _guest(board: str | None) -> Viewer:
    """Whatever a guest may not read answers as if no key had been sent, which is so."""
    community = object_id(request.args.get("communityId", ""))
    board_id = object_id(board or "")
    if community is None and board_id is None:
        raise _key_required()
    admit_guest()
    community = community or community_of(board_id)
    guest = Viewer.guest(community) if community else None
    if guest is None or not guest.is_welcome_guest:
        raise _key_required()
    try:
        if board:
            guest.board(catalog(guest.community), board)
    except NotFoundError:
        raise _key_required() from None
    return guest


def _key_required() -> UnauthenticatedError:
    return UnauthenticatedError("Send the header Authorization: Bearer <API_KEY>.", "AUTH_API_KEY_REQUIRED")
