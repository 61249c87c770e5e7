"""The OpenAPI description. Every other test checks the replies that it gets against it."""

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.support.api import MONTHLY, definition, paying


@pytest.fixture(scope="module")
def description(transport):
    return transport.app.test_client().get("/openapi.json").json


def test_the_description_is_valid_openapi(description):
    validate(description)


def test_every_operation_says_what_it_does_and_who_may_call_it(description):
    operations = [
        (path, operation)
        for path, item in description["paths"].items()
        for method, operation in item.items()
        if method != "parameters"
    ]

    assert len(operations) > 50
    assert [path for path, each in operations if not (each.get("summary") and each.get("x-permission"))] == []


def test_the_create_body_is_described_with_its_limits(description):
    body = description["paths"]["/v1/leaderboards"]["post"]["requestBody"]["content"]["application/json"]
    fits = Draft202012Validator(body["schema"] | {"components": description["components"]}).is_valid

    assert fits(definition(**MONTHLY, **paying(100), endDate=None, allowedUsersToRank=[1_000_000_000_001]))
    for wrong in ({"name": ...}, {"slug": "Two Words"}, {"displayedColumns": ["c"] * 51}, {"order": -1}):
        assert not fits(definition(**wrong)), wrong


def test_a_route_that_guests_may_read_lists_its_own_query_too(description):
    standings = description["paths"]["/v1/leaderboards/{id}/standings"]["get"]

    names = {each["name"] for each in standings["parameters"]}

    assert names >= {"communityId", "page", "limit", "timeFilter", "group"}
