"""An install: one copy of the game, known by the key with which it signs a member's runs."""

from datetime import datetime

from bson import ObjectId
from mongoengine import BinaryField, DateTimeField, ObjectIdField, StringField

from app.communities.members import Member
from app.errors import InvalidError
from app.storage.documents import Stored, derived_id, object_id


class Install(Stored):
    community: ObjectId = ObjectIdField(required=True)
    entrant: str = StringField(required=True)
    public_key: bytes = BinaryField(required=True)
    created_at: datetime = DateTimeField(required=True)

    meta = {"collection": "installs", "indexes": [("community", "entrant")]}


def register_install(member: Member, public_key: bytes, now: datetime) -> ObjectId:
    """Registering a key again gives the same id."""
    install = derived_id(member.entrant, public_key.hex())
    Install.collection().update_one(
        {"community": member.community, "_id": install},
        {"$setOnInsert": {"entrant": member.entrant, "public_key": public_key, "created_at": now}},
        upsert=True,
    )
    return install


def find_install(member: Member, reference: str) -> Install:
    identifier = object_id(reference)
    own = {"community": member.community, "entrant": member.entrant}
    install = Install.first(id=identifier, **own) if identifier else None
    if install is None:
        raise InvalidError("installId is not one of this player's installs.", "INSTALL_NOT_FOUND")
    return install
