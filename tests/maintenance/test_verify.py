"""`laurel verify` can fail: each kind of stored result is damaged in turn, and it says so."""

from click.testing import CliRunner

from app.cli import jobs
from app.ledger.events import EventDocument
from app.ledger.wallets import Wallet
from app.results.archive import ArchiveRow, Revision
from app.results.payouts import Payout
from app.results.periods import Period
from app.standings.rows import StandingDocument
from tests.support.api import paying, run_jobs

DAMAGE = [
    (StandingDocument, {"score.value": "999"}, "the standing of"),
    (StandingDocument, None, "the standing of"),
    (EventDocument, {"value": "999"}, "but the events give"),
    (ArchiveRow, {"rank": 2}, "revision 1 holds"),
    (ArchiveRow, None, "revision 1 holds"),
    (Revision, {"number": 2}, "revisions are not numbered"),
    (Revision, {"total.coins": "1"}, "revision 1 has total"),
    (Revision, {"entrants": 9}, "revision 1 has entrants 9"),
    (Revision, {"winners": 9}, "revision 1 has winners 9"),
    (Period, {"entrants": 9}, "but its archive gives"),
    (Period, {"state": "closing"}, "but its archive gives"),
    (Period, {"requires_approval": True}, "without the approval"),
    (Period, {"label": "other"}, "do not follow its schedule"),
    (Payout, {"entitlement.award.reward.coins": "999"}, "but the archive awards"),
    (Payout, {"entitlement.credited.coins": "1"}, "but the wallet got"),
    (Payout, None, "winners have no payout"),
    (Payout, None, "which does not exist"),
    (Wallet, {"balance.coins": "200"}, "but its entries add up to"),
]


def test_each_kind_of_damage_is_found(api):
    ended = api.board(**paying(100))
    api.score(ann=2, bob=1)
    ended.finish()
    run_jobs(recount=True)
    api.board()
    run_jobs()

    for kind, damage, words in DAMAGE:
        collection = kind.collection()
        sound = collection.find_one()
        if damage:
            collection.update_one(sound, {"$set": damage})
        else:
            collection.delete_one(sound)
        assert words in " ".join(api.problems()), (kind, damage)
        collection.replace_one({"community": sound["community"], "_id": sound["_id"]}, sound, upsert=True)
    assert api.problems() == []


def test_the_command_fails_on_drift_until_a_recount_has_mended_it(api, monkeypatch):
    monkeypatch.setattr(jobs, "use_database", lambda: None)
    board = api.board()
    api.score(ann=2)
    StandingDocument.collection().update_many({}, {"$set": {"score.value": "999"}})

    damaged = CliRunner().invoke(jobs.verify)
    run_jobs(recount=True)

    assert (damaged.exit_code, board.id in damaged.output) == (1, True)
    assert CliRunner().invoke(jobs.verify).exit_code == 0
    assert board.table() == [(1, "ann", 2)]
    assert api.get("/v1/audit?action=standings.repair").data[0]["details"] == {"rows": 1}
