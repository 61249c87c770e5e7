"""What a share and a draw add to a close."""

from bson import ObjectId

from tests.bench.boards import fill, yesterday
from tests.bench.report import Line, at_most
from tests.support.api import paying, prize
from tests.support.prizes import awarding

AWARDS = awarding(("share", {"coins": 10**12}), ("draw", {"coins": 100, "tickets": "10", "winners": 10}))


def a_share_and_a_draw(rig, large):
    """A share makes every entrant a winner, so paying them is compared with a prize for every place."""
    filled = fill(rig, large.members // 10)
    members = filled.members
    before, _ = _close(rig, filled, paying(prize((1, members // 100), 10)), members // 100)
    archiving, cost = _close(rig, filled, AWARDS, members)
    after, _ = _close(rig, filled, paying(prize((1, members // 100), 10)), members // 100)
    _, plain_cost = _close(rig, filled, paying(prize((1, members), 10)), members)
    _, small_cost = _close(rig, fill(rig, members // 4), AWARDS, members // 4)
    plain = (before + after) / 2  # One on each side, since the machine's pace drifts.
    yield Line(
        f"Close of {members:,} with a share and a draw of ten tickets each",
        f"{archiving:.1f} s to the archive; a plain close {plain:.1f} s",
        at_most(archiving / plain, 2, "the plain close"),
    )
    yield Line(
        f"The same until all {members:,} are paid",
        f"{cost.seconds:.0f} s; with a prize for every place {plain_cost.seconds:.0f} s",
        at_most(cost.seconds / plain_cost.seconds, 2, "that"),
    )
    yield Line(
        "The memory of the process that ranks and draws",
        f"{cost.own_megabytes:.0f} MB; {small_cost.own_megabytes:.0f} MB for {members // 4:,}",
        at_most(cost.own_megabytes / small_cost.own_megabytes, 1.25, "the smaller"),
    )


def _close(rig, filled, settings, winners):
    """The seconds from the freeze to the first payout, which follows the archive; and the cost of it all."""
    board = filled.api.board(startDate=yesterday(), **settings)
    assert board.post("/end").status == 200
    cost = rig.run("jobs", "run")
    own = {"board": ObjectId(board.id)}
    assert rig.count("payouts", filled.api, state="paid", **own) == winners
    first = rig.database.payouts.find_one(own, sort=[("created_at", 1)])
    return (first["created_at"] - rig.database.periods.find_one(own)["frozen_at"]).total_seconds(), cost
