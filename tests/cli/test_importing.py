import json
from decimal import Decimal
from importlib.resources import files
from time import sleep

from app.actions.members import newcomers
from app.actions.scores import bulk
from app.importing.rosters import people
from app.importing.spool import SpooledEvent
from app.ledger.events import EventDocument
from app.storage.transactions import is_transacting
from tests.support.api import DAILY, run_jobs

HEADER = "user,metric,value,occurredAt"
AT = "2026-10-01T09:00:00Z"


def counts(result):
    assert result.exit_code == 0, result.output
    report = json.loads(result.stdout)
    return report["recorded"], report["duplicates"]


def ledger(api):
    found = api.get("/v1/events?limit=100").data
    return sorted((each["user"]["username"], each["value"], each["occurredAt"]) for each in found)


def test_the_sample_file_moves_wallets_once(importing, api):
    sample = files("fixtures").joinpath("events.csv").read_bytes()
    assert counts(importing(sample, "--json")) == (8, 0)
    assert counts(importing(sample, "--json")) == (0, 8)
    assert api.coins("ada") == [Decimal("25.25")]
    assert api.get("/v1/users/chen").data["xp"] == 1220
    assert api.problems() == []


def test_every_way_of_saving_one_table_gives_the_same_events(importing, api):
    plain = f"{HEADER}\nzoë,points,1234.5,2026-09-13T08:00:00Z\nbob,points,2.125,2026-09-03T08:00:00Z\n"
    assert counts(importing(plain, "--json")) == (2, 0)
    german = (
        "\ufeffsep=;\r\nPunkte im September;;;\r\n\r\n USER ;Metric;Value;Occurred At;;\r\n"
        "Zoë;Points;1.234,50;13.09.2026 10:00;;\r\n;;;\r\nbob ;POINTS;2,125;03.09.2026 10:00\r\n\r\n"
    )
    american = (
        'Date\tName\tScore\r"9/3/2026 4:00 AM"\tbob\t2.125\r'
        'Date\tName\tScore\r9/13/2026 4:00 AM\tzoë\t"1,234.5"'
    )
    titles = ["--column=user=Name", "--column=value=Score", "--column=occurredAt=date", "--metric=points"]
    for content, *options in (
        [german, "--time-zone=Europe/Berlin"],
        [american, "--time-zone=America/New_York", *titles],
        [plain.encode("cp1252"), "--encoding=cp1252"],
        [plain.encode("utf-16"), "--encoding=utf-16"],
    ):
        assert counts(importing(content, "--json", *options)) == (0, 2)
    assert ledger(api) == [
        ("bob", Decimal("2.125"), "2026-09-03T08:00:00.000Z"),
        ("zoë", Decimal("1234.5"), "2026-09-13T08:00:00.000Z"),
    ]


def test_a_file_with_a_fault_names_line_and_cause_and_writes_nothing(importing, api):
    api.user("1001")
    api.user("eve", externalId="1001")
    good = f"{HEADER},id\nann,points,1,{AT},a\n"
    faults = {
        f"{good}bob,points,1,03/04/2026 10:00Z": "Line 3: occurredAt '03/04/2026 10:00Z' could mean",
        f"{good}bob,points,1,2026-09-30 10:00": "Line 3: occurredAt '2026-09-30 10:00' has no time zone",
        f"{good}bob,points,1,2026-10-02T00:00Z": "Line 3: occurredAt lies more than 5 minutes in the future",
        f"{good}\n\nbob,points,,{AT}": "Line 5: value is empty",
        f'{good}bob,points,"1,234",{AT}': "Line 3: value '1,234' could mean 1.234 or 1234",
        f"{good}bob,points,1,5,{AT},b": "Line 3: The row has more cells",
        f"{good}bob,pints,1,{AT}": "Line 3: metric pints is not",
        f"{good}1001,points,1,{AT}": "Line 3: 1001 fits more than one member",
        f"{good}1.00123E+11,points,1,{AT}": "Line 3: user '1.00123E+11' has lost digits",
        f'{good}"b\nb",points,1,{AT}': r"Line 3: user 'b\nb' holds a control character",
        f"{good}bob,points,1,{AT},a": "Line 3: The id a is used for another event on line 2",
        f'{good}"bob,points,1,{AT}\n': "Line 3: a quotation mark is out of place",
        f"{good}{'x' * 200_000}": "Line 3: it is longer than 100,000 characters",
        f"{good}zoë,points,1,{AT}".encode("cp1252"): "Line 3: this is not utf-8 text",
        f"user;metric;value;occurredAt\nann;points;1.234;{AT}": "Line 2: value '1.234' could mean",
        f"{HEADER},action\nann,XP,1,{AT},overwrite": "Line 2: action cannot be overwrite",
        f"{HEADER},action\nann,XP,1,{AT},best": "Line 2: action 'best' is not one of",
        f"Scores\n{HEADER},Value": "Line 2: two columns are called value",
        "name,metric,value,occurredAt": "Line 1: the header has no column called user",
        "user,metric,value\nann,points,1": "--occurred-at",
        "": "None of the first 100 lines is a header",
    }
    for content, cause in faults.items():
        result = importing(content)
        assert (result.exit_code, result.stdout) == (1, "")
        assert cause in result.stderr
    assert "Line 2: No member of this community is known as ann" in importing(good, create_users=False).stderr
    assert ledger(api) == []
    assert api.get("/v1/users").meta["total"] == 2


def test_a_bad_option_is_named(importing):
    for option in ("--encoding=hex", "--time-zone=Mars", "--column=who=x", "--occurred-at=2026-10-01"):
        result = importing(HEADER, option)
        assert result.exit_code == 2
        assert option.partition("=")[0] in result.stderr.splitlines()[-1]


def test_identical_rows_each_count_and_overlapping_exports_count_once(importing, api):
    api.user("ann", email="ann@example.com")
    board = api.board()
    assert counts(importing(HEADER + f"\nann,points,5,{AT}" * 2, "--json")) == (2, 0)
    later = HEADER + f"\nbob,points,5,{AT}" + f"\nann@example.com,points,5.0,{AT}" * 3
    assert counts(importing(later, "--json")) == (2, 2)
    assert board.table() == [(1, "ann", 15), (2, "bob", 5)]


def test_the_id_of_a_row_stays_the_same_from_release_to_release():
    row = SpooledEvent(7, 1_000_000_000_001, "points", "add", "1.5", 1_790_845_200_000, None, twin=2)
    assert row.key == "import:7b3df1b9968af79494c8fa43c2bdf5f9"


def test_rows_without_a_time_count_once_for_each_time_given(importing):
    nightly = "user,metric,value\nann,points,5"
    days = ("2026-09-29T23:00Z", "2026-09-30T23:00Z", "2026-09-30T23:00Z")
    assert [counts(importing(nightly, "--json", "--occurred-at", day)) for day in days] == [
        (1, 0),
        (1, 0),
        (0, 1),
    ]


def test_an_id_is_shared_with_the_api(importing, api):
    api.events({"user": "ann", "value": 5, "id": "a", "occurredAt": AT})
    assert counts(
        importing(f"{HEADER},id\nann,points,5,{AT},a" + f"\nann,points,1,{AT},b" * 2, "--json")
    ) == (1, 2)
    refused = importing(f"{HEADER},id\nann,points,1,{AT},c\nann,points,6,{AT},a", "--json")
    assert [(each["line"], each["code"]) for each in json.loads(refused.stdout)["rejected"]] == [
        (3, "EVENT_ID_CONFLICT")
    ]
    assert len(ledger(api)) == 2


def test_a_dry_run_foresees_the_report_with_its_late_rows(importing, api, time):
    board = api.board(slug="daily", **DAILY)
    time.set("2026-10-02T12:00:00Z")
    run_jobs()
    content = (
        f"{HEADER},note\nann,points,1,2026-10-02T09:00Z\nann,points,2,{AT}\nBob,points,3,{AT}\nbob,XP,1,{AT}"
    )
    foreseen = json.loads(importing(content, "--json", "--dry-run").stdout)
    assert (ledger(api), api.get("/v1/users").data) == ([], [])
    report = json.loads(importing(content, "--json").stdout)
    assert report == foreseen | {"dryRun": False}
    assert (report["recorded"], report["createdUsers"], report["ignoredColumns"]) == (4, 2, ["note"])
    assert "Late for period 2026-10-01 of daily: 2, from line 3." in importing(content).stdout
    assert board.table() == [(1, "ann", 1)]


def test_an_import_that_was_cut_off_is_finished_by_the_next_in_the_order_of_the_file(
    importing, api, monkeypatch
):
    board = api.board()
    rows = [f"m{number % 50},points,1,{AT},add" for number in range(1_200)]
    content = "\n".join([f"{HEADER},action", *rows, f"m0,points,100,{AT},overwrite", rows[0]])
    record = bulk.record

    def cut_off_after_one_batch(*arguments):
        if EventDocument.how_many():
            raise KeyboardInterrupt
        return record(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(bulk, "MOST_SUBMISSIONS", 100)
        patch.setattr(bulk, "record", cut_off_after_one_batch)
        assert importing(content).exit_code == 1
    written = EventDocument.how_many()
    assert 0 < written < 1_200
    finished = importing(content, "--json")
    assert counts(finished) == (1_202 - written, written)
    assert "Writing rows: 1,202 of 1,202 (100%)" in finished.stderr
    assert board.table()[:2] == [(1, "m0", 101), (2, "m1", 24)]


def test_members_are_numbered_in_the_order_of_the_file_and_within_a_lane(importing, api, monkeypatch):
    """Ties go by their numbers, and the count of members trusts that none is drawn outside a lane."""
    draw, were_in_lane = newcomers.new_members, []

    def slow_at_first(*arguments):
        were_in_lane.append(is_transacting.get())
        sleep(0.2 if len(were_in_lane) == 1 else 0)
        return draw(*arguments)

    monkeypatch.setattr(people, "MOST_SUBMISSIONS", 2)
    monkeypatch.setattr(newcomers, "new_members", slow_at_first)
    importing("\n".join([HEADER, *(f"{name},points,1,{AT}" for name in "fedcba")]))
    assert [each["username"] for each in api.get("/v1/users").data] == list("fedcba")
    assert were_in_lane == [True] * 3
