import io

from playwright.sync_api import expect

from app.importing import isolation
from app.importing.attachments import Chunk
from tests.support.api import run_jobs
from tests.support.imports import long_row, sent, totals

AT = "2026-10-01T09:00:00Z"
HEADER = "user,metric,value,occurredAt"
STEPS = "Report\nName;Day;Steps;Bonus\nann;03/04/2026;1.200;5\nbob;04/04/2026;800;\nTotal;;2.000;5\n"


def dropped(admin, content, **choices):
    return admin.get("/staff/imports").submit(file=(io.BytesIO(content.encode()), "steps.csv"), **choices)


def after_job(admin, page):
    assert page.headers["Refresh"] == "1"
    run_jobs()
    return admin.get(page.path)


def test_staff_match_columns_mend_problems_see_totals_and_only_then_import(api, admin):
    page = dropped(admin, STEPS)
    assert "Line Name Day Steps Bonus 3 ann 03/04/2026 1.200 5" in page.text
    matching = {"column_user": "Name", "column_occurredAt": "Day", "time_zone": "UTC", "create_users": "on"}
    values = {"value_metric": ["points", "points"], "value_column": ["Steps", "Bonus"]}
    page = after_job(admin, page.submit(**matching, **values))
    assert "say which with “Date order” (dmy or mdy)" in page.text

    page = after_job(admin, page.follow("/columns").submit(date_order="dmy", decimal="comma"))
    assert "ann New 1 1,205 bob New 1 800" in page.text
    assert "Rows left out as totals of others: 1, from line 5." in page.text
    assert totals(api) == {}

    page = after_job(admin, page.submit("/save", name="Steps").submit("/start"))
    assert totals(api) == {"ann": {"points": 1205}, "bob": {"points": 800}}

    page = after_job(admin, dropped(admin, STEPS + "cy;05/04/2026;7;\n", mapping="Steps", at_once="on"))
    assert "Recorded 1 Duplicates 2" in page.text
    page = after_job(admin, page.submit("/void", reason="Too soon"))
    assert "the-admin voided 1 event" in page.text
    assert totals(api).keys() == {"ann", "bob"}


def test_staff_enter_members_with_their_teams(api, admin):
    board = api.board(slug="cup", teams={})
    form = dropped(admin, "Player,Squad\nann,Red\nbob,Red").submit(step="show", kind="entries")
    page = form.submit(leaderboard="cup", column_user="Player", column_team="Squad", create_users="on")
    after_job(admin, after_job(admin, page).submit("/start"))
    assert [each["team"]["name"] for each in board.get("/entries").data] == ["Red", "Red"]


def test_only_the_mapping_whose_totals_were_shown_is_imported(api, admin):
    api.user("ann")
    form = dropped(admin, "user,metric,value,occurredAt\nann,points,5,2026-10-01T09:00Z")
    seen = after_job(admin, form.submit())
    after_job(admin, form.submit(action="subtract"))
    assert seen.submit("/start").status == 409
    assert totals(api) == {}


def test_a_wrong_choice_keeps_the_form_and_names_its_label(admin):
    page = dropped(admin, STEPS).submit(column_user="Name", time_zone="Mars")
    assert page.errors[0].startswith("“Time zone” Mars is neither")
    assert page.values["column_user"] == ["Name"]
    assert "“Encoding” hex is not a text encoding" in page.submit(step="show", encoding="hex").text


def test_a_file_may_be_larger_than_other_forms(admin):
    assert "Line Name Steps 2 ann 1" in dropped(admin, "Name,Steps\n" + "ann,1\n" * 400_000).text


def test_a_file_is_dropped_anywhere_and_its_form_follows_the_chosen_table(api, tab):
    api.user("ann")
    tab.goto("/staff/imports")
    dragged = tab.evaluate_handle(
        """(text) => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([text], "week.csv"));
            return dragged;
        }""",
        "Sleep\nWho,Hours,Naps,Dreams\nann,8,0,1\n\nWalks\nName,Steps,Bonus\nann,1200,5",
    )
    tab.get_by_role("heading", name="Imports").dispatch_event("drop", {"dataTransfer": dragged})
    tab.get_by_role("button", name="Continue").click()
    expect(tab.locator("datalist#section-titles option")).to_have_count(2)
    tab.get_by_label("Section", exact=True).fill("Walks")
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("region", name="First rows")).to_contain_text("Steps")

    tab.get_by_label("Member", exact=True).select_option("Name")
    tab.get_by_label("One time for all rows").fill("2026-10-01 09:00Z")
    tab.get_by_role("button", name="Add a value").click()
    for at, title in enumerate(["Steps", "Bonus"]):
        tab.locator("[name=value_column]").nth(at).select_option(title)
        tab.get_by_label("Counts towards").nth(at).fill("points")
    tab.get_by_role("button", name="Check the file").click()
    expect(tab.get_by_role("status")).to_contain_text("Waiting for its turn")
    run_jobs()
    expect(tab.get_by_role("row", name="ann")).to_contain_text("1,205")


def test_an_erased_member_is_named_in_no_import(api, admin):
    api.put("/v1/import-mappings/new", {"createUsers": True})
    api.user("Quentin")
    rows = f"{HEADER}\nQuentin,points,5,{AT}\nbob,points,1,{AT}"
    refused = sent(api, f"{HEADER}\nXavier,points,1,{AT}\nbob,points,x,{AT}")
    waiting = sent(api, f"{HEADER}\nXavier,points,2,{AT}", "mapping=new&dryRun=true")
    imported = sent(api, rows, "mapping=new")
    api.user("Xavier")
    api.patch("/v1/users/Quentin", {"username": "Q"})
    api.user("Yolanda")
    sent(api, f"metric,value,occurredAt\nXP,1,{AT}", "user=Yolanda")
    for name in ("Q", "Xavier", "Yolanda"):
        api.delete(f"/v1/users/{name}")

    shown = api.get(f"/v1/imports/{imported['_id']}/totals").data
    assert [(each["user"], each["values"]["points"]) for each in shown] == [("Deleted member", 5), ("bob", 1)]
    assert not any(b"Quentin" in each.data for each in Chunk.each())
    assert api.get("/v1/imports").data[0]["mapping"]["user"] == "Deleted member"
    for each in (refused, waiting, imported):
        texts = [api.get(f"/v1/imports/{each['_id']}/{part}").text for part in ("totals", "problems")]
        texts += [admin.get(f"/staff/imports/{each['_id']}{part}").text for part in ("", "/columns")]
        assert not [text for text in texts if "Quentin" in text or "Xavier" in text]
    assert "'x' is not a number" in api.get(f"/v1/imports/{refused['_id']}/problems").text


def test_the_console_reads_a_file_under_a_cap_on_memory(admin, monkeypatch):
    monkeypatch.setattr(isolation, "MOST_MEMORY", 96 * 2**20)
    page = admin.get("/staff/imports").submit(file=(io.BytesIO(long_row()), "wide.xlsx"))
    assert "Reading this file takes more than 96 MiB of memory" in page.text
