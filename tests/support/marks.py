"""Marks say what a test starts. They follow from the helpers that it or its fixtures call."""

from inspect import unwrap

STARTED_BY = {
    "server": {"Server"},
    "browser": {"find_browser"},
    "cluster": {"on_replica_set", "on_two_shards", "replica_set", "sharded_cluster"},
    "wheel": {"install_wheel"},
}
LEFT_TO_CI = {*STARTED_BY, "clients"}
# So that `./run test` goes through a real server once.
KEPT = "test_a_period_ends_by_the_clock_and_is_paid_with_no_further_call"


def mark_by_what_it_starts(item):
    fixtures = (
        each.func for definitions in item._fixtureinfo.name2fixturedefs.values() for each in definitions
    )
    called = {name for each in (item.function, *fixtures) for name in unwrap(each).__code__.co_names}
    for mark, helpers in STARTED_BY.items():
        if helpers & called:
            item.add_marker(mark)
    if any(map(item.get_closest_marker, LEFT_TO_CI)) and item.name != KEPT:
        item.add_marker("ci")
        item.add_marker("slow")
