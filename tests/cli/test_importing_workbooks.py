"""What a workbook says of its cells besides their values."""

import io
from datetime import time

import pytest
import xlsxwriter

from tests.support.imports import totals, with_sheet, workbook

AT = "--occurred-at 2026-10-01T09:00Z"
POINTS = f"--column user=Name --value points=Points {AT}"
TITLES = ["Name", "Points"]


def with_formulas(*results):
    """As a library writes it: it asks to be recalculated."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, TITLES)
        for row, result in enumerate(results, 1):
            sheet.write(row, 0, f"m{row}")
            sheet.write_formula(row, 1, "=2+3", value=result)
    return file.getvalue()


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#NAME?", "#NV", "#¡VALOR!", "#FIELD!", "#ССЫЛКА!"])
def test_a_spreadsheets_error_is_no_member_and_meets_no_condition(refusal, api, error):
    for content in (workbook(A=[TITLES, [error, 5]]), f"Name,Points\n{error},5"):
        assert f"Line 2: Name '{error}' is a spreadsheet's error" in refusal(content, POINTS)
        assert "Line 2: Name" in refusal(content, "--kind members --column username=Name")
    assert "Line 2: Type" in refusal(f"Name,Type,Points\nann,{error},5", f"{POINTS} --where Type!=fee")
    assert api.get("/v1/users").data == []


def test_a_formula_that_was_never_calculated_is_refused(refusal):
    for content in (workbook(A=[TITLES, ["ann", "=2+3"]]), with_formulas(0)):
        assert "Line 2: Points is a formula with no saved result. Open the file" in refusal(content, POINTS)


def test_a_saved_result_counts_even_if_it_is_zero_or_empty(report, api):
    calculated = with_sheet(with_formulas(0, 7), ' fullCalcOnLoad="1"', "", "xl/workbook.xml")
    report(with_sheet(calculated, "><f>2+3</f><v>7</v>", ' t="str"><f>""</f><v></v>'), POINTS)
    assert totals(api) == {"m1": {"points": 0}}
    report(with_formulas(5), POINTS.replace("09:00", "08:00"))
    report(workbook(A=[[*TITLES, "Unread"], ["bob", 1, "=2+3"]]), POINTS)
    assert totals(api) == {"m1": {"points": 5}, "bob": {"points": 1}}


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("#,##0.00\\ [$EUR]", "#,##0\\ [$JPY]", "in JPY, but earlier values are in EUR"),
        ('"$"#,##0_);\\("$"#,##0\\)', "[$€-407]\\ 0", "in €, but earlier values are in $"),
        ("[$$-409]0", "[$$-C09]0", "in another country's $"),
        ("£0", '0\\ "kr"', "in kr, but earlier values are in £"),
    ],
)
def test_two_currencies_by_format_are_refused(refusal, first, second, cause):
    assert cause in refusal(workbook(A=[TITLES, ["ann", (1, first)], ["bob", (2, second)]]), POINTS)


def test_one_currency_in_several_formats_adds_up(report, api):
    cells = [(1, "[$€-407]0"), (2, '0.00\\ "€";[Red]\\-0.00\\ "€"'), (4, "[$-409]0"), (8, "0 [$EUR]"), "16 €"]
    report(workbook(A=[TITLES, *(["ann", each] for each in cells)]), POINTS)
    assert totals(api) == {"ann": {"points": 31}}


def test_only_a_percentage_that_is_shown_multiplies(report, api):
    cells = {
        "shown": (0.5, "0%", 50),
        "padding": (0.5, "0.00_%", 0.5),
        "fill": (0.5, "0.0*%", 0.5),
        "quoted": (0.5, '0.0"%"', 0.5),
        "escaped": (0.5, "0.0\\%", 0.5),
        "gain": (0.5, "0.0;-0.0%", 0.5),
        "loss": (-0.5, "0.0;-0.0%", -50),
        "unseen": (-0.5, "0%;;", -50),
        "small": (0.5, "[<1]0%;0", 50),
        "large": (5, "[<1]0%;0", 5),
    }
    report(workbook(A=[TITLES, *([name, each[:2]] for name, each in cells.items())]), POINTS)
    assert totals(api) == {name: {"points": each[2]} for name, each in cells.items()}


def test_noise_past_fifteen_digits_breaks_no_tie(report, api):
    board = api.board()
    rows = [TITLES, ["ann", 12345678.3], ["bob", 77]]
    report(with_sheet(workbook(A=rows), "<v>77</v>", "<v>12345678.300000003</v>"), POINTS)
    assert {str(score) for _, _, score in board.table()} == {"12345678.3"}


def test_a_name_that_is_merged_over_rows_is_in_each(report, api):
    rows = [TITLES, [], [500101, 10], [None, 20], [], ["fox", 25]]
    report(workbook(A=rows, merged=["A1:A2", "B1:B2", "A3:A5"]), f"{POINTS} --skip-empty")
    assert totals(api) == {"500101": {"points": 30}, "fox": {"points": 25}}


def test_a_value_that_is_merged_over_rows_is_a_question(refusal):
    content = workbook(A=[TITLES, ["ann", 10], ["bob"]], merged=["B2:B3"])
    assert "Line 3: Points '10' is merged with the cell on line 2" in refusal(content, POINTS)


def test_hidden_rows_are_read_and_counted(report, api):
    result = report(workbook(A=[TITLES, ["ann", 1], ["ann", 2], ["ann", 4]], hidden=[3, 4, 9]), POINTS)
    assert result["notes"] == ["Hidden rows that were read: 2, from line 3."]
    assert totals(api) == {"ann": {"points": 7}}


def test_a_gap_whose_plus_the_spreadsheet_dropped_is_refused(refusal):
    content = workbook(A=[TITLES, ["hare", time(0, 31, 10, 500_000)], ["fox", 4.25]])
    assert "Line 3: Points '4.25' looks like a gap to the winner" in refusal(content, POINTS)


def test_a_gap_whose_plus_is_in_its_format_is_refused(refusal):
    content = workbook(A=[TITLES, ["hare", 58.31], ["fox", (0.25, "+0.00")]])
    assert "Line 3: Points '0.25' looks like a gap to the winner" in refusal(content, POINTS)
    content = workbook(A=[TITLES, ["hare", time(0, 31, 10)], ["fox", (time(0, 0, 4), "\\+mm:ss.0")]])
    assert "Line 3: Points '+00:00:04' is not a number" in refusal(content, POINTS)
