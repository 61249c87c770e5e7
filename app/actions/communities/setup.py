"""Creating and changing a community, its roles, its tags and its user fields."""

from bson import ObjectId

from app.boards.catalog import catalog
from app.communities.community import Change, Community, change
from app.communities.fields import MOST_FIELDS, UserField
from app.communities.groups import EVERYONE, MOST_GROUPS, Group, GroupKind, Groups, everyone
from app.errors import ConflictError, InvalidError, NotFoundError
from app.journal.audit import Actor, audit
from app.rules.metrics import BUILT_IN
from app.storage.clock import clock
from app.storage.lanes import open_lanes
from app.storage.transactions import transact


def create_community(name: str) -> Community:
    def work() -> Community:
        community = Community(name=name, created_at=clock.now()).insert()
        open_lanes(community.id)
        Group(
            id=ObjectId(everyone(community.id)), community=community.id, kind=GroupKind.ROLE, name=EVERYONE
        ).insert()
        audit(Actor.operator(community.id), "community.create", community.id)
        return community

    return transact(work)


def update_community(
    actor: Actor, name: str | None = None, allow_guest_preview: bool | None = None
) -> Community:
    def work(_: Change) -> Community:
        community = Community.one(id=actor.community)
        if name is not None:
            community.name = name
        if allow_guest_preview is not None:
            community.allow_guest_preview = allow_guest_preview
        community.save()
        audit(
            actor, "community.update", community.id, name=community.name, guests=community.allow_guest_preview
        )
        return community

    return change(actor.community, work)


def create_group(actor: Actor, kind: GroupKind, name: str) -> Group:
    def work(_: Change) -> Group:
        if Group.first(community=actor.community, kind=kind, name=name):
            raise ConflictError(f"The {kind} {name} exists already.", f"{kind.name}_EXISTS")
        if Group.how_many(community=actor.community) >= MOST_GROUPS:
            raise InvalidError(f"A community holds at most {MOST_GROUPS} roles and tags.", "LIMIT_REACHED")
        group = Group(community=actor.community, kind=kind, name=name).insert()
        audit(actor, f"{kind}s.create", group.id, name=name)
        return group

    return change(actor.community, work)


def delete_group(actor: Actor, kind: GroupKind, reference: str) -> Group:
    """Members keep its id, which ended periods may still go by; it is no longer shown."""

    def work(changing: Change) -> Group:
        group = Groups(actor.community).find(kind, reference)
        if group is None:
            raise NotFoundError(f"No {kind} is called {reference}.", f"{kind.name}_NOT_FOUND")
        if str(group.id) == everyone(actor.community):
            raise InvalidError(f"The role {EVERYONE} cannot be deleted.")
        for board in catalog(actor.community, changing.version - 1).boards():
            if board.campaign and str(group.id) in board.campaign.groups:
                detail = f"The leaderboard {board.slug} names this {kind}; take it out of its lists first."
                raise ConflictError(detail, f"{kind.name}_IN_USE")
        group.delete()
        audit(actor, f"{kind}s.delete", group.id, name=group.name)
        return group

    return change(actor.community, work)


def create_field(actor: Actor, key: str, name: str, type: str) -> UserField:
    if key.casefold() in (metric.casefold() for metric in BUILT_IN):
        raise InvalidError(f"field cannot be {key}: every community has {', '.join(BUILT_IN)} already.")

    def work(changing: Change) -> UserField:
        if UserField.first(community=actor.community, key=key):
            raise ConflictError(f"The user field {key} exists already.", "FIELD_EXISTS")
        if UserField.how_many(community=actor.community) >= MOST_FIELDS:
            raise InvalidError(f"A community holds at most {MOST_FIELDS} user fields.", "LIMIT_REACHED")
        field = UserField(community=actor.community, key=key, name=name, type=type, created_at=changing.now)
        audit(actor, "fields.create", key, type=type)
        return field.insert()

    return change(actor.community, work)
