from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import pytest

from app.storage import coalescing
from app.storage.coalescing import Coalescer
from app.storage.page_cache import PageCache
from tests.support.server import wait_until


class Gate:
    """Holds up whoever passes until it is opened."""

    def __init__(self):
        self.reached, self.opened = Event(), Event()

    def wait(self, value=None):
        self.reached.set()
        self.opened.wait()
        return value


def test_requests_that_arrive_during_a_trip_go_together_on_the_next():
    gate, trips = Gate(), []

    def serve(_key, requests):
        trips.append(sorted(requests))
        return gate.wait([request * 10 for request in requests])

    coalescer = Coalescer(serve)
    with ThreadPoolExecutor(4) as threads:
        answers = [threads.submit(coalescer, "key", 1)]
        gate.reached.wait()
        answers += [threads.submit(coalescer, "key", request) for request in (2, 3, 4)]
        wait_until(lambda: len(coalescer._waiting["key"]) == 3)
        gate.opened.set()

    assert [answer.result() for answer in answers] == [10, 20, 30, 40]
    assert trips == [[1], [2, 3, 4]]


@pytest.mark.parametrize(("delay", "trips"), [(60, [[1], [2, 3]]), (0, [[1], [2], [3]])])
def test_after_a_crowded_trip_the_next_waits_for_as_many_but_not_for_ever(monkeypatch, delay, trips):
    gate, made = Gate(), []
    # By this clock the first trip takes a minute.
    monkeypatch.setattr(coalescing, "time", SimpleNamespace(monotonic=lambda: 60 * gate.opened.is_set()))
    coalescer = Coalescer(lambda _key, requests: made.append(requests) or gate.wait(requests), delay)

    with ThreadPoolExecutor(2) as threads:
        threads.submit(coalescer, "key", 1)
        gate.reached.wait()
        second = threads.submit(coalescer, "key", 2)
        (leader,) = wait_until(lambda: coalescer._waiting["key"][:])
        gate.opened.set()
        wait_until(lambda: leader.awaits if delay else second.done())

        assert (coalescer("key", 3), second.result()) == (3, 2)
    assert made == trips


def test_a_failed_trip_does_not_hold_up_the_next():
    coalescer = Coalescer(lambda _key, requests: [1 / request for request in requests])

    with pytest.raises(ZeroDivisionError):
        coalescer("key", 0)

    assert coalescer("key", 2) == 0.5


def test_a_value_is_made_again_only_when_its_stamp_changes():
    values = PageCache(most=1)

    made = [values.get("key", stamp, lambda v=value: v) for stamp, value in ("1a", "1b", "2c")]

    assert made == ["a", "a", "c"]


def test_a_reader_who_arrives_during_a_renewal_gets_no_older_value_than_their_stamp():
    values, gate = PageCache(most=1), Gate()
    values.get("key", 1, lambda: "first")

    with ThreadPoolExecutor(2) as threads:
        threads.submit(values.get, "key", 2, lambda: gate.wait("second"))
        gate.reached.wait()
        other = threads.submit(values.get, "key", 3, lambda: "third")
        wait_until(lambda: other.done() or values._renewal._waiting["key"])
        gate.opened.set()

    assert other.result() == "third"
