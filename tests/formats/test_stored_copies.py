"""Every format that has been released can still be opened. `make_copy.py` makes the copies."""

import json
from pathlib import Path

import pytest

from app.maintenance.migrate import Format, stored_kinds
from app.results.payouts import Payout
from app.storage.dumps import read_dump
from app.storage.format import FORMAT
from tests.support.api import Api, run_jobs
from tests.support.databases import confirm_free_codes, restore_at
from tests.support.sharing import sharing
from tests.support.time_travel import at

HERE = Path(__file__).parent


def cut_to(old, new):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cut_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    return new


def test_the_copy_of_the_present_format_holds_every_kind_of_document():
    held = {batch.collection for batch in read_dump(HERE / f"{FORMAT}.backup")}
    assert held == {kind._get_collection_name() for kind in stored_kinds() if kind is not Format}


@pytest.mark.parametrize("version", range(1, FORMAT))
def test_an_old_archive_verifies_when_child_processes_replay_it(version, transport, time):
    told = json.loads((HERE / f"{version}.json").read_text("utf-8"))
    time.set(told["at"])
    restore_at(HERE / f"{version}.backup", at(told["at"]))

    with sharing(events_in_range=1) as children:
        assert Api(transport, told["community"], told["apiKey"]).problems() == []

    assert children


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_copy_opens_reads_as_it_did_and_goes_on_to_pay(version, transport, time):
    told = json.loads((HERE / f"{version}.json").read_text("utf-8"))
    api = Api(transport, told["community"], told["apiKey"])
    time.set(told["at"])
    restore_at(HERE / f"{version}.backup", at(told["at"]))
    confirm_free_codes()

    for kind in stored_kinds():
        for document in kind.each():
            document.validate()
    for read in told["reads"]:
        reply = json.loads(api.using(read["token"]).get(read["path"]).text)
        assert cut_to(read["reply"], reply) == read["reply"], read["path"]
    assert api.problems() == []

    for webhook in api.get("/v1/webhooks").data:  # Its receiver is long gone.
        assert api.delete(f"/v1/webhooks/{webhook['_id']}").status == 200
    assert api.events({"user": "ann", "metric": "Coins", "value": 7, "id": "gift"})["duplicates"] == 1
    api.score(gus=100)
    time.advance(days=1)
    run_jobs(recount=True)
    assert api.coins("gus") == [0]
    for payout in list(Payout.each(entrant=api.get("/v1/users/gus").data["_id"])):
        assert api.post(f"/v1/leaderboards/{payout.board}/periods/{payout.period}/approve").status == 200
    run_jobs()
    assert (api.coins("gus"), api.problems()) == ([200], [])
