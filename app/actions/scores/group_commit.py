"""Recording events. Small requests share a commit; a large one is spread over the lanes.

Size goes by the rows that are written, since one event may feed one table or thousands.
"""

import random
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import accumulate, islice, takewhile
from zlib import crc32

from bson import ObjectId
from pymongo.errors import ConnectionFailure

from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Naming, Outcome, Submission
from app.boards.catalog import Catalog, catalog
from app.communities.directory import Directory
from app.communities.members import Member
from app.errors import ConflictError, InvalidError, UnavailableError
from app.rules.metrics import REFERRALS
from app.rules.names import search_key
from app.rules.numbers import Amount
from app.rules.scoring import Action
from app.standings.fanout import rows_written
from app.storage.clock import clock
from app.storage.coalescing import Coalescer
from app.storage.lanes import LANES, Transaction, in_lane

MOST_SUBMISSIONS = 1_000
LARGEST_JOINED = 100
# Small enough to end within the 12 s that MongoDB allows, with room for an overloaded machine.
ROWS_PER_TRANSACTION = 2_500
ROWS_PER_REQUEST = 2_000_000

_Answer = list[Outcome] | Exception | None
"""None for a request that is too large for one transaction."""


def record(
    community: ObjectId, submissions: Sequence[Submission], most_rows: int | None = None
) -> list[Outcome]:
    """Returns once what it reports has reached a majority. One bad submission fails no other.

    A batch that has to be split is refused whole if it would write more than `most_rows`.
    """
    if not submissions:
        return []
    answer = _joint_commit(community, submissions) if len(submissions) <= LARGEST_JOINED else None
    if isinstance(answer, Exception):
        raise answer
    if answer is not None:
        return answer
    if most_rows:
        _check_size(community, submissions, most_rows)
    return _record_across_lanes(community, submissions)


def record_referral(referrer: Member, referee: Member, completed_at: datetime | None) -> Outcome:
    if referrer.id == referee.id:
        raise InvalidError("referee must be another member than referrer.")
    key = f"referee:{referee.entrant}"
    submission = Submission(f"_id:{referrer.id}", REFERRALS, Amount.of(1), occurred_at=completed_at, key=key)
    (outcome,) = record(referrer.community, [submission])
    if isinstance(outcome.error, ConflictError):
        raise ConflictError("This referee has been referred already.", "REFERRAL_EXISTS")
    return outcome


def _check_size(community: ObjectId, submissions: Sequence[Submission], most_rows: int) -> None:
    sizes = list(_sizes(catalog(community), submissions, clock.now()))
    if sum(sizes) > most_rows:
        raise InvalidError(
            f"These events feed so many leaderboards and time filters that they would write {sum(sizes):,} "
            f"rows, and a request writes at most {most_rows:,}. None was stored: "
            f"send at most {most_rows // max(sizes):,} at a time.",
            "TOO_MANY_ROWS",
        )


def _sizes(boards: Catalog, submissions: Iterable[Submission], now: datetime) -> Iterator[int]:
    return (rows_written(boards, each.metric, each.occurred_at or now, now) for each in submissions)


def _how_many_fit(sizes: Iterable[int]) -> int:
    return len(list(takewhile(lambda total: total <= ROWS_PER_TRANSACTION, accumulate(sizes))))


def _ingest(
    txn: Transaction, boards: Catalog, submissions: Sequence[Submission], default_time: datetime | None = None
) -> list[Outcome]:
    """Without the steps, which would keep every row in memory until the request ends."""
    outcomes = ingest(txn, submissions, default_time, boards)
    return [Outcome(each.event, each.is_duplicate, each.error) for each in outcomes]


def _commit_together(community: ObjectId, requests: list[Sequence[Submission]]) -> list[_Answer]:
    answers: list[_Answer] = []
    while waiting := requests[len(answers) :]:
        answers += _commit_leading(community, waiting)
    return answers


def _commit_leading(community: ObjectId, requests: list[Sequence[Submission]]) -> Sequence[_Answer]:
    """Answer the first request, and as many more as fit in its transaction."""
    has_reached_commit = False

    def work(txn: Transaction) -> list[_Answer]:
        nonlocal has_reached_commit
        has_reached_commit = False
        boards = catalog(community)
        taken = requests[: _how_many_fit(sum(_sizes(boards, each, txn.now)) for each in requests)]
        if not taken and len(requests[0]) > 1:
            return [None]
        taken = taken or requests[:1]
        outcomes = iter(_ingest(txn, boards, [submission for each in taken for submission in each]))
        has_reached_commit = True
        return [list(islice(outcomes, len(each))) for each in taken]

    try:
        return in_lane(community, work)
    except Exception as error:
        # Before the commit nothing is stored, so each request can be tried alone and only the culprit fails.
        if (
            len(requests) == 1
            or has_reached_commit
            or isinstance(error, ConnectionFailure | UnavailableError)
        ):
            return [error] * len(requests)
        return [_commit_leading(community, [request])[0] for request in requests]


_joint_commit = Coalescer(_commit_together)


def _record_across_lanes(community: ObjectId, submissions: Sequence[Submission]) -> list[Outcome]:
    """Split by entrant, so that two large batches never meet on a row.

    The lanes take turns, a transaction each, which leaves every lane free for others most of the time.
    """
    outcomes: dict[int, Outcome] = {}
    default_time: datetime | None = None

    def work(txn: Transaction, indexes: list[int]) -> tuple[list[Outcome], datetime]:
        boards, waiting = catalog(community), [submissions[index] for index in indexes]
        now = default_time or txn.now
        count = _how_many_fit(_sizes(boards, waiting, now)) or 1
        return _ingest(txn, boards, waiting[:count], now), now

    parts = deque(_parts(community, submissions).items())
    random.shuffle(parts)
    while parts:
        lane, indexes = parts.popleft()
        admitted, default_time = in_lane(community, partial(work, indexes=indexes), lane)
        outcomes.update(zip(indexes, admitted, strict=False))
        if rest := indexes[len(admitted) :]:
            parts.append((lane, rest))
    return [outcomes[index] for index in range(len(submissions))]


def _parts(community: ObjectId, submissions: Sequence[Submission]) -> dict[int, list[int]]:
    """The indexes for each lane. Submissions whose order matters to each other stay together."""
    names = _one_name_each(community, submissions)
    parts = defaultdict(list)
    lane_of_key: dict[tuple[str, str], int] = {}
    for index, submission in enumerate(submissions):
        lane = crc32(search_key(names.get(submission.entrant, submission.entrant)).encode()) % LANES
        if submission.key:
            lane = lane_of_key.setdefault((submission.metric, submission.key), lane)
        parts[lane].append(index)
    return parts


def _one_name_each(community: ObjectId, submissions: Sequence[Submission]) -> dict[str, str]:
    """One member may be named in several ways, which matters only if more than sums are at stake."""
    if all(each.action in (Action.ADD, Action.SUBTRACT) for each in submissions):
        return {}
    references = {each.entrant for each in submissions if each.naming is not Naming.ENTRANT}
    directory = Directory(community, references)
    return {each: fits[0].username for each in references if (fits := directory.fitting(each))}
