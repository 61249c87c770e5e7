"""Entering and withdrawing. A board's entries all change in one lane, so its limits hold under any race."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bson import ObjectId
from msgspec import structs

from app.actions.members.newcomers import Newcomers
from app.actions.scores.group_commit import Plan, Write, commit
from app.boards.catalog import Catalog, catalog
from app.boards.entries import Entry, count_entries, entry_id, keep_terms, load_entries, save_entries
from app.boards.teams import Team, team_named
from app.communities.directory import unknown_member
from app.communities.members import Member
from app.errors import ConflictError, Field, InvalidError, LaurelError, NotFoundError
from app.journal.audit import Actor, audit
from app.ledger.reading import events_by_entrant
from app.queries.admission import check_may_enter, check_open, check_room
from app.rules.names import visible
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction, in_lane, lane_of


class Application(NamedTuple):
    user: str
    accepts_terms: bool = False
    team: str | None = None
    division: str | None = None
    leaves_team: bool = False


@dataclass
class Entered:
    entered: int = 0
    changed: int = 0
    """They had entered, and now have another team or group, or have accepted newer terms."""
    duplicates: int = 0
    rejected: dict[int, LaurelError] = field(default_factory=dict)


def enter(
    actor: Actor,
    board: ObjectId,
    applications: Sequence[Application],
    creates_members: bool = False,
    is_own: bool = False,
) -> Entered:
    """One that is rejected fails no other. `is_own` if the actor is the member."""

    def plan(txn: Transaction, boards: Catalog) -> Plan[tuple[Entered, PendingRefresh | None]]:
        desk = _Registration(txn, boards, board, applications, creates_members, is_own)
        result = desk.take_all()
        note = desk.save(actor)
        return Plan((), lambda _: (result, note))

    result, note = commit(
        actor.community, Write(plan, rows=2 * len(applications), is_edit=True), lane_of(str(board))
    )
    refresh(note)
    return result


def withdraw(actor: Actor, board: ObjectId, member: Member, is_own: bool = False) -> Entry:
    """Periods that have ended keep them. Their events stay, and count again if they come back."""

    def work(txn: Transaction) -> tuple[Entry, PendingRefresh]:
        catalog(txn.community).campaign(str(board))
        old = load_entries(txn.community, [(board, member.entrant)]).get((board, member.entrant))
        if old is None or not old.is_active:
            raise NotFoundError("This member has not entered.", "ENTRY_NOT_FOUND")
        save_entries([structs.replace(old, is_active=False, left_by_choice=is_own).after(old, txn.now)])
        audit(actor, "entries.withdraw", board, user=member.entrant)
        return old, request_refresh(txn, [member.entrant], board=board)

    entry, note = in_lane(actor.community, work, lane_of(str(board)), is_edit=True)
    refresh(note)
    return entry


class _Registration:
    def __init__(
        self,
        txn: Transaction,
        boards: Catalog,
        board: ObjectId,
        applications: Sequence[Application],
        creates_members: bool,
        is_own: bool,
    ) -> None:
        self._txn, self._applications, self._creates_members, self._is_own = (
            txn,
            applications,
            creates_members,
            is_own,
        )
        self._board = boards.campaign(str(board))
        assert self._board.campaign is not None
        self._campaign, self._rules = self._board.campaign, self._board.campaign.entry_rules
        named = {each.user for each in applications}
        self._directory = Newcomers(txn.community, named, named if creates_members else ())
        known = ((board, member.entrant) for each in named for member in self._directory.fitting(each))
        self._stored = {entrant: entry for (_, entrant), entry in load_entries(txn.community, known).items()}
        self._changed: dict[str, Entry] = {}
        self._teams: dict[str, Team] = {}
        self._new_teams: dict[ObjectId, Team] = {}
        self._sizes: dict[ObjectId | None, int] = {}
        self._taken = count_entries(txn.community, board=board) if self._rules.max_entrants else 0
        self._terms = keep_terms(txn.community, board, self._rules.terms) if self._rules.terms else None

    def take_all(self) -> Entered:
        result = Entered()
        for index, application in enumerate(self._applications):
            try:
                old, new = self._take(application)
            except LaurelError as error:
                result.rejected[index] = error
                continue
            if new == old:
                result.duplicates += 1
                continue
            is_new = not (old and old.is_active)
            result.entered, result.changed = result.entered + is_new, result.changed + (not is_new)
            self._taken += is_new
            for team, step in ((old.team if old and old.is_active else None, -1), (new.team, 1)):
                if team and self._campaign.teams and self._campaign.teams.max_members:
                    self._sizes[team] = self._size(team) + step
            self._changed[new.entrant] = new
        return result

    def save(self, actor: Actor) -> PendingRefresh | None:
        if not self._changed:
            return None
        self._directory.save()
        for team in {entry.team for entry in self._changed.values() if entry.team} & self._new_teams.keys():
            self._new_teams[team].insert()
        save_entries(
            [new.after(self._stored.get(entrant), self._txn.now) for entrant, new in self._changed.items()]
        )
        if not self._is_own:
            audit(actor, "entries.enter", self._board.id, users=list(self._changed))
        return request_refresh(self._txn, self._changed, board=self._board.id)

    def _take(self, application: Application) -> tuple[Entry | None, Entry]:
        member = self._directory.get(application.user)
        if member is None and not self._creates_members:
            raise unknown_member(application.user)
        old = self._changed.get(member.entrant) or self._stored.get(member.entrant) if member else None
        if old and old.is_active:
            terms = self._terms if application.accepts_terms else old.terms
            new = structs.replace(old, terms=terms, **self._choices(old, application))
            # Past the deadline staff can still move a member, who cannot now pick the winning team.
            if (new.team, new.division) != (old.team, old.division):
                check_open(self._board, self._txn.now, heeds_deadline=self._is_own)
            return old, new
        self._check_may_enter(member, application)
        choices = self._choices(old, application)
        member = member or self._directory.make(application.user)
        return old, Entry(
            id=entry_id(self._board.id, member.entrant),
            community=member.community,
            board=self._board.id,
            entrant=member.entrant,
            # Or leaving and coming back would wipe out a member's losses.
            entered_at=old.entered_at if old and old.left_by_choice else self._txn.now,
            terms=self._terms,
            is_active=True,
            **choices,
        )

    def _choices(self, old: Entry | None, application: Application) -> dict[str, Any]:
        """The team and the division. What is not named stays as it was."""
        before = (old.team, old.division) if old else (None, None)
        kept = None if application.leaves_team else before[0]
        team = self._team(application.team) if application.team else kept
        division = self._division(application.division, before[1])
        if (
            old
            and self._is_own
            and any(before)
            and (team, division) != before
            and self._has_scored(old.entrant)
        ):
            raise ConflictError(
                "This member has scored in the open period, so only staff can move them.", "ALREADY_SCORED"
            )
        most = self._campaign.teams and self._campaign.teams.max_members
        if team and most and not (old and old.is_active and old.team == team) and self._size(team) >= most:
            raise ConflictError(f"This team has all its {most} members.", "TEAM_FULL")
        return {"team": team, "division": division}

    def _team(self, reference: str) -> ObjectId:
        if self._campaign.teams is None:
            raise InvalidError(
                "{field} cannot be given, as this leaderboard has no teams.", field=Field("team")
            )
        if not visible(reference).strip():
            raise InvalidError("{field} must hold a character that can be seen.", field=Field("team"))
        if reference not in self._teams:
            self._teams[reference], is_stored = team_named(self._txn.community, self._board.id, reference)
            if not is_stored:
                self._new_teams.setdefault(self._teams[reference].id, self._teams[reference])
        return self._teams[reference].id

    def _division(self, name: str | None, before: str | None) -> str | None:
        rules = self._campaign.divisions
        if not (rules and rules.names):
            if name:
                raise InvalidError(
                    "{field} cannot be given, as this leaderboard has no fixed groups.",
                    field=Field("division"),
                )
            return before
        if (division := rules.named(name or before or "")) is None:
            sentence = "{field} must be one of {names}."
            raise InvalidError(
                sentence, "UNKNOWN_GROUP", field=Field("division"), names=", ".join(rules.names)
            )
        return rules.name_of(division)

    def _size(self, team: ObjectId) -> int:
        if team not in self._sizes:
            self._sizes[team] = count_entries(self._txn.community, team=team)
        return self._sizes[team]

    def _has_scored(self, entrant: str) -> bool:
        slot = self._board.timeline.at(self._txn.now)
        events = (
            events_by_entrant(self._txn.community, slot.era.terms.metrics, slot.span, [entrant])
            if slot
            else ()
        )
        return any(not event.void for event in events)

    def _check_may_enter(self, member: Member | None, application: Application) -> None:
        rules = self._rules
        check_may_enter(self._board, member, self._txn.now)
        if rules.terms and not application.accepts_terms:
            raise InvalidError(
                "{field} must be true, as this leaderboard has terms.",
                "TERMS_NOT_ACCEPTED",
                field=Field("accept_terms"),
            )
        check_room(rules, self._taken)


def withdraw_everywhere(txn: Transaction, member: Member) -> None:
    """For an erasure, so that their places are free again."""
    boards = (board.id for board in catalog(txn.community).boards() if board.terms.reads_entries)
    entries = load_entries(txn.community, ((board, member.entrant) for board in boards)).values()
    save_entries(
        [structs.replace(each, is_active=False).after(each, txn.now) for each in entries if each.is_active]
    )
