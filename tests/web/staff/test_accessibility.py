"""Staff pages as axe-core judges them, on a desk in daylight and on a phone in the dark."""

from axe_playwright_python.sync_playwright import Axe

from tests.support.staff import member_page
from tests.web.staff.test_every_route import routes

__all__ = ["routes"]

AXE = Axe().axe_script
SCREENS = {"light": {"width": 1280, "height": 800}, "dark": {"width": 360, "height": 640}}


def faults(tab):
    found = []
    tab.evaluate(AXE)
    for scheme, size in SCREENS.items():
        tab.set_viewport_size(size)
        tab.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        for violation in tab.evaluate(
            "axe.run({ resultTypes: ['violations'] }).then((all) => all.violations)"
        ):
            found += [(tab.url, scheme, violation["id"], node["html"]) for node in violation["nodes"]]
        if tab.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append((tab.url, scheme, "too-wide", "<html>"))
    return found


def test_every_page_is_accessible(tab, routes):
    pages = [each.address for each in routes if each.method == "GET" and "." not in each.address]
    found = []

    for address in pages:
        tab.goto(address)
        found += faults(tab)

    assert len(pages) > 30
    assert found == []


def test_a_refused_form_a_dialog_and_signing_in_are_accessible(api, tab):
    tab.goto("/staff/webhooks")
    tab.get_by_label("Address").fill("ftp://nowhere")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    tab.locator("[aria-invalid=true]").first.wait_for()
    found = faults(tab)

    tab.goto(member_page(api, api.user("ann")["username"]))
    tab.get_by_role("button", name="Suspend", exact=True).click()
    found += faults(tab)

    tab.context.clear_cookies()
    tab.goto("/staff")

    assert found + faults(tab) == []


def test_the_check_finds_a_field_without_a_label_and_a_page_that_is_too_wide(tab):
    tab.goto("/staff")
    tab.evaluate("""() => {
        const field = document.querySelector("main").appendChild(document.createElement("input"));
        field.style.minWidth = "50rem";
    }""")

    assert {rule for _, _, rule, _ in faults(tab)} == {"label", "too-wide"}
