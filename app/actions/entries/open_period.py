"""Members change a result only by scoring. Every change that one makes to their own entry is judged here."""

from collections.abc import Iterable
from datetime import datetime

from bson import ObjectId
from msgspec import structs

from app.boards.board import Board
from app.boards.entries import Entry, EntryRequest, entries_naming
from app.communities.credentials import Holder
from app.errors import ConflictError
from app.journal.audit import Actor
from app.ledger.reading import events_by_entrant
from app.queries.admission import check_open
from app.queries.oversight.entry_requests import period_start
from app.rules.instants import EPOCH
from app.standings.tables import Entrant, period_table
from app.storage.batches import batches

MEMBERS_AT_ONCE = 50


def is_member(actor: Actor) -> bool:
    """A member acts only on their own entry."""
    return actor.role == Holder.MEMBER


def already_scored() -> ConflictError:
    return ConflictError(
        "This member or the team has scored in the open period, so the change waits for staff "
        "or for the next period.",
        "ALREADY_SCORED",
    )


class OpenPeriod:
    """After a board's end this is its last period, which a later end would open again."""

    def __init__(self, board: Board, now: datetime) -> None:
        self._board, self._now = board, now
        slot = board.timeline.latest(board.open_instant(now))
        self._table = period_table(board, slot) if slot else None
        self.start = period_start(board, now)

    def allowed(self, old: Entry | None, wish: Entry) -> Entry:
        """The member's `wish`, or else as much of it as changes no result, with a request for the rest."""
        if not self._changes_a_result(old, wish):
            return wish
        check_open(self._board, self._now, heeds_deadline=False)
        team, division = (wish.team, wish.division) if wish.is_active else (None, None)
        request = old.request if old else None
        if not (request and request.asks_for == (team, division, not wish.is_active)):
            made_at = self._board.open_instant(self._now)
            request = EntryRequest(ObjectId(), made_at, team, division, withdraws=not wish.is_active)
        return structs.replace(
            wish,
            is_active=True,
            team=old.plays_for if old else None,
            division=old.division if old else None,
            request=request,
        )

    def _changes_a_result(self, old: Entry | None, wish: Entry) -> bool:
        if self._table is None:
            return False
        terms, left = self._table.terms, old.plays_for if old else None
        teams = {left, wish.plays_for} if terms.teams and left != wish.plays_for else set()
        fixed, before = terms.divisions, old.division if old else None
        changes_division = fixed and fixed.named(wish.division or "") != fixed.named(before or "")
        if not (teams or changes_division) or self._picks_freely(old):
            return False
        return self._has_scored([wish]) or any(
            self._has_scored(self._members(each)) for each in teams if each
        )

    def _picks_freely(self, old: Entry | None) -> bool:
        """Before a deadline that the organiser has set, one who has had no team or division in the period."""
        closes_at = self._board.definition.entry_rules.closes_at
        if closes_at is None or self._now >= closes_at:
            return False
        states = [old, *(former for until, former in old.history if until >= self.start)] if old else []
        in_period = (each.in_period(self.start) for each in states)
        return not any(each.is_active and (each.team or each.division) for each in in_period)

    def _members(self, team: ObjectId) -> Iterable[Entry]:
        entries = entries_naming(self._board.community, self._board.id, team)
        return (each for each in entries if each.in_period(self.start).plays_for == team)

    def _has_scored(self, entries: Iterable[Entry]) -> bool:
        """From the ledger, since rows may be waiting to be built, and one who has not entered has none."""
        table = self._table
        assert table is not None
        for some in batches(entries, MEMBERS_AT_ONCE):
            entrants = {
                each.entrant: Entrant(
                    each.entrant, counts_from=each.entered_at if table.terms.counts_from_entry else EPOCH
                )
                for each in some
            }
            events = events_by_entrant(table.community, table.terms.metrics, table.span, entrants)
            if any(table.omission(event, entrants[event.entrant]) is None for event in events):
                return True
        return False
