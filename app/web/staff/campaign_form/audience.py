"""Who is ranked, who may look, and who cannot win."""

from msgspec import structs

from app.boards.campaign import Campaign
from app.communities.member_groups import MemberGroup, MemberGroupKind, everyone
from app.communities.members import Member, Status, load_members
from app.rules.audience import MemberSet
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Values
from app.web.staff.people.member_lists import members_in
from app.web.staff.sessions import community

_AUDIENCES = ("ranked", "viewers")
_MEMBER_SETS = (*_AUDIENCES, "excluded_from_rank", "excluded_from_prizes")


def values(campaign: Campaign) -> Values:
    for name in _MEMBER_SETS:
        member_set = getattr(campaign, name) or MemberSet()
        yield from ((name, group) for group in member_set.roles + member_set.tags)
        named = load_members(community(), member_set.members).values() if member_set.members else ()
        yield f"{name}_members", "\n".join(sorted(map(_reference, named)))


def edited(form: Edit, old: Campaign) -> Campaign:
    changed = (name for name in _MEMBER_SETS if form.changed(name, f"{name}_members"))
    return structs.replace(old, **{name: _member_set(form, name, getattr(old, name)) for name in changed})


def _member_set(form: Edit, name: str, old: MemberSet | None) -> MemberSet | None:
    new = old or MemberSet()
    if form.changed(name):
        kinds = {str(group.id): group.kind for group in MemberGroup.each(community=community())}
        ticked = list(dict.fromkeys(form.ticked(name)))
        if not kinds.keys() >= set(ticked):
            form.errors[name] = "A role or tag that was ticked here has been deleted. Check the others."
        roles, tags = (tuple(each for each in ticked if kinds.get(each) is kind) for kind in MemberGroupKind)
        new = structs.replace(new, roles=roles, tags=tags)
    if form.changed(f"{name}_members"):
        new = structs.replace(
            new, members=tuple(each.entrant for each in members_in(form, f"{name}_members"))
        )
    if everyone(community()) in new.roles and len(new.roles + new.tags + new.members) > 1:
        form.errors[name] = "“Everyone” takes in all members. Untick it to choose only the others."
    if new or name not in _AUDIENCES:
        return new or None
    form.errors[name] = "Tick at least one role or tag, or name a member."
    return old


def _reference(member: Member) -> str:
    return f"_id:{member.id}" if member.status is Status.DELETED else member.username
