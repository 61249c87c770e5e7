from bson import ObjectId
from marshmallow import Schema

from app.api.campaigns.schemas.results import RowSchema, without_hidden
from app.queries.divisions import NamedDivision
from app.queries.viewers.masking import BlurredRow, Person, ShownRow
from app.rules.divisions import Movement
from app.rules.numbers import Amount
from app.rules.prizes import Award
from app.rules.rewards import Reward


def test_the_quick_way_of_writing_a_row_gives_what_its_fields_would():
    person = Person(ObjectId(), 10**12 + 1, "ann", "Ann Lee", "77", True, False)
    award = Award("Gold", Reward(Amount.of(100)), 1, 0)
    group = NamedDivision("1f", "990000001", "Bronze 1", "Bronze")
    rows = [
        ShownRow(
            1, Amount.of(5), Amount.of(2), person, 3, award, {"tier": "Gold"}, False, {"m": None}, False
        ),
        ShownRow(
            2, Amount.of(4), None, person._replace(shows_external_id=False), None, None, {}, True, {}, True
        ),
        BlurredRow(3),
        ShownRow(4, None, None, person, None, None, {}, False, {}, None, group, Movement.PROMOTED),
    ]

    by_fields = Schema.dump(RowSchema(), rows, many=True)

    assert RowSchema(many=True).dump(rows, many=True) == list(map(without_hidden, by_fields))
