import os
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from app.storage.child_processes import shared
from app.storage.transactions import detached, snapshot
from tests.support.server import wait_until
from tests.support.sharing import count_of, sharing, with_pid

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("database")]

STUCK_PARENT = """
import sys
from app.storage.child_processes import shared
from app.storage.connection import connect
from tests.support.sharing import never_ending, sharing

connect(sys.argv[1])
with sharing():
    list(shared(never_ending, range(9), int))
"""


def numbered(parts):
    return shared(with_pid, range(parts), tuple[int, int])


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_children_share_the_parts_and_the_results_come_in_order():
    with sharing() as children:
        found = list(numbered(20))

    assert [part for part, _ in found] == [*range(20)]
    assert {pid for _, pid in found} == {child.pid for child in children}
    assert len(children) == 2


@pytest.mark.parametrize("parts", [8, 40])
def test_the_parent_does_each_part_that_dead_children_have_not_answered(parts):
    with sharing() as children, closing(numbered(parts)) as results:
        found = [next(results)]
        for child in children:
            child.kill()
            child.wait()
        found += results

    assert [part for part, _ in found] == [*range(parts)]
    assert found[0][1] != found[-1][1] == os.getpid()


def test_an_error_in_listing_the_parts_is_not_taken_for_their_end():
    def parts():
        yield 0
        raise ConnectionResetError

    with sharing(), pytest.raises(ConnectionResetError):
        list(shared(with_pid, parts(), tuple[int, int]))


def test_a_second_read_neither_waits_for_the_first_nor_starts_more_children():
    with sharing() as children, closing(numbered(20)) as first:
        next(first)

        assert list(numbered(2)) == [(0, os.getpid()), (1, os.getpid())]
        assert len(children) == 2
        assert psutil.Process(children[0].pid).nice() > os.nice(0)


def test_a_snapshot_still_sees_its_own_moment(api):
    with sharing() as children, snapshot():
        before = count_of("members")
        with detached():
            api.user("ann")

        assert list(shared(count_of, ["members"], int)) == before
    assert (children, count_of("members")) == ([], [before[0] + 1])


def test_busy_children_end_with_a_parent_that_is_killed_and_leave_no_file(mongodb_uri, tmp_path):
    command, environment = (
        [sys.executable, "-c", STUCK_PARENT, mongodb_uri],
        os.environ | {"TMPDIR": tmp_path},
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as parent:
        busy = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        descendants = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()

    assert {*descendants} == {*busy}
    wait_until(lambda: all(map(has_ended, busy)), "the children to end")
    assert list(tmp_path.iterdir()) == []
