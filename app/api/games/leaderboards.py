"""Declaring boards, filing entries and reading them back."""

from collections.abc import Iterator

from marshmallow import ValidationError
from msgspec import structs

from app.actions.boards.games import Defined, define_boards, find_game_board, owner_of
from app.actions.scores.games import Filing, GameScore, file_entries, read_entries
from app.api.games import replies, requests
from app.api.games.access import caller, requires
from app.boards.board import Kind
from app.boards.catalog import catalog
from app.boards.game import Address, GameBoard
from app.communities.credentials import Permission
from app.communities.nonces import Stamp
from app.http.guards import refuses
from app.http.parsing import MalformedError
from app.http.warnings import Routes, warn
from app.standings.ranking import Row
from app.storage.clock import clock

routes = Routes("Game boards", __name__, url_prefix="/api/integration/v1/leaderboard")


@routes.post("/define")
@requires(Permission.LEADERBOARD_WRITE)
@routes.arguments(requests.DefineSchema, as_kwargs=True)
@routes.response(200, replies.DefinedSchema)
def define(boards: list[GameBoard], stamp: Stamp) -> Defined:
    """Declare boards

    Send the whole table at every boot: only the boards that differ are changed.
    """
    return define_boards(caller().credential, boards, stamp)


@routes.post("/submit")
@requires(Permission.LEADERBOARD_WRITE)
@routes.arguments(requests.SubmitSchema, as_kwargs=True)
@routes.response(200, replies.FiledSchema)
def submit(entries: list[GameScore | ValidationError], overwrite: bool, stamp: Stamp) -> dict[str, object]:
    """File entries

    Only an improvement is written, unless `overwrite` is set.
    """
    readable = [each for each in entries if isinstance(each, GameScore)]
    filings = iter(file_entries(caller().credential, readable, overwrite, stamp))
    results = [next(filings) if isinstance(each, GameScore) else MalformedError(each) for each in entries]
    warn(_mistaken_kinds(readable))
    improved, unchanged = results.count(Filing.IMPROVED), results.count(Filing.UNCHANGED)
    refused = [
        f"entries[{index}]: {each.detail}"
        for index, each in enumerate(results)
        if not isinstance(each, Filing)
    ]
    return {
        "accepted": improved + unchanged,
        "improved": improved,
        "unchanged": unchanged,
        "refused": refused,
    }


@routes.get("/board")
@requires(Permission.LEADERBOARD_READ)
@refuses(404)
@routes.arguments(requests.BoardQuery, location="query", as_kwargs=True)
@routes.response(200, replies.BoardPageSchema)
def read_board(
    board: str,
    offset: int,
    limit: int,
    ts: int | None = None,
    scope: dict[str, str] | None = None,
    player: str | None = None,
) -> dict[str, object]:
    """A page of a board, and one player's own row"""
    Stamp(ts).check_time(clock.now())
    key, state = caller()
    address = Address.of(board, scope or {})
    found = find_game_board(catalog(key.community, state.version), owner_of(key), address)
    page, own = read_entries(found, offset, limit, player)
    return {
        "board": structs.asdict(GameBoard.of(found)) | structs.asdict(address) | {"entries": page.total},
        "rows": map(_row, page.rows),
        "own": own and _row(own),
    }


def _mistaken_kinds(entries: list[GameScore]) -> Iterator[str]:
    key, state = caller()
    for entry in entries:
        slug = entry.address.slug
        board = entry.kind and catalog(key.community, state.version).by_slug(Kind.GAME, slug, owner_of(key))
        if board and (kind := GameBoard.of(board).kind) is not entry.kind:
            yield f"kind {entry.kind} was ignored: {slug} is declared as {kind}."


def _row(row: Row) -> dict[str, object]:
    payload = row.score.payload or {}
    return {
        "rank": row.rank,
        "player": row.entrant,
        "name": payload.get("name", ""),
        "value": row.score.value,
        "setAt": payload["set_at"],
        "meta": payload.get("meta"),
    }
