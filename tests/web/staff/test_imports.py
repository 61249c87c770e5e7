import io

from playwright.sync_api import expect

from app.importing.stored.attachments import Chunk
from app.importing.tables import isolation
from tests.support.api import run_jobs
from tests.support.imports import long_row, sent, totals, workbook

AT = "2026-10-01T09:00:00Z"
HEADER = "user,metric,value,occurredAt"
STEPS = "Report\nName;Day;Steps;Bonus\nann;03/04/2026;1.200;5\nbob;04/04/2026;800;\nTotal;;2.000;5\n"


def dropped(admin, content, **choices):
    content = content if isinstance(content, bytes) else content.encode()
    return admin.get("/staff/imports").submit(file=(io.BytesIO(content), "steps.csv"), **choices)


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


def test_the_obvious_columns_are_preselected(admin):
    values = dropped(admin, STEPS).values
    assert (values["column_user"], values["column_occurredAt"]) == (["Name"], ["Day"])
    values = dropped(admin, "Who,Opened,Closed\nann,2026-09-01,2026-09-02").values
    assert (values["column_user"], values["column_occurredAt"]) == ([""], [""])


def test_a_sheet_with_a_column_for_each_day_is_recognised(api, admin):
    page = dropped(admin, "Challenge\nId,Name,2026-09-01,2026-09-02\n1,ann,5,7\n2,bob,-,4")
    assert "Titles such as 2026-09-01 are dates" in page.text
    page = after_job(admin, page.submit(metric="points", time_zone="UTC", create_users="on"))
    after_job(admin, page.submit("/start"))
    assert totals(api) == {"ann": {"points": 12}, "bob": {"points": 4}}


def test_choosing_entries_asks_for_the_campaign_and_the_report_names_who_moves(api, admin):
    for slug in ("cup", "plate"):
        api.board(slug=slug, teams={})
    for content in ("Name,Team\nann,Red\nbob,Red", "Name,Team\nann,Blue\nbob,Red"):
        form = dropped(admin, content).submit(step="show", kind="entries")
        assert (form.status, form.errors) == (200, [])
        assert [form.values[name] for name in ("column_user", "column_team", "leaderboard")] == [
            ["Name"],
            ["Team"],
            [""],
        ]
        checked = after_job(admin, form.submit(leaderboard="cup", create_users="on"))
        listed = api.get(checked.path.replace("/staff", "/v1") + "/changes").data
        imported = after_job(admin, checked.submit("/start"))
    assert listed == [{"line": 2, "user": "ann", "what": "team", "from": "Red", "to": "Blue"}]
    assert (
        "New teams: Blue. Who changes, and how Line Member What From To 2 ann Team Red Blue" in checked.text
    )
    assert "Changed members 1" in imported.text


def test_the_changes_of_an_erased_member_are_not_shown(api, admin):
    api.user("ann", email="quentin@example.com")
    form = dropped(admin, "Name,Email\nann,xavier@example.com").submit(step="show", kind="members")
    page = after_job(admin, form.submit())
    assert "ann Email quentin@example.com xavier@example.com" in page.text
    api.delete("/v1/users/ann")
    assert "example.com" not in admin.get(page.path).text


def test_choosing_another_sheet_keeps_the_matching(admin):
    titles = ["Id", "Runner", "Km"]
    book = workbook(May=[titles, [1, "ann", 5]], June=[[*titles, "Date"], [1, "bob", 7, "2026-06-01"]])
    chosen = {"column_user": "Runner", "column_id": "", "value_column": "Km", "value_metric": "points"}
    page = dropped(admin, book).submit(step="show", sheet="May", time_zone="UTC", **chosen)
    page = page.submit(step="show", sheet="June")
    assert "1 bob 7" in page.text
    kept = chosen | {"time_zone": "UTC", "column_occurredAt": "Date"}
    assert {name: page.values[name][0] for name in kept} == kept


def test_a_refused_file_is_answered_checked_again_or_exchanged_with_its_matching(api, admin):
    values = {"value_metric": "points", "value_column": "Steps", "time_zone": "UTC"}
    page = after_job(admin, dropped(admin, "Name,Day,Steps\nann,03/04/2026,5\nbob,soon,1").submit(**values))
    assert "Day 'soon' is not a time" in page.text
    assert "occurredAt" not in page.text
    assert "Date order dmy Date order mdy Check it again" in page.text
    page = after_job(admin, page.submit("/answer", answer="date_order=dmy"))
    mended = io.BytesIO(b"Name,Day,Steps\nann,03/04/2026,5"), "mended.csv"
    page = after_job(admin, page.submit("/imports", file=mended))
    assert "No member of this community is known as ann" in page.text
    api.user("ann")
    after_job(admin, after_job(admin, page.submit("/answer")).submit("/start"))
    assert api.get("/v1/events").data[0]["occurredAt"].startswith("2026-04-03")


def test_a_mistyped_time_does_not_lose_the_file(api, admin):
    api.user("ann")
    api.put("/v1/import-mappings/Steps", {"columns": {"user": "Name"}, "values": {"points": "Steps"}})
    page = dropped(admin, "Name,Steps\nann,5", mapping="Steps", occurred_at="tonight")
    assert page.errors[0].startswith("“One time for all rows” 'tonight' is not a time")
    assert "ann 1 5" in after_job(admin, page.submit("/columns", occurred_at=AT)).text
