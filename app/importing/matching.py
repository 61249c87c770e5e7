"""Checked events beside what the ledger holds already."""

from collections import defaultdict
from typing import NamedTuple

from bson import ObjectId
from msgspec import structs

from app.actions.scores.submissions import Naming, Submission, check_repeat, is_repeat
from app.communities.members import member_id
from app.errors import ConflictError
from app.importing.spool import DERIVED, SpooledEvent
from app.ledger.events import Event
from app.ledger.reading import events_at, events_with_keys
from app.rules.instants import from_millis
from app.rules.measures import Action
from app.rules.numbers import Amount


class Match(NamedTuple):
    line: int
    submission: Submission
    earlier: Event | None = None
    """The event that has this row's id."""
    conflict: ConflictError | None = None

    @property
    def is_duplicate(self) -> bool:
        return self.earlier is not None and not self.submission.replace


def submission_of(community: ObjectId, event: SpooledEvent, import_id: ObjectId | None = None) -> Submission:
    """A member who has yet to be made is nobody in the ledger."""
    entrant = str(member_id(community, event.member)) if event.member else ""
    content = event.metric, Amount.parse(event.value), Action(event.action), from_millis(event.millis)
    return Submission(entrant, *content, event.key, naming=Naming.ENTRANT, import_id=import_id)


def match_with_ledger(
    community: ObjectId, events: list[SpooledEvent], replaces: bool, import_id: ObjectId | None = None
) -> list[Match]:
    matches = [Match(each.line, submission_of(community, each, import_id)) for each in events]
    if replaces:
        matches = _with_earlier_keys(community, matches, events)
    known = events_with_keys(
        community, [(each.submission.metric, each.submission.key or "") for each in matches]
    )
    return [
        _beside(each, known.get((each.submission.metric, each.submission.key or "")), replaces)
        for each in matches
    ]


def _beside(match: Match, earlier: Event | None, replaces: bool) -> Match:
    """An unchanged row is a duplicate even of a voided event, which the next night must not revive."""
    new = match.submission
    if earlier is None:
        return match
    if replaces:
        is_changed = not is_repeat(revised := structs.replace(new, replace=True), new.entrant, earlier)
        return match._replace(submission=revised if is_changed else new, earlier=earlier)
    try:
        check_repeat(new, new.entrant, earlier)
    except ConflictError as error:
        return match._replace(earlier=earlier, conflict=error)
    return match._replace(earlier=earlier)


def _with_earlier_keys(community: ObjectId, matches: list[Match], events: list[SpooledEvent]) -> list[Match]:
    """Without an id, a row's earlier self is what a file without ids said of its member, metric and time."""
    slots = {
        at: (each.submission.metric, each.submission.entrant, from_millis(event.millis))
        for at, (each, event) in enumerate(zip(matches, events, strict=True))
        if not event.given_key and event.member
    }
    keys = defaultdict(list)
    for event in events_at(community, slots.values()):
        if event.key and event.key.startswith(DERIVED):
            keys[event.metric, event.entrant, event.occurred_at].append(event.key)
    matches = matches.copy()
    for at, slot in slots.items():
        match = matches[at]
        if len(keys[slot]) == 1:
            matches[at] = match._replace(submission=structs.replace(match.submission, key=keys[slot][0]))
        elif keys[slot] and match.submission.key not in keys[slot]:
            detail = "Several earlier rows have this member, metric and time. Void the import that was wrong."
            matches[at] = match._replace(conflict=ConflictError(detail, "AMBIGUOUS_REPLACEMENT"))
    return matches
