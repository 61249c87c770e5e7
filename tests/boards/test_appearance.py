from app.boards.appearance import Widget, unused_settings
from app.boards.display import Display
from app.rules.exact_json import to_json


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
    assert size("80%", None) == ("80%", None)
    assert size('1" onload="x', -5) == ("100%", None)


def unused(widget=None, banner=None):
    warnings = unused_settings(Display(widget=to_json(widget), banner=to_json(banner or {})))
    return [warning.partition(" has no effect: ")[0] for warning in warnings]


def test_settings_that_work_draw_no_warning():
    settings = {
        "enabled": True,
        "whitelistedDomains": ["example.com"],
        "size": {"type": "custom", "value": {"width": 480, "height": "80%"}},
        "button": {"enabled": False, "text": "", "link": None},
        "ctaButton": {"text": "Join", "link": "https://example.com"},
        "theme": "auto",
        "font": "'Open Sans', serif",
    }
    assert unused(settings, {"title": "Double points", "imageUrl": "https://example.com/a.png"}) == []
    assert unused({"size": {"type": "dynamic", "value": None}}) == unused() == []
    assert widget(**settings).font == '"Open Sans", serif'


def test_each_key_and_value_without_an_effect_is_named():
    link = "https://example.com"
    for settings, names in [
        ({"colour": "red", "theme": {"accent": "red"}, "font": "a; b"}, ["colour", "theme", "font"]),
        ({"whitelistedDomains": ["example.com", "*"]}, ["whitelistedDomains[1]"]),
        ({"size": {"type": "huge", "value": {"width": 1}}}, ["size.type", "size.value"]),
        ({"size": {"value": {"depth": 1, "width": "wide"}}}, ["size.value.depth", "size.value.width"]),
        ({"button": {"text": "Join"}, "ctaButton": "Join"}, ["button.text", "ctaButton"]),
        ({"ctaButton": {"url": link, "link": "ftp://a"}}, ["ctaButton.url", "ctaButton.link"]),
        ({"button": {"link": link}, "ctaButton": {"link": f"{link}/other"}}, ["ctaButton"]),
    ]:
        assert unused(settings) == [f"widget.{name}" for name in names]
    banner = {"colour": "red", "imageUrl": "a.png", "title": 5, "enabled": "no"}
    assert unused(banner=banner) == [f"banner.{name}" for name in banner]
