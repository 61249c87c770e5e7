"""Checking a live database against its promises. It repairs nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, zip_longest

from bson import ObjectId

from app.boards.board import Board
from app.boards.catalog import catalog
from app.boards.draws import DrawKey
from app.communities.members import MemberDocument
from app.ledger.events import Cause
from app.ledger.reading import events_by_entrant
from app.ledger.wallets import balances
from app.maintenance.verify_payouts import Gifts, code_problems, history_problems, pool_problems
from app.maintenance.verify_runs import run_problems
from app.queries.oversight.attention import PATIENCE
from app.results.archive import Revision, archive_rows, archived_teams, revisions_of, rows_of, winning_rows
from app.results.archive_writer import count_rows
from app.results.outcome import ranked_rows
from app.results.payouts import Payout
from app.results.periods import Period, PeriodState
from app.rules.calendar import Span
from app.rules.instants import EPOCH, FOREVER
from app.rules.metrics import WALLET
from app.rules.rewards import Reward
from app.rules.teams import TeamRow
from app.standings.pending_places import places_behind_since
from app.standings.places import misplaced
from app.standings.rebalance import miscounted
from app.standings.recount import suspects
from app.standings.refresh import PendingRefresh
from app.standings.replay import fold_cells
from app.standings.rows import load_rows
from app.standings.tables import Table, live_tables
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.leases import Lease, failing_tasks
from app.storage.transactions import snapshot

MOST_PER_CHECK = 20
BATCH = 500


def verify(community: ObjectId) -> Iterator[str]:
    """A sentence for each thing that differs."""
    for board in list(Board.each("id", community=community)):
        for problem in _board_problems(board):
            yield f"Board {board.slug} ({board.id}): {problem}"
    yield from islice(run_problems(community), MOST_PER_CHECK)
    yield from islice(_wallet_problems(community), MOST_PER_CHECK)
    yield from islice(pool_problems(community), MOST_PER_CHECK)


def _board_problems(board: Board) -> Iterator[str]:
    if board.has_draws and not DrawKey.how_many(id=board.id):
        yield "the secret behind the seeds of its draws is missing."
        return
    if catalog(board.community).get(board.id) and board.build_for is None:
        for table in live_tables(board, clock.now()):
            yield from islice(_standing_problems(board, table), MOST_PER_CHECK)
    for period in Period.each(community=board.community, board=board.id, end__gt=board.archived_until):
        if cause := _why_stuck(board.id, period.frozen_at):
            yield f"period {period.label} is still closing: {cause}"
    periods = list(
        Period.each("start", community=board.community, board=board.id, end__lte=board.archived_until)
    )
    expected = [
        slot.span
        for slot in islice(board.timeline.onward(), len(periods) + 1)
        if slot.span.end <= board.archived_until
    ]
    if [Span(period.start, period.end, period.label) for period in periods] != expected:
        yield "its archived periods do not follow its schedule without gap or overlap."
        return
    for period in periods:
        for check in (_archive_problems(board, period), _payout_problems(period.id)):
            yield from (f"period {period.label}: {problem}" for problem in islice(check, MOST_PER_CHECK))


def _standing_problems(board: Board, table: Table) -> Iterator[str]:
    for entrants in suspects(table):
        with snapshot():
            latest = Board.one(id=board.id)
            if latest.build_for is not None or (latest.era, latest.stop) != (board.era, board.stop):
                return
            if table.id not in {each.id for each in live_tables(latest, clock.now())}:
                return
            refreshing = {
                each for note in PendingRefresh.each(community=board.community) for each in note.entrants
            }
            folded = fold_cells([(table, entrant) for entrant in entrants if entrant not in refreshing])
            stored = load_rows(board.community, ((table.id, entrant) for entrant in entrants))
        for (_, entrant), right in folded.items():
            if (held := stored.get((table.id, entrant))) != right:
                where = table.span.label or table.terms.metric
                yield f"the standing of {entrant} in {where} is {held}, but the events give {right}."
    if table.terms.scoring.rounds:
        with snapshot():
            is_due = places_behind_since(table) or Board.one(id=board.id).build_for is not None
            _, entrants = (None, []) if is_due else misplaced(table)
        yield from (
            f"the places of {each} in {table.span.label} differ from the results." for each in entrants
        )
    if miscounted(board.community, table.id):
        yield f"the bucket sizes of {table.span.label} differ from its rows, so ranks are off."


def _archive_problems(board: Board, period: Period) -> Iterator[str]:
    revisions = revisions_of(period)
    if [each.number for each in revisions[: period.revision]] != list(range(1, (period.revision or 1) + 1)):
        yield f"its revisions are not numbered 1 to {period.revision}."
    for revision in revisions:
        teams: list[TeamRow] = []
        recounted = ranked_rows(
            period.table(board).under(revision.rulings, revision.prizes), on_teams=teams.extend
        )
        sums = Revision()
        for pairs in batches(zip_longest(archive_rows(revision, 0, 2**62), recounted), BATCH):
            count_rows(sums, [right for _, right in pairs if right])
            for held, right in pairs:
                if held != right:
                    yield f"revision {revision.number} holds {held}, but the events give {right}."
        if teams != (archived_teams(revision) if period.table(board).terms.teams else []):
            yield f"the teams of revision {revision.number} differ from what the events and the entries give."
        for name in ("entrants", "winners", "winners_within", "total"):
            if revision[name] != sums[name]:
                yield f"revision {revision.number} has {name} {revision[name]}; its rows give {sums[name]}."
    with snapshot():
        period, latest = Period.one(id=period.id), revisions_of(period)[-1:]
    held = (period.state.value, period.revision, period.entrants)
    if latest and held != (right := (PeriodState.ARCHIVED.value, latest[0].number, latest[0].entrants)):
        yield f"its state, revision and number of rows are {held}, but its archive gives {right}."


def _why_stuck(subject: ObjectId, since: datetime | None) -> str | None:
    """Why the jobs have not finished with a board or period, unless they can be expected to."""
    now = clock.now()
    for task, error in failing_tasks().items():
        if task.endswith(f"/{subject}"):
            return f"the task {task} keeps failing. {error}".strip()
    if since and since < now - PATIENCE and not Lease.first(task=re.compile("^(close|pay)/"), until__gt=now):
        return "no job is working on it. Run `laurel jobs run`."
    return None


def _payout_problems(period_id: ObjectId) -> Iterator[str]:
    period = Period.one(id=period_id)
    if cause := _why_stuck(period.id, period.payouts_stale_since):
        yield f"its winners are not being paid: {cause}"
    revision = revisions_of(period)[-1:]
    if period.payouts_stale_since or not revision or revision[0].number != period.revision:
        return
    where = {"community": period.community, "period": period.id}
    gifts = Gifts(period, revisions_of(period))
    for payouts in batches(Payout.each(**where, revision__lte=period.revision), BATCH):
        rows = rows_of(revision[0], [payout.entrant for payout in payouts])
        for payout in payouts:
            award = row.award if (row := rows.get(payout.entrant)) else None
            if payout.entitlement.award != award or payout.state is not payout.entitlement.state:
                held = f"{payout.state} for {payout.entitlement.award}"
                yield f"payout {payout.id} is {held}, but the archive awards {award}."
            yield from history_problems(payout, period)
            gifts.add(payout)
    yield from gifts.problems()
    for winners in batches(winning_rows(revision[0]), BATCH):
        entrants = [row.entrant for row in winners]
        if missing := len(entrants) - Payout.how_many(**where, entrant__in=entrants):
            yield f"{missing} winners have no payout."


def _wallet_problems(community: ObjectId) -> Iterator[str]:
    members = MemberDocument.collection().find({"community": community}, ["_id"], sort=[("number", 1)])
    for entrants in batches((str(member["_id"]) for member in members), BATCH):
        sums: defaultdict[str, Reward] = defaultdict(Reward)
        credits: defaultdict[ObjectId | None, Reward] = defaultdict(Reward)
        with snapshot():
            for entry in events_by_entrant(community, WALLET, Span(EPOCH, FOREVER), entrants):
                sums[entry.entrant] += entry.delta
                if entry.cause in (Cause.PRIZE, Cause.RECLAIM):
                    credits[entry.source] += entry.delta
            held = balances(community, entrants)
            payouts = list(Payout.each(community=community, entrant__in=entrants))
            wrong_codes = list(code_problems(community, payouts))
        yield from wrong_codes
        for entrant, balance in held.items():
            if balance != sums[entrant]:
                yield f"The wallet of {entrant} holds {balance}, but its entries add up to {sums[entrant]}."
        for payout in payouts:
            recorded = payout.entitlement.credited
            if (credited := credits.pop(payout.id, Reward())) != recorded.for_wallet:
                yield f"Payout {payout.id} records {recorded}, but the wallet got {credited}."
        for payout_id, credited in credits.items():
            yield f"A wallet was credited {credited} for payout {payout_id}, which does not exist."
