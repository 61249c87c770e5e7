"""Files in the layouts of real exports. They, and the list of their totals, are not part of the project."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

from tests.support.imports import totals

FILES = Path(os.environ.get("TEST_FILES_DIR") or Path(__file__).resolve().parents[3] / "shared" / "files")
AT = "--occurred-at 2026-03-06T18:00Z"
QUIZ = f"--column user=Player --value 'points=Total Score (points)' --value 'correct=Correct Answers' {AT}"
LEVELS = "--column user=username --column id= --value discordxp=xp --action overwrite --occurred-at"
# The files of one item are imported in turn, into one community.
IMPORTS = [
    {
        "mt4_backoffice_trades.csv": "--column user=LOGIN --column id=TICKET --column occurredAt=CLOSE_TIME "
        "--time-zone Europe/Athens --where CMD=0,1 --skip-empty "
        "--value profit=PROFIT --value net=PROFIT+COMMISSION+SWAPS"
    },
    {
        "mt5_report.csv": "--user otter --section Deals --where Type=buy,sell --column id=Deal "
        "--column occurredAt=Time --time-zone Europe/Athens "
        "--value profit=Profit --value net=Profit+Commission+Fee+Swap"
    },
    {
        "ctrader_statement.csv": "--user otter --section Deals --skip-empty --value 'profit=Net USD' "
        "--column 'occurredAt=Closing Time (UTC+2)' --time-zone +02:00"
    },
    {
        "fitbit_daily_merged.csv": "--column user=Id --column occurredAt=ActivityDate --time-zone UTC "
        "--value steps=TotalSteps --value distance=TotalDistance"
    },
    {"fitbit_personal.csv": "--user otter --column occurredAt=Date --time-zone UTC --value steps=Steps"},
    {
        "strava_activities.csv": "--user otter --column 'id=Activity ID' --column 'occurredAt=Activity Date' "
        "--time-zone UTC --value km=Distance --value 'seconds=Moving Time'"
    },
    {"kahoot_report.xlsx": f"--sheet 'Final Scores' {QUIZ}"},
    {"kahoot_final_scores.csv": QUIZ},
    {
        "google_forms_quiz.csv": "--column user=Username --column occurredAt=Timestamp "
        "--value 'points=Total score'"
    },
    {"ctfd_users_scoreboard.csv": f"--column value=score --metric points {AT}"},
    {"mee6_day1.csv": f"{LEVELS} 2026-03-02T23:00Z", "mee6_day2.csv": f"{LEVELS} 2026-03-03T23:00Z"},
    {"race_qualifying.csv": f"--column user=Driver --value q1=Q1 --value q2=Q2 {AT}"},
    {
        "hand_sheet_total_row.csv": "--column user=Name --column value=Steps --metric steps "
        f"--decimal point {AT}"
    },
]

pytestmark = pytest.mark.skipif(
    not FILES.is_dir(), reason="The files are neither in ../shared/files nor in TEST_FILES_DIR."
)


def right_totals(name):
    """From `ann: km 5, laps 2; bob: km 3` in the list."""
    (row,) = re.findall(rf"^\| `{name}` \|.*?\| (.*?) \|", (FILES / "README.md").read_text("utf-8"), re.M)
    members = (each.split(": ") for each in row.split("; "))
    return {
        user: {metric: float(total) for metric, total in map(str.split, own.split(", "))}
        for user, own in members
    }


@pytest.mark.parametrize("files", IMPORTS, ids=lambda files: next(iter(files)))
def test_a_file_gives_its_totals_however_often_it_is_imported(importing, api, files):
    for name, options in files.items():
        for is_first in (True, False):
            result = importing(
                (FILES / name).read_bytes(), "--create-fields", "--json", *shlex.split(options)
            )
            assert result.exit_code == 0, result.output
            assert bool(json.loads(result.stdout)["recorded"]) == is_first
            assert totals(api) == right_totals(name)


@pytest.mark.parametrize(
    ("name", "options", "right"),
    [
        ("wide_days.csv", "--date-columns --metric points --decimal point", {"hare": 52_000, "fox": 22_500}),
        ("merged_names.xlsx", f"--value points=Points {AT}", {"hare": 30, "fox": 25}),
        (
            "compact_dates.csv",
            "--column user=Account --column occurredAt=TradeDate --value points=Profit",
            {"hare": 120.5, "fox": -30},
        ),
        ("race_gaps.csv", f"--column user=Runner --value points=Time {AT}", "looks like a gap to the winner"),
        ("two_currencies.xlsx", f"--value points=Sales {AT}", "is in JPY, but earlier values are in EUR"),
        ("uncached.xlsx", f"--value points=Total {AT}", "Open the file in a spreadsheet"),
    ],
)
def test_a_file_with_a_trap_gives_its_totals_or_says_why_not(run, api, name, options, right):
    result = run((FILES / name).read_bytes(), f"--time-zone UTC --column user=Name {options}")
    if isinstance(right, str):
        assert (right in result.stderr, totals(api)) == (True, {})
    else:
        assert totals(api) == {user: {"points": total} for user, total in right.items()}
