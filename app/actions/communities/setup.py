"""Creating and changing a community, its roles, its tags and its user fields."""

from collections.abc import Sequence
from typing import TypedDict, Unpack

from bson import ObjectId

from app.boards.catalog import catalog
from app.communities.community import Change, Community, change
from app.communities.currencies import in_currencies
from app.communities.fields import MOST_FIELDS, UserField, find_field
from app.communities.mailing import check_has_mail
from app.communities.member_groups import (
    EVERYONE,
    MOST_GROUPS,
    MemberGroup,
    MemberGroupKind,
    MemberGroups,
    everyone,
)
from app.errors import ConflictError, Field, InvalidError, NotFoundError
from app.journal.audit import Actor, audit, diff
from app.ledger.reading import count_events
from app.ledger.self_reports import ReportState, SelfReport
from app.rules.cash import OwnCurrency, check_currencies
from app.rules.instants import EPOCH
from app.rules.metrics import BUILT_IN
from app.rules.self_reports import ReportRules
from app.storage.clock import clock
from app.storage.documents import pack
from app.storage.lanes import LANES, open_lanes, take_lane
from app.storage.transactions import transact


def create_community(name: str) -> Community:
    def work() -> Community:
        community = Community(name=name, created_at=clock.now()).insert()
        open_lanes(community.id)
        MemberGroup(
            id=ObjectId(everyone(community.id)),
            community=community.id,
            kind=MemberGroupKind.ROLE,
            name=EVERYONE,
        ).insert()
        audit(Actor.operator(community.id), "community.create", community.id)
        return community

    return transact(work)


class Settings(TypedDict, total=False):
    name: str
    allow_guest_preview: bool
    sends_member_mail: bool
    allows_email_sign_in: bool
    allowed_origins: Sequence[str]
    currencies: Sequence[OwnCurrency]


def update_community(actor: Actor, **settings: Unpack[Settings]) -> Community:
    if "allowed_origins" in settings:
        settings["allowed_origins"] = tuple(dict.fromkeys(settings["allowed_origins"]))
    if "currencies" in settings:
        settings["currencies"] = tuple(settings["currencies"])
        check_currencies(settings["currencies"])

    def work(changing: Change) -> Community:
        community = Community.one(id=actor.community)
        for each in community.currencies:
            if each not in settings.get("currencies", community.currencies):
                _check_unused(changing, each, community.currencies)
        switches = ("sends_member_mail", "allows_email_sign_in")
        if any(settings.get(name) and not community[name] for name in switches):
            check_has_mail()
        changes = diff({name: community[name] for name in settings}, settings)
        for name, value in settings.items():
            community[name] = value
        community.save()
        details = {"name": community.name, "guests": community.allow_guest_preview, "changes": changes}
        audit(actor, "community.update", community.id, **details)
        return community

    return change(actor.community, work)


def _check_unused(changing: Change, currency: OwnCurrency, declared: Sequence[OwnCurrency]) -> None:
    others = [each for each in declared if each != currency]
    for board in catalog(changing.community, changing.version - 1).boards():
        offer = board.campaign or board.terms.prizes
        if in_currencies(offer, others) != in_currencies(offer, declared):
            raise ConflictError(
                "{currency} cannot be changed or removed: the {field} {name} uses it.",
                "CURRENCY_IN_USE",
                currency=currency.code,
                field=Field("board"),
                name=board.name,
            )


def create_group(actor: Actor, kind: MemberGroupKind, name: str) -> MemberGroup:
    def work(_: Change) -> MemberGroup:
        if MemberGroup.first(community=actor.community, kind=kind, name=name):
            raise ConflictError(f"The {kind} {name} exists already.", f"{kind.name}_EXISTS")
        if MemberGroup.how_many(community=actor.community) >= MOST_GROUPS:
            raise InvalidError(f"A community holds at most {MOST_GROUPS} roles and tags.", "LIMIT_REACHED")
        group = MemberGroup(community=actor.community, kind=kind, name=name).insert()
        audit(actor, f"{kind}s.create", group.id, name=name)
        return group

    return change(actor.community, work)


def delete_group(actor: Actor, kind: MemberGroupKind, reference: str) -> MemberGroup:
    """Members keep its id, which ended periods may still go by; it is no longer shown."""

    def work(changing: Change) -> MemberGroup:
        group = MemberGroups(actor.community).find(kind, reference)
        if group is None:
            raise NotFoundError(f"No {kind} is called {reference}.", f"{kind.name}_NOT_FOUND")
        if str(group.id) == everyone(actor.community):
            raise InvalidError(f"The role {EVERYONE} cannot be deleted.")
        for board in catalog(actor.community, changing.version - 1).boards():
            if board.campaign and str(group.id) in board.campaign.groups:
                sentence = "The {field} {slug} names this {kind}; take it out of its lists first."
                raise ConflictError(
                    sentence, f"{kind.name}_IN_USE", field=Field("board"), slug=board.slug, kind=kind
                )
        group.delete()
        audit(actor, f"{kind}s.delete", group.id, name=group.name)
        return group

    return change(actor.community, work)


def create_field(
    actor: Actor, key: str, name: str, type: str, self_report: ReportRules | None = None
) -> UserField:
    if key.casefold() in (metric.casefold() for metric in BUILT_IN):
        sentence = "{field} cannot be {key}: every community has {built_in} already."
        raise InvalidError(sentence, field=Field("field_key"), key=key, built_in=", ".join(BUILT_IN))

    def work(changing: Change) -> UserField:
        return _set_self_report(actor, add_field(actor, changing, key, name, type), self_report)

    return change(actor.community, work)


def set_self_report(actor: Actor, reference: str, rules: ReportRules | None) -> UserField:
    """Reports that have been sent already stay in the queue."""
    return change(actor.community, lambda _: _set_self_report(actor, _stored_field(actor, reference), rules))


def _set_self_report(actor: Actor, field: UserField, rules: ReportRules | None) -> UserField:
    if rules and not field.is_numerical:
        raise InvalidError("{field} is only for a numerical user field.", field=Field("self_report"))
    if rules and rules.max_value is not None and rules.max_value <= 0:
        raise InvalidError("{field} must be above 0.", field=Field("self_report", "max_value"))
    if rules != field.self_report:
        changes = diff({"self_report": pack(field.self_report)}, {"self_report": pack(rules)})
        audit(actor, "fields.update", field.key, changes=changes)
        field.self_report = rules
        field.save()
    return field


def _stored_field(actor: Actor, reference: str) -> UserField:
    return find_field({each.key: each for each in UserField.each(community=actor.community)}, reference)


def add_field(actor: Actor, changing: Change, key: str, name: str, type: str) -> UserField:
    """As part of a larger change."""
    if UserField.first(community=actor.community, key=key):
        raise ConflictError(f"The user field {key} exists already.", "FIELD_EXISTS")
    if UserField.how_many(community=actor.community) >= MOST_FIELDS:
        raise InvalidError(f"A community holds at most {MOST_FIELDS} user fields.", "LIMIT_REACHED")
    field = UserField(community=actor.community, key=key, name=name, type=type, created_at=changing.now)
    audit(actor, "fields.create", key, type=type)
    return field.insert()


def rename_field(actor: Actor, reference: str, name: str) -> UserField:
    """Its key stays, so files and programs notice nothing."""

    def work(_: Change) -> UserField:
        field = _stored_field(actor, reference)
        audit(actor, "fields.update", field.key, changes=diff({"name": field.name}, {"name": name}))
        field.name = name
        field.save()
        return field

    return change(actor.community, work)


def delete_field(actor: Actor, reference: str) -> UserField:
    """Only one that has no events and that no campaign goes by, so that results stay explainable."""

    def work(changing: Change) -> UserField:
        field = _stored_field(actor, reference)
        for board in catalog(actor.community, changing.version - 1).fed_by(field.key):
            raise ConflictError(
                "{key} cannot be deleted: the {field} {name} shows it, or ranks or once ranked by it.",
                "FIELD_IN_USE",
                key=field.key,
                field=Field("board"),
                name=board.name,
            )
        # Holding the lanes keeps a first event from slipping in meanwhile.
        for lane in range(LANES):
            take_lane(actor.community, lane)
        if count_events(actor.community, [field.key], EPOCH, at_most=1):
            raise ConflictError(f"{field.key} cannot be deleted: it has events.", "FIELD_IN_USE")
        if SelfReport.exists(community=actor.community, metric=field.key, state=ReportState.PENDING):
            raise ConflictError(f"{field.key} cannot be deleted: reports of it await review.", "FIELD_IN_USE")
        field.delete()
        audit(actor, "fields.delete", field.key, name=field.name, type=field.type)
        return field

    return change(actor.community, work)
