"""The public board uses only what the browsers of five years ago have, going by MDN's tables."""

import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.public_board import address_of, open_to_guests, won_by_ann

ROOT = Path(__file__).parents[3]
MODULES = ROOT / "tests/clients/node_modules"
OLDEST = {"safari": 15, "safari_ios": 15, "chrome": 96, "chrome_android": 96, "firefox": 96}
SERVED = sorted(
    path for package in ("base", "board") for path in (ROOT / "app/web" / package).glob("static/*")
)
UNITS = {"[dsl]v(h|w|i|b|min|max)", "cq(h|w|i|b|min|max)", "r?lh"}


@pytest.fixture(scope="module")
def tables():
    if not (MODULES / "@mdn").exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("This needs Node, and `npm ci --prefix tests/clients`.")
    return json.loads((MODULES / "@mdn/browser-compat-data/data.json").read_bytes())


def is_too_new(feature):
    def has_it(statement, oldest):
        since = re.fullmatch(r"≤?([\d.]+)", str(statement["version_added"]))
        return (
            since and float(since[1]) <= oldest and not {"prefix", "flags", "alternative_name"} & {*statement}
        )

    support = feature.get("__compat", {}).get("support", {})
    return any(
        not any(has_it(each, oldest) for each in (found if isinstance(found, list) else [found]))
        for browser, oldest in OLDEST.items()
        if (found := support.get(browser))
    )


def by_name(*trees):
    """Every feature in them, at any depth."""
    found, waiting = defaultdict(list), list(trees)
    while waiting:
        for name, feature in waiting.pop().items():
            if name != "__compat":
                found[name].append(feature)
                waiting.append(feature)
    return found


def too_new_in_style(css, text):
    nested = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
    text = re.sub(rf"/\*.*?\*/|@supports[^{{]*{nested}", "", text, flags=re.S)
    types = by_name(css["types"])
    for name in re.findall(r"@([\w-]+)", text):
        yield from [name] * is_too_new(css["at-rules"][name])
    for selector, block in re.findall(r"([^{}]*)\{([^{}]*)\}", text):
        yield from (
            name for name in re.findall(r":([a-z][a-z-]*)", selector) if is_too_new(css["selectors"][name])
        )
        for name, value in re.findall(r"([\w-]+):([^;]*)", block):
            # A touch screen has no cursor, however new.
            feature = {} if name.startswith("-") or name == "cursor" else css["properties"][name]
            if is_too_new(feature):
                yield name
            for word, call in re.findall(r"(?<![\w#-])([a-z][a-z-]*)(\(?)", value):
                meanings = types[word] if call else [feature.get(word, {})]
                if meanings and all(map(is_too_new, meanings)):
                    yield f"{name}: {word}"
            yield from (unit[0] for each in UNITS if (unit := re.search(rf"\d{each}\b", value)))


def too_new_in_script(tables, text):
    """A name whose owner cannot be told counts if it is too new on every owner."""
    known = by_name(tables["api"], tables["javascript"]["builtins"])
    # A browser without the Navigation API never calls its listeners.
    for listener in re.findall(r"window\.navigation\?\.addEventListener\(\"\w+\", (\w+)\)", text):
        text = re.sub(rf"function {listener}\(.*?\n\}}", "", text, flags=re.S)
    text = re.sub(r"//.*|\"[^\"\n]*\"|(?:dataset|reply\.data\??)\.\w+", "", text)
    own = set(re.findall(r"(?:function|const|let) (\w+)(?:\((\w+))?|(\w+):", text))
    for owner, name in re.findall(r"\b([A-Z][a-z]\w+)\.(\w+)", text):
        if any(is_too_new(each.get(f"{name}_static") or each.get(name, {})) for each in known[owner]):
            yield f"{owner}.{name}"
    used = re.findall(r"(?<!\.)\.(\w+)|(\w+)\(", text)
    for name in {"".join(each) for each in used} - {name for each in own for name in each}:
        if (meanings := known[name] + known[f"{name}_static"]) and all(map(is_too_new, meanings)):
            yield name


@pytest.mark.parametrize(
    "path", [each for each in SERVED if each.suffix == ".css"], ids=lambda path: path.name
)
def test_a_stylesheet_needs_nothing_newer(tables, path):
    assert set(too_new_in_style(tables["css"], path.read_text())) == set()


@pytest.mark.parametrize(
    "path", [each for each in SERVED if each.suffix == ".js"], ids=lambda path: path.name
)
def test_a_script_needs_nothing_newer(tables, path):
    assert set(too_new_in_script(tables, path.read_text())) == set()
    subprocess.run([MODULES / ".bin/acorn", "--ecma2021", "--silent", path], check=True)


def test_the_check_notices_what_is_newer(tables):
    style = "a:has(b) { color: light-dark(red, blue); overflow: clip; height: 1dvh; accent-color: red; }"
    script = "form.inert = true; AbortSignal.timeout(1); rows.findLast(test); structuredClone(rows);"

    assert len(set(too_new_in_style(tables["css"], style))) == 5
    assert set(too_new_in_script(tables, script)) >= {
        "inert",
        "AbortSignal.timeout",
        "findLast",
        "structuredClone",
    }


@pytest.mark.parametrize("preferred", ["light", "dark"])
@pytest.mark.parametrize("theme", [None, "light", "dark"])
def test_the_colours_follow_the_theme_or_else_the_visitor(api, page, preferred, theme):
    page.emulate_media(color_scheme=preferred)

    page.goto(address_of(open_to_guests(api, widget={"theme": theme})))

    colours = {"light": "rgb(245, 246, 244)", "dark": "rgb(15, 20, 18)"}
    expect(page.locator("body")).to_have_css("background-color", colours[theme or preferred])


def test_without_newer_scripting_a_winner_sees_the_board_and_a_second_tap_sends_no_second_claim(api, page):
    page.add_init_script("delete AbortSignal.timeout; delete HTMLElement.prototype.inert;")
    board, claims = won_by_ann(api), []
    page.on("request", lambda request: request.method == "POST" and claims.append(request))
    page.goto(f"{address_of(board)}#token={api.as_member('ann').token}")
    page.locator(".won [data-field=Address]").fill("1 Example Street")
    page.locator(".won [data-step=fill] button").click()

    page.locator(".won [data-step=review] .primary").evaluate("button => { button.click(); button.click(); }")

    expect(page.locator("#saved")).to_contain_text("Your details are saved")
    assert len(claims) == 1
