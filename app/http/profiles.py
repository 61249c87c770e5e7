"""What may be set on a member, through the API or in the staff console."""

from typing import Any

from app.communities.members import LONGEST_USERNAME, Status
from app.http.fields import Choice, Identifier, Items, Schema, Text

EMAIL = (r"[^@\s]+@[^@\s]+", "must be an email address.")
MOST_BADGES = 100


class Label(Identifier):
    """Text or a whole number, kept as whichever it is."""

    def _serialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return value

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        text = super()._deserialize(value)
        return value if type(value) is int and abs(value) < 2**53 else text


class ProfileSchema(Schema):
    read_only = ("_id", "id", "coins", "xp", "createdAt", "unconfirmedEmail")

    username = Text(1, LONGEST_USERNAME)
    email = Text(3, 254, pattern=EMAIL, allow_none=True)
    display_name = Text(0, 100, data_key="displayname", allow_none=True)
    external_id = Identifier(200, data_key="externalId", allow_none=True)
    roles = Items(Identifier(), 200)
    tags = Items(Identifier(), 200)
    status = Choice((Status.ACTIVE, Status.SUSPENDED))
    tier = Label(100, allow_none=True)
    level = Label(100, allow_none=True)
    badges = Items(Text(1, 200), MOST_BADGES)
