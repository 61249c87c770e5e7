"""Formulas, teams and leagues, each against a plain board."""

from app.storage.batches import batches
from tests.bench.boards import fill, sign_in
from tests.bench.closing import close
from tests.bench.report import Line, at_most, served
from tests.bench.serving import warm
from tests.bench.wrk import Load
from tests.support.api import paying, prize
from tests.support.contests import enter

FORMULA = {
    "rankingField": ...,
    "measures": [
        {"name": "total", "metric": "points"},
        {"name": "games", "metric": "points", "aggregate": "count"},
        {"name": "best", "metric": "points", "aggregate": "max"},
        {"name": "mean", "metric": "points", "aggregate": "average"},
    ],
    "scoreFormula": "total + 2 * best + mean / games",
}
FEW_MEMBERS, FEW_EVENTS = 100, 50
LARGE_TEAM, SMALL_TEAM = 10_000, 10
GROUP, WINNERS_OF_A_GROUP = 30, 3
LEAGUE = {"size": GROUP, "tiers": ["Bronze", "Silver"], "promote": 7, "demote": 5}


def formulas(rig, large):
    size = large.members // 10
    plain, scored = fill(rig, size), fill(rig, size, **FORMULA)
    (_, plain_close), (_, scored_close) = (
        close(rig, plain, size // 100),
        close(rig, scored, size // 100, **FORMULA),
    )
    yield Line(
        f"A close of {size:,} with four measures and a formula",
        f"{scored_close.seconds:.1f} s, {scored_close.megabytes:.0f} MB; plain {plain_close.seconds:.1f} s",
        at_most(scored_close.seconds / plain_close.seconds, 1.5, "plain"),
    )
    light, heavy = (_with_history(rig, events) for events in (FEW_EVENTS, 10 * FEW_EVENTS))
    with rig.scheduler():
        writes = rig.compare(plain=plain.write, scored=scored.write, light=light.write, heavy=heavy.write)
    yield costs("A write there", writes["scored"], writes["plain"], 1.5, "plain")
    yield costs(
        "A write there, for members with ten times the events",
        writes["heavy"],
        writes["light"],
        1.5,
        "the fewer",
    )


def teams(rig, _large):
    filled = fill(rig, LARGE_TEAM, teams={})
    for names in batches((f"m{number}" for number in range(1, LARGE_TEAM + 1)), 1_000):
        assert enter(filled.board, *names, team="Large")["rejected"] == []
    small = fill(rig, LARGE_TEAM, teams={})
    for first in range(1, LARGE_TEAM, 1_000):
        entries = [
            {"user": f"m{n}", "team": f"Team {(n - 1) // SMALL_TEAM}"} for n in range(first, first + 1_000)
        ]
        assert small.board.post("/entries", {"entries": entries}).data["rejected"] == []
    rig.run("jobs", "run")
    with rig.scheduler():
        writes = rig.compare(
            large=filled.write, small=small.write, together=small.write.using(members=SMALL_TEAM)
        )
    yield costs(
        f"A write to a team of {LARGE_TEAM:,}", writes["large"], writes["small"], 1.5, f"one of {SMALL_TEAM}"
    )
    yield Line(f"{SMALL_TEAM} teammates who write at once, with no failure", served(writes["together"]))


def a_league(rig, large):
    size = large.members * 3 // 10
    yearly = {"enableLeaderboardReset": True, "leaderboardResetFrequency": "yearly"}
    league = fill(rig, size, groups=LEAGUE, **yearly, **paying(prize((1, WINNERS_OF_A_GROUP), 10)))
    winners = size // GROUP * WINNERS_OF_A_GROUP
    plain = fill(rig, size, **paying(prize((1, winners), 10)))
    group = Load(f"{league.board.path}/standings?limit={GROUP}", tokens=sign_in(rig, league))
    own_rank = Load(f"{plain.board.path}/standings/me?radius=5", tokens=sign_in(rig, plain))
    warm(rig, group)
    warm(rig, own_rank)
    reads = rig.compare(group=group, own_rank=own_rank)
    yield costs("A member's view of their group", reads["group"], reads["own_rank"], 1.5, "an own rank")
    league_close, plain_close = (_end(rig, each, winners) for each in (league, plain))
    yield Line(
        f"A league of {size:,} in groups of {GROUP} closes, promotes and pays {winners:,}",
        f"{league_close.seconds:.0f} s, {league_close.megabytes:.0f} MB; plain {plain_close.seconds:.0f} s",
        at_most(league_close.seconds / plain_close.seconds, 2, "plain"),
    )


def _with_history(rig, events):
    filled = fill(rig, FEW_MEMBERS, **FORMULA)
    for batch in batches(
        ({"user": f"m{n % FEW_MEMBERS + 1}", "value": n} for n in range(FEW_MEMBERS * events)), 1_000
    ):
        filled.api.events(*batch)
    return filled


def _end(rig, filled, winners):
    assert filled.board.post("/end").status == 200
    cost = rig.run("jobs", "run")
    assert rig.count("payouts", filled.api, state="paid") == winners
    return cost


def costs(work, figures, other, target, name):
    return Line(
        work,
        f"{served(figures)}; against {other.rate:,.0f}/s",
        at_most(other.rate / figures.rate, target, name),
    )
