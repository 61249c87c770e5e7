"""An upload's totals, changes and problems as they are shown. Whoever has since been erased is not named."""

from collections.abc import Iterable

from bson import ObjectId
from msgspec import structs

from app.communities.directory import Directory
from app.communities.erased import erased_among
from app.communities.members import ERASED_NAME, load_members, member_id
from app.importing.problems import Problem
from app.importing.report import Change
from app.importing.spool import Total
from app.importing.stored.attachments import Attachment, read_list, store_list
from app.importing.stored.records import Import


def store_totals(record: Import, totals: Iterable[Total]) -> None:
    nameless = (structs.replace(each, name="") if each.member else each for each in totals)
    store_list(record, Attachment.TOTALS, nameless)


def read_totals(record: Import, offset: int, limit: int) -> tuple[list[Total], int]:
    """A page, and how many there are."""
    page, count = read_list(record, Attachment.TOTALS, Total, offset, limit)
    names = _names(record.community, [(each.member, each.name) for each in page])
    return [structs.replace(each, name=name) for each, name in zip(page, names, strict=True)], count


def read_changes(record: Import, offset: int, limit: int) -> tuple[list[Change], int]:
    page, count = read_list(record, Attachment.CHANGES, Change, offset, limit)
    names = _names(record.community, [(each.member, each.name) for each in page])
    return [
        structs.replace(each, name=name, before="", after="") if name == ERASED_NAME else each
        for each, name in zip(page, names, strict=True)
    ], count


def read_problems(record: Import, offset: int, limit: int) -> tuple[list[Problem], int]:
    page, count = read_list(record, Attachment.PROBLEMS, Problem, offset, limit)
    gone = erased(record.community, (name for each in page for name in each.about))
    sentence = "This row is about a member who has been erased. Check the file again to leave it out."
    return [
        Problem(each.line, each.code, sentence, {}, {}) if gone.intersection(each.about) else each
        for each in page
    ], count


def erased(community: ObjectId, references: Iterable[str]) -> set[str]:
    """Those that named a member who has been erased, and name no other now."""
    former = erased_among(community, set(references), by_display_name=True)
    directory = Directory(community, former) if former else None
    return {each for each in former if directory and not directory.fitting(each)}


def _names(community: ObjectId, people: list[tuple[int | None, str]]) -> list[str]:
    """A member is stored by number alone, and someone who was yet to be made by name."""
    members = load_members(community, (str(member_id(community, number)) for number, _ in people if number))
    usernames = {each.number: each.username for each in members.values()}
    gone = erased(community, (f"username:{name}" for number, name in people if not number))
    return [
        usernames[number] if number else ERASED_NAME if f"username:{name}" in gone else name
        for number, name in people
    ]
