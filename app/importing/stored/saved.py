"""Mappings that are saved under a name, so that the next night's file takes one step."""

import re

from bson import ObjectId
from msgspec import structs

from app.communities.community import Change, change
from app.errors import InvalidError, NotFoundError
from app.importing.mapping import FileMapping, Kind
from app.importing.report import Settled
from app.importing.stored.records import SavedMapping
from app.journal.audit import Actor, audit

MOST_MAPPINGS = 200
NAME = (
    r"\w(?:[\w .-]{0,58}\w)?",
    "must be 1 to 60 letters and digits, with spaces, dots or hyphens between.",
)


def check_name(name: str) -> str:
    if not re.fullmatch(NAME[0], name):
        raise InvalidError(f"The name of a mapping {NAME[1]}")
    return name


def save_mapping(actor: Actor, name: str, mapping: FileMapping) -> SavedMapping:
    """It takes the place of one with that name. A time is one file's own, and is not kept."""
    key = {"community": actor.community, "name": check_name(name)}
    lasting = structs.replace(mapping.checked(), occurred_at=None)

    def work(changing: Change) -> SavedMapping:
        saved = SavedMapping.first(**key)
        if saved is None and SavedMapping.how_many(community=actor.community) >= MOST_MAPPINGS:
            raise InvalidError(f"A community holds at most {MOST_MAPPINGS} mappings.", "LIMIT_REACHED")
        saved = saved or SavedMapping(**key)
        saved.mapping, saved.updated_at = lasting, changing.now
        saved.save()
        audit(actor, "mappings.save", name)
        return saved

    return change(actor.community, work)


def settled_as(mapping: FileMapping, settled: Settled | FileMapping) -> FileMapping:
    """With those answers to what it leaves open."""
    answered = mapping if mapping.replace or mapping.add or mapping.kind is not Kind.EVENTS else settled
    return structs.replace(
        mapping,
        decimal=mapping.decimal or settled.decimal,
        date_order=mapping.date_order or settled.date_order,
        replace=answered.replace,
        add=answered.add,
    )


def teach_mapping(actor: Actor, name: str | None, settled: Settled, is_dry_run: bool) -> list[str]:
    """So that it reads the next file as this one was read. Returns a note, if it learns anything."""
    saved = SavedMapping.first(community=actor.community, name=name) if name else None
    if saved is None or (new := settled_as(saved.mapping, settled)) == saved.mapping:
        return []
    if not is_dry_run:
        save_mapping(actor, saved.name, new)
    lessons = {
        "decimal": f"numbers have a decimal {new.decimal}",
        "date_order": f"dates are in the order {new.date_order}",
        "replace": "a changed row replaces the earlier one",
        "add": "a changed row counts beside the earlier one",
    }
    learned = (text for key, text in lessons.items() if getattr(new, key) != getattr(saved.mapping, key))
    return [f"From this import on, the mapping {name} says that {' and that '.join(learned)}."]


def with_lessons(community: ObjectId, name: str, mapping: FileMapping) -> FileMapping:
    """A copy of a saved mapping, with what that has learned since."""
    saved = SavedMapping.first(community=community, name=name)
    return settled_as(mapping, saved.mapping) if saved else mapping


def delete_mapping(actor: Actor, name: str) -> SavedMapping:
    def work(_: Change) -> SavedMapping:
        saved = find_mapping(actor.community, name)
        saved.delete()
        audit(actor, "mappings.delete", name)
        return saved

    return change(actor.community, work)


def find_mapping(community: ObjectId, name: str) -> SavedMapping:
    saved = SavedMapping.first(community=community, name=name) if name.isprintable() else None
    if saved is None:
        raise NotFoundError(f"No mapping is saved under the name {name}.", "MAPPING_NOT_FOUND")
    return saved


def list_mappings(community: ObjectId) -> list[SavedMapping]:
    return list(SavedMapping.each("name", community=community))
