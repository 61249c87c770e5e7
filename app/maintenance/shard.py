"""Spreading communities over the shards of a MongoDB cluster.

Every large collection is cut at the same hashes of the community's id, and each range is pinned to one
shard. So all that a score changes lies on one shard, and its transaction needs no two-phase commit.
"""

from typing import NamedTuple

from bson import Int64, MaxKey, MinKey

from app.errors import SetupError
from app.maintenance.migrate import stored_kinds
from app.storage.connection import client, database, is_sharded

# The rest stay together on the database's primary shard. Processes cache boards, fields and credentials
# by their community's version, which is sound only if one shard commits them and the version at once.
LARGE_COLLECTIONS = (
    "archive_rows",
    "archive_teams",
    "audit",
    "deliveries",
    "entries",
    "events",
    "friends",
    "import_chunks",
    "import_repeats",
    "installs",
    "lanes",
    "links",
    "lowest_tickets",
    "mail",
    "members",
    "payouts",
    "pending_places",
    "report_photos",
    "runs",
    "seats",
    "self_reports",
    "standings",
    "summaries",
    "summary_parts",
    "tallies",
    "vouchers",
    "tier_fills",
    "wallets",
)
KEY = {"community": "hashed"}


class Sharded(NamedTuple):
    shards: tuple[str, ...]
    collections: tuple[str, ...]


class _Zone(NamedTuple):
    name: str
    start: Int64 | MinKey
    end: Int64 | MaxKey


def shard_by_community() -> Sharded:
    """Safe to repeat. After a shard is added, a repeat gives it its share."""
    if not is_sharded():
        raise SetupError("This database is not sharded. Set LAUREL_MONGODB_URI to a cluster's mongos.")
    listed = client().admin.command("listShards")["shards"]
    shards = tuple(sorted(each["_id"] for each in listed if not each.get("draining")))
    zones = _zones(shards)
    for shard, zone in zip(shards, zones, strict=True):
        client().admin.command("addShardToZone", shard, zone=zone.name)
    # A transaction that writes to two shards cannot create a collection.
    for name in {kind.collection().name for kind in stored_kinds()} - {*database().list_collection_names()}:
        database().create_collection(name)
    for name in LARGE_COLLECTIONS:
        database()[name].create_index(KEY)
        _pin(database()[name].full_name, zones)
        client().admin.command("shardCollection", database()[name].full_name, key=KEY)
    return Sharded(shards, LARGE_COLLECTIONS)


def _zones(shards: tuple[str, ...]) -> list[_Zone]:
    cuts = [Int64(-(2**63) + 2**64 * number // len(shards)) for number in range(1, len(shards))]
    starts: list[Int64 | MinKey] = [MinKey(), *cuts]
    ends: list[Int64 | MaxKey] = [*cuts, MaxKey()]
    return list(map(_Zone, (f"laurel-{shard}" for shard in shards), starts, ends))


def _pin(namespace: str, zones: list[_Zone]) -> None:
    def assign(zone: _Zone, name: str | None) -> None:
        start, end = {"community": zone.start}, {"community": zone.end}
        client().admin.command("updateZoneKeyRange", namespace, min=start, max=end, zone=name)

    for tag in client().config.tags.find({"ns": namespace}).to_list():
        if (old := _Zone(tag["tag"], tag["min"]["community"], tag["max"]["community"])) not in zones:
            assign(old, None)
    for zone in zones:
        assign(zone, zone.name)
