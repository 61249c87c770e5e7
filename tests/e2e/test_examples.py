"""The examples at /docs. The example webhook is never called, as no job that delivers runs here."""

from copy import deepcopy

import pytest

from tests.support.examples import Story, requests_in


def test_every_route_has_an_example_that_works_without_a_warning(api, time):
    def send(request, token):
        answer = api.using(token).send(request.method, request.path, request.body)
        return answer.status, answer.text

    Story(api, time).tell(send)


def test_an_example_that_creates_a_leaderboard_or_events_needs_nothing_before_it(api, transport):
    starts = [
        each
        for each in requests_in(transport.descriptions)
        if each.method == "POST" and each.path in ("/v1/events", "/v1/leaderboards")
    ]

    assert {api.post(each.path, each.body).status for each in starts} == {200, 201}


def test_a_route_without_an_example_is_told_what_to_add(transport):
    description = deepcopy(next(each for each in transport.descriptions if "/v1/roles" in each["paths"]))
    route = description["paths"]["/v1/users/{user}/tokens"]
    del route["post"]["requestBody"]["content"]["application/json"]["examples"]
    del route["parameters"][0]["example"]

    with pytest.raises(AssertionError) as failure:
        requests_in([description])

    assert 'add "{user}" to `parameters` and "POST /v1/users/{user}/tokens" to `bodies`.' in str(
        failure.value
    )
