"""Makes the stored copy of the present format: `pytest tests/formats/make_copy.py`.

Run it once for each new format. The copy of a format that has been released must never be made again.
"""

import json
from contextlib import suppress
from pathlib import Path

from bson import ObjectId

from app.actions.mail.decisions import send_test
from app.maintenance.backup import back_up
from app.results import summaries
from app.rules.instants import iso
from app.standings import buckets
from app.standings.pending_places import request_places
from app.standings.refresh import request_refresh
from app.storage.downtime import note_uptime
from app.storage.format import FORMAT
from app.storage.lanes import in_lane
from app.storage.leases import lease
from tests.support.access import sign_up
from tests.support.api import DAILY, MONTHLY, paying, prize, run_jobs
from tests.support.console import Console, log_in
from tests.support.contests import enter, league, trade, trading_board
from tests.support.databases import confirm_free_codes, empty_database, restore_at
from tests.support.games import Game, board, entry
from tests.support.imports import sent
from tests.support.mail import MailServer
from tests.support.prizes import act, cash_prize, fill, usd
from tests.support.receiver import receiving
from tests.support.runs import Player, take_runs
from tests.support.self_reports import accept, allow_reports, reject, report, report_with_photo

# Far ahead, so that MongoDB, which goes by the real clock, lets none of the documents expire.
MONTH = "2150-06"


def test_make_the_copy(api, time, configure, monkeypatch):
    configure(webhooks_allow_private="true", console_resets="true")
    monkeypatch.setattr(buckets, "BUCKET_ROWS", 2)
    time.set(f"{MONTH}-01T06:00:00Z")
    with receiving() as receiver:
        api.post("/v1/webhooks", {"url": receiver.url, "events": ["period.closed", "payout.paid"]})
        reads = {api.token: campaign_with_a_history(api, time)}
    reads[api.token] += contest_with_entries(api) + teams_and_league(api)
    reads |= console_board(api) | game_board(api) | run_boards(api, time)
    with monkeypatch.context() as large:
        large.setattr(summaries, "SMALL", 1)
        reads[api.token] += prizes_beside_coins(api)
    reads[api.token] += imported_files(api) + self_reports(api)
    reads[api.token] += series_with_prize_rules(api)
    assert log_in(api, "nobody").status == 401  # A failed login is counted.
    reads[api.token] += the_way_in(api, configure)
    work_left_unfinished(api)

    path = Path(__file__).with_name(f"{FORMAT}.backup")
    heading, _ = back_up(path, lambda _: None)
    empty_database()
    restore_at(path, heading.taken_at)
    confirm_free_codes()
    replies = [
        {"token": token, "path": each, "reply": json.loads(answered(api.using(token).get(each)))}
        for token, paths in reads.items()
        for each in paths
    ]
    told = {"community": api.community, "apiKey": api.token, "at": iso(heading.taken_at), "reads": replies}
    lines = json.dumps(told, ensure_ascii=False).replace('{"token"', '\n{"token"')
    path.with_suffix(".json").write_text(f"{lines}\n", "utf-8")


def answered(answer):
    assert answer.status == 200, answer.text
    return answer.text


def campaign_with_a_history(api, time):
    """A day that was paid and then corrected, an edit, and an open day."""
    api.post("/v1/roles", {"name": "vip"})
    api.post("/v1/tags", {"name": "north"})
    api.user("ann", email="ann@example.com", externalId="1001", roles=["vip"], tags=["north"])
    address = {"customFields": [{"name": "Address", "isRequired": True}]}
    prizes = paying(prize(1, 100, 10), prize((2, 3), 50, **address))
    daily = api.board(
        name="Daily", slug="daily", startDate=f"{MONTH}-01", timeZoneName="Asia/Tokyo", **DAILY, **prizes
    )
    api.score(ann=30, bob=20, zoë=10.5, dan=5, eve=1)
    api.events({"user": "ann", "metric": "Coins", "value": 7, "id": "gift"})
    api.post("/v1/referrals", {"referrer": "ann", "referee": "bob"})

    time.set(f"{MONTH}-02T06:00:00Z")
    run_jobs()
    first = f"{MONTH}-01"
    api.post(f"/v1/payouts/{daily.payouts(first)['bob']['_id']}/claim", {"fields": {"Address": "1 Main St"}})
    api.score(at=f"{first}T07:00:00Z", dan=100)
    assert daily.correct(first, includeLate=True, disqualify=["ann"]).status == 201
    daily.edit(**paying(200))
    api.score(ann=1, bob=2, zoë=3, dan=4, eve=5, fay=6, gus=7, hal=8)
    mistake = api.get("/v1/events?user=hal").data[0]["_id"]
    api.post(f"/v1/events/{mistake}/void", {"reason": "Sent by mistake"})
    api.patch("/v1/users/eve", {"status": "suspended"})
    api.delete("/v1/users/fay")
    run_jobs(recount=True)
    api.score(ann=10)

    of_period = ("standings", "standings?revision=1", "revisions", "payouts")
    of_board = (
        "",
        "/standings",
        "/standings/bob",
        "/periods",
        *(f"/periods/{first}/{each}" for each in of_period),
    )
    others = ("users", "events?limit=100", "wallet-entries", "roles", "tags", "webhooks")
    return [*(f"/v1/leaderboards/daily{each}" for each in of_board), *(f"/v1/{each}" for each in others)]


def contest_with_entries(api):
    entry = {"mode": "join", "terms": "Trade fairly."}
    contest = trading_board(api, name="Trading", slug="trading", startDate=f"{MONTH}-01", entry=entry)
    enter(contest, "ann", "bob", acceptTerms=True)
    trade(api, "ann", 50, 100, 2)
    for value, replace in ((5, False), (6, True)):
        api.events({"user": "ann", "metric": "profit", "value": value, "id": "revised", "replace": replace})
    return [f"/v1/leaderboards/trading{each}" for each in ("", "/standings", "/entries")]


def prizes_beside_coins(api):
    """Cash that was delivered, an item that was not, a voucher, and each kind of award."""
    api.field("laps")
    fill(api, "CODE-1", "CODE-2")
    rows = paying(cash_prize(1, 500), prize(2, 0, item="Phone", voucherPool="Shop"))
    rows["awards"] = [{"kind": kind, "prizeName": kind, "xp": 9} for kind in ("threshold", "share", "draw")]
    rows["awards"][-1]["tickets"] = "50"  # Enough for the lowest to be kept.
    rows["budget"] = {"cash": [usd(500)]}
    board = api.board(name="Race", slug="race", rankingField="laps", startDate=f"{MONTH}-01", **rows)
    api.events(*({"user": name, "metric": "laps", "value": laps} for name, laps in (("zed", 2), ("yan", 1))))
    board.finish()
    act(board, "zed", "deliver", reference="TR-1")
    return [
        "/v1/voucher-pools",
        *(f"/v1/leaderboards/race/periods/all-time/{each}" for each in ("standings", "draws")),
    ]


def series_with_prize_rules(api):
    """Rounds, a countback and a knock-out, with a condition, a pool and a team's prize by weight."""
    api.field("seconds")
    api.patch("/v1/community", {"currencies": [{"code": "ETH", "decimals": 6}]})
    places = {"round": {"field": "race", "order": "lowest"}, "each": "pick(place, 12, 10, 8)", "best": 2}
    series = api.board(
        name="Series",
        slug="series",
        startDate=f"{MONTH}-01",
        rankingField="won",
        measures=[
            {"name": "won", "metric": "seconds", **places},
            {"name": "starts", "metric": "seconds", "aggregate": "count"},
        ],
        tieBreaks=[{"countback": "won"}],
        disqualifyWhen="starts > 2",
        finishAt=20,
        prizePool={"amount": "total(won) / 10", "currency": "ETH"},
        onePrizeEach=True,
        winOnceIn=1,
        awards=[{"kind": "draw", "prizeName": "Lucky", "coins": 5}],
        teams={"payout": "weighted", "weight": "won", "prizes": [prize(1, 60)]},
        **MONTHLY,
        **paying(prize(1, 0, poolPercent=50, when="starts >= 2")),
    )
    enter(series, "ann", "bob", "dan", team="Red")
    for user, times in {"ann": (60, 62), "bob": (61,), "dan": (50, 50, 50)}.items():
        for race, seconds in enumerate(times, 1):
            api.events({"user": user, "metric": "seconds", "value": seconds, "fields": {"race": race}})
    series.finish()
    of_period = ("standings", "teams", "payouts", "draws", "explain/ann")
    return [
        "/v1/leaderboards/series",
        *(f"/v1/leaderboards/series/periods/{MONTH}/{each}" for each in of_period),
    ]


def teams_and_league(api):
    start = {"startDate": f"{MONTH}-01"}
    teams = api.board(
        name="Teams", slug="teams", teams={"prizes": [prize(1, 9)]}, enablePrizePool=True, **start
    )
    enter(teams, "ann", "bob", team="Red")
    api.board(name="League", slug="league", **league(3), **start)
    teams.finish()
    return [f"/v1/leaderboards/{each}" for each in ("teams/teams", "league/groups", "league/standings")]


def console_board(api):
    console = Console.of_new_staff(api)
    points = console.board("points", reset_schedule="0 0 * * 1")
    points.submit("u-1", 2**63 - 1, 3)
    points.submit("u-2", 9)
    return {console.api.token: ["/console/v1/leaderboards", f"/console/v1{points.path}/records"]}


def game_board(api):
    game = Game.of_owner(api)
    game.define(board(), nonce="first")
    game.submit(entry("p-1", 5, meta={"car": "red"}), entry("p-2", 5))
    return {game.api.token: ["/api/integration/v1/leaderboard/board?board=top"]}


def run_boards(api, time):
    take_runs(api)
    ida, jon = Player(api, "ida", time), Player(api, "jon", time)
    ida.run(10, runId="first")
    assert ida.verdict("first", accepted=True).status == 200
    jon.run(20)
    assert api.put("/v1/users/ida/friends", {"friends": ["jon"]}).status == 200
    return {
        each.api.token: ["/v1/boards/all-time/me/friends", "/v1/boards/all-time/page"] for each in (ida, jon)
    }


def imported_files(api):
    """One that was imported and voided, one that shares a row with it, and one that waits."""
    api.field("steps")
    api.put("/v1/import-mappings/nightly", {"columns": {"user": "Name"}, "values": {"steps": "Steps"}})
    query = f"mapping=nightly&occurredAt={MONTH}-01T06:00Z"
    mistake = sent(api, "Name,Steps\nann,5\nfay,1", query)
    sent(api, "Name,Steps\nann,5", query)
    api.post(f"/v1/imports/{mistake['_id']}/void", {"reason": "The wrong day"})
    waiting = sent(api, "Name,Steps\nfay,6", f"{query}&dryRun=true")
    return ["/v1/imports", "/v1/import-mappings", f"/v1/imports/{waiting['_id']}/totals"]


def self_reports(api):
    """One in each state, and a photo."""
    api.field("miles")
    allow_reports(api, "miles", maxValue=100)
    ann = api.as_member("ann")
    accept(api, report(ann, 12, metric="miles", id="ride-1", link="https://rides.example/1"))
    reject(api, report(ann, 90, metric="miles"))
    report_with_photo(api, "bob", metric="miles", note="To the coast")
    return ["/v1/self-reports"]


def the_way_in(api, configure):
    """A sign-up that waits, with its code, and a message that has yet to be sent."""
    board = api.board(name="Door", slug="door", startDate=f"{MONTH}-01", entry={"signUp": "approval"})
    sign_up(board, "Gus", "gus@example.com")
    with MailServer() as server:
        configure(**server.settings)
        send_test(api.actor, "gus@example.com")
        configure(**dict.fromkeys(server.settings, ""))
    return ["/v1/leaderboards/door/sign-ups"]


def work_left_unfinished(api):
    """What a failing task and a crash leave behind."""
    note_uptime()
    with suppress(TimeoutError), lease("a task that failed"):
        raise TimeoutError
    entrant = api.get("/v1/users/bob").data["_id"]
    in_lane(ObjectId(api.community), lambda turn: request_refresh(turn, [entrant]))
    in_lane(ObjectId(api.community), lambda turn: request_places(turn, ObjectId(), "a table that is gone"))
