"""Bringing a database to the format that this program writes."""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from bson import ObjectId
from mongoengine import IntField, ObjectIdField, StringField

from app.errors import SetupError
from app.maintenance.migrations import (
    audit,
    claims,
    holds,
    imports,
    names,
    payouts,
    renames,
    revisions,
    runs,
    standings,
    summaries,
    zones,
)
from app.maintenance.old_release import signs_of_old_release, still_running
from app.storage.documents import Stored
from app.storage.format import COLLECTION, FORMAT, too_new
from app.storage.lanes import Lane

FORMAT_NAME = "laurel"
MOST_LOOKS = 2
STORING_PACKAGES = (
    "storage",
    "journal",
    "communities",
    "ledger",
    "boards",
    "standings",
    "results",
    "runs",
    "importing",
)


class Format(Stored):
    name: str = StringField(primary_key=True)
    version: int = IntField(required=True)
    """Raised before anything is migrated, so that older processes stop."""
    migrating_from: int | None = IntField()
    """Set until every migration has run."""
    restorer: ObjectId | None = ObjectIdField()
    """Set while a restore is filling the database."""

    meta = {"collection": COLLECTION}


def stored_kinds() -> list[type[Stored]]:
    """Every kind of document."""
    for package in STORING_PACKAGES:
        for module in pkgutil.walk_packages(import_module(f"app.{package}").__path__, f"app.{package}."):
            import_module(module.name)
    return list(Stored.__subclasses__())


def build_indexes() -> None:
    for kind in stored_kinds():
        kind.ensure_indexes()


# The steps that lead to each format. Each must be safe to repeat, also beside a node that has finished.
MIGRATIONS: dict[int, list[Callable[[], None]]] = {
    2: [
        renames.rename_fields,
        build_indexes,
        renames.rename_accounts,
        payouts.migrate_payouts,
        names.migrate_names,
        standings.mark_eligible_rows,
        names.drop_accents_from_words,
        runs.hold_late_runs,
        audit.note_mentions,
    ],
    3: [
        build_indexes,
        revisions.note_format,
        renames.rename_accounts,
        holds.list_holds,
        runs.list_late_weeks,
        claims.separate_lapses,
        claims.release_what_needs_no_claim,
        claims.note_passing_down,
        zones.pin_zones,
        summaries.ask_for_summaries,
        imports.await_running_imports,
    ],
}


def migrate(for_restore: bool = False) -> None:
    stored = Format.first(name=FORMAT_NAME) or _create()
    check_known(stored.version, "The database")
    if stored.restorer:
        if not for_restore:
            raise SetupError("A restore of this database is under way. If it was cut off, run it again.")
        return
    version = stored.migrating_from or stored.version
    if version == FORMAT:
        return
    _require_old_release_stopped()
    Format.objects(version__lt=FORMAT).update(version=FORMAT, migrating_from=version)
    upgrade(version)


def check_known(version: int, subject: str) -> None:
    if version > FORMAT:
        raise SetupError(too_new(subject, version))


def upgrade(version: int) -> None:
    """Bring documents of that format up to date."""
    Lane.collection().update_many({}, {"$max": {"format": FORMAT}})
    for later in range(version + 1, FORMAT + 1):
        for step in MIGRATIONS[later]:
            step()
    Format.objects(version=FORMAT).update(unset__migrating_from=True)


def _require_old_release_stopped() -> None:
    """It looks again, for one that is just stopping. Once any node has begun, that node has looked."""
    signs: list[str] = []
    looks = 0
    while Format.one().version < FORMAT:
        if looks == MOST_LOOKS:
            raise still_running(signs)
        if not (signs := signs_of_old_release()):
            return
        looks += 1


def _create() -> Format:
    build_indexes()
    Format.collection().update_one({"_id": FORMAT_NAME}, {"$setOnInsert": {"version": FORMAT}}, upsert=True)
    return Format.one()
