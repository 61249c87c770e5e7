"""How many rows an event writes, known before it is routed. Transactions are sized by it."""

import threading
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime

from cachetools import LRUCache, cached

from app.boards.catalog import Catalog
from app.rules.calendar import Span
from app.rules.instants import EPOCH
from app.standings.tables import live_tables

Edges = tuple[list[datetime], list[datetime]]
"""The starts and the ends of some spans, each in order."""


def rows_written(boards: Catalog, metric: str, occurred_at: datetime, now: datetime) -> int:
    """At most: the event itself, a row in each table that it falls in, and a mark for each closed period."""
    starts, ends = _edges(boards, metric, now.replace(second=0, microsecond=0))
    return 1 + bisect_right(starts, occurred_at) - bisect_right(ends, occurred_at)


@cached(
    LRUCache(maxsize=1_000_000, getsizeof=lambda edges: min(len(edges[0]) + 100, 1_000_000)),
    key=lambda boards, metric, minute: (boards.community, boards.version, metric, minute),
    lock=threading.Lock(),
)
def _edges(boards: Catalog, metric: str, minute: datetime) -> Edges:
    spans = list(_spans(boards, metric, minute))
    return sorted(span.start for span in spans), sorted(span.end for span in spans)


def _spans(boards: Catalog, metric: str, now: datetime) -> Iterator[Span]:
    for board in boards.fed_by(metric):
        for table in live_tables(board, now):
            if metric in table.terms.metrics:
                yield Span(EPOCH, table.span.end) if metric in table.terms.scoring.looks_back else table.span
        if (bounds := board.timeline.bounds()) and bounds.start < board.frozen_until:
            yield Span(bounds.start, board.frozen_until)
