"""The totals are those of the imports that are not voided, with each row once, in its latest form."""

import json
import random
from collections import Counter

import pytest

from app.importing.mapping import FileMapping
from app.importing.running import checked, write_now
from app.importing.scores.voiding import request_void, void_some
from app.importing.stored.records import Import
from tests.support.api import DAILY, run_jobs
from tests.support.imports import sent, totals

COLUMNS = "--column user=Name --column occurredAt=Day --value points=Steps --time-zone UTC"
MONDAY, TUESDAY = "2026-10-01 01:00", "2026-10-01 02:00"


def file_of(*rows, titles="Name,Day,Steps"):
    return "\n".join([titles, *(",".join(map(str, row)) for row in rows)])


def points(api):
    return {user: own["points"] for user, own in totals(api).items()}


def void(api, record):
    request_void(api.actor, record, "The wrong file")
    while void_some(record):
        pass


def latest():
    return Import.first("-id")


@pytest.mark.parametrize("time_of_next", [MONDAY, TUESDAY])
@pytest.mark.parametrize("option", ["", "--replace", "--add"])
def test_a_corrected_row_is_known_again_the_next_night(report, api, time_of_next, option):
    report(file_of(("ann", MONDAY, 50)), COLUMNS)
    report(file_of(("ann", MONDAY, 5)), f"{COLUMNS} --replace")
    report(file_of(("ann", MONDAY, 5), ("ann", time_of_next, 1)), f"{COLUMNS} {option}")
    assert points(api) == {"ann": 6}


def test_a_file_from_before_a_correction_does_not_undo_it(report, api):
    report(first := file_of(("ann", MONDAY, 50)), COLUMNS)
    report(file_of(("ann", MONDAY, 5)), f"{COLUMNS} --replace")
    assert "keep their correction: 1, from line 2" in report(first, COLUMNS)["notes"][0]
    assert points(api) == {"ann": 5}
    report(file_of(("ann", MONDAY, 5), ("ann", MONDAY, 50)), COLUMNS)
    assert points(api) == {"ann": 55}


@pytest.mark.parametrize(
    ("answer", "total", "next_total"), [("replace", 11_000, 12_000), ("add", 14_000, 26_000)]
)
def test_a_changed_row_is_a_question_whose_answer_a_mapping_keeps(
    run, report, refusal, api, answer, total, next_total
):
    board = api.board(name="Walk")
    report(file_of(("ann", MONDAY, 3000)), f"{COLUMNS} --save-mapping steps")
    grown = file_of(("ann", MONDAY, 11000))
    assert (
        "Line 2: This row gives 11000 for points, where the same member and time have 3000 from scores.csv. "
        "If it takes the place of that, say --replace. If both count, say --add."
    ) in refusal(grown, "--mapping steps")
    preview = run(grown, f"--mapping steps --{answer} --dry-run --totals").stdout.splitlines()[-1].split()
    assert (preview[1], preview[-1]) == (str(total), str(total))
    assert "say --replace" in refusal(grown, "--mapping steps")
    assert (
        "the mapping steps says that a changed row"
        in report(grown, f"--mapping steps --{answer}")["notes"][0]
    )
    assert board.table() == [(1, "ann", total)]
    report(file_of(("ann", MONDAY, 12000)), "--mapping steps")
    assert board.table() == [(1, "ann", next_total)]


def test_a_row_that_brings_a_voided_event_back_is_reported(report, api):
    report(file_of(("ann", MONDAY, 50)), COLUMNS)
    api.post(f"/v1/events/{api.get('/v1/events').data[0]['_id']}/void", {"reason": "Cheating"})
    notes = report(file_of(("ann", MONDAY, 51)), f"{COLUMNS} --replace --dry-run")["notes"]
    assert notes == ["Rows that replace an event that was voided, and so count again: 1, from line 2."]


EXPORTED = [("ann", f"2026-09-30 09:{at}", value) for at, value in (("15:10", 1), ("15:50", 1), ("16:30", 4))]
RESAVED = [("ann", f"9/30/2026 9:{at}", value) for at, value in (("15", 1), ("15", 1), ("16", 4))]


@pytest.mark.parametrize("option", ["", "--replace", "--add"])
def test_rows_whose_seconds_a_spreadsheet_dropped_count_once(report, api, option):
    report(file_of(*EXPORTED), COLUMNS)
    first = latest()
    again = report(file_of(*RESAVED, ("ann", "9/30/2026 9:15", 10)), f"{COLUMNS} {option}")
    assert (again["duplicates"], points(api)) == (3, {"ann": 16})
    assert "by the minute, as one file has no seconds" in again["notes"][0]
    void(api, first)
    assert points(api) == {"ann": 16}


def test_a_row_that_lost_its_seconds_and_changed_is_a_question(report, refusal, api):
    report(file_of(*EXPORTED), COLUMNS)
    edited = file_of(*RESAVED[:2], ("ann", "9/30/2026 9:16", 40), ("bob", "9/30/2026 9:17:05", 3))
    assert "Line 4: This row gives 40 for points" in refusal(edited, COLUMNS)
    report(edited, f"{COLUMNS} --replace")
    correction = latest()
    assert "keep their correction: 1" in report(file_of(*EXPORTED), COLUMNS)["notes"][0]
    assert points(api) == {"ann": 42, "bob": 3}
    void(api, correction)
    assert points(api) == {"ann": 6}


@pytest.mark.parametrize(("answer", "total"), [("--replace", 4), ("--add", 8)])
@pytest.mark.parametrize("times", [("09:16", "09:16:30"), ("09:16:30", "09:16:00")])
def test_a_row_that_may_be_the_same_but_for_its_seconds_is_a_question(
    report, refusal, api, times, answer, total
):
    first, second = (file_of(("ann", f"2026-09-30 {each}", 4)) for each in times)
    report(first, COLUMNS)
    assert "the same member and minute have 4 from scores.csv" in refusal(second, COLUMNS)
    report(second, f"{COLUMNS} {answer}")
    assert report(second, COLUMNS)["duplicates"] == 1
    assert points(api) == {"ann": total}


def test_a_row_on_the_minute_does_not_hide_that_its_neighbour_lost_its_seconds(report, refusal):
    report(file_of(*RESAVED[:2]), COLUMNS)
    original = file_of(("ann", "2026-09-30 09:15:00", 1), ("ann", "2026-09-30 09:15:50", 1))
    assert "Line 3: This row gives 1 for points, where the same member and minute" in refusal(
        original, COLUMNS
    )


def test_files_that_have_seconds_keep_the_rows_of_one_minute_apart(report, api):
    for times in (("15:00", "16:20"), ("15:30", "16:00"), ("16:40",)):
        report(file_of(*(("ann", f"2026-09-30 09:{each}", 1) for each in times)), f"{COLUMNS} --replace")
    assert points(api) == {"ann": 5}


def test_a_running_total_needs_no_answer(report, api):
    for value in (70, 75):
        report(file_of(("ann", MONDAY, value)), f"{COLUMNS} --action overwrite")
    assert points(api) == {"ann": 75}


def test_a_mapping_keeps_the_decimal_mark_and_date_order_that_a_file_showed(report, api):
    report('Name,Day,Steps\nann,13/09/2026,11.000\nbob,13/09/2026,"2,5"', f"{COLUMNS} --save-mapping steps")
    report("Name,Day,Steps\ncy,01/10/2026,11.000", "--mapping steps")
    assert points(api) == {"ann": 11_000, "bob": 2.5, "cy": 11_000}
    assert api.get("/v1/events?user=cy").data[0]["occurredAt"].startswith("2026-10-01")


def test_a_file_that_waits_is_read_as_the_one_before_it_was(api):
    api.put("/v1/import-mappings/steps", {"metric": "points", "timeZone": "UTC", "createUsers": True})
    for row in ("ann,1.011.000,2026-09-01", "bob,11.000,2026-09-02"):
        api.post("/v1/imports?mapping=steps", f"user,value,occurredAt\n{row}".encode())
    run_jobs()
    run_jobs()
    assert points(api) == {"ann": 1_011_000, "bob": 11_000}
    assert api.get("/v1/import-mappings/steps").data["decimal"] == "comma"


def test_an_id_that_comes_back_with_another_time_or_member_is_a_question(report, refusal, api):
    def numbered(*rows):
        return file_of(*rows, titles="Id,Name,Day,Steps")

    report(numbered((1, "ann", MONDAY, 5), (2, "bob", MONDAY, 1)), f"{COLUMNS} --replace")
    asked = refusal(numbered((1, "ann", TUESDAY, 7), (2, "cy", MONDAY, 2)), f"{COLUMNS} --replace")
    assert "Line 2: The id 1 was recorded with the time 2026-10-01 01:00:00 (UTC). If the column" in asked
    in_tokyo = refusal(numbered((1, "ann", TUESDAY, 7)), COLUMNS.replace("UTC", "Asia/Tokyo"))
    assert "with the time 2026-10-01 10:00:00 (Asia/Tokyo)." in in_tokyo
    assert "Line 3: The id 2 was recorded with another member" in asked
    report(numbered((1, "ann", MONDAY, 5), (1, "ann", TUESDAY, 7)), f"{COLUMNS} --replace --column id=")
    assert points(api) == {"ann": 12, "bob": 1}
    report(numbered((2, "cy", TUESDAY, 2)), f"{COLUMNS} --replace --move")
    assert points(api) == {"ann": 12, "cy": 2}
    assert report(numbered((9, "ann", TUESDAY, 7)), COLUMNS)["duplicates"] == 1


def test_rows_that_two_files_share_count_until_both_are_voided(report, api):
    report(file_of(("ann", MONDAY, 1), ("ann", TUESDAY, 2)), COLUMNS)
    first = latest()
    report(file_of(("ann", TUESDAY, 2), ("bob", TUESDAY, 4)), COLUMNS)
    void(api, first)
    assert (points(api), first.voiding.events, first.voiding.kept) == ({"ann": 2, "bob": 4}, 1, 1)
    void(api, latest())
    assert points(api) == {}


@pytest.mark.parametrize("is_voided", [True, False])
def test_what_happens_between_the_check_and_the_writing_loses_no_row(report, api, tmp_path, is_voided):
    api.user("ann")
    content = "user,metric,value,occurredAt\nann,points,5,2026-10-01T01:00Z"
    (path := tmp_path / "second.csv").write_text(content)
    if is_voided:
        report(content, "")
    with checked(api.actor, path, FileMapping(), lambda *_: None) as importer:
        if not is_voided:
            report(content, "")
        first = latest()
        if is_voided:
            void(api, first)
        write_now(importer, path.name)
    void(api, first)
    assert points(api) == {"ann": 5}


def test_the_preview_gives_each_campaigns_own_score(api, time):
    api.put("/v1/import-mappings/any", {"metric": "points", "createUsers": True})
    sent(api, "user,value,occurredAt\nann,100,2026-09-30T09:00Z\nann,9,2026-10-01T01:00Z", "mapping=any")
    daily = api.board(**DAILY)
    best = api.board(
        slug="best",
        rankingField=...,
        startDate="2026-10-01",
        measures=[{"name": "best", "metric": "points", "aggregate": "max"}],
        scoreFormula="best",
    )
    checked = sent(
        api,
        "user,value,occurredAt\nann,4,2026-10-01T02:00Z\nbob,2,2026-10-01T02:00Z",
        "mapping=any&dryRun=true",
    )
    path = f"/v1/imports/{checked['_id']}"
    ann, bob = api.get(f"{path}/totals").data
    assert (ann["values"], ann["totals"]) == ({"points": 4}, {"points": 113})
    assert (ann["scores"], bob["scores"]) == ({daily.id: 13, best.id: 9}, {daily.id: 2, best.id: 2})
    assert api.with_key("userFields", "createUser").get(f"{path}/totals").data[0]["scores"] is None
    api.post(f"{path}/start")
    run_jobs()
    assert (daily.table(), best.table()) == ([(1, "ann", 13), (2, "bob", 2)], [(1, "ann", 9), (2, "bob", 2)])


def naive_totals(files):
    """A later file's word on a row overrides an earlier one's."""
    sums = Counter()
    for (user, _), value in {row: value for rows in files for row, value in rows.items()}.items():
        sums[user] += value
    return dict(sums)


@pytest.mark.parametrize("seed", range(8))
def test_any_series_of_overlapping_corrected_and_voided_files_agrees_with_a_naive_model(run, api, seed):
    chance, board, standing = random.Random(seed), api.board(rankingField="Coins"), {}
    rows = [(user, hour) for user in ("ann", "bob") for hour in range(3)]
    options = f"{COLUMNS.replace('points', 'Coins')} --json --totals"
    for _ in range(30):
        if standing and chance.random() < 0.4:
            void(api, Import.one(id=(voided := chance.choice(list(standing)))))
            del standing[voided]
        else:
            now = {row: value for each in standing.values() for row, value in each.items()}
            file = {
                row: now[row] if row in now and chance.random() < 0.6 else chance.randint(1, 4)
                for row in chance.sample(rows, chance.randint(1, 5))
            }
            changed = {row: value for row, value in file.items() if now.get(row, value) != value}
            lines = (
                (f"{user}{hour}" * (seed % 2), user, f"2026-10-01 0{hour}:00", value)
                for (user, hour), value in file.items()
            )
            content = file_of(*lines, titles="Id,Name,Day,Steps")
            # A value that no standing file has given is a question. One that some file gave is merely old.
            is_question = any(
                all(each.get(row) != value for each in standing.values()) for row, value in changed.items()
            )
            assert run(content, f"{options} --dry-run").exit_code == is_question
            result = run(content, options + " --replace" * (bool(changed) or chance.random() < 0.3))
            assert result.exit_code == 0, result.output
            standing[latest().id] = file
            right = naive_totals(standing.values())
            for each in json.loads(result.stdout)["totals"]:
                assert each["totals"]["Coins"] == each["scores"][board.id] == right[each["user"]]
        right = naive_totals(standing.values())
        assert {user: score for _, user, score in board.table()} == right
        assert [*right.values()] == api.coins(*right)
    assert api.problems() == []


@pytest.mark.parametrize("seed", range(4))
def test_any_series_of_files_that_add_agrees_with_a_naive_model(report, api, seed):
    """Each different row counts as often as the standing file that has it most often."""
    chance, board, standing = random.Random(seed), api.board(), {}
    rows = [(user, MONDAY, value) for user in ("ann", "bob") for value in (1, 10)]
    for _ in range(25):
        if standing and chance.random() < 0.4:
            void(api, Import.one(id=(voided := chance.choice(list(standing)))))
            del standing[voided]
        else:
            report(file_of(*(file := chance.choices(rows, k=chance.randint(1, 5)))), f"{COLUMNS} --add")
            standing[latest().id] = Counter(file)
        right = Counter()
        for row in rows:
            right[row[0]] += row[2] * max((each[row] for each in standing.values()), default=0)
        assert {user: score for _, user, score in board.table()} == +right
