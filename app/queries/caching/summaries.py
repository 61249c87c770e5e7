"""The one way to read what needs a whole table: at once where it is small, and otherwise as last stored.

A job keeps the stored summaries up to date. It hurries only for those that somebody has found out of date.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from hashlib import sha256

import msgspec
from bson import ObjectId

from app.boards.board import Board
from app.boards.entries import EntryDocument
from app.communities.state import State, state_of
from app.errors import UnavailableError
from app.queries.caching.shared_pages import shared_page, shared_part
from app.queries.caching.summary_parts import Age, Summary, Writer
from app.results import summaries
from app.results.archive import ArchivedRanking, ArchiveTeam
from app.results.recent_winners import earlier_results
from app.results.summaries import (
    LONGEST_PAUSE,
    Edition,
    StoredSummary,
    Subject,
    SummaryPart,
    ask_for_summary,
    find_summary,
)
from app.rules.instants import EPOCH
from app.standings.buckets import bucket_sizes, current_cuts, read_tallies
from app.standings.live_ranking import LiveRanking
from app.standings.pending_places import places_behind_since
from app.standings.ranking import Ranking
from app.standings.rows import has_more_rows
from app.standings.tables import Table
from app.storage.clock import clock
from app.storage.connection import Raw
from app.storage.documents import pack
from app.storage.format import FORMAT
from app.storage.lanes import in_lane
from app.storage.transactions import detached, snapshot

# Between two editions: at least so long, and so many times as long as the last took.
WHILE_READ, WHILE_UNREAD = (timedelta(seconds=5), 10), (timedelta(minutes=1), 100)
BYTES_STORED_AT_ONCE = 2**22


class PendingError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("This is being worked out. Ask again in a few seconds.", "BEING_WORKED_OUT")


@dataclass(frozen=True)
class Recipe:
    subject: Subject
    write: Callable[[Board, Ranking, Writer], None]
    """It may read the whole table. What it writes must be the same for every viewer."""
    depends_on: Callable[[Board, Ranking], object] = lambda *_: None
    """Besides the rows and the terms. A summary is never shown once this has changed."""


def summary_of(recipe: Recipe, board: Board, ranking: Ranking, may_wait: bool = False) -> Summary:
    """If none is stored yet, only a caller who `may_wait`, as staff may, has it worked out now."""
    if found := summary_if_ready(recipe, board, ranking):
        return found
    if may_wait:
        whole = ranking.whole
        shared_page(board, None, (_key(recipe, whole), "renewal"), partial(renew, recipe, board, whole))
        if found := _find(recipe, board, whole):
            return found
    raise PendingError


def age_of(recipes: Iterable[Recipe], board: Board, ranking: Ranking, may_wait: bool) -> Age | None:
    """Of the oldest, among those that this ranking has. It fails as `summary_of` does."""
    needed = (each for each in recipes if each.subject.applies_to(ranking.table.terms))
    ages = [age for each in needed if (age := summary_of(each, board, ranking, may_wait).age)]
    return with_places(ranking, *ages)


def with_places(ranking: Ranking, *ages: Age | None) -> Age | None:
    """The oldest of these, and of its places in rounds if those are behind."""
    since = None if isinstance(ranking.whole, ArchivedRanking) else places_behind_since(ranking.table)
    known = filter(None, (*ages, Age(since, False) if since else None))
    return min(known, key=lambda age: (age.is_current, age.made_at or EPOCH), default=None)


def summary_if_ready(recipe: Recipe, board: Board, ranking: Ranking) -> Summary | None:
    whole = ranking.whole
    memory = whole.memory if isinstance(whole, LiveRanking) else None
    state = state_of(board.community, memory.state if memory else None)
    key, find = _key(recipe, whole), partial(_find, recipe, board, whole)
    if isinstance(whole, ArchivedRanking) and (kept := shared_part(board, state, (key, "final"), find)):
        return kept
    # The request may have made the first edition since it read its state.
    return shared_page(board, state, key, find) or shared_page(
        board, state_of(board.community, None), key, find
    )


def renew(recipe: Recipe, board: Board, ranking: Ranking) -> None:
    """Work out a summary that has been asked for, unless it is current. Of two at once, one is kept."""
    table, revision = ranking.table, _revision(ranking)
    if (stored := find_summary(table, revision, recipe.subject)) is None:
        return
    now, began, last = clock.now(), time.monotonic(), stored.edition
    terms, stamp = (
        _digest(recipe, board, ranking),
        "" if revision else _stamp(table, read_tallies(table.community, table.id)),
    )
    unchanged = {"community": stored.community, "_id": stored.id, "edition.id": last and last.id}

    def pause(least: timedelta, times: int) -> timedelta:
        return min(max(least, timedelta(seconds=times * (time.monotonic() - began))), LONGEST_PAUSE)

    def schedule(**changes: object) -> bool:
        due_at = None if revision else clock.now() + pause(*WHILE_UNREAD)
        update: Raw = {"$set": changes | {"due_at": due_at}}
        if due_at is None:
            update = {"$unset": {"due_at": True}} | ({"$set": changes} if changes else {})
        return bool(StoredSummary.collection().update_one(unchanged, update).matched_count)

    if last and (last.terms, last.stamp) == (terms, stamp):
        schedule()
        return
    id, number = ObjectId(), last.number + 1 if last else 1
    parts = {"community": stored.community, "summary": stored.id}
    facts = _write(recipe, board, ranking, parts | {"edition": id, "number": number})
    edition = Edition(id, number, now, terms, stamp, clock.now() + pause(*WHILE_READ), facts)
    # The lane moves the community's state, from which every process and open page learns of it.
    if in_lane(stored.community, lambda _: schedule(edition=pack(edition))):
        # Readers may still hold the last edition.
        unwanted = {"number": {"$lte": number}, "edition": {"$nin": [id, last and last.id]}}
    else:
        unwanted = {"edition": id}
    SummaryPart.collection().delete_many(parts | unwanted)


def _key(recipe: Recipe, ranking: Ranking) -> object:
    return recipe.subject, ranking.table.id, _revision(ranking)


def _revision(ranking: Ranking) -> ObjectId | None:
    return ranking.revision.id if isinstance(ranking, ArchivedRanking) else None


def _find(recipe: Recipe, board: Board, ranking: Ranking) -> Summary | None:
    table, revision, now = ranking.table, _revision(ranking), clock.now()
    tallies = [] if revision else read_tallies(table.community, table.id)
    if _is_small(ranking, tallies):
        return _made_at_once(recipe, board, ranking)
    stored = find_summary(table, revision, recipe.subject)
    last = stored.edition if stored else None
    usable = last if last and last.terms == _digest(recipe, board, ranking) else None
    is_current = usable is not None and (revision is not None or usable.stamp == _stamp(table, tallies))
    # An edition from the future means that the clock has stepped back.
    wanted_at = usable.renewable_at if usable and usable.made_at <= now else now
    if not is_current and not (stored and stored.due_at and stored.due_at <= wanted_at):
        with detached():
            ask_for_summary(table, revision, recipe.subject, wanted_at)
    if not (stored and usable):
        return None
    age = None if revision else Age(usable.made_at, is_current)
    return Summary(usable.facts, partial(_load, stored.community, stored.id, usable.id), age)


def _is_small(ranking: Ranking, tallies: list[Raw]) -> bool:
    table, most = ranking.table, summaries.SMALL
    if isinstance(ranking, ArchivedRanking):
        revision = ranking.revision
        beyond = {"community": table.community, "revision": revision.id, "position": most}
        return max(revision.entrants, revision.winners_within) <= most and not (
            table.terms.teams and ArchiveTeam.exists(**beyond)
        )
    if sum(bucket_sizes(tallies, current_cuts(tallies))) > most or has_more_rows(
        table.community, table.id, most
    ):
        return False
    entries = {"community": table.community, "board": table.board}
    return not (table.terms.teams and EntryDocument.collection().count_documents(entries, skip=most, limit=1))


def _digest(recipe: Recipe, board: Board, ranking: Ranking) -> str:
    terms = (
        FORMAT,
        msgspec.structs.replace(ranking.table.terms, schedule=None),
        recipe.depends_on(board, ranking),
        earlier_results(ranking.table),
    )
    return sha256(msgspec.json.encode(terms, enc_hook=str, order="deterministic")).hexdigest()


def _stamp(table: Table, tallies: list[Raw]) -> str:
    """Every change to a row sets its lane's tick. Teams also follow entries, which change no row."""
    state: State | None = state_of(table.community, None) if table.terms.teams else None
    return f"{sum(each.get('tick', 0) for each in tallies)}/{state.edits if state else ''}"


def _made_at_once(recipe: Recipe, board: Board, ranking: Ranking) -> Summary:
    parts: dict[tuple[str, int], bytes] = {}
    writer = Writer(lambda name, index, data: parts.update({(name, index): data}))
    with snapshot():
        recipe.write(board, ranking, writer)
    return Summary(writer.facts, lambda name, wanted: [parts[name, index] for index in wanted])


def _write(recipe: Recipe, board: Board, ranking: Ranking, owner: Raw) -> bytes:
    """Store the parts, and return the facts."""
    waiting: list[Raw] = []
    size = 0

    def flush() -> None:
        nonlocal waiting, size
        if waiting:
            with detached():
                SummaryPart.collection().insert_many(waiting, ordered=False)
        waiting, size = [], 0

    def store(name: str, index: int, data: bytes) -> None:
        nonlocal size
        waiting.append(owner | {"name": name, "index": index, "data": data})
        if (size := size + len(data)) > BYTES_STORED_AT_ONCE:
            flush()

    writer = Writer(store)
    # An archive never changes, and may take longer to read than a snapshot lasts.
    with detached() if _revision(ranking) else snapshot():
        recipe.write(board, ranking, writer)
    flush()
    return writer.facts


def _load(
    community: ObjectId, summary: ObjectId, edition: ObjectId, name: str, wanted: Sequence[int]
) -> Iterator[bytes]:
    query = {"community": community, "summary": summary, "edition": edition, "name": name}
    indexes = {"index": {"$in": list(wanted)}}
    found = 0
    with SummaryPart.collection().find(query | indexes, ["data"], sort=[("index", 1)]) as parts:
        for part in parts:
            found += 1
            yield part["data"]
    if found < len(wanted):  # Two later editions have been published since this request began.
        raise PendingError
