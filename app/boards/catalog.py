"""Each process's copy of a community's boards, brought up to date when the version has moved."""

import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable

from bson import ObjectId
from cachetools import LRUCache

from app.boards.board import BEFORE_ANY_PERIOD, Board, Kind
from app.communities.community import read_version
from app.errors import NotFoundError, UnavailableError
from app.storage.documents import object_id
from app.storage.transactions import PATIENCE_SECONDS, detached


class Catalog:
    """Its boards are shared between threads: to change one, load it afresh inside a `change`."""

    def __init__(self, community: ObjectId, version: int, boards: Iterable["_Cached"] = ()) -> None:
        self.community, self.version = community, version
        self._entries: dict[ObjectId, _Cached] = {}
        self._retired: dict[ObjectId, _Cached] = {}
        """Deleted boards with nothing left to close."""
        self._retired_by_metric: defaultdict[str, list[Board]] = defaultdict(list)
        for entry in boards:
            if entry.is_active:
                self._entries[entry.id] = entry
            elif entry.board.frozen_until > BEFORE_ANY_PERIOD:
                self._retired[entry.id] = entry
                for metric in entry.metrics:
                    self._retired_by_metric[metric].append(entry.board)
        self._by_slug: dict[tuple[Kind, str, str], Board] = {}
        self._by_former_slug: dict[str, Board] = {}
        self._by_metric: defaultdict[str, list[Board]] = defaultdict(list)
        for entry in self._entries.values():
            if entry.key:
                self._by_slug[entry.key] = entry.board
                for slug in entry.former_slugs:
                    rival = self._by_former_slug.get(slug, entry.board)
                    self._by_former_slug[slug] = max(rival, entry.board, key=lambda board: board.id)
            for metric in entry.metrics:
                self._by_metric[metric].append(entry.board)

    def get(self, board: ObjectId) -> Board | None:
        """Includes a deleted board until its last period has closed."""
        entry = self._entries.get(board)
        return entry.board if entry else None

    def by_slug(self, kind: Kind, slug: str, owner: str = "") -> Board | None:
        return self._by_slug.get((kind, owner, slug))

    def linked_as(self, slug: str) -> Board | None:
        """The campaign that has this slug, or else the newest that once had it."""
        return self.by_slug(Kind.CAMPAIGN, slug) or self._by_former_slug.get(slug)

    def boards(self, kind: Kind | None = None) -> list[Board]:
        return [board for key, board in self._by_slug.items() if kind in (None, key[0])]

    def fed_by(self, metric: str) -> list[Board]:
        return self._by_metric.get(metric, [])

    def ever_fed_by(self, metrics: Collection[str]) -> list[Board]:
        """With the deleted boards, whose closed periods remain."""
        fed = (board for metric in metrics for board in (*self.once_fed_by(metric), *self.fed_by(metric)))
        return list({board.id: board for board in fed}.values())

    def once_fed_by(self, metric: str) -> list[Board]:
        return self._retired_by_metric.get(metric, [])

    @property
    def metrics(self) -> list[str]:
        return list(self._by_metric)

    def campaign(self, reference: str, or_deleted: bool = False) -> Board:
        """By id or slug. Only its id finds a deleted one."""
        identifier = object_id(reference)
        board = (self.get(identifier) if identifier else None) or self.by_slug(Kind.CAMPAIGN, reference)
        if board is None and identifier and or_deleted:
            board = Board.first(community=self.community, id=identifier)
        if board is None or board.kind is not Kind.CAMPAIGN or (board.is_deleted and not or_deleted):
            raise unknown_board(reference)
        return board

    def updated(self, version: int, changed: list[Board]) -> "Catalog":
        entries = self._retired | self._entries | {board.id: _Cached(board) for board in changed}
        return Catalog(self.community, version, entries.values())


class _Cached:
    """What the catalog looks a board up by, worked out once for each version of it."""

    def __init__(self, board: Board) -> None:
        self.id, self.board, self.metrics = board.id, board, board.fed_by
        self.key = None if board.is_deleted else (board.kind, board.owner, board.slug)
        self.former_slugs = board.former_slugs or ()
        self.is_active = not board.is_deleted or board.close_at is not None


_catalogs: LRUCache[ObjectId, Catalog] = LRUCache(maxsize=1_000)
_lock = threading.Lock()


def catalog(community: ObjectId, version: int | None = None) -> Catalog:
    """The boards as of `version` or later. Without one, it is read, in the caller's transaction if any."""
    wanted = (read_version(community) or 0) if version is None else version
    with _lock:
        cached = _catalogs.get(community) or Catalog(community, -1)
    deadline = time.monotonic() + PATIENCE_SECONDS
    # A transaction can see a version a moment before a majority has it, and so before it is safe to cache.
    while cached.version < wanted:
        if time.monotonic() > deadline:
            raise UnavailableError("The database has yet to confirm a change. Try again shortly.")
        with detached():
            latest = read_version(community) or 0
            changed = list(Board.each(community=community, version__gt=cached.version))
        cached = cached.updated(latest, changed)
        with _lock:
            _catalogs[community] = cached
    return cached


def unknown_board(reference: str) -> NotFoundError:
    return NotFoundError(f"No leaderboard has the id or slug {reference}.", "LEADERBOARD_NOT_FOUND")


def community_of(board: ObjectId | None) -> ObjectId | None:
    found = Board.collection().find_one({"_id": board}, ["community"])
    return found["community"] if found else None
