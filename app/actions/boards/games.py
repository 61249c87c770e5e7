"""Declaring game boards. They belong to the owner that a key names, and no other owner can reach them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bson import ObjectId

from app.boards.board import Board, Kind
from app.boards.catalog import Catalog, catalog
from app.boards.game import Address, GameBoard
from app.communities.community import Change, change
from app.communities.credentials import Credential, Holder
from app.communities.nonces import UNSTAMPED, Stamp
from app.errors import ConflictError, ForbiddenError, NotFoundError
from app.journal.audit import Actor, audit, diff
from app.ledger.reading import count_events
from app.rules.exact_json import to_json
from app.rules.instants import EPOCH
from app.storage.clock import clock
from app.storage.lanes import lane_of, take_lane
from app.storage.transactions import transact

MOST_BOARDS = 2_000


@dataclass
class Defined:
    created: int = 0
    updated: int = 0
    refused: list[str] = field(default_factory=list)


def define_boards(key: Credential, definitions: Sequence[GameBoard], stamp: Stamp = UNSTAMPED) -> Defined:
    """Create those that are new and update those that differ. One that is refused fails no other."""
    owner = owner_of(key)

    def work(changing: Change) -> Defined:
        stamp.spend(key, changing.now)
        mine = {"community": key.community, "kind": Kind.GAME, "owner": owner, "is_deleted": False}
        room, defined = MOST_BOARDS - Board.how_many(**mine), Defined()
        for definition in definitions:
            board = Board.first(**mine, slug=definition.address.slug)
            try:
                if board is None:
                    if defined.created >= room:
                        raise ConflictError(f"an owner holds at most {MOST_BOARDS} boards.")
                    _create(changing, key.actor, owner, definition)
                    defined.created += 1
                elif GameBoard.of(board) != definition:
                    _update(changing, key.actor, board, definition)
                    defined.updated += 1
            except ConflictError as error:
                defined.refused.append(f"{definition.address.slug}: {error.detail}")
        return defined

    # Games declare their boards at every boot, which should not cost each process its caches.
    boards = catalog(key.community)
    if all(_is_declared(boards, owner, definition) for definition in definitions):
        transact(lambda: stamp.spend(key, clock.now()))
        return Defined()
    return change(key.community, work)


def owner_of(key: Credential) -> str:
    if key.holder is not Holder.KEY or not key.subject:
        raise ForbiddenError("Game boards need an API key that names an owner.")
    return key.subject


def find_game_board(boards: Catalog, owner: str, address: Address) -> Board:
    board = boards.by_slug(Kind.GAME, address.slug, owner)
    if board is None:
        raise NotFoundError(f"No board {address.slug} has been declared.", "LEADERBOARD_NOT_FOUND")
    return board


def _is_declared(boards: Catalog, owner: str, definition: GameBoard) -> bool:
    board = boards.by_slug(Kind.GAME, definition.address.slug, owner)
    return board is not None and GameBoard.of(board) == definition


def _create(changing: Change, actor: Actor, owner: str, definition: GameBoard) -> None:
    board_id, slug = ObjectId(), definition.address.slug
    board = Board.new(changing, definition.terms(board_id, changing.now), id=board_id, kind=Kind.GAME)
    board.owner, board.slug, board.name, board.details = owner, slug, definition.title, to_json(definition)
    board.publish(changing)
    audit(actor, "games.create", board.id, owner=owner, slug=slug, kind=definition.kind)


def _update(changing: Change, actor: Actor, board: Board, definition: GameBoard) -> None:
    if (kind := GameBoard.of(board).kind) is not definition.kind:
        # Holding the owner's lane keeps a first entry from slipping in under the old kind.
        take_lane(board.community, lane_of(board.owner))
        if count_events(board.community, board.metrics, EPOCH, at_most=1):
            raise ConflictError(f"it has entries, so its kind stays {kind}. Declare another key instead.")
    changes = diff(GameBoard.of(board), definition)
    board.adopt(definition.terms(board.id, board.created_at), changing.now)
    board.name, board.details, board.updated_at = definition.title, to_json(definition), changing.now
    board.publish(changing)
    audit(
        actor,
        "games.update",
        board.id,
        owner=board.owner,
        slug=board.slug,
        kind=definition.kind,
        changes=changes,
    )
