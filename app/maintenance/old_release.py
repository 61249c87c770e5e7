"""Noticing that an older release still runs, so that no upgrade begins beneath it.

Its jobs and its scores show as writes. An idle web process writes nothing, but keeps its connections.
"""

import logging
import time

from pymongo.errors import OperationFailure
from pymongo.read_concern import ReadConcern

from app.errors import SetupError
from app.settings import settings
from app.storage.connection import DRIVER, Raw, client, database

# Jobs look for work every second. Comparing two readings needs no agreement between clocks.
WATCH_SECONDS = 2.5
WRITTEN_BY = {"heartbeats": "Its jobs are running.", "lanes": "It is taking scores or other changes."}

log = logging.getLogger(__name__)


def signs_of_old_release() -> list[str]:
    """Watches for a moment. A node of this release that has begun the upgrade shows as writes too."""
    before = {name: _contents(name) for name in WRITTEN_BY}
    time.sleep(WATCH_SECONDS)
    signs = [sign for name, sign in WRITTEN_BY.items() if _contents(name) != before[name]]
    if clients := sorted(_other_clients()):
        signs.append(
            f"It is connected from {', '.join(clients)}. If that is another program, or a Laurel on "
            "another database, put its address or appName in LAUREL_UPGRADE_IGNORES."
        )
    return signs


def still_running(signs: list[str]) -> SetupError:
    return SetupError(
        "The database needs an upgrade, but the old release seems to be running. Stop all its web and job "
        f"processes, then try again. Nothing has been changed. {' '.join(signs)}"
    )


def _contents(collection: str) -> list[Raw]:
    latest = database().get_collection(collection, read_concern=ReadConcern("local"))
    return latest.find(sort=[("_id", 1)]).to_list()


def _other_clients() -> set[str]:
    """MongoDB says which driver an idle connection has, but not which database it uses."""
    # Anyone may list the connections of their own user.
    own_user = {"allUsers": False, "idleConnections": True, "localOps": True}
    pipeline: list[Raw] = [
        {"$currentOp": own_user},
        {"$match": {"clientMetadata.driver.name": {"$regex": "^PyMongo"}}},
    ]
    try:
        connections = client().admin.with_options(read_concern=ReadConcern()).aggregate(pipeline).to_list()
    except OperationFailure as error:
        log.warning("MongoDB does not list its connections, so an idle old release goes unseen: %s", error)
        return set()
    clients = set()
    for each in connections:
        host, name = each["client"].rpartition(":")[0].strip("[]"), each.get("appName")
        is_this_release = DRIVER.name in each["clientMetadata"]["driver"]["name"].split("|")
        if not is_this_release and settings().upgrade_ignores.isdisjoint([host, name]):
            clients.add(f"{host} (appName {name})" if name else host)
    return clients
