from contextlib import nullcontext
from threading import get_ident

import pytest

from app.storage.connection import database
from app.storage.pipelining import read_ahead
from app.storage.transactions import detached, in_order, snapshot


@pytest.fixture
def numbers(api):
    stored = database()[f"numbers-{api.community}"]
    stored.insert_many({"_id": number} for number in range(6))
    yield stored
    stored.drop()


def read(stored):
    with stored.find(sort=[("_id", 1)], batch_size=2) as cursor:
        yield from ((each["_id"], get_ident()) for each in cursor)


@pytest.mark.parametrize("session", [nullcontext, in_order])
@pytest.mark.parametrize("size", [2, 4])
def test_another_thread_reads_on_while_the_caller_uses_its_own_session(numbers, session, size):
    with session():
        found = [(*each, numbers.count_documents({})) for each in read_ahead(read(numbers), size)]

    assert [(number, count) for number, _, count in found] == [(number, 6) for number in range(6)]
    assert [thread == get_ident() for _, thread, _ in found] == [number < size for number in range(6)]


def test_a_snapshot_still_sees_its_own_moment(numbers):
    with snapshot():
        numbers.find_one()
        with detached():
            numbers.insert_one({"_id": 6})

        assert [number for number, _ in read_ahead(read(numbers), 2)] == [*range(6)]


def test_a_failure_reaches_the_caller_and_stopping_early_ends_the_read(numbers):
    with pytest.raises(ZeroDivisionError):
        list(read_ahead((1 / (3 - number) for number, _ in read(numbers)), 2))

    source = read(numbers)
    ahead = read_ahead(source, 2)
    next(ahead)
    ahead.close()

    assert next(source, None) is None
