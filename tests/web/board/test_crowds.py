"""Many open boards at once: drawn together, slowed down, and turned away before any score is."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Event
from time import monotonic
from types import SimpleNamespace

import pytest
from pymongo.errors import ServerSelectionTimeoutError

from app.results import summaries
from app.storage import outages, transactions
from app.web.board import batches, pacing, reporting, routes, views
from app.web.board.pacing import LONGEST_WAIT, MOST_ADMITTED, SHORTEST_WAIT, Pacer, pacer
from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.contests import enter, league
from tests.support.profiler import profiled
from tests.support.public_board import ASKS, open_to_guests, part, pinned, rows, visit, words
from tests.support.self_reports import allow_reports, report
from tests.support.server import wait_until

SCORES = {"ann": 30, "bob": 20, "cat": 20, "dan": 5} | {f"m{number}": number + 6 for number in range(40)}
PRIZES = paying(prize(1, 100, prizeName="Trophy", customFields=ASKS), prize((2, 20), 5))


def together(monkeypatch, board, visits):
    """They queue behind a page that is held up, and so make one batch."""
    visitors_at, is_held, may_go = batches.visitors_at, Event(), Event()

    def held_up(*arguments):
        is_held.set()
        assert may_go.wait(60)
        return visitors_at(*arguments)

    with monkeypatch.context() as patch, ThreadPoolExecutor(len(visits) + 1) as threads:
        patch.setattr(batches, "visitors_at", held_up)
        threads.submit(visit, board.api.as_guest(), board)
        assert is_held.wait(60)
        answers = [threads.submit(each) for each in visits]
        wait_until(lambda: sum(map(len, list(batches._batches._waiting.values()))) == len(visits))
        may_go.set()
        return [each.result() for each in answers]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tiePolicy": "split", "topRankOnly": True, "topRankLimit": 3},
        {"teams": {}, "entry": {"mode": "join"}},
        league(10),
    ],
    ids=["plain", "tied and blurred", "teams", "league"],
)
@pytest.mark.parametrize("is_closed", [False, True], ids=["open", "closed"])
def test_a_page_from_a_batch_is_the_page_that_its_visitor_gets_alone(
    api, time, monkeypatch, settings, is_closed
):
    board = open_to_guests(api, **DAILY | PRIZES | settings)
    api.score(**dict.fromkeys(SCORES, 0))
    if "teams" in settings:
        enter(board, "ann", "bob", team="Red")
        enter(board, "cat", "m1", team="Blue")
    api.score(**SCORES)
    api.user("new")
    if is_closed:
        time.advance(days=1, hours=1)
        run_jobs()
        api.score(bob=1, m1=2)
    viewers = [api.as_member(name) for name in ("ann", "bob", "cat", "dan", "m1", "m39", "new")]
    suspended = api.as_member("m2")
    assert api.patch("/v1/users/m2", {"status": "suspended"}).status == 200
    viewers += [suspended, api.as_guest(), api, api.using("laurel_member_nonsense")]
    queries = ("?view=members", "?view=members&period=2026-10-01", "?view=screen", "?lang=de", "?page=0")
    visits = [partial(visit, viewer, board, query) for viewer in viewers for query in queries]

    batched = together(monkeypatch, board, visits)

    api.patch("/v1/users/new", {"level": 2})  # After any edit, nothing that was kept is used.
    alone = [each() for each in visits]
    assert [(each.status, each.text) for each in batched] == [(each.status, each.text) for each in alone]
    assert {each.status for each in batched} == {200, 400, 401, 403}


def queries_of(monkeypatch, board, names, query=""):
    """The pages of one batch, and its queries by collection."""
    visits = [partial(visit, board.api.as_member(name), board, query) for name in names]
    with profiled() as made:
        pages = together(monkeypatch, board, visits)
    assert {page.status for page in pages} == {200}
    return pages, Counter(each["ns"] for each in made)


@pytest.mark.parametrize("kind", ["plain", "teams", "league", "self-reports"])
def test_twenty_members_take_no_more_queries_than_two(api, monkeypatch, kind):
    settings = {"teams": {"teams": {}}, "league": league(60)}.get(kind, {})
    board, names = (
        open_to_guests(api, **PRIZES | settings, entry={"mode": "join"}),
        [f"m{n}" for n in range(60)],
    )
    for team in range(6):
        enter(board, *names[team::6], **{"team": f"Team {team}"} if kind == "teams" else {})
    api.score(**{name: 100 - number for number, name in enumerate(names)})
    if kind == "self-reports":
        allow_reports(api)
        assert {report(api.as_member(name), 1).status for name in names[30:]} == {201}
    for viewer in (api.as_guest(), api.as_member("m59")):
        visit(viewer, board)
        visit(viewer, board, "?view=members")

    def queries(some):
        pages, made = queries_of(monkeypatch, board, some, "?view=members")
        assert [pinned(page).split()[:2] for page in pages] == [[str(names.index(n) + 1), n] for n in some]
        assert {"Your reports" in page.text for page in pages} == {kind == "self-reports"}
        return made

    assert queries(names[32:52]) == queries(names[30:32])
    if kind == "teams":  # Which is what such a board opens on.
        assert queries_of(monkeypatch, board, names[2:22])[1] == queries_of(monkeypatch, board, names[:2])[1]


def test_members_of_ten_groups_take_no_more_queries_than_those_of_two(api, monkeypatch):
    board, names = open_to_guests(api, **league(3)), [f"m{number}" for number in range(39)]
    for number, name in enumerate(names):
        api.score(**{name: 100 - number})
    for viewer in (api.as_guest(), api.as_member("m0")):
        visit(viewer, board)

    pages, many = queries_of(monkeypatch, board, names[9::3])

    assert [[row.split()[1] for row in rows(page)] for page in pages] == [
        names[first : first + 3] for first in range(9, 39, 3)
    ]
    assert many == queries_of(monkeypatch, board, names[3:9:3])[1]


def test_members_of_twenty_teams_in_a_large_contest_take_no_more_queries_than_those_of_two(api, monkeypatch):
    monkeypatch.setattr(summaries, "SMALL", 0)
    board, names = open_to_guests(api, teams={}), [f"m{number}" for number in range(50)]
    api.score(**{name: 100 - number for number, name in enumerate(names)})
    for name in names:
        enter(board, name, team=f"Team-{name}")
    board.get("/teams")
    for viewer in (api.as_guest(), api.as_member("m0")):
        visit(viewer, board)

    pages, many = queries_of(monkeypatch, board, names[30:])

    assert [pinned(page).split()[:2] for page in pages] == [[str(n + 1), f"Team-m{n}"] for n in range(30, 50)]
    assert many == queries_of(monkeypatch, board, names[28:30])[1]


def test_after_a_leagues_reset_twenty_members_without_a_seat_take_no_more_queries_than_two(
    api, time, monkeypatch
):
    board, names = open_to_guests(api, **league(30)), [f"m{number}" for number in range(30)]
    api.score(**{name: 100 - number for number, name in enumerate(names)})
    time.advance(days=1, hours=1)
    run_jobs()
    api.score(m0=1)
    for viewer in (api.as_guest(), api.as_member("m29")):
        visit(viewer, board)

    pages, many = queries_of(monkeypatch, board, names[5:25])

    assert all("Bronze" in pinned(page) for page in pages)
    assert many == queries_of(monkeypatch, board, names[3:5])[1]


@pytest.mark.parametrize("sent", [(3, 1, 0), (1, 1, 7), (7, 1, 1), (3, 3, 3)])
def test_one_members_many_reports_crowd_out_nobody_elses(api, time, monkeypatch, sent):
    board, names = open_to_guests(api), ("ann", "bob", "cat")
    allow_reports(api)
    api.score(**dict.fromkeys(names, 1))
    monkeypatch.setattr(reporting, "MOST_LISTED", 2)
    for name, count in zip(names, sent, strict=True):
        for number in range(count):
            time.advance(seconds=1)
            assert report(api.as_member(name), 10 * names.index(name) + number + 1).status == 201

    pages = together(monkeypatch, board, [partial(visit, api.as_member(name), board) for name in names])

    assert [
        re.findall(r"(\d+) [Pp]oints", part(page, '<ul class="reports">', "</ul>") or "") for page in pages
    ] == [
        [str(10 * names.index(name) + number + 1) for number in reversed(range(count))][:2]
        for name, count in zip(names, sent, strict=True)
    ]


def test_a_slow_explanation_does_not_hold_up_the_standings(api, monkeypatch):
    board = open_to_guests(api)
    api.score(ann=2, bob=1)
    ann, bob = api.as_member("ann"), api.as_member("bob")
    read_why, is_held, may_go = views.read_why, Event(), Event()

    def held_up(*arguments):
        is_held.set()
        assert may_go.wait(20)
        return read_why(*arguments)

    monkeypatch.setattr(views, "read_why", held_up)
    with ThreadPoolExecutor(1) as threads:
        why = threads.submit(visit, ann, board, "?view=why")
        assert is_held.wait(60)
        standings = visit(bob, board)
        may_go.set()

    assert (pinned(standings), why.result().status) == ("2 bob You 1", 200)


def test_a_batch_waits_only_once_for_a_database_that_has_gone(api, monkeypatch):
    board = open_to_guests(api)
    api.score(ann=2, bob=1, cat=3)
    visits = [partial(visit, api.as_member(name), board) for name in ("ann", "bob", "cat")]
    draw_page, waits = routes.draw_page, []
    away = SimpleNamespace(topology_description=SimpleNamespace(has_writable_server=lambda: False))

    def gone_for_members(visit, choices):
        if visit.actor is None:
            return draw_page(visit, choices)
        waits.append(visit)
        raise ServerSelectionTimeoutError("No primary")

    monkeypatch.setattr(routes, "draw_page", gone_for_members)
    monkeypatch.setattr(outages, "client", lambda: away)
    monkeypatch.setattr(outages, "_has_waited_in_vain", Event())

    assert [page.status for page in together(monkeypatch, board, visits)] == [503] * 3
    assert len(waits) == 1


@contextmanager
def waiting(pages, worker=pacer):
    with ExitStack() as stack:
        for _ in range(pages):
            stack.enter_context(worker.admitting("high"))
        yield


def test_a_refresh_is_turned_away_first_then_a_person_and_never_a_score(api):
    board = open_to_guests(api)
    api.score(ann=1)
    ann = api.as_member("ann")

    with waiting(MOST_ADMITTED["low"]):
        refresh, retry, look = (visit(ann, board, Laurel_Priority=each) for each in MOST_ADMITTED)
    with waiting(MOST_ADMITTED["high"]):
        arrival = visit(api.as_guest(), board)
        api.score(ann=1)

    assert (refresh.status, refresh.text, refresh.headers["Cache-Control"]) == (503, "", "no-store")
    assert int(refresh.headers["Laurel-Refresh"]) >= SHORTEST_WAIT
    assert int(refresh.headers["Retry-After"]) >= 1
    assert pinned(retry) == pinned(look) == "1 ann You 1"
    assert (arrival.status, "This page keeps trying" in words(arrival.text)) == (503, True)
    assert pinned(visit(ann, board, Laurel_Priority="low")) == "1 ann You 2"


def test_those_who_are_turned_away_come_back_in_turn_and_people_do_not_queue_behind_refreshes(monkeypatch):
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: 0.0))
    worker = Pacer()

    def told(priority):
        with pytest.raises(pacing.BusyError) as refusal, worker.admitting(priority):
            pass
        return refusal.value.retry_after_seconds

    with waiting(MOST_ADMITTED["high"], worker):
        seconds = Counter(told("low") for _ in range(500))
        assert (told("medium"), told("high")) == (5, 1)

    assert all(120 <= seconds[second] <= 130 for second in (1, 2, 3, 4))


def test_once_a_retry_would_come_after_a_minute_every_page_is_told_to_wait_longer(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(pacing, "time", clock)
    worker = Pacer()

    def wait_after(refusals, priority):
        with waiting(MOST_ADMITTED["high"], worker):
            for _ in range(refusals):
                with pytest.raises(pacing.BusyError), worker.admitting(priority):
                    pass
        return worker.wait - SHORTEST_WAIT

    assert (wait_after(5_000, "high"), wait_after(450, "low"), wait_after(2_500, "low")) == (0, 0, 19)
    clock.now += 20
    assert worker.wait == SHORTEST_WAIT


@pytest.mark.parametrize(("write_age", "pauses"), [(None, []), (0.1, []), (0.2, [pacing.PAUSE_SECONDS])])
def test_a_page_pauses_only_while_a_write_is_slow(api, monkeypatch, write_age, pauses):
    board, slept, clock = open_to_guests(api), [], SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(transactions, "time", clock)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=monotonic, sleep=slept.append))

    def look():
        clock.now += write_age or 1
        with ThreadPoolExecutor(1) as elsewhere:
            return elsewhere.submit(visit, api.as_guest(), board).result()

    page = transactions.transact(look) if write_age else look()

    assert (page.status, slept) == (200, pauses)


def test_the_wait_grows_while_pages_keep_a_worker_busy_and_shrinks_again(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(pacing, "time", clock)
    worker = Pacer()

    def wait_after(seconds, busy):
        for _ in range(seconds * 10):
            with worker.drawing():
                clock.now += busy / 10
            clock.now += (1 - busy) / 10
        return worker.wait

    assert wait_after(600, busy=0.2) == SHORTEST_WAIT
    assert SHORTEST_WAIT + 10 < wait_after(10, busy=0.9) < LONGEST_WAIT
    assert wait_after(600, busy=0.9) in (LONGEST_WAIT - 1, LONGEST_WAIT)
    assert wait_after(60, busy=0.01) == SHORTEST_WAIT
