"""Bringing a database to the format that this program writes."""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from bson import ObjectId
from mongoengine import IntField, ObjectIdField, StringField

from app.errors import SetupError
from app.storage.documents import Stored

FORMAT_NAME = "laurel"
STORING_PACKAGES = ("storage", "journal", "communities", "ledger", "boards", "standings", "results", "runs")


class Format(Stored):
    name: str = StringField(primary_key=True)
    version: int = IntField(required=True)
    restorer: ObjectId | None = ObjectIdField()
    """Set while a restore is filling the database."""

    meta = {"collection": "format"}


def stored_kinds() -> list[type[Stored]]:
    """Every kind of document."""
    for package in STORING_PACKAGES:
        for module in pkgutil.iter_modules(import_module(f"app.{package}").__path__):
            import_module(f"app.{package}.{module.name}")
    return list(Stored.__subclasses__())


def build_indexes() -> None:
    for kind in stored_kinds():
        kind.ensure_indexes()


# Migration N leads to format N. Each must be safe to repeat, and to run on several nodes at once.
MIGRATIONS: list[Callable[[], None]] = [build_indexes]


def migrate(for_restore: bool = False) -> None:
    stored = Format.first(name=FORMAT_NAME) or Format(version=0)
    check_known(stored.version, "The database")
    if not stored.restorer:
        upgrade(stored.version)
    elif not for_restore:
        raise SetupError("A restore of this database is under way. If it was cut off, run it again.")


def check_known(version: int, subject: str) -> None:
    if version > len(MIGRATIONS):
        raise SetupError(
            f"{subject} has format {version}, and this Laurel knows formats up to {len(MIGRATIONS)}. "
            "Upgrade Laurel."
        )


def upgrade(version: int) -> None:
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        migration()
        Format.collection().update_one({"_id": FORMAT_NAME}, {"$max": {"version": number}}, upsert=True)
