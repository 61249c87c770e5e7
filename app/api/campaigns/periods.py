"""History: periods, their archives, explanations and corrections."""

from itertools import islice
from typing import Any

from flask import Response

from app.actions.periods.corrections import Correction, correct_period
from app.api.campaigns.access import actor, readable, requires, viewer, visible_board, visible_period
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes, warn
from app.api.campaigns.payouts import presented_payouts
from app.api.campaigns.schemas.corrections import CorrectedSchema, CorrectionSchema, ExplanationSchema
from app.api.campaigns.schemas.results import (
    AgedListMetaSchema,
    PeriodSchema,
    RevisionSchema,
    RowSchema,
    StandingsMetaSchema,
    age_meta,
)
from app.api.campaigns.standings import UsersQuery, select_rows
from app.api.campaigns.wording import worded
from app.boards.board import Board
from app.boards.warnings import claim_warnings
from app.communities.credentials import Permission
from app.communities.directory import resolve_members
from app.communities.members import Member, load_members
from app.errors import ForbiddenError
from app.http.downloads import download
from app.http.fields import QueryWhole, Schema
from app.queries.explanations import Explanation, explain
from app.queries.exports import standings_file
from app.queries.periods import period_ranking
from app.queries.statements.english import summary
from app.queries.teams import show_contributions, show_teams
from app.queries.viewers.explanations import as_seen_by
from app.queries.viewers.masking import Person, show
from app.results.archive import revisions_of
from app.results.differences import Difference
from app.results.periods import counted, list_periods
from app.rules.audience import Eligibility
from app.rules.instants import from_millis
from app.rules.order import finish_time
from app.rules.payouts import Entitlement
from app.storage.clock import clock
from app.storage.spreadsheets import FileFormat

routes = Routes("History", __name__, url_prefix="/v1/leaderboards/<id>/periods")


class RevisionQuery(Schema):
    revision = QueryWhole(1, doc="The latest, unless this names another.")


class ArchiveQuery(UsersQuery, RevisionQuery):
    pass


class ExplainQuery(PageQuery, RevisionQuery):
    limit = QueryWhole(1, 1_000, load_default=1_000)


@routes.get("")
@readable
@routes.query(PageQuery)
@routes.replies(PeriodSchema, "Read periods success.", many=True)
def get_periods(id: str, paging: Paging) -> Reply:
    """List periods, newest first"""
    return paging.reply(
        *list_periods(visible_board(id, or_deleted=True), paging.offset, paging.limit, clock.now())
    )


@routes.get("/<period>")
@readable
@routes.replies(PeriodSchema, "Read period success.")
def get_period(id: str, period: str) -> object:
    """Read a period by its id or label"""
    return counted(*visible_period(id, period))


@routes.get("/<period>/standings")
@readable
@routes.query(ArchiveQuery)
@routes.replies(RowSchema, "Read standings success.", many=True, meta=StandingsMetaSchema)
def get_archive(
    id: str, period: str, paging: Paging, revision: int | None = None, users: str = "", group: str = ""
) -> Reply:
    """List a period's rows: its archive, or its live rows until it has one"""
    board, found = visible_period(id, period)
    ranking = period_ranking(board, found, revision)
    rows, _, total, about = select_rows(board, ranking, paging, users, group)
    about |= {"revision": revision or found.revision} if found.revision else {}
    return paging.reply(show(viewer(), board, ranking, rows), total, period=counted(board, found), **about)


@routes.exports("/<period>/standings")
@requires(Permission.LEADERBOARD)
@routes.query(RevisionQuery)
def export_archive(file_format: FileFormat, id: str, period: str, revision: int | None = None) -> Response:
    """Export a period's rows"""
    board, found = visible_period(id, period)
    return download(
        file_format,
        standings_file(file_format, period_ranking(board, found, revision)),
        board.slug,
        found.label,
        "standings",
    )


@routes.get("/<period>/revisions")
@requires(Permission.LEADERBOARD, Permission.PAYOUTS)
@routes.query(PageQuery)
@routes.replies(RevisionSchema, "Read revisions success.", many=True)
def get_revisions(id: str, period: str, paging: Paging) -> Reply:
    """List a period's revisions, oldest first"""
    return paging.of(revisions_of(visible_period(id, period)[1]))


@routes.get("/<period>/explain/<path:user>")
@requires(Permission.LEADERBOARD, or_member=True)
@routes.query(ExplainQuery)
@routes.replies(ExplanationSchema, "Explain result success.", meta=AgedListMetaSchema)
def explain_result(id: str, period: str, user: str, paging: Paging, revision: int | None = None) -> Reply:
    """Explain one member's result; `page` and `limit` apply to their events"""
    board, found = visible_period(id, period)
    (member,) = viewer().look_up(board, [user])
    if not (viewer().sees_all or viewer().is_self(member.entrant)):
        raise ForbiddenError("A member token explains only its own member's result.")
    explanation = as_seen_by(
        viewer(), board, explain(board, counted(board, found), member, revision, viewer().sees_all)
    )
    total = explanation.count_lines()
    lines = list(
        islice(explanation.lines(), min(paging.offset, total), min(paging.offset + paging.limit, total))
    )
    events = {
        "counted": [line for line in lines if not line.omission],
        "notCounted": [line for line in lines if line.omission],
    }
    return Reply(
        _explained(board, explanation) | events,
        meta=paging.reply([], total, **age_meta(explanation.age)).meta,
    )


@routes.post("/<period>/corrections")
@requires(Permission.PAYOUTS)
@routes.body(CorrectionSchema)
@routes.replies(CorrectedSchema, "Correct period success.", 201, also=200)
def correct(body: dict[str, Any], id: str, period: str) -> Reply:
    """Add a revision to an archived period; with `dryRun`, only show what it would change (200)"""
    board, found = visible_period(id, period)
    correction = Correction(
        reason=body["reason"],
        disqualify=resolve_members(board.community, body["disqualify"], "disqualify", with_erased=True),
        reinstate=resolve_members(board.community, body["reinstate"], "reinstate", with_erased=True),
        admit=resolve_members(board.community, body["admit"], "admit"),
        include_late=body["includeLate"],
        prizes=tuple(body["prizes"]) if "prizes" in body else None,
        team_prizes=tuple(body["teamPrizes"]) if "teamPrizes" in body else None,
        awards=tuple(body["awards"]) if "awards" in body else None,
        based_on=body.get("basedOnRevision"),
        as_of=int(body["asOf"]) if "asOf" in body else None,
    )
    warn(map(worded, claim_warnings(body.get("prizes", ()), "prize_rows")))
    warn(map(worded, claim_warnings(body.get("teamPrizes", ()), "team_prizes")))
    warn(map(worded, claim_warnings(body.get("awards", ()), "award_rows")))
    corrected, revision, (changes, total), outlook = correct_period(
        actor(), board, found, correction, body["dryRun"]
    )
    members = load_members(board.community, (change.entrant for change in changes))
    data = {name: revision[name] for name in revision} | {
        "dryRun": body["dryRun"],
        "period": corrected,
        "changes": [
            _changed(members[each.entrant], each, outlook.entitlements.get(each.entrant)) for each in changes
        ],
        "changeCount": total,
        "payouts": outlook.states,
        "beyondPrizes": outlook.beyond_prizes,
        "asOf": str(revision.rulings.voids_through),
    }
    return Reply(data, 200 if body["dryRun"] else 201)


def _explained(board: Board, explanation: Explanation) -> dict[str, object]:
    row, score, eligibility = explanation.row, explanation.score, explanation.eligibility
    others = [tie.rival for tie in explanation.ties] + (
        [explanation.last_winner] if explanation.last_winner else []
    )
    shown = show(viewer(), board, explanation.ranking, others)
    return {
        "user": Person.in_full(explanation.member)._replace(shows_external_id=viewer().sees_all),
        "period": explanation.period,
        "summary": summary(explanation),
        "rank": row.rank if row else None,
        "score": score.value if score and score.has_value else None,
        "measures": explanation.measures,
        "working": explanation.working,
        "steps": explanation.workings,
        "qualified": not explanation.shortfalls,
        "lacks": [each.sentence() for each in explanation.shortfalls],
        "reachedAt": from_millis(score.reached) if score and score.reached else None,
        "finishedAt": finish_time(score.finished) if score else None,
        "disqualifiedBy": [each.sentence() for each in explanation.breaches],
        "eligibility": {
            "status": eligibility.value,
            "ranked": eligibility.is_ranked and not explanation.breaches,
            "mayWin": eligibility is Eligibility.ELIGIBLE
            and not (explanation.shortfalls or explanation.breaches),
        },
        "ties": [
            {"rival": rival, "decidedBy": tie.decided_by, "won": tie.is_won}
            | ({"tieBreak": tie.tie_break} if tie.tie_break else {})
            for tie, rival in zip(explanation.ties, shown, strict=False)
        ],
        "team": _own_team(board, explanation),
        "league": explanation.prospects,
        "prize": row.award if row else None,
        "awards": explanation.awards,
        "prizeRow": explanation.prize,
        "lastWinner": shown[-1] if explanation.last_winner else None,
        "payout": presented_payouts([explanation.payout])[0] if explanation.payout else None,
    }


def _own_team(board: Board, explanation: Explanation) -> dict[str, object] | None:
    if explanation.team is None:
        return None
    (shown,) = show_teams(viewer(), board, explanation.ranking, [explanation.team])
    contributions = show_contributions(viewer(), board, explanation.ranking, explanation.team)
    return {name: getattr(shown, name) for name in shown.__slots__} | {"contributions": contributions}


def _changed(member: Member, change: Difference, entitlement: Entitlement | None) -> dict[str, object]:
    before, after = change.before, change.after
    return {
        "user": Person.in_full(member),
        "previousRank": before.rank if before and before.is_ranked else None,
        "rank": after.rank if after and after.is_ranked else None,
        "previousMovement": before and before.movement,
        "movement": after and after.movement,
        "previousScore": before and before.score.value,
        "score": after and after.score.value,
        "previousPrize": before and before.award,
        "prize": after and after.award,
        "payoutState": entitlement and entitlement.state,
    }
