import pytest

from app.api.campaigns.aliases import ALIASES, normalized
from app.api.campaigns.schemas.definition import LeaderboardEditSchema


def nested(path, value):
    first, _, rest = path.partition(".")
    return {first: nested(rest, value) if rest else value}


@pytest.mark.parametrize(("name", "alias"), ALIASES.items())
def test_an_alias_stands_in_for_its_setting_and_only_order_wins_over_it(name, alias):
    assert normalized(nested(alias, "older")) == {name: "older"}
    assert normalized({name: "newer"} | nested(alias, "older")) == {
        name: "older" if alias == "order" else "newer"
    }


@pytest.mark.parametrize("value", [False, 0, None, []])
def test_a_setting_wins_even_when_it_is_empty(value):
    assert normalized({"endDate": value, "duration": {"end": "2026-10-31"}}) == {"endDate": value}


def test_the_parts_of_an_older_object_count_one_by_one():
    body = {"timeZone": 60, "duration": {"start": "2026-10-01", "timeZone": 0}, "name": "Cup"}

    assert normalized(body) == {"timeZone": 60, "startDate": "2026-10-01", "name": "Cup"}


def test_a_request_may_use_every_name_in_the_table():
    names = {*ALIASES, *(alias.partition(".")[0] for alias in ALIASES.values())}

    assert names <= LeaderboardEditSchema().load_fields.keys()
