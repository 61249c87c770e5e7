"""Verdicts: from the game's own validator, from staff, or from the job that stands in for both."""

from bson import ObjectId

from app.actions.runs.placement import in_players_lane, place, record_run
from app.actions.scores.voids import void_events
from app.boards.catalog import Catalog, catalog
from app.communities.members import Member
from app.errors import ConflictError, InvalidError
from app.journal.audit import Actor, audit
from app.ledger.reading import events_by_entrant
from app.rules.calendar import Span
from app.rules.instants import MILLISECOND
from app.runs.erasure import erase_player
from app.runs.run import UNDECIDED, Run, RunState, Verdict
from app.runs.series import Series
from app.runs.settings import run_setup
from app.runs.tickets import read_ticket
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction

JOBS = "jobs"


def decide_run(actor: Actor, run: Run, accepted: bool, reason: str | None = None) -> Run:
    """Safe to repeat, but not to reverse. A run that nobody has judged can be rejected at any time."""
    state = RunState.ACCEPTED if accepted else RunState.REJECTED

    def work(txn: Transaction) -> tuple[Run, PendingRefresh | None]:
        stored = Run.one(community=actor.community, id=run.id)
        if stored.verdict and stored.verdict.is_final:
            if stored.state is not state:
                raise ConflictError(f"This run has been {stored.state}, and that is final.", "RUN_DECIDED")
            return stored, None
        audit(actor, f"runs.{'accept' if accepted else 'reject'}", run.id, user=run.entrant, reason=reason)
        verdict = Verdict(txn.now, actor.name, reason)
        return stored, _decide(txn, catalog(txn.community), stored, state, verdict)

    decided, note = in_players_lane(actor.community, run.entrant, work)
    refresh(note)
    return decided


def advance_run(community: ObjectId, entrant: str, run_id: ObjectId) -> None:
    """Place a run that is pending; or, where there is no validator, check a provisional one and decide it."""

    def work(txn: Transaction) -> PendingRefresh | None:
        boards, run = catalog(community), Run.one(community=community, id=run_id)
        setup = run_setup(community, boards.version)
        if run.state is RunState.PENDING:
            place(txn, boards, run)
            run.save()
        elif run.state is RunState.PROVISIONAL and not setup.settings.has_external_validator:
            flaw = _flaw(run, setup.ticket_key)
            state = RunState.REJECTED if flaw else RunState.ACCEPTED
            return _decide(txn, boards, run, state, Verdict(txn.now, JOBS, flaw, is_final=False))
        return None

    refresh(in_players_lane(community, entrant, work))


def forget_player(txn: Transaction, member: Member, by: str) -> None:
    """For the erasure of a member, after which no validator can name them, and no week need wait for them."""
    for run in list(Run.each(community=txn.community, entrant=member.entrant, state__in=UNDECIDED)):
        verdict = Verdict(txn.now, by, "The member was erased.")
        _decide(txn, catalog(txn.community), run, RunState.REJECTED, verdict)
    erase_player(member)


def _flaw(run: Run, ticket_key: bytes) -> str | None:
    try:
        ticket = read_ticket(run.ticket, ticket_key, run.entrant)
        run.evidence.check(ticket, run.arrived_at, run.max_points_per_second)
    except InvalidError as error:
        return error.detail
    return None


def _decide(
    txn: Transaction, boards: Catalog, run: Run, state: RunState, verdict: Verdict
) -> PendingRefresh | None:
    recorded = run.recorded_on
    run.state, run.verdict = state, verdict
    run.save()
    record_run(txn, boards, run, run.recorded_on - recorded)
    return _withdraw(txn, boards, run, verdict) if recorded - run.recorded_on else None


def _withdraw(txn: Transaction, boards: Catalog, run: Run, verdict: Verdict) -> PendingRefresh:
    """A run that is false on one board is false on both."""
    metrics = [series.board(boards).terms.metric for series in Series]
    instant = Span(run.ended_at, run.ended_at + MILLISECOND)
    found = events_by_entrant(txn.community, metrics, instant, [run.entrant])
    events = [event for event in found if event.payload == run.payload]
    void_events(txn, events, verdict.by, verdict.reason or "The run was rejected.")
    return request_refresh(txn, [run.entrant])
