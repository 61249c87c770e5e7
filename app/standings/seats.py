"""Seats: which group of a league each member plays in for one period. A seat never changes."""

from collections.abc import Iterable, Mapping

from bson import ObjectId
from mongoengine import IntField, ObjectIdField, StringField

from app.rules.divisions import Division
from app.standings.tables import Table
from app.storage.documents import Stored, derived_id, replacing


class Seat(Stored):
    name = StringField(primary_key=True)
    community = ObjectIdField(required=True)
    division = StringField(required=True)

    meta = {"collection": "seats"}


class TierFill(Stored):
    """How far one tier has filled. Whoever gives a seat in it writes here, so no two give the same."""

    community: ObjectId = ObjectIdField(required=True)
    period: ObjectId = ObjectIdField(required=True)
    tier: int = IntField(required=True)
    groups: int = IntField(default=0)
    in_newest: int = IntField(default=0)

    meta = {"collection": "tier_fills", "indexes": [("community", "period", "-tier")]}


def load_seats(community: ObjectId, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The codes of divisions, by table and entrant."""
    if not (names := {f"{table}/{entrant}": (table, entrant) for table, entrant in wanted}):
        return {}
    query = {"community": community, "_id": {"$in": list(names)}}
    found = Seat.collection().find(query, ["division"], hint="_id_", batch_size=len(names) + 1)
    return {names[seat["_id"]]: seat["division"] for seat in found}


def give_seats(community: ObjectId, period: ObjectId, size: int, tiers: Mapping[str, int]) -> None:
    """Call it inside a transaction."""
    fills = {fill.tier: fill for fill in tier_fills(community, period)}
    seats = [
        {"_id": f"{period}/{entrant}", "community": community, "division": code}
        for entrant, code in next_seats(fills, size, tiers).items()
    ]
    for tier in (filled := set(tiers.values())):
        fills[tier].id, fills[tier].community, fills[tier].period = (
            derived_id(period, tier),
            community,
            period,
        )
    TierFill.collection().bulk_write([replacing(fills[tier].to_mongo()) for tier in filled])
    Seat.collection().insert_many(seats)


def next_seats(fills: dict[int, TierFill], size: int, tiers: Mapping[str, int]) -> dict[str, str]:
    """Each entrant in turn goes in the newest group of their tier. It fills `fills`, and stores nothing."""
    seats = {}
    for entrant, tier in tiers.items():
        fill = fills.get(tier) or fills.setdefault(tier, TierFill(tier=tier))
        if not fill.groups or fill.in_newest >= size:
            fill.groups, fill.in_newest = fill.groups + 1, 0
        fill.in_newest += 1
        seats[entrant] = Division(tier, fill.groups).code
    return seats


def fills_of(table: Table) -> dict[int, TierFill]:
    """By tier, the highest first, with the seats that corrections have added."""
    fills = {fill.tier: fill for fill in tier_fills(table.community, table.period)} if table.period else {}
    added = {entrant: Division.of(code).tier for entrant, code in table.rulings.seats.items()}
    next_seats(fills, (table.terms.divisions and table.terms.divisions.size) or 0, added)
    return dict(sorted(fills.items(), reverse=True))


def tier_fills(community: ObjectId, period: ObjectId) -> list[TierFill]:
    """The highest first."""
    return list(TierFill.each("-tier", community=community, period=period))
