from app.boards.display import Display
from app.rules.exact_json import to_json
from app.web.board.widget import Widget


def widget(**settings):
    return Widget.of(Display(widget=to_json(settings)))


def test_a_whitelisted_domain_is_taken_in_the_forms_that_people_write():
    sites = {
        "example.com": "example.com",
        " Shop.Example.com ": "shop.example.com",
        "https://example.org/some/page?x=1": "https://example.org",
        "*.example.net": "*.example.net",
        "http://localhost:3000/": "http://localhost:3000",
        "127.0.0.1:*": "127.0.0.1:*",
    }
    assert widget(whitelistedDomains=list(sites)).sites == tuple(sites.values())


def test_an_entry_that_would_widen_the_policy_is_ignored():
    entries = ("*", "https:", "https://*", "'self'", "a.com *", "a.com; script-src *", "a.com,b.com", "a\n*")
    assert widget(whitelistedDomains=entries) == Widget(ignored=entries)


def test_a_widget_that_is_off_or_absent_has_no_sites_and_no_button():
    button = {"enabled": True, "link": "https://example.com"}
    assert widget(enabled=False, whitelistedDomains=["example.com"], button=button) == Widget()
    assert Widget.of(Display()) == Widget()


def test_the_button_needs_a_web_address():
    def button(**settings):
        return widget(button=settings).button

    assert button(enabled=True, text="Join", link="https://example.com") == ("Join", "https://example.com")
    assert button(enabled=False, text="Join", link="https://example.com") is None
    assert button(enabled=True, text="Join", link="javascript:alert(1)") is None


def test_a_size_is_pixels_or_a_percentage_and_otherwise_the_default():
    def size(width, height):
        found = widget(size={"type": "custom", "value": {"width": width, "height": height}})
        return found.width, found.height

    assert size(480, "600px") == ("480", "600")
    assert size("80%", None) == ("80%", "720")
    assert size('1" onload="x', -5) == ("100%", "720")
