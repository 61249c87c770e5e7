import re
from collections import deque

from app.actions.communities.setup import create_community
from app.boards.board import Board
from app.journal.audit import Actor
from fixtures.demo import add_demo
from tests.support.api import Api
from tests.support.staff import Visitor

ID = re.compile(r"[0-9a-f]{24}")


def crawl(visitor, board_kinds):
    """The text of one page of each sort that links lead to, for each kind of board."""
    pages, waiting = {}, deque(["/staff"])
    while waiting:
        address = waiting.popleft()
        path, _, query = address.partition("?")
        names = "&".join(sorted(re.findall(r"(\w+)=", query))[:1])
        sort = f"{ID.sub(lambda found: board_kinds.get(found[0], 'id'), path)}?{names}".removesuffix("?")
        if path.startswith("/staff") and "#" not in address and sort not in pages:
            page = visitor.get(address)
            assert page.status == 200, (address, page.text)
            pages[sort] = page.text
            waiting += page.links
    return pages


def test_links_lead_a_viewer_and_an_admin_through_every_kind_of_board_in_the_demo(transport, time):
    time.set("2026-10-15T12:00:00Z")
    community = create_community("Demo").id
    add_demo(Actor.operator(community))
    api = Api(transport, community, None)
    kinds = {str(board.id): board.kind.value for board in Board.each(community=community)}

    read, managed = (crawl(Visitor.on_staff(api, role), kinds) for role in ("viewer", "admin"))

    assert {f"/staff/boards/{kind}" for kind in ("campaign", "console", "game", "run")} <= set(read)
    assert {sort.partition("?")[0] for sort in set(managed) - set(read)} == {
        "/staff/campaigns/new",
        "/staff/metrics/id/edit",
        "/staff/members/new",
        "/staff/members/id/edit",
        "/staff/members/id/events/new",
        "/staff/boards/campaign/edit",
        "/staff/boards/campaign/periods/id/correct",
    }
    for waiting in ("Held payouts", "1 Open claim", "1 Overpayment", "1 Undecided run"):
        assert waiting in read["/staff"]
    assert "▲" in read["/staff/boards/campaign"]
    assert {len(lap) for lap in re.findall(r"\.(\d+) s\b", read["/staff/boards/game"])} == {3}
