"""Recording events. Small requests share a commit; a large one is spread over the lanes."""

import random
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from zlib import crc32

from bson import ObjectId
from pymongo.errors import ConnectionFailure

from app.actions.admitting import admit
from app.actions.submissions import Naming, Outcome, Submission
from app.communities.directory import Directory
from app.communities.members import Member
from app.errors import ConflictError, InvalidError, UnavailableError
from app.rules.metrics import REFERRALS
from app.rules.names import folded
from app.rules.numbers import Amount
from app.rules.scoring import Action
from app.storage.joint import Joint
from app.storage.lanes import LANES, Turn, in_lane

MOST_SUBMISSIONS = 1_000
LARGEST_JOINED = 100


def record(community: ObjectId, submissions: Sequence[Submission]) -> list[Outcome]:
    """Returns once what it reports has reached a majority. One bad submission fails no other."""
    if len(submissions) > LARGEST_JOINED:
        return _record_across_lanes(community, submissions)
    answer = _joint_commit(community, submissions) if submissions else []
    if isinstance(answer, Exception):
        raise answer
    return answer


def record_referral(referrer: Member, referee: Member, completed_at: datetime | None) -> Outcome:
    if referrer.id == referee.id:
        raise InvalidError("referee must be another member than referrer.")
    key = f"referee:{referee.entrant}"
    submission = Submission(f"_id:{referrer.id}", REFERRALS, Amount.of(1), occurred_at=completed_at, key=key)
    (outcome,) = record(referrer.community, [submission])
    if isinstance(outcome.error, ConflictError):
        raise ConflictError("This referee has been referred already.", "REFERRAL_EXISTS")
    return outcome


def _commit_together(
    community: ObjectId, requests: list[Sequence[Submission]]
) -> list[list[Outcome] | Exception]:
    together = [submission for request in requests for submission in request]
    has_reached_commit = False

    def work(turn: Turn) -> list[Outcome]:
        nonlocal has_reached_commit
        has_reached_commit = False
        outcomes = admit(turn, together)
        has_reached_commit = True
        return outcomes

    try:
        outcomes = iter(in_lane(community, work))
    except Exception as error:
        # Before the commit nothing is stored, so each request can be tried alone and only the culprit fails.
        if (
            len(requests) == 1
            or has_reached_commit
            or isinstance(error, ConnectionFailure | UnavailableError)
        ):
            return [error] * len(requests)
        return [_commit_together(community, [request])[0] for request in requests]
    return [list(islice(outcomes, len(request))) for request in requests]


_joint_commit = Joint(_commit_together)


def _record_across_lanes(community: ObjectId, submissions: Sequence[Submission]) -> list[Outcome]:
    """Split by entrant, so that two large batches never meet on a row."""
    outcomes: dict[int, Outcome] = {}
    default_time: datetime | None = None

    def work(turn: Turn, indexes: list[int]) -> tuple[list[Outcome], datetime]:
        return admit(turn, [submissions[index] for index in indexes], default_time), turn.now

    parts = list(_parts(community, submissions).items())
    random.shuffle(parts)
    for lane, indexes in parts:
        admitted, now = in_lane(community, partial(work, indexes=indexes), lane)
        default_time = default_time or now
        outcomes.update(zip(indexes, admitted, strict=True))
    return [outcomes[index] for index in range(len(submissions))]


def _parts(community: ObjectId, submissions: Sequence[Submission]) -> dict[int, list[int]]:
    """The indexes for each lane. Submissions whose order matters to each other stay together."""
    names = _one_name_each(community, submissions)
    parts = defaultdict(list)
    lane_of_key: dict[tuple[str, str], int] = {}
    for index, submission in enumerate(submissions):
        lane = crc32(folded(names.get(submission.entrant, submission.entrant)).encode()) % LANES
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
