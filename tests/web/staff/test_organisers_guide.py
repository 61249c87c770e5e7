"""docs/organisers.md, step by step on a new server and phones, with mail and without.

`./run pictures` goes through it on a larger screen, and keeps the pictures for the guide.
"""

import os
import re
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.support.mail import MailServer
from tests.support.server import Server, wait_until

ROOT = Path(__file__).parents[3]
GUIDE = " ".join((ROOT / "docs/organisers.md").read_text().split())
DESK, PHONE = {"width": 1180, "height": 900}, {"width": 360, "height": 740}
TEAMS = {"Hare": "Red", "Tortoise": "Red", "Fox": "Blue"}


def named(name):
    assert f"**{name}**" in GUIDE
    return name


class Reader:
    """Uses only the buttons, links and inputs that the guide names in bold."""

    def __init__(self, tab, pictures):
        self.tab, self._pictures = tab, pictures

    def choose(self, name, role="link", within=None):
        (within or self.tab).get_by_role(role, name=named(name)).first.click()
        self.tab.wait_for_load_state()
        assert self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), name

    def input(self, label, role="textbox", within=None):
        return (within or self.tab).get_by_role(role, name=named(label)).first

    def open(self, section):
        if (menu := self.tab.get_by_role("button", name="Menu")).is_visible():
            menu.click()
        self.choose(section, within=self.tab.get_by_label("Sections"))

    def card(self, heading):
        return self.tab.locator("main .card", has=self.tab.get_by_role("heading", name=heading)).first

    def picture(self, name, part):
        assert f"(images/guide-{name}.png)" in GUIDE
        part.screenshot(path=self._pictures / f"guide-{name}.png", animations="disabled")


class Organiser(Reader):
    def __init__(self, tab, pictures, phones, inbox):
        super().__init__(tab, pictures)
        self.phones, self.inbox = phones, inbox

    def mailed_link(self, member, subject):
        def messages():
            return [
                each for each in self.inbox.to(f"{member.lower()}@example.com") if subject in each.subject
            ]

        (message,) = wait_until(messages, f"mail to {member}")
        return message.link

    def open_campaign(self):
        self.open("Overview")
        self.tab.get_by_role("link", name="Office steps").first.click()


@pytest.fixture(params=["without mail", "with mail"])
def reader(request, browser, tmp_path):
    is_kept = os.environ.get("KEEP_PICTURES")
    with ExitStack() as stack:
        inbox = stack.enter_context(MailServer()) if request.param == "with mail" else None
        server = Server(tmp_path)
        server.environment |= inbox.environment | {"LAUREL_PUBLIC_URL": server.address} if inbox else {}
        stack.enter_context(server)

        def new_tab(size):
            return stack.enter_context(browser.new_context(viewport=size)).new_page()

        tab = new_tab(DESK if is_kept else PHONE)
        tab.goto(f"{server.address}/staff")
        tab.get_by_label("Username").fill(server.printed("Staff username"))
        tab.get_by_label("Password").fill(server.printed("Staff password"))
        tab.get_by_role("button", name="Sign in").click()
        phones = {name: Reader(new_tab(PHONE), tmp_path) for name in TEAMS}
        yield Organiser(tab, ROOT / "docs/images" if is_kept else tmp_path, phones, inbox)


def turn_on_mail(reader):
    reader.open("Mail")
    reader.input("Send mail to members", "checkbox").check()
    reader.choose("Save settings", "button")
    reader.open("Overview")


def create_the_campaign(reader):
    reader.choose("New campaign")
    reader.choose("Start from an example", "heading")
    reader.choose("Step challenge")
    reader.input("Name").fill("Office steps")
    expect(reader.tab.get_by_label("Slug")).to_have_value("office-steps")
    reader.input("Resets", "combobox").select_option("Never")
    reader.input("Last day").fill(f"{datetime.now(UTC) + timedelta(days=30):%F}")
    prizes = reader.tab.get_by_role("group", name="Prizes for teams")
    reader.input("Cash", within=prizes).fill("250")
    reader.input("Ask the winner for", within=prizes).fill("IBAN")
    reader.choose("Joining", "heading")
    reader.input("Sign-up", "combobox").select_option("Anyone with the link")
    expect(reader.card("Prize cost")).to_contain_text("250.00 USD")
    reader.picture("teams", reader.card("Teams and leagues"))
    reader.choose("Create campaign", "button")
    reader.open("Metrics")
    reader.choose("Self-reports")
    reader.input("Members report their own scores", "checkbox").check()
    reader.choose("Save", "button")


def invite_people(reader):
    reader.open_campaign()
    reader.choose("Invite")
    for name, phone in reader.phones.items():
        phone.tab.goto(reader.tab.locator("#sign-up-link").inner_text())
        phone.input("Name").fill(name)
        phone.input("Email").fill(f"{name.lower()}@example.com")
        if name == "Tortoise":
            phone.input("Team", "combobox").select_option(TEAMS[name])
        else:
            phone.input("Start a new team called").fill(TEAMS[name])
        phone.choose("Sign up", "button")
        if reader.inbox:
            phone.tab.goto(reader.mailed_link(name, "Confirm"))
        expect(phone.tab.get_by_text(f"Your team is {TEAMS[name]}")).to_be_visible()


def step_counter(steps):
    picture, file = Image.new("RGB", (400, 300)), BytesIO()
    ImageDraw.Draw(picture).text((200, 150), f"{steps}\nsteps", anchor="mm", align="center", font_size=80)
    picture.save(file, "JPEG")
    return file.getvalue()


def review_their_steps(reader):
    photo = {"name": "watch.jpg", "mimeType": "image/jpeg", "buffer": step_counter("35,000")}
    for name, steps in (("Hare", 35_000), ("Tortoise", 10_000), ("Fox", 19_000), ("Fox", 90_000)):
        phone = reader.phones[name]
        phone.tab.get_by_text(named("Report a score")).click()
        phone.input("Steps").fill(str(steps))
        phone.tab.get_by_label(named("Photo")).set_input_files([photo] if name == "Hare" else [])
        phone.choose("Send", "button", phone.tab.locator(".reporting"))
        expect(phone.tab.locator(".reports li").first).to_contain_text(f"{steps:,}")
    reader.open("Review")
    reader.picture("review", reader.tab.locator("main .card").first)
    reader.choose("Reject", "button", reader.tab.locator(".queue > li", has_text="90,000"))
    reader.input("Reason").fill("That is 70 km")
    with reader.tab.expect_navigation():
        reader.tab.keyboard.press("Enter")
    reader.input("Tick all on this page", "checkbox").check()
    reader.choose("Accept the ticked", "button")
    expect(reader.tab.get_by_text("3 reports accepted")).to_be_visible()
    (fox := reader.phones["Fox"].tab).reload()
    expect(fox.get_by_text("That is 70 km")).to_be_visible()


def follow_the_contest(reader):
    reader.open_campaign()
    expect(reader.card("Teams").get_by_role("row", name="Red")).to_contain_text("20,000")
    reader.picture("standings", reader.card("Teams"))
    reader.choose("Explain", within=reader.card("Standings"))
    answer = reader.tab.get_by_role("region", name="Explanation")
    expect(answer).to_contain_text("over the cap of 30,000 a day")
    reader.picture("explanation", answer)
    reader.tab.go_back()


def tell(reader, winner):
    """Returns the link in their message."""
    tab = reader.tab
    reader.open("Payouts")
    reader.choose("Winners to tell")
    wait_until(lambda: tab.reload() and tab.get_by_role("row", name=winner).count())
    reader.choose("Get message", "button", tab.get_by_role("row", name=winner))
    message = tab.locator("#message").inner_text()
    reader.choose("I have sent it", "button")
    return re.search(r"http\S+", message)[0]


def pay_the_winners(reader):
    tab, winners = reader.tab, ("Hare", "Tortoise")
    reader.choose("End now", "button")
    reader.choose("End it for good", "button")
    for name in winners:
        phone = reader.phones[name]
        phone.tab.goto(reader.mailed_link(name, "You won") if reader.inbox else tell(reader, name))
        phone.input("IBAN").fill(f"GB33 of {name}")
        phone.choose("Review", "button")
        phone.choose("Claim prize", "button")
        expect(phone.tab.get_by_text("Your details are saved")).to_be_visible()
    reader.open("Payouts")
    reader.choose("To send")
    wait_until(lambda: tab.reload() and tab.get_by_role("row", name="125.00 USD").count() == 2)
    for name in winners:
        reader.input("Reference", within=tab.get_by_role("row", name=f"GB33 of {name}")).fill(f"To {name}")
    reader.picture("to-send", reader.card("To send"))
    reader.choose("Mark as delivered", "button")


def test_the_guide_leads_three_members_from_a_new_server_to_a_claimed_cash_prize(reader):
    if reader.inbox:
        turn_on_mail(reader)
    for step in (create_the_campaign, invite_people, review_their_steps, follow_the_contest, pay_the_winners):
        step(reader)

    expect(reader.card("To send")).to_contain_text("Nothing to send")
