"""docs/organisers.md, step by step on a new server and a phone.

`./run pictures` goes through it on a larger screen, and keeps the pictures for the guide.
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.server import Server, wait_until

ROOT = Path(__file__).parents[3]
GUIDE = " ".join((ROOT / "docs/organisers.md").read_text().split())
DESK, PHONE = {"width": 1180, "height": 900}, {"width": 360, "height": 740}


class Reader:
    """Uses only the buttons, links and inputs that the guide names in bold."""

    def __init__(self, tab, pictures):
        self.tab, self._pictures = tab, pictures

    def choose(self, name, role="link", within=None):
        assert f"**{name}**" in GUIDE
        (within or self.tab).get_by_role(role, name=name).first.click()
        self.tab.wait_for_load_state()
        assert self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), name

    def input(self, label, role="textbox", within=None):
        assert f"**{label}**" in GUIDE
        return (within or self.tab).get_by_role(role, name=label).first

    def open(self, section):
        if (menu := self.tab.get_by_role("button", name="Menu")).is_visible():
            menu.click()
        self.choose(section, within=self.tab.get_by_label("Sections"))

    def card(self, heading):
        return self.tab.locator("main .card", has=self.tab.get_by_role("heading", name=heading)).first

    def picture(self, name, part):
        assert f"(images/guide-{name}.png)" in GUIDE
        part.screenshot(path=self._pictures / f"guide-{name}.png", animations="disabled")


@pytest.fixture
def reader(browser, tmp_path):
    is_kept = os.environ.get("KEEP_PICTURES")
    with Server(tmp_path) as server, browser.new_context(viewport=DESK if is_kept else PHONE) as context:
        tab = context.new_page()
        tab.goto(f"{server.address}/staff")
        tab.get_by_label("Username").fill(server.printed("Staff username"))
        tab.get_by_label("Password").fill(server.printed("Staff password"))
        tab.get_by_role("button", name="Sign in").click()
        yield Reader(tab, ROOT / "docs/images" if is_kept else tmp_path)


def create_the_campaign(reader):
    reader.choose("New campaign")
    reader.choose("Start from an example", "heading")
    reader.choose("Step challenge")
    reader.input("Name").fill("Office steps")
    expect(reader.tab.get_by_label("Slug")).to_have_value("office-steps")
    reader.input("Resets", "combobox").select_option("Never")
    reader.input("Last day").fill(f"{datetime.now(UTC) + timedelta(days=30):%F}")
    reader.input("Cash", within=reader.tab.get_by_role("group", name="Prizes for teams")).fill("250")
    reader.input("Hold payouts for approval", "checkbox").check()
    expect(reader.card("Prize cost")).to_contain_text("250.00 USD")
    reader.picture("teams", reader.card("Teams and leagues"))
    reader.choose("Create campaign", "button")


def make_the_teams(reader):
    reader.choose("All entries")
    for team, members in (("Red", "hare\ntortoise"), ("Blue", "fox")):
        reader.input("Members").fill(members)
        reader.input("New team").fill(team)
        reader.input("Add those who are not members yet", "checkbox").check()
        reader.choose("Enter them", "button")
        expect(reader.tab.get_by_role("link", name=team).first).to_be_visible()


def record_scores(reader):
    for member, steps in (("hare", "35000"), ("tortoise", "10000"), ("fox", "19000")):
        reader.input("Find a member or a board", "searchbox").fill(member)
        reader.tab.keyboard.press("Enter")
        expect(reader.tab.get_by_role("heading", name=member)).to_be_visible()
        reader.choose("Events")
        reader.choose("Add a score")
        reader.input("Metric", "combobox").select_option("Steps")
        reader.input("Value").fill(steps)
        reader.input("Reason").fill("From their watch")
        reader.choose("Record the score", "button")


def follow_the_contest(reader):
    reader.open("Overview")
    reader.tab.get_by_role("link", name="Office steps").first.click()
    expect(reader.card("Teams").get_by_role("row", name="Red")).to_contain_text("20,000")
    reader.picture("standings", reader.card("Teams"))
    reader.choose("Explain", within=reader.card("Standings"))
    answer = reader.tab.get_by_role("region", name="Explanation")
    expect(answer).to_contain_text("over the cap of 30,000 a day")
    reader.picture("explanation", answer)
    reader.tab.go_back()


def pay_the_winners(reader):
    tab = reader.tab
    reader.choose("End now", "button")
    reader.choose("End it for good", "button")
    reader.card("Past periods").get_by_role("link", name="all-time").click()
    wait_until(lambda: tab.reload() and tab.get_by_role("button", name="Approve payouts").count())
    reader.choose("Teams", within=tab.get_by_label("This period"))
    expect(tab.get_by_role("row", name="Red")).to_contain_text("250.00 USD")
    reader.choose("Approve payouts", "button")
    reader.choose("Approve and pay", "button")
    reader.open("Payouts")
    reader.choose("To send")
    wait_until(lambda: tab.reload() and tab.get_by_role("row", name="125.00 USD").count() == 2)
    for member in ("hare", "tortoise"):
        reader.input("Reference", within=tab.get_by_role("row", name=member)).fill(f"Transfer to {member}")
    reader.picture("to-send", reader.card("To send"))
    reader.choose("Mark as delivered", "button")


def test_the_guide_leads_from_a_new_server_to_a_team_s_cash_prize(reader):
    for step in (create_the_campaign, make_the_teams, record_scores, follow_the_contest, pay_the_winners):
        step(reader)

    expect(reader.card("To send")).to_contain_text("Nothing to send")
