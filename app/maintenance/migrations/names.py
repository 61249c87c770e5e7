"""Format 1 took ß for ss in a name, and told names apart by the kind and the number of their spaces."""

import re

from msgspec import structs
from pymongo import UpdateOne
from pymongo.errors import DuplicateKeyError

from app.communities.members import Member, MemberDocument
from app.communities.staff import Staff
from app.rules.names import caseless, name_key
from app.storage.batches import batches
from app.storage.connection import Raw
from app.storage.documents import unpack

SHARP_S = re.compile("[ßẞ]")
NOT_ASCII = re.compile("[^ -~]")
PLAIN_ASCII = re.compile("^[!-~]+( [!-~]+)*$")


def migrate_names() -> None:
    for staff in Staff.each(username=SHARP_S):
        Staff.objects(id=staff.id).update(username_key=caseless(staff.username))
    affected = {"$or": [{"username": {"$not": PLAIN_ASCII}}, {"email": SHARP_S}]}
    # Plainly spaced names go first, as they have no other handle to fall back on.
    for is_plain in (True, False):
        for stored in MemberDocument.collection().find(affected, sort=[("_id", 1)]):
            if is_plain == (caseless(stored["username"]) == name_key(stored["username"])):
                _migrate(stored)


def _migrate(stored: Raw) -> None:
    member = unpack(stored, Member)
    if member.handles == stored["handles"]:
        return
    # A node that has finished may have renamed or erased the member since.
    unchanged = {name: stored[name] for name in ("community", "_id", "username", "handles")}
    members = MemberDocument.collection()
    try:
        members.update_one(unchanged, {"$set": {"handles": member.handles}})
    except DuplicateKeyError:
        handles = structs.replace(member, keeps_spacing=True).handles
        members.update_one(unchanged, {"$set": {"handles": handles, "keeps_spacing": True}})


def drop_accents_from_words() -> None:
    """Format 1 searched with accents, and by no word of a username or an email."""
    affected = {"$or": [{name: NOT_ASCII} for name in ("username", "email", "display_name")]}
    members = MemberDocument.collection()
    for batch in batches(members.find(affected), 1_000):
        members.bulk_write(
            [
                # A node that has finished may have renamed or erased the member since.
                UpdateOne(
                    {
                        name: stored.get(name)
                        for name in ("community", "_id", "username", "email", "display_name")
                    },
                    {"$set": {"words": unpack(stored, Member).words}},
                )
                for stored in batch
            ]
        )
