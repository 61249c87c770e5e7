from pymongo.errors import ServerSelectionTimeoutError

from app.actions.payouts.payment import sync_payouts
from app.actions.periods.close import close_next_period
from app.boards.board import Board
from app.standings.rows import StandingDocument
from tests.support.api import DAILY, paying, run_jobs
from tests.support.metrics import scrape
from tests.support.ports import reserved_port

TOKEN = "for-prometheus"


def test_metrics_need_their_own_token(api, configure):
    assert [api.using(each).get("/metrics").status for each in (None, " ", TOKEN)] == [401] * 3
    configure(metrics_token=TOKEN)
    assert [api.using(each).get("/metrics").status for each in (None, api.token, "é", TOKEN)] == [401] * 3 + [
        200
    ]


def test_metrics_count_what_is_overdue_unpaid_and_undelivered(api, time, configure):
    configure(metrics_token=TOKEN, webhooks_allow_private="true")
    api.post("/v1/webhooks", {"url": f"http://127.0.0.1:{reserved_port()}/", "events": ["period.closed"]})
    api.board(**DAILY, **paying(100, 50), requirePrizeApproval=True)
    api.score(ann=2, bob=1)
    time.set("2026-10-04T12:00:00Z")
    assert scrape(api, TOKEN)["laurel_overdue_periods",] == 3

    sync_payouts(close_next_period(api.actor.community, Board.one().id).id)
    samples = scrape(api, TOKEN)
    assert samples["laurel_overdue_periods",] == 2
    assert samples["laurel_unsettled_payouts", "held"] == 2
    assert samples["laurel_webhook_backlog", "waiting"] == 1


def test_metrics_count_what_a_recount_mended(api, configure):
    configure(metrics_token=TOKEN)
    api.board()
    api.score(ann=2, bob=1)
    assert scrape(api, TOKEN)["laurel_drift_total",] == 0
    StandingDocument.collection().delete_one({})
    run_jobs(recount=True)
    assert scrape(api, TOKEN)["laurel_drift_total",] == 2  # The row, and the size of its bucket.


def test_requests_are_still_reported_while_the_database_is_away(api, configure, monkeypatch):
    def away(_now):
        raise ServerSelectionTimeoutError("away")

    configure(metrics_token=TOKEN)
    monkeypatch.setattr("app.api.metrics.needing_attention", away)
    api.send("BREW", "/made/up")
    samples = scrape(api, TOKEN)
    assert samples["laurel_database_up",] == 0
    assert samples["laurel_http_requests_total", "other", "unknown", "404"] >= 1
