from bson import ObjectId

from jobs import pool
from jobs.tasks import Job, Result, Task


def test_communities_take_turns_slice_by_slice_and_so_do_the_tasks_of_each(time, monkeypatch):
    monkeypatch.setattr(pool, "COMMUNITIES_AT_ONCE", 1)
    busy, quiet, order = ObjectId(), ObjectId(), []

    def task(community, name, slices):
        def run():
            order.append(name)
            return order.count(name) < slices

        return Task(community, name, run)

    tasks = [task(busy, "a", 3), task(busy, "b", 2), task(busy, "c", 1), task(quiet, "Q", 2)]

    assert pool.perform_all(Job("test", lambda _: tasks, threads=1), tasks) == [Result.DONE] * 4
    assert "".join(order) == "aQbQcaba"
