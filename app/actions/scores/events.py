"""Recording a community's events. A small request shares a commit; a large one is spread over the lanes."""

import random
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from bson import ObjectId

from app.actions.payouts.payment import sync_payouts
from app.actions.scores.group_commit import Plan, TooLargeError, Write, commit, how_many_fit, row_counts
from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Naming, Outcome, Submission
from app.boards.catalog import catalog
from app.communities.directory import Directory
from app.communities.members import Member
from app.errors import ConflictError, InvalidError
from app.rules.measures import SUMS
from app.rules.metrics import REFERRALS
from app.rules.names import search_key
from app.rules.numbers import Amount
from app.standings.places import place_small_tables
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane, lane_of

MOST_SUBMISSIONS = 1_000
LARGEST_JOINED = 100
ROWS_PER_REQUEST = 2_000_000


def record(
    community: ObjectId, submissions: Sequence[Submission], most_rows: int | None = None
) -> list[Outcome]:
    """Returns once what it reports has reached a majority. One bad submission fails no other.

    A batch that has to be split is refused whole if it would write more than `most_rows`.
    """
    outcomes = _commit_all(community, submissions, most_rows) if submissions else []
    for period_id in {period.id for outcome in outcomes for period in outcome.outdated}:
        sync_payouts(period_id)
    if any(outcome.awaits_places for outcome in outcomes):
        place_small_tables(community)
    return outcomes


def _commit_all(
    community: ObjectId, submissions: Sequence[Submission], most_rows: int | None
) -> list[Outcome]:
    if len(submissions) <= LARGEST_JOINED:
        with suppress(TooLargeError):
            return commit(community, Write(lambda *_: Plan(submissions, _without_steps), submissions))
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
    sizes = list(row_counts(catalog(community), submissions, clock.now()))
    if sum(sizes) > most_rows:
        raise InvalidError(
            f"These events feed so many leaderboards and time filters that they would write {sum(sizes):,} "
            f"rows, and a request writes at most {most_rows:,}. None was stored: "
            f"send at most {most_rows // max(sizes):,} at a time.",
            "TOO_MANY_ROWS",
        )


def _without_steps(outcomes: list[Outcome]) -> list[Outcome]:
    """The steps would keep every row in memory until the request ends."""
    return [
        Outcome(each.event, each.is_duplicate, each.error, [], each.outdated, each.awaits_places)
        for each in outcomes
    ]


def _record_across_lanes(community: ObjectId, submissions: Sequence[Submission]) -> list[Outcome]:
    """Split by entrant, so that two large batches never meet on a row.

    The lanes take turns, a transaction each, which leaves every lane free for others most of the time.
    """
    outcomes: dict[int, Outcome] = {}
    default_time: datetime | None = None

    def work(txn: Transaction, indexes: list[int]) -> tuple[list[Outcome], datetime]:
        boards, waiting = catalog(community), [submissions[index] for index in indexes]
        now = default_time or txn.now
        count = how_many_fit(row_counts(boards, waiting, now)) or 1
        return _without_steps(ingest(txn, waiting[:count], now, boards)), now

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
        lane = lane_of(search_key(names.get(submission.entrant, submission.entrant)))
        if submission.key:
            lane = lane_of_key.setdefault((submission.metric, submission.key), lane)
        parts[lane].append(index)
    return parts


def _one_name_each(community: ObjectId, submissions: Sequence[Submission]) -> dict[str, str]:
    """One member may be named in several ways, which matters wherever the order of their events does."""
    untimed, boards = {each.metric for each in submissions if not each.occurred_at}, catalog(community)
    is_measured = any(board.terms.measures for metric in untimed for board in boards.fed_by(metric))
    if all(each.action in SUMS for each in submissions) and not is_measured:
        return {}
    references = {each.entrant for each in submissions if each.naming is not Naming.ENTRANT}
    directory = Directory(community, references)
    return {each: fits[0].username for each in references if (fits := directory.fitting(each))}
