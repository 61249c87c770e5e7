"""The best of a finished period go on to another campaign."""

from tests.support.contests import JOINING, enter, refusals
from tests.support.staff import Visitor, board_page


def advance(final, heats, top, **more):
    return final.post(
        "/entries/from-period", {"leaderboard": heats.id, "period": "all-time", "top": top} | more
    )


def entries(board):
    found = board.get("/entries").data
    return {each["user"]["username"]: each["group"] or (each["team"] or {}).get("name") for each in found}


def test_all_who_share_the_last_rank_go_on_by_the_latest_revision(api):
    heats, final = api.board(tiePolicy="split"), api.board(**JOINING)
    api.score(cheat=99, ann=9, bob=5, cy=5, dee=1)
    heats.finish()
    heats.correct(disqualify=["cheat"])

    reply = advance(final, heats, 2).data

    assert (reply["entered"], [each["username"] for each in reply["users"]]) == (3, ["ann", "bob", "cy"])
    assert [name for _, name, _ in final.table()] == ["ann", "bob", "cy"]
    assert advance(final, heats, 2).data["duplicates"] == 3


def test_the_winners_of_every_group_get_a_place_before_any_runner_up(api):
    groups = {"groups": {"names": ["Pro", "Am"]}}
    heats, final = api.board(**groups), api.board(**groups, entry={"maxEntrants": 3})
    enter(heats, "ann", "bob", "cy", group="Pro")
    enter(heats, "dee", "eve", group="Am")
    api.score(ann=9, bob=8, cy=7, dee=2, eve=1)
    heats.finish()

    reply = advance(final, heats, 2).data

    assert (refusals(reply), reply["rejected"][0]["index"]) == (["ENTRY_FULL"], 3)
    assert entries(final).items() > {"ann": "Pro", "dee": "Am"}.items()


def test_members_keep_their_team(api):
    heats, final = api.board(teams={}), api.board(teams={})
    enter(heats, "ann", team="Red")
    api.score(ann=9, bob=8)
    heats.finish()

    advance(final, heats, 5)

    assert entries(final) == {"ann": "Red", "bob": None}


def test_only_staff_can_and_only_from_a_settled_period_of_another_campaign(api):
    heats, final = api.board(), api.board(**JOINING)
    api.score(ann=9, bob=8)
    assert advance(final, heats, 1).meta["code"] == "PERIOD_NOT_ARCHIVED"
    heats.finish()

    assert advance(heats, heats, 1).status == 400
    assert advance(final.seen_by(api.as_member("ann")), heats, 1).status == 403
    api.post(f"/v1/events/{api.get('/v1/events?user=ann').data[0]['_id']}/void", {"reason": "Forged"})
    assert advance(final, heats, 1).meta["code"] == "PERIOD_OUTDATED"
    assert entries(final) == {}


def test_staff_do_it_from_the_page_of_entries(api):
    heats, final = api.board(), api.board(entry={"mode": "join", "terms": "Play fair."})
    api.score(ann=9, bob=8, cy=7)
    heats.finish()
    page = Visitor.on_staff(api).get(board_page(final, "/entries")).submit("/from-period", top="2")
    assert "bob This campaign has terms." in page.text

    assert "2 members entered." in page.submit("/from-period", leaders_accept_terms="on").text
    assert sorted(entries(final)) == ["ann", "bob"]
