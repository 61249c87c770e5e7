"""Cells and options that could be taken for something else."""

from datetime import date

import pytest

from tests.support.imports import totals, workbook

AT = "--occurred-at 2026-10-01T09:00Z"
POINTS = f"--column user=Name --value points=Points {AT}"
DATED = "--column user=Name --column occurredAt=Day --value points=Points --time-zone UTC"
DAYS = "--column user=Name --date-columns --metric points --time-zone Europe/Berlin"
CALLS = """Name;Day;Seconds;Points
ann;2026-09-01 10:00;59,5;1
ann;2026-09-02 10:00;60;2
ann;2026-09-03 10:00;1.200;4
ann;2026-09-04 10:00;;8
ann;2026-09-05 10:00;1:30;16
"""


def ledger(api):
    found = api.get("/v1/events?limit=100").data
    return sorted((each["user"]["username"], each["occurredAt"][:16], each["value"]) for each in found)


@pytest.mark.parametrize(
    ("conditions", "points"),
    [
        (["Seconds>=60"], 22),
        (["Seconds > 60"], 20),
        (["Seconds<60"], 1),
        (["Seconds<=1:00"], 3),
        (["Seconds>59.5", "Seconds<100"], 18),
        (["Day>=2026-09-02", "Day<=2026-09-03"], 6),
        (["Day>2026-09-03"], 24),
        (["Day<2026-09-02 10:00"], 1),
    ],
)
def test_a_condition_compares_numbers_and_times(report, api, conditions, points):
    report(CALLS, DATED + "".join(f" --where '{each}'" for each in conditions))
    assert totals(api) == {"ann": {"points": points}}


def test_a_comparison_that_cannot_be_made_is_refused(refusal):
    for condition, cause in {
        "Seconds=>60": "then =, !=, <, <=, > or >=",
        "Seconds<>60": "then =, !=, <, <=, > or >=",
        "Seconds>long": "compares Seconds with 'long', which is not a number",
        "Seconds>1,000": "could mean 1.000 or 1000",
        "Name>5": "Line 2: Name 'ann' is not a number",
    }.items():
        assert cause in refusal(CALLS, f"{DATED} --where '{condition}'")


def test_a_title_or_a_text_may_hold_such_a_sign(report, api):
    content = "Name,Age > 18,Class,Points\nann,yes,<40,1\nbob,no,<40,2\ncy,yes,40+,4"
    report(content, f"""{POINTS} --where 'Age > 18=yes' --where 'Class="<40"'""")
    assert totals(api) == {"ann": {"points": 1}}


@pytest.mark.parametrize("times", [("31:10.500", "+4.250"), ("31:10.5", "4.25"), ("9.81", "+0.08")])
def test_a_gap_to_the_winner_is_no_time(refusal, times):
    content = "Name,Points\nhare,{}\nfox,{}\nowl,DNF".format(*times)
    assert f"Line 3: Points '{times[1]}' looks like a gap to the winner" in refusal(content, POINTS)


def test_gaps_are_seen_beside_several_winners_and_one_who_is_left_out(refusal):
    assert "'+0.08' looks like a gap" in refusal("Name,Points\na,9.81\nb,+0.08\nc,9.95\nd,+0.11", POINTS)
    content = "Name,Class,Points\nhare,M,31:10.5\nfox,W,+4.25"
    assert "'+4.25' looks like a gap" in refusal(content, f"{POINTS} --where Class=W")


def test_a_bonus_with_a_plus_beside_one_without_is_no_gap(report):
    assert report("Name,Points\nann,5\nbob,+3\ncy,0", POINTS)["recorded"] == 3


def test_a_time_of_day_is_not_compared_with_minutes(refusal, report, api):
    content = "Name,Start,Points\nann,08:00:00,1\nann,10:00:00,2"
    assert "Compare with 0:09:00 or 9:00:00" in refusal(content, f"{POINTS} --where Start>=9:00")
    report(content, f"{POINTS} --where Start>=9:00:00")
    assert totals(api) == {"ann": {"points": 2}}


def test_an_average_is_told_by_its_figures(refusal, report, api):
    content = "Name,2026-09-01,2026-09-02\nann,10,5\nbob,21,\ncy,1,0\nTotal,32,5\nAverage,"
    assert "Average could be a total or a new member" in refusal(content + "12,2.5", DAYS)
    report(content + "11,2.5", DAYS)
    assert totals(api).keys() == {"ann", "bob", "cy"}


def test_a_time_for_all_rows_that_none_takes_is_reported(report):
    notes = report("Name,Day,Points\nann,2026-09-01,1", f"{DATED} {AT}")["notes"]
    assert notes == ["Each row has its own time, so the one given for all rows was not used."]


@pytest.mark.parametrize(
    "title",
    ["Wed 2 Sep", "Sep 2", "2 September", "2nd Sep 2026", "2 Okt 2026", "2026-09-02 (rest)", "Wed 2/9"],
)
def test_no_day_is_passed_over_for_the_way_its_title_is_written(refusal, title):
    assert f"the title '{title}' is not a" in refusal(f"Name,2026-09-01,{title}\nann,1,2", DAYS)


def test_other_columns_may_stand_among_the_days_if_they_have_a_title(refusal, report):
    assert "column 3 stands among the days" in refusal("Name,2026-09-01,,2026-09-02\nann,1,2,4", DAYS)
    titles = "Name,2026-09-01,,Week 1,Sep 2026,Total 1-7 Sep,10 km,5 marks,2026-09-08"
    assert report(f"{titles}\nann,1,,1,3,1,1,1,2", DAYS)["recorded"] == 2


def test_a_plus_before_a_gain_or_a_penalty_is_only_a_sign(report, api):
    content = "Name,Time,Penalty,Gain\nann,31:10.5,+5,+2\nbob,32:00,0,-1\ncy,33:00,+10,3"
    report(content, f"--column user=Name --value points=Time+Penalty --value gain=Gain {AT}")
    assert totals(api)["ann"] == {"points": 1875.5, "gain": 2}


@pytest.mark.parametrize("points", [3, 10])
def test_a_new_member_called_sum_is_asked_about_and_then_scores(refusal, report, api, points):
    content = f"Name,Points\nann,10\nSum,{points}\nbob,4"
    assert "Line 3: Sum could be a total or a new member" in refusal(content, POINTS)
    assert report("username\nSum\nTeam Total", "--kind members")["createdUsers"] == 2
    assert report(content, POINTS)["leftOut"] == []
    assert totals(api)["Sum"] == {"points": points}


def test_a_member_called_sum_is_dropped_neither_by_chance_nor_for_a_fault(refusal, report, api):
    api.user("Sum")
    content = "Name,Day,Points\nann,2026-09-01,1\nbob,2026-09-01,1\nSum,2026-09-01,"
    assert "Line 4: Points 'two' is not a number" in refusal(content + "two", DATED)
    assert report(content + "2\nSum,,4", DATED)["leftOut"] == [
        {"reason": "total", "count": 1, "firstLine": 5}
    ]
    assert totals(api)["Sum"] == {"points": 2}


def test_subtotals_are_told_by_their_figures(report, api):
    report("Name,Points\nann,1\nbob,2\nSumme,3\ncy,4\nBlues Total,4\nGesamt,7", POINTS)
    assert totals(api).keys() == {"ann", "bob", "cy"}


def test_a_display_name_makes_no_second_member(refusal, report, api):
    api.user("ann", displayname="Ann Lee")
    content = "Name,Points\nann  LEE,5"
    assert "is a member's display name. If the row is theirs, say --display-names" in refusal(content, POINTS)
    assert report(content, f"{POINTS} --display-names")["createdUsers"] == 0
    assert totals(api) == {"ann": {"points": 5}}
    api.user("other", displayname="Ann Lee")
    assert "the display name of several members" in refusal(content, f"{POINTS} --display-names")
    for name in ("ann", "other"):
        api.delete(f"/v1/users/{name}")
    assert report(content, f"{POINTS} --display-names")["leftOut"][0]["reason"] == "erased"


def test_a_mark_for_nothing_is_no_member_and_no_value(refusal, report, api):
    assert "Line 2: The member is N/A" in refusal("Name,Points\nN/A,5", POINTS)
    content = "Name,Points\nNa,5\nbob,N.A\ncy,n.a.\ndan,NULL"
    for options in (POINTS, f"--column user=Name --column value=Points --metric points {AT}"):
        assert report(content, options)["leftOut"] == [{"reason": "blank", "count": 3, "firstLine": 3}]
    assert totals(api) == {"Na": {"points": 5}}


def test_a_date_needs_no_separators(refusal, report, api):
    days = ["20260901", "20260902T0930Z", "20260903093000", "20260904 09:30:00"]
    report("\n".join(["Name,Day,Points", *(f"ann,{each},1" for each in days)]), DATED)
    report(workbook(A=[["Name", "Day", "Points"], ["ann", 20260905, 1]]), DATED)
    times = ["01T00:00", "02T09:30", "03T09:30", "04T09:30", "05T00:00"]
    assert ledger(api) == [("ann", f"2026-09-{each}", 1) for each in times]
    for day in ("01092026", "20260931", "202609011"):
        assert f"Day '{day}' is not a" in refusal(f"Name,Day,Points\nann,{day},1", DATED)


def test_a_column_for_each_day_gives_events_on_those_days(report, api):
    titles = "September\nId;Name;Total;12.09.2026;13.09.2026;31.12.2026"
    first = report(f"{titles}\n1;ann;12;5;7;\n2;bob;4;-;4;\n;Summe;16;5;11;", DAYS)
    assert (first["recorded"], first["ignoredColumns"]) == (3, ["Id", "Total"])
    days = [date(2026, 9, day) for day in (12, 13, 14)]
    rows = [["Name", "September"], [None, *days], ["ann", 5, 8, 1], ["bob", None, 4]]
    second = report(workbook(A=rows, merged=["A1:A2", "B1:D1"]), f"{DAYS} --replace")
    assert [second[each] for each in ("recorded", "replaced", "duplicates")] == [1, 1, 2]
    assert totals(api) == {"ann": {"points": 14}, "bob": {"points": 4}}
    assert ledger(api)[0] == ("ann", "2026-09-11T22:00", 5)


def test_days_that_cannot_be_placed_are_refused(refusal):
    for titles, cause in {
        "1-Sep,2-Sep": "--date-columns needs titles that are dates with a year",
        "2026-09-01,2-Sep": "Line 1: the title '2-Sep' is not a time",
        "01/09/2026,02/09/2026": "say which with --date-order dmy or mdy",
        "2026-09-30,2026-09-31": "'2026-09-31' is not a day of the calendar",
        "2026-09-01,1 Sep 2026": "two columns are for the day 1 Sep 2026",
        "2026-09-01,2026-12-01": "Line 2: The day 2026-12-01 lies more than 5 minutes in the future",
    }.items():
        assert cause in refusal(f"Name,{titles}\nann,1,2", DAYS)
    assert "say --date-columns" in refusal("user,2026-09-01\nann,1", "--metric points")


@pytest.mark.parametrize(
    "content",
    [
        "Here it is:\n```csv\nusername\nann\nbob\n```\n\n",
        "username,email\nann,\nbob,\n```csv,",
        "~~~\nusername\nann\nbob\n~~~",
        workbook(A=[["```"], ["username"], ["ann"], ["bob"], ["```"]]),
    ],
    ids=["pasted", "stray", "tildes", "workbook"],
)
def test_a_code_fence_around_the_table_is_no_member(report, api, content):
    assert report(content, "--kind members")["rows"] == 2
    assert {each["username"] for each in api.get("/v1/users").data} == {"ann", "bob"}


def test_a_file_of_scores_may_be_fenced_too(report, api):
    report("```csv\nName,Points\n~~~ann,5\n```", POINTS)
    assert totals(api) == {"~~~ann": {"points": 5}}


@pytest.mark.parametrize("rest", ["```\n\nHope this helps", "```csv\nbob", "bob```"])
def test_a_fence_that_does_not_end_the_file_on_its_own_line_is_refused(refusal, rest):
    assert "Line 3: this is a Markdown code fence" in refusal(f"username\nann\n{rest}", "--kind members")


@pytest.mark.parametrize(
    "row",
    [
        "Walker,20260901,20260902",
        "Week 2,20260908,20260909",
        "Walker,01092026,02092026",
        "Walker,46266,46267",
        "Walker,01.09,02.09",
        "Walker,9.1,9.2",
        "Day,1,2",
        "NAME,8.9,9.9",
    ],
)
def test_a_second_header_of_dates_is_no_member(refusal, row):
    asked = refusal(f"Name,2026-09-01,2026-09-02\n{row}\nann,5,7", DAYS)
    assert f"Line 2: {row.split(',')[0]} could be a second header or a new member" in asked


def test_dates_below_the_names_of_days_are_no_member(refusal):
    book = workbook(A=[["Name", "Tue", "Wed"], ["Walker", 46266, 46267], ["ann", 5, 7]])
    assert "Line 2: Walker could be a second header" in refusal(
        book, f"--column user=Name --value points=Tue+Wed {AT}"
    )


def test_scores_that_are_a_little_like_dates_count(report, api):
    api.user("Day")
    rows = "ann,1,2\nbob,46266,46100\ncy,50000,50001\ndan,5.1,5.2\neve,46266,\nDay,46266,46267"
    assert report(f"Name,2026-09-01,2026-09-02\n{rows}", DAYS)["recorded"] == 11


@pytest.mark.parametrize("row", ["Day,5,7", "Name,5,7", "ann,46266,46267", "ann,20260901,20260902"])
def test_a_row_with_its_own_time_is_no_header(report, row):
    options = "--column user=Name --column occurredAt=When --value points=Out+Back --time-zone UTC"
    assert report(f"Name,Out,Back,When\n{row},2026-09-01 10:00", options)["recorded"] == 1


@pytest.mark.parametrize("cells", ["12,", "5200,7100", "7,3", "0,1"])
def test_a_new_member_called_day_counts_unless_their_scores_could_be_days(report, api, cells):
    report(f"Name,2026-09-01,2026-09-02\nDay,{cells}", DAYS)
    assert list(totals(api)) == ["Day"]


@pytest.mark.parametrize("row", ["Date,46266,", "Day,1.9,", "Day,30,1", "Date,8.9,9.9"])
def test_a_row_of_days_that_says_so_is_no_member(refusal, row):
    assert "could be a second header" in refusal(f"Name,2026-09-01,2026-09-02\n{row}", DAYS)
