from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from app.ledger.self_reports import ReportPhoto
from tests.support.api import DAILY
from tests.support.contests import measured
from tests.support.public_board import address_of, open_to_guests, part, visit, words
from tests.support.self_reports import REPORTS, allow_reports, phone_photo, reject, report
from tests.web.board.test_accessibility import faults_of


@pytest.fixture
def ann(api):
    allow_reports(api, maxValue=20_000, backdateDays=2)
    api.user("ann")
    return api.as_member("ann")


def send(member, board, photo=None, key="first", language="en", **typed):
    """The status, and the words of a refusal."""
    form = {"metric": "points", "value": "12", "day": "2026-10-01", **typed}
    headers = {"Authorization": f"Bearer {member.token}", "Idempotency-Key": key, "Accept-Language": language}
    form |= {"photo": (BytesIO(photo), "ride.jpg")} if photo is not None else {}
    client = member.transport.app.test_client()
    with client.post(f"{address_of(board)}/reports", data=form, headers=headers) as reply:
        reply.request.input_stream.close()
        return reply.status_code, words(reply.text)


def picture(size, format):
    Image.new("1", size).save(file := BytesIO(), format)
    return file.getvalue()


def test_the_form_asks_for_the_fields_that_the_rules_read_and_an_accepted_report_takes_its_place(api, ann):
    board = api.board(**measured(round={"field": "race", "order": "lowest"}, each="laps * (3 - place)"))

    assert 'name="field-race"' in visit(ann, board).text
    assert send(ann, board, **{"field-laps": "5"})[0] == 400
    assert send(ann, board, **{"field-laps": "5", "field-race": "Spa"})[0] == 204
    (sent,) = api.get(REPORTS).data
    api.post(f"{REPORTS}/{sent['_id']}/accept")

    assert (sent["fields"], board.table()) == ({"laps": 5, "race": "Spa"}, [(1, "ann", 10)])


def test_a_photo_is_kept_upright_and_small_and_says_nothing_of_where_it_was_taken(api, ann):
    board = api.board()

    assert [send(ann, board, phone_photo((4_000, 3_000)))[0] for _ in range(2)] == [204, 204]

    (stored,) = ReportPhoto.each()
    with Image.open(BytesIO(stored.jpeg)) as photo:
        assert (photo.size, dict(photo.getexif())) == ((1_200, 1_600), {})
    assert b"At home" not in stored.jpeg


@pytest.mark.parametrize(
    ("photo", "sentence"),
    [
        (lambda: b"<svg onload='alert(1)'/>", "must be a JPEG, PNG or WebP"),
        (lambda: b"", "must be a JPEG, PNG or WebP"),
        (lambda: phone_photo()[:-900], "must be a JPEG, PNG or WebP"),
        (lambda: picture((9, 9), "TIFF"), "must be a JPEG, PNG or WebP"),
        (lambda: picture((6_000, 6_000), "PNG"), "too many pixels"),
        (lambda: picture((10_000, 10_000), "PNG"), "too many pixels"),
        (lambda: phone_photo().ljust(10 * 2**20 + 1), "larger than 10 MB"),
        (lambda: bytes(11 * 2**20), "larger than 10 MB"),
    ],
)
def test_what_is_no_picture_or_too_large_is_refused_in_words(api, ann, photo, sentence):
    status, refusal = send(ann, api.board(), photo())

    assert (status, sentence in refusal, ann.get(REPORTS).data) == (400, True, [])


def test_the_form_reads_and_refuses_in_the_members_language(api, ann):
    board = api.board()

    assert "Höchstens 20.000." in send(ann, board, value="20.001", language="de")[1]
    assert "12,5" in send(ann, board, value="viel", language="de")[1]
    assert send(ann, board, key="")[0] == 403
    assert send(ann, board, phone_photo().ljust(10 * 2**20), value="10.500,5", language="de")[0] == 204
    assert [each["value"] for each in ann.get(REPORTS).data] == [10_500.5]


def test_only_the_days_that_would_count_are_offered_and_taken(api, ann, time):
    steady, daily = api.board(timeZoneName="Asia/Tokyo"), api.board(**DAILY)
    time.set("2026-10-04T16:00:00Z")
    ann = api.as_member("ann")

    days = [part(visit(ann, each), 'name="day">', "</select>") for each in (steady, daily)]

    assert days == ["5 Oct 2026 4 Oct 2026 3 Oct 2026", "4 Oct 2026"]
    assert "too late" in send(ann, daily, day="2026-10-03")[1]
    assert send(ann, steady, day="2026-10-03")[0] == 204
    assert ann.get(REPORTS).data[0]["occurredAt"] == "2026-10-03T14:59:59.999Z"


def test_the_form_is_only_for_those_whom_the_board_ranks(api, ann):
    board = open_to_guests(api, entry={"mode": "join"})
    assert ["Report a score" in visit(each, board).text for each in (ann, api.as_guest())] == [False, False]

    board.post("/entries", {"entries": [{"user": "ann"}]})

    assert "Report a score" in visit(ann, board).text


def test_a_member_reports_from_a_phone_and_reads_why_one_was_rejected(api, ann, page):
    board = api.board()
    reject(api, report(ann, 90), "<b>That was a car</b>")
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"{address_of(board)}#token={ann.token}")

    page.get_by_text("Report a score: points").click()
    page.get_by_label("points").first.fill("12")
    page.get_by_label("Photo").set_input_files(
        {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": phone_photo()}
    )
    page.get_by_role("button", name="Send").click()

    expect(page.locator(".reports li")).to_contain_text(["Awaiting review", "Reason: <b>That was a car</b>"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Photo").click()
    assert download.value.path().read_bytes() == ReportPhoto.one().jpeg
    for language in ("de", "ar"):
        page.goto(f"{address_of(board)}?lang={language}#token={ann.token}")
        page.locator("#report-forms summary").click()
        assert faults_of(page) == []
