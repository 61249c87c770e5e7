"""A program written against a released OpenAPI description keeps working.

Each `openapi-<version>` folder holds the four descriptions as that release served them, and never changes.
"""

import json
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from tests.formats.compatibility import breaking_changes

RELEASED = sorted(Path(__file__).parent.glob("openapi-*/*.json"))
GONE = object()

THING = {
    "type": "object",
    "required": ["name"],
    "properties": {
        "name": {"type": "string", "minLength": 1, "maxLength": 9, "pattern": "^[a-z]+$"},
        "size": {"type": ["number", "null"], "minimum": 0, "maximum": 9},
        "tags": {"type": "array", "maxItems": 5, "items": {"type": "string", "enum": ["a", "b"]}},
        "scope": {"type": "object", "additionalProperties": {"type": "string"}},
    },
}


def content(name):
    schema = {"anyOf": [{"$ref": f"#/components/schemas/{name}"}, {"type": "null"}]}
    return {"content": {"application/json": {"schema": schema}}}


LIMIT = {"in": "query", "name": "limit", "schema": {"type": "integer", "maximum": 100, "default": 20}}
SAMPLE = {
    "paths": {
        "/things": {
            "post": {
                "parameters": [LIMIT],
                "requestBody": content("Sent"),
                "responses": {"200": content("Given"), "404": {}},
            }
        }
    },
    "components": {"schemas": {"Sent": THING, "Given": deepcopy(THING)}},
}
POST, SENT, GIVEN = "paths /things post", "components schemas Sent", "components schemas Given"


def changes_after(place, value):
    edited = deepcopy(SAMPLE)
    *steps, last = place.split()
    parent = reduce(getitem, steps, edited)
    if value is GONE:
        del parent[last]
    else:
        parent[last] = value
    return [change.removeprefix("POST /things: ") for change in breaking_changes(SAMPLE, edited)]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_nothing_that_a_release_described_is_gone_or_stricter(path, transport):
    released = json.loads(path.read_text("utf-8"))
    (present,) = (
        each for each in transport.descriptions if each["info"]["title"] == released["info"]["title"]
    )

    assert breaking_changes(released, present) == []


def test_every_api_has_a_released_description():
    assert {path.stem for path in RELEASED} == {"campaigns", "console", "games", "runs"}


@pytest.mark.parametrize(
    ("place", "value", "change"),
    [
        (POST, GONE, "is gone"),
        (f"{POST} parameters", [], "query parameter limit is gone"),
        (f"{POST} parameters", [LIMIT | {"required": True}], "query parameter limit is now required"),
        (f"{POST} parameters", [LIMIT, LIMIT | {"name": "id", "required": True}], "id is now required"),
        (f"{POST} parameters", [LIMIT | {"schema": LIMIT["schema"] | {"maximum": 50}}], "stricter maximum"),
        (f"{POST} parameters", [LIMIT | {"schema": LIMIT["schema"] | {"default": 5}}], "another default"),
        (f"{POST} responses 404", GONE, "status 404 is gone"),
        (f"{POST} responses 200 content", {}, "reply 200 as application/json is gone"),
        (f"{POST} requestBody", GONE, "body as application/json is gone"),
        (f"{POST} requestBody required", True, "body is now required"),
        (f"{SENT} properties size", GONE, "body.size is gone"),
        (f"{SENT} required", ["name", "size"], "body.size is now required"),
        (f"{SENT} additionalProperties", False, "body now refuses unknown fields"),
        (f"{SENT} properties size type", "number", "body.size no longer takes null"),
        (f"{SENT} properties size type", ["integer", "null"], "body.size no longer takes number"),
        (f"{SENT} properties size minimum", 1, "body.size has a stricter minimum"),
        (f"{SENT} properties size maximum", 8, "body.size has a stricter maximum"),
        (f"{SENT} properties name minLength", 2, "body.name has a stricter minLength"),
        (f"{SENT} properties name maxLength", 8, "body.name has a stricter maxLength"),
        (f"{SENT} properties name pattern", "^[a-y]+$", "body.name has a stricter pattern"),
        (f"{SENT} properties name format", "email", "body.name has a stricter format"),
        (f"{SENT} properties name enum", ["a"], "body.name has a stricter enum"),
        (f"{SENT} properties tags items enum", ["a"], "body.tags[] has a stricter enum"),
        (f"{SENT} properties tags minItems", 1, "body.tags has a stricter minItems"),
        (f"{SENT} properties tags maxItems", 4, "body.tags has a stricter maxItems"),
        (f"{SENT} properties scope x-maxBytes", 99, "body.scope has a stricter x-maxBytes"),
        (f"{SENT} properties scope additionalProperties maxLength", 3, "scope.* has a stricter maxLength"),
        (f"{GIVEN} properties size", GONE, "reply 200.size is gone"),
        (f"{GIVEN} required", [], "reply 200.name is no longer required"),
        (f"{GIVEN} properties name type", "integer", "reply 200.name may now be integer"),
        (f"{GIVEN} properties name type", ["string", "null"], "reply 200.name may now be null"),
        (f"{GIVEN} properties size type", "null", "reply 200.size is now always null"),
        (f"{GIVEN} properties tags items type", "object", "reply 200.tags[] may now be object"),
    ],
)
def test_each_kind_of_break_is_found(place, value, change):
    (found,) = changes_after(place, value)

    assert found.endswith(change)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("paths /others", {"get": {"responses": {}}}),
        (f"{POST} parameters", [LIMIT, LIMIT | {"name": "page"}]),
        (f"{POST} responses 409", {}),
        (f"{SENT} required", []),
        (f"{SENT} properties colour", {"type": "string"}),
        (f"{SENT} properties name type", ["string", "integer"]),
        (f"{SENT} properties name pattern", GONE),
        (f"{SENT} properties size maximum", 10),
        (f"{SENT} properties tags items enum", ["a", "b", "c"]),
        (f"{GIVEN} required", ["name", "size"]),
        (f"{GIVEN} properties colour", {"type": "string"}),
        (f"{GIVEN} properties size type", "number"),
    ],
)
def test_what_is_only_added_or_loosened_is_no_break(place, value):
    assert changes_after(place, value) == []
