"""A misspelt field would leave out every event. It cannot be refused, since events with it may yet come."""

from collections.abc import Iterator

from bson import ObjectId

from app.boards.campaign import Campaign
from app.errors import Field, Message
from app.ledger.reading import recent_fields


def field_warnings(community: ObjectId, campaign: Campaign) -> Iterator[Message]:
    """Only where the metric's recent events have other fields."""
    for index, measure in enumerate(campaign.measures or ()):
        known = recent_fields(community, measure.metric) if measure.fields else []
        for name in (each for each in measure.fields if known and each not in known):
            yield Message(
                "{field} reads the field {name}, and leaves out events without it. "
                "Recent ones have only {known}.",
                field=Field("measures", index),
                name=name,
                known=", ".join(known),
            )
