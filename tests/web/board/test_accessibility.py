"""Each part of the public board, as axe-core judges it on a desktop and on a phone."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from app.actions.communities.setup import create_community
from app.journal.audit import Actor
from fixtures.demo import add_demo

SCREENS = {"light": {"width": 1_280, "height": 800}, "dark": {"width": 320, "height": 640}}
VIEWS = {
    "Public board": ["", "?view=periods&lang=de", "?period=never"],
    "A prize to claim": ["", "?view=why&lang=es"],
    "A contest to join": ["", "?view=screen&lang=ar"],
    "A trading contest": ["", "?lang=ar"],
    "A team challenge": ["?view=teams"],
    "A league": ["", "?view=groups"],
    "A draw": ["", "?view=draws&period=2026-W41"],
}


def faults_of(page):
    found = []
    for scheme, size in SCREENS.items():
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page).response["violations"]
        found += [(page.url, scheme, each["id"], each["nodes"][0]["html"]) for each in violations]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append((page.url, scheme, "wider than the screen"))
    return found


def test_the_demos_boards_pass_the_accessibility_check_and_fit_a_phone(api, page, time):
    time.set("2026-10-15T12:00:00Z")
    links, faults = add_demo(Actor.operator(create_community("Demo").id)), []

    for label, queries in VIEWS.items():
        path, mark, token = links[label].partition("#")
        for query in queries:
            page.goto("about:blank")
            page.goto(f"{path}{query}{mark}{token}")
            expect(page.locator("main[data-view=member]" if token else "main")).to_be_visible()
            faults += faults_of(page)

    assert faults == []
