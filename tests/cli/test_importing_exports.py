"""Files as other programs write them."""

import io
import shlex
import zipfile
from datetime import date, datetime, time, timedelta

import pytest

from tests.support.imports import totals, workbook

AT = "--occurred-at 2026-10-01T09:00Z"
POINTS = f"--column user=Name --value points=Points {AT}"
STATEMENT = """Account history,,,,,
Orders,,,,,
Time,Order,Type,Size,,
2026.09.01 09:00:00,1,buy,1 / 1,,
Deals,,,,,
Time,Deal,Type,Fee,Profit,Profit %
2026.09.01 08:00:00,1,balance,,5 000.00,
2026.09.01 09:00:00,2,Buy,-1.50,0.00,0%
2026.09.02 09:00:00,3,sell,-1.50,1 020.25,20%
1970.01.01 00:00:00,4,buy,-9.00,77.00,1%
,,,-12.00,6 097.25,

Transfers
Time,Id,Type,Amount,Left
2026.09.03 09:00:00,9,buy,50,50
"""


def left_out(report):
    return {each["reason"]: (each["count"], each["firstLine"]) for each in report["leftOut"]}


def test_one_table_of_a_statement_gives_several_metrics_once(report, api):
    options = (
        "--user ann --section deals --where Type=buy,sell --skip-empty --time-zone +02:00 --column id=Deal "
        "--column occurredAt=Time --value profit=Profit --value net=Profit+Fee --value 'gain=Profit %'"
    )
    first, second = report(STATEMENT, options), report(STATEMENT, options)
    assert (first["recorded"], left_out(first)) == (6, {"filtered": (2, 7), "empty": (1, 10)})
    assert (second["recorded"], second["duplicates"]) == (0, 6)
    assert totals(api) == {"ann": {"profit": 1020.25, "net": 1017.25, "gain": 20}}
    assert api.get("/v1/events?id=3").data[0]["occurredAt"] == "2026-09-02T07:00:00.000Z"


def test_a_section_may_be_named_at_the_start_of_each_of_its_rows(report, api):
    content = (
        "Fees,Header,Amount\nFees,Data,9\nTrades,Header,Amount\nTrades,Data,5\nTrades,Total,5\nTax,Data,7"
    )
    report(content, f"--user ann --section Trades --where Header=Data --value points=Amount {AT}")
    assert totals(api) == {"ann": {"points": 5}}


def test_a_cell_without_a_result_gives_no_event_and_spoils_its_sum(report, api):
    content = "Name,Lap,Lap\nann,1:00.5,1:01.0\nbob,59.25,DNF\ncy,--,\nPrinted by the timing desk"
    result = report(content, f"--column user=Name --value first=Lap#1 --value both=Lap#1+Lap#2 {AT}")
    assert totals(api) == {"ann": {"first": 60.5, "both": 121.5}, "bob": {"first": 59.25}}
    assert left_out(result) == {"blank": (5, 3)}


def test_the_first_of_two_columns_with_one_title_is_read_and_named(report, api):
    result = report("Name,Points,Points\nann,5,5000", POINTS)
    assert (totals(api), result["ignoredColumns"]) == ({"ann": {"points": 5}}, ["Points#2"])
    assert "Points#2 is the second" in result["notes"][0]


def test_a_day_and_a_time_may_have_a_column_each(report, api):
    content = 'Name,Day,Hour,"Points\n(all)"\nann,09/13/2026,10:00:00 PDT,$(35.00)'
    options = "--column user=Name --column occurredAt=Day+Hour --value 'points=Points (all)'"
    report(content, f"{options} --time-zone America/Los_Angeles")
    (event,) = api.get("/v1/events").data
    assert (event["value"], event["occurredAt"]) == (-35, "2026-09-13T17:00:00.000Z")


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Grand Total", "Gesamt", "Reds Total"])
def test_a_total_is_left_out_and_reported(run, api, label):
    result = run(f"Name,Points\nann,10\nbob,5\n{label},15\ncy,1", POINTS)
    assert "Rows left out as totals of others: 1, from line 4." in result.stdout
    assert totals(api).keys() == {"ann", "bob", "cy"}


def test_a_member_called_total_scores_unless_the_row_is_the_sum(report, api):
    api.user("Total")
    report("Name,Points\nann,10\nTotal,3\nTotal Recall,2\nTotal,15", POINTS)
    assert totals(api) == {"ann": {"points": 10}, "Total": {"points": 3}, "Total Recall": {"points": 2}}


def test_a_total_in_one_members_file_is_left_out(report, api):
    content = "Day,Points\n2026-09-01,10\n2026-09-02,5\nTotal,15"
    assert left_out(report(content, f"--user ann --value points=Points {AT}")) == {"total": (1, 4)}
    assert totals(api) == {"ann": {"points": 15}}


def test_the_members_id_is_not_the_events(run, report, api):
    content = "Id,Day,Points\n71,2026-09-01,10\n71,2026-09-02,5"
    usual = "--column user=Id --column occurredAt=Day --time-zone UTC"
    assert "say --column id=" in run(content, f"{usual} --column value=Points --metric points").stderr
    assert report(content, f"{usual} --column value=Points --metric points --column id=")["recorded"] == 2
    assert report(content, f"{usual} --value points=Points")["duplicates"] == 2


def test_a_condition_on_a_whole_number_holds_for_it_with_a_point(report, api):
    report("Name,Type,Points\nann,1.0,5\nann,6.0,1000", f"{POINTS} --where Type!=6")
    assert totals(api) == {"ann": {"points": 5}}


def test_running_totals_overwrite(report, api):
    for day, score in ((1, 70), (2, 75)):
        options = f"--column id= --action overwrite --occurred-at 2026-09-0{day}T23:00Z"
        report(f"id,user,metric,value\n9,ann,points,{score}", options)
    assert totals(api) == {"ann": {"points": 75}}


def test_an_erased_member_neither_blocks_a_file_nor_comes_back(importing, report, api):
    api.user("ann", email="ann@example.com")
    api.user("bob")
    api.delete("/v1/users/ann")
    content = "Name,Points\nANN,1\nann@example.com,2\nbob,3"
    assert importing(content, *shlex.split(POINTS), create_users=False).exit_code == 0
    assert left_out(report(content, POINTS)) == {"erased": (2, 2)}
    assert left_out(report("username\nann", "--kind members")) == {"erased": (1, 2)}
    assert [each["username"] for each in api.get("/v1/users").data] == ["bob"]
    api.user("ann")
    report("Name,Points\nann,1", POINTS)
    assert totals(api) == {"ann": {"points": 1}, "bob": {"points": 3}}


def test_typed_cells_of_a_workbook_need_no_conventions(report, api):
    rows = [
        ["Results"],
        ["Name", "When", "Points", "Gain", "Lap"],
        [(7, "000"), datetime(2026, 3, 4, 10, 30), 1.234, (0.125, "0.0%"), time(0, 1, 23, 456_000)],  # noqa: DTZ001
        [500101, date(2026, 3, 5), "1.234,5", None, timedelta(hours=25, seconds=1)],
    ]
    options = "--column user=Name --column occurredAt=When --time-zone UTC --date-order dmy"
    values = "--value points=Points --value gain=Gain --value lap=Lap"
    report(workbook(Cover=[["Results"]], Scores=rows), f"{options} {values}")
    assert totals(api) == {
        "007": {"points": 1.234, "gain": 12.5, "lap": 83.456},
        "500101": {"points": 1234.5, "lap": 90001},
    }
    assert api.get("/v1/events?user=007").data[0]["occurredAt"] == "2026-03-04T10:30:00.000Z"


def test_what_cannot_be_read_is_refused_with_the_option_that_settles_it(run, api):
    table = [["Name", "Points"], ["ann", 1]]
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(257):
            archive.writestr(f"xl/{number}.xml", b" " * 2**20)
    deals = "--user ann --value points=Profit --column occurredAt=Time --time-zone Europe/Athens"
    for content, options, cause in (
        (
            workbook(A=table, B=table),
            POINTS,
            "'A', 'B' all have these columns. Say which to read with --sheet",
        ),
        (workbook(A=table), f"{POINTS} --sheet C", "--sheet names 'C', but the file has 'A'"),
        (workbook(A=[*table, [3e17, 1]]), POINTS, "Line 3: Name '300000000000000000' has lost digits"),
        (
            workbook(A=[*table, ["bob", "#DIV/0!"]]),
            POINTS,
            "Line 3: Points '#DIV/0!' is a spreadsheet's error",
        ),
        (workbook(A=table)[:900], POINTS, "not a whole .xlsx workbook"),
        (bomb.getvalue(), POINTS, "unpacks to more than 256 MiB"),
        (b"\xd0\xcf\x11\xe0 and so on", POINTS, "Save it as .xlsx or CSV"),
        (
            STATEMENT,
            deals,
            "Line 13: another table begins, called 'Transfers'. Say which to read with --section",
        ),
        (STATEMENT, f"{deals} --section Swaps", "--section names 'Swaps', which no line does"),
        (STATEMENT, f"{deals} --section Orders", "Line 3: the header has no column called Profit"),
        (
            STATEMENT,
            f"{deals} --section Deals",
            "Line 10: Time '1970.01.01 00:00:00' is the zero that stands for no time. --skip-empty",
        ),
        (STATEMENT, f"{deals} --section Deals", "Line 11: Time is empty. --skip-empty leaves"),
        ("Name,Points\nann,$5\nbob,€5", POINTS, "Line 3: Points '€5' is in €, but earlier values are in $"),
        (
            "Name,Points\na,4\nb,7\nc,9\nYhteensä,20",
            POINTS,
            "Line 5: This last row is the sum of those above",
        ),
        ("Pair,Points\nx,4\ny,7\n,11", f"--user ann --value points=Points {AT}", "Line 4: This last row is"),
        ("Name,Points\n500101.0,1", POINTS, "500101.0 looks like a number that a spreadsheet has formatted"),
        ('Name,Points\n"500,101",1', POINTS, "500,101 looks like a number"),
        ("Name,Points\nann,1", f"{POINTS} --where Kind=a", "no column called Kind"),
        ("Name,Points\nann,1", f"{POINTS} --value Points=Points", "names a metric twice"),
        ("Name,Points,Action\nann,1,buy", POINTS, "say --column action="),
    ):
        result = run(content, options)
        assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr
    assert api.get("/v1/users").data == []


def test_options_that_contradict_each_other_are_refused(run):
    for options in (
        "--value a=A --metric b",
        "--user ann --column user=Name",
        "--replace --kind members",
        "--kind entries",
        "--where Type",
        "--value points",
    ):
        assert run("user", options).exit_code == 2, options


def test_a_saved_mapping_reads_the_next_file(run, report, api):
    result = run("Name,Points\nann,1.5", f"{POINTS} --save-mapping nightly --dry-run --totals")
    assert result.stdout.splitlines()[-1].split() == ["ann", "1.5"]
    assert "--occurred-at" in run("Name,Points\nann,2", "--mapping nightly").stderr
    report("Name,Points\nann,2", f"--mapping nightly {AT}")
    assert totals(api) == {"ann": {"points": 2}}
