import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from app.communities.members import load_members, replace_members
from app.communities.state import current_state
from app.storage.lanes import LANES, in_lane, pass_barrier


@pytest.mark.parametrize("lane", range(LANES))
def test_the_barrier_waits_for_a_transaction_in_any_lane(api, lane):
    community = api.actor.community
    has_begun, may_commit = threading.Event(), threading.Event()

    def slow_work(_turn):
        has_begun.set()
        may_commit.wait(60)

    with ThreadPoolExecutor() as threads:
        threads.submit(in_lane, community, slow_work, lane)
        assert has_begun.wait(60)
        passing = threads.submit(pass_barrier, community)
        passed_early = wait([passing], timeout=0.2).done
        may_commit.set()

    assert not passed_early
    assert in_lane(community, lambda turn: turn.next_sequence(), lane) > passing.result()


def test_storing_a_member_counts_as_an_edit_unasked_and_scoring_does_not(api):
    community = api.actor.community
    members = list(load_members(community, [api.user("ann")["_id"]]).values())
    before = current_state(community).edits

    api.score(ann=1, newcomer=2)
    assert current_state(community).edits == before

    in_lane(community, lambda _: replace_members(members))
    assert current_state(community).edits == before + 1

    with pytest.raises(RuntimeError, match="in_lane"):
        replace_members(members)
