"""Who is ranked, who may look, and who cannot win."""

from msgspec import structs

from app.boards.campaign import Campaign
from app.communities.groups import EVERYONE, Group, GroupKind
from app.rules.audience import MemberSet
from app.web.staff.campaign_form.edits import Edit, Values

_AUDIENCES = ("ranked", "viewers")
_MEMBER_SETS = (*_AUDIENCES, "excluded_from_rank", "excluded_from_prizes")


def values(campaign: Campaign) -> Values:
    for name in _MEMBER_SETS:
        member_set = getattr(campaign, name) or MemberSet()
        yield from ((name, group) for group in member_set.roles + member_set.tags)


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = {name: _member_set(form, name, getattr(old, name)) for name in form.changed(*_MEMBER_SETS)}
    return structs.replace(old, **changes)


def groups(form: Edit) -> dict[str, str]:
    return {
        str(group.id): _group_name(group) for group in Group.each("kind", "name", community=form.community)
    }


def _member_set(form: Edit, name: str, old: MemberSet | None) -> MemberSet | None:
    """Members who were named one by one stay."""
    kinds = {str(group.id): group.kind for group in Group.each(community=form.community)}
    ticked = [each for each in dict.fromkeys(form.ticked(name)) if each in kinds]
    roles, tags = (tuple(each for each in ticked if kinds[each] is kind) for kind in GroupKind)
    member_set = MemberSet(old.members if old else (), roles, tags)
    if len(ticked) < len(set(form.ticked(name))):
        form.errors[name] = "A role or tag that was ticked here has been deleted. Check the others."
    if member_set or name not in _AUDIENCES:
        return member_set or None
    form.errors[name] = "Tick at least one role or tag."
    return old


def _group_name(group: Group) -> str:
    if group.kind is GroupKind.TAG:
        return f"Tagged {group.name}"
    return "Everyone" if group.name == EVERYONE else group.name
