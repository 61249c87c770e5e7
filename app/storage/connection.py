"""The process's one connection to MongoDB."""

import re
from importlib.metadata import version as version_of
from typing import Any

from pymongo import MongoClient
from pymongo.database import Database
from pymongo.driver_info import DriverInfo
from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure, PyMongoError

from app.errors import SetupError

Raw = dict[str, Any]

DEFAULT_DATABASE = "laurel"
OLDEST_SERVER = 8
# By this an upgrade tells the connections of this release from those of others.
DRIVER = DriverInfo(f"Laurel {version_of('laurel-leaderboards')}")
# Long enough to ride out a hiccup, short enough that a caller hears of an outage promptly.
PATIENCE_MS = 3_000
# A primary can outlive its majority, as beside an arbiter. Only a stall lasts this long.
MAJORITY_PATIENCE_MS = 30_000

_database: Database[Raw] | None = None
_uri = ""
_is_sharded = False


def connect(uri: str) -> None:
    global _is_sharded
    try:
        connect_unchecked(uri)
        hello = client().admin.command("hello")
        version = client().server_info()["versionArray"]
    except (ConfigurationError, ValueError) as error:
        raise SetupError(f"LAUREL_MONGODB_URI is not a usable MongoDB address: {error}") from None
    except (ConnectionFailure, OperationFailure) as error:
        raise SetupError(f"MongoDB at LAUREL_MONGODB_URI cannot be used: {cause_of(error)}") from None
    _is_sharded = hello.get("msg") == "isdbgrid"
    if "setName" not in hello and not _is_sharded:
        raise SetupError(
            "The MongoDB server is not a replica set, and Laurel needs its transactions. "
            "Start mongod with --replSet and run rs.initiate(); one node is enough."
        )
    if version[0] < OLDEST_SERVER:
        raise SetupError(f"Laurel needs MongoDB {OLDEST_SERVER}.0 or later, not {version[0]}.{version[1]}.")


def connect_unchecked(uri: str) -> None:
    """For a child process, whose parent has checked the server."""
    global _uri
    fresh = MongoClient[Raw](
        uri,
        driver=DRIVER,
        tz_aware=True,
        uuidRepresentation="standard",
        w="majority",
        wTimeoutMS=MAJORITY_PATIENCE_MS,
        readConcernLevel="majority",
        serverSelectionTimeoutMS=PATIENCE_MS,
        connectTimeoutMS=PATIENCE_MS,
        heartbeatFrequencyMS=2_000,
    )
    named = fresh.get_default_database(DEFAULT_DATABASE)
    fresh.append_metadata(DriverInfo("Laurel", platform=client_mark(named)))
    use(named)
    _uri = uri


def connected_uri() -> str:
    return _uri


def client_mark(named: Database[Raw]) -> str:
    """What every connection tells the server, so that Laurel's transactions can be told from others'."""
    return f"Laurel on [{named.name}]"


def cause_of(error: PyMongoError) -> str:
    """Without the dump of the topology or of the reply that the driver appends."""
    return re.split(", Timeout:|, full error:", str(error))[0]


def is_sharded() -> bool:
    return _is_sharded


def use(fresh: Database[Raw] | None) -> None:
    """Swap in one step, which mongoengine's own registry cannot do while other threads are at work."""
    global _database
    stale, _database = _database, fresh
    if stale is not None:
        stale.client.close()


def client() -> MongoClient[Raw]:
    return database().client


def database() -> Database[Raw]:
    assert _database is not None, "The process has not opened its database."
    return _database
