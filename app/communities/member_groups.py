"""Roles and tags: the two kinds of group that a member can be in."""

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from bson import ObjectId
from mongoengine import ObjectIdField, StringField

from app.errors import InvalidError
from app.storage.documents import Stored, derived_id, value_field

EVERYONE = "@all"
MOST_GROUPS = 2_000


class MemberGroupKind(StrEnum):
    ROLE = "role"
    TAG = "tag"


class MemberGroup(Stored):
    community: ObjectId = ObjectIdField(required=True)
    kind: MemberGroupKind = value_field(MemberGroupKind, required=True)
    name: str = StringField(required=True)

    meta = {"collection": "groups", "indexes": [{"fields": ["community", "kind", "name"], "unique": True}]}


@lru_cache(maxsize=4096)
def everyone(community: ObjectId) -> str:
    """The id of the role that every member has."""
    return str(derived_id(community, EVERYONE))


class MemberGroups:
    """All of one community's roles and tags."""

    def __init__(self, community: ObjectId) -> None:
        groups = list(MemberGroup.each(community=community))
        self._by_id = {str(group.id): group for group in groups}
        self._by_name = {(group.kind, group.name): group for group in groups}

    def find(self, kind: MemberGroupKind, reference: str) -> MemberGroup | None:
        group = self._by_id.get(reference)
        return group if group and group.kind is kind else self._by_name.get((kind, reference))

    def resolve(self, kind: MemberGroupKind, references: Iterable[str], field: str) -> tuple[str, ...]:
        """The ids of groups given by name or id. `field` is what an error calls the list."""
        ids = []
        for index, reference in enumerate(references):
            group = self.find(kind, reference)
            if group is None:
                raise unresolved(f"{field}[{index}]")
            ids.append(str(group.id))
        return tuple(dict.fromkeys(ids))

    def expand(self, ids: Iterable[str]) -> list[MemberGroup]:
        """Leaves out groups that have been deleted."""
        return [self._by_id[each] for each in ids if each in self._by_id]


def unresolved(field: str) -> InvalidError:
    return InvalidError(f"{field} could not be resolved for this community.", "UNRESOLVED_REFERENCE")
