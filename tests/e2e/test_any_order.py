"""Events sent in any order, with repeats, against a model that shares no code with the engine."""

from decimal import Decimal

from bson import ObjectId
from hypothesis import given, settings
from hypothesis import strategies as st

from app.actions.periods.close import close_next_period
from app.actions.standings.hourly_check import recount_board
from tests.support.api import DAILY, Api

MEMBERS = ["ann", "bob", "cy", "di"]
DAYS = ["2026-10-01", "2026-10-02"]
# Few instants and few values, so that events meet in time and members meet in score.
INSTANTS = [f"{day}T{clock}Z" for day in DAYS for clock in ("00:00:00.000", "12:00:00.000", "23:59:59.999")]

an_event = st.fixed_dictionaries(
    {
        "user": st.sampled_from(MEMBERS),
        "metric": st.sampled_from(["points", "points", "points", "extra"]),
        "action": st.sampled_from(["add", "add", "subtract", "overwrite"]),
        "value": st.sampled_from([1, 2, 0, -1, Decimal("0.1"), Decimal("0.9"), 9 * 10**18]),
        "occurredAt": st.sampled_from([*INSTANTS, "2026-09-30T23:59:59.999Z"]),
    }
)


@st.composite
def requests(draw):
    events = [
        event | {"id": number}
        for number, event in enumerate(draw(st.lists(an_event, min_size=12, max_size=40)))
    ]
    sent = draw(st.permutations(events + draw(st.lists(st.sampled_from(events), min_size=1, max_size=10))))
    cuts = sorted(draw(st.sets(st.integers(1, len(sent) - 1), min_size=2, max_size=6)))
    return [sent[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def modelled(arrivals, day, has_joint_ranks):
    totals = {(member, metric): 0 for member in MEMBERS for metric in ("points", "extra")}
    changed_at = {}
    for event in sorted(arrivals, key=lambda event: event["occurredAt"]):
        key, value = (event["user"], event["metric"]), event["value"]
        total = {"add": totals[key] + value, "subtract": totals[key] - value, "overwrite": value}[
            event["action"]
        ]
        if event["occurredAt"].startswith(day) and total != totals[key]:
            totals[key], changed_at[key] = total, event["occurredAt"]
    results = {
        member: (-totals[member, "points"], -totals[member, "extra"])
        for member in MEMBERS
        if totals[member, "points"]
    }
    in_order = sorted(results, key=lambda member: (results[member], changed_at[member, "points"]))
    better = [results[member] for member in in_order].index
    return [
        (1 + (better(results[member]) if has_joint_ranks else place), member, totals[member, "points"])
        for place, member in enumerate(in_order)
    ]


@settings(max_examples=20)
@given(batches=requests(), policy=st.sampled_from(["earliest", "duplicate"]))
def test_live_standings_recount_and_archive_all_equal_the_model(transport, time, batches, policy):
    time.set("2026-10-01T00:00:00Z")
    api = Api.of_new_community(transport)
    api.field("extra")
    api.put("/v1/users", {"users": [{"username": member} for member in MEMBERS]})
    board = api.board(**DAILY, endDate=DAYS[-1], graceMinutes=2_880, tieBreakField="extra", tiePolicy=policy)
    time.set("2026-10-03T00:00:00Z")
    arrivals = {event["id"]: event for batch in batches for event in batch}.values()
    expected = [modelled(arrivals, day, policy == "duplicate") for day in DAYS]

    assert sum(api.events(*batch)["recorded"] for batch in batches) == len(arrivals)

    assert [board.table(day) for day in DAYS] == expected
    assert recount_board(ObjectId(board.id), even_if_unchanged=True) == 0
    time.set("2026-10-06T00:00:00Z")
    assert [close_next_period(ObjectId(api.community), ObjectId(board.id)).label for _ in DAYS] == DAYS
    assert [board.table(day, "revision=1") for day in DAYS] == expected
