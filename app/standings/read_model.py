"""The rows that people keep looking at, held in memory and kept current as scores arrive.

Each lane's tally lists its latest steps: the keys that came and went. A step among a window's rows drops that
window, and a step above them in the same bucket shifts it. Any other step shows in the sizes of the buckets.
"""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import Cache, LRUCache
from msgspec import structs

from app.boards.board import Board
from app.communities.state import State
from app.rules.order import sort_key, tie_bounds
from app.standings.buckets import bucket_of
from app.standings.divisions import live_ranking
from app.standings.live_ranking import Group, LiveRanking, Wanted
from app.standings.positions import Positions
from app.standings.ranking import Page, Ranking, Row
from app.standings.rows import AFTER_ANY_KEY
from app.storage.coalescing import Coalescer
from app.storage.transactions import snapshot

TABLES_KEPT, ROWS_KEPT = 200, 200_000


class ReadModel(NamedTuple):
    """A live ranking's `Memory`, for one request."""

    state: State
    board_version: int

    def windows(self, ranking: LiveRanking, wanted: Sequence[Wanted]) -> list[Page]:
        key = ranking.table.id, ranking.prefix, self.board_version
        with _lock:
            model = _models.get(key) or _models.setdefault(key, _Model(ranking))
        if pages := model.pages(self.state.lanes, wanted):
            return pages
        pages = _trips(model, (self.state.lanes, wanted))
        with _lock:
            # Past the LRU, which would count each look as a use.
            while sum(Cache.__getitem__(_models, key).rows for key in _models) > ROWS_KEPT:
                _models.popitem()
        return pages


def from_memory(ranking: Ranking, board: Board, state: State) -> Ranking:
    """An archive needs no keeping current."""
    is_live = isinstance(ranking, LiveRanking)
    return live_ranking(ranking.table, ReadModel(state, board.version)) if is_live else ranking


@dataclass(slots=True, eq=False)
class _Window:
    rows: list[Row]
    low: str
    high: str
    """Only a step between these two changes the rows."""
    buckets: range
    bucket: int
    offset: int
    """Its first row lies this many rows into that bucket."""


Lanes = tuple[int, ...]


class _Model:
    """The windows of one table, or of one fixed division. Only the thread that leads a trip changes it."""

    def __init__(self, ranking: LiveRanking) -> None:
        self._ranking, self._terms, self._lock = ranking, ranking.table.terms, threading.Lock()
        self._start, self._end = ranking.prefix, ranking.prefix + AFTER_ANY_KEY
        """Its keys lie between these."""
        self._lanes: Lanes = ()
        self._seen: dict[object, int] = {}
        self._windows: dict[Wanted, _Window] = {}
        self._by_bucket: defaultdict[int, set[Wanted]] = defaultdict(set)
        self._last_winning: str | None = None
        """The key of the last row that takes a place with a prize."""
        self._positions: Positions
        self.rows = 0

    def pages(self, lanes: Lanes, wanted: Sequence[Wanted]) -> list[Page] | None:
        with self._lock:
            is_current = self._lanes and all(
                ours >= theirs for ours, theirs in zip(self._lanes, lanes, strict=True)
            )
            pages = [page for each in wanted if is_current and (page := self._page(each))]
        return pages if len(pages) == len(wanted) else None

    def serve(self, requests: Sequence[tuple[Lanes, Sequence[Wanted]]]) -> list[list[Page]]:
        with snapshot():
            positions = self._ranking.positions()
            with self._lock:
                self._follow(positions)
                self._lanes = tuple(map(max, zip(*(lanes for lanes, _ in requests), strict=True)))
            if self._last_winning is None:
                self._last_winning = self._find_last_winning(positions)
            with self._lock:
                pages = {each: self._page(each) for _, wanted in requests for each in wanted}
            missing = [wanted for wanted, page in pages.items() if page is None]
            read = (
                dict(zip(missing, self._ranking.windows(missing, positions), strict=True)) if missing else {}
            )
        with self._lock:
            for wanted, page in read.items():
                self._keep(wanted, page)
        return [[pages[each] or read[each] for each in wanted] for _, wanted in requests]

    def _page(self, wanted: Wanted) -> Page | None:
        if (window := self._windows.get(wanted)) is None:
            return Page([], self._positions.total) if wanted == range(0) else None
        if isinstance(wanted, Group):
            return Page(window.rows, len(window.rows))
        shift = self._positions.start_of(window.bucket) + window.offset - window.rows[0].position
        if shift:
            window.rows = [
                structs.replace(row, position=row.position + shift, rank=row.rank + shift)
                for row in window.rows
            ]
        return (
            Page(window.rows, self._positions.total)
            if window.low == self._start or self._is_past_the_prizes(window.low)
            else None
        )

    def _keep(self, wanted: Wanted, page: Page) -> None:
        rows, cuts = page.rows, self._positions.cut_keys
        if wanted in self._windows:
            self._drop(wanted)
        if not rows:
            return
        low, high = self._bounds(wanted, page)
        bucket = bucket_of(cuts, self._key_of(rows[0]))
        buckets = range(bucket_of(cuts, low), bucket_of(cuts, high) + 1)
        self._windows[wanted] = _Window(
            rows, low, high, buckets, bucket, rows[0].position - self._positions.start_of(bucket)
        )
        self.rows += len(rows) + len(buckets) // 10
        for each in buckets:
            self._by_bucket[each].add(wanted)

    def _bounds(self, wanted: Wanted, page: Page) -> tuple[str, str]:
        """The keys between which a step changes the rows."""
        if isinstance(wanted, Group):
            return wanted.code, wanted.code + AFTER_ANY_KEY
        first, last, rule = page.rows[0], page.rows[-1], self._terms.rule
        low = self._start + tie_bounds(rule, first.score)[0] if rule.joint_ranks else self._key_of(first)
        high = self._key_of(last)
        if not self._is_past_the_prizes(low):
            # What a row wins depends on all who are ahead of it, or tied with it.
            low, high = (
                self._start,
                self._start + tie_bounds(rule, last.score)[1] if rule.joint_ranks else high,
            )
        if isinstance(wanted, range) or first.position == 0:
            low = self._start
        return low, self._end if last.position == page.total - 1 else high

    def _key_of(self, row: Row) -> str:
        return f"{row.division or ''}{sort_key(self._terms.rule, row.entrant, row.score)}"

    def _drop(self, wanted: Wanted) -> None:
        window = self._windows.pop(wanted)
        self.rows -= len(window.rows) + len(window.buckets) // 10
        for each in window.buckets:
            self._by_bucket[each].discard(wanted)

    def _follow(self, positions: Positions) -> None:
        steps = self._steps_to(positions)
        self._positions = positions
        if steps is None:
            self._last_winning = None
            for wanted in list(self._windows):
                self._drop(wanted)
        for key, step in steps or ():
            if self._start <= key <= (self._last_winning or ""):
                self._last_winning = None
            bucket = bucket_of(positions.cut_keys, key)
            for wanted in list(self._by_bucket.get(bucket, ())):
                if (window := self._windows[wanted]).low <= key <= window.high:
                    self._drop(wanted)
                elif key < window.low and bucket == window.bucket:
                    window.offset += step

    def _steps_to(self, positions: Positions) -> list[tuple[str, int]] | None:
        """None if the table has been cut anew, or more has happened than its tallies list."""
        tallies = {each["_id"]: each for each in positions.tallies if each["cuts"] == positions.cuts}
        seen, self._seen = self._seen, {name: each.get("changes", 0) for name, each in tallies.items()}
        steps: list[tuple[str, int]] = []
        for name, tally in tallies.items():
            latest, unseen = tally.get("latest", []), self._seen[name] - seen.get(name, 0)
            if not 0 <= unseen <= len(latest):
                return None
            steps += latest[len(latest) - unseen :]
        return steps if seen.keys() <= tallies.keys() else None

    def _is_past_the_prizes(self, key: str) -> bool:
        return self._last_winning is not None and key > self._last_winning

    def _find_last_winning(self, positions: Positions) -> str:
        places = self._terms.prizes.last_place
        if not places:
            return ""
        if self._terms.passes_prizes_down:
            return positions.key_of_eligible(places - 1) or self._end
        return positions.key_after(self._start, self._end, places - 1) or self._end


_models: LRUCache[object, _Model] = LRUCache(TABLES_KEPT)
_lock = threading.Lock()
_trips: Coalescer[_Model, tuple[Lanes, Sequence[Wanted]], list[Page]] = Coalescer(_Model.serve)
