"""Creating, editing, ending and deleting campaigns."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import NamedTuple

from bson import ObjectId
from mongoengine import QuerySet
from msgspec import structs

from app.actions.boards.commitments import keep_commitments
from app.actions.communities.setup import add_field
from app.actions.standings.build import build_if_small
from app.boards.board import Board, Kind
from app.boards.campaign import Campaign
from app.boards.catalog import Catalog, catalog, unknown_board
from app.boards.contest_warnings import contest_warnings
from app.boards.warnings import setting_warnings
from app.communities.community import Change, change
from app.communities.currencies import currencies_of, in_currencies
from app.communities.fields import NUMERICAL_TYPES, UserField
from app.communities.member_groups import MemberGroup, unresolved
from app.errors import ConflictError, Field, InvalidError, Message
from app.journal.audit import Actor, audit, diff
from app.queries.previews.edits import apply_edit
from app.queries.previews.field_warnings import field_warnings
from app.queries.previews.losses import Loss
from app.results.archive import Revision, discard
from app.results.reopening import reopen
from app.results.vouchers import check_pools
from app.rules.metrics import BUILT_IN
from app.rules.prizes import PrizeList
from app.storage.clock import clock

MOST_CAMPAIGNS = 10_000
# An edit that touches no more events than this is applied to the standings before the reply.
EVENTS_REBUILT_AT_ONCE = 2_000


class Saved(NamedTuple):
    board: Board
    warnings: list[Message]


class LossError(ConflictError):
    """An edit would cost a period something that nobody has accepted."""

    def __init__(self, losses: list[Loss]) -> None:
        told = " ".join(each.sentence for each in losses)
        super().__init__("Nothing was saved. {losses}", "LOSS_NOT_ACCEPTED", losses=told)
        self.losses = losses


def create_campaign(
    actor: Actor, campaign: Campaign, position: int = 0, new_metrics: Mapping[str, str] = {}
) -> Saved:
    """A `position` of 0, or one past the end, puts it last. It makes the `new_metrics` that it uses."""
    currencies = currencies_of(actor.community)
    campaign = in_currencies(campaign, currencies)
    campaign.check()
    warnings = [*setting_warnings(actor.community, campaign), *field_warnings(actor.community, campaign)]

    def work(changing: Change) -> Saved:
        if in_currencies(campaign, currencies_of(actor.community)) != campaign:
            raise ConflictError("The community's currencies have just changed. Try again.", "CURRENCY_IN_USE")
        taken = _links_taken(catalog(actor.community, changing.version - 1), campaign.slug)
        for key in (each for each in campaign.terms.metrics if each in new_metrics):
            add_field(actor, changing, key, new_metrics[key], NUMERICAL_TYPES[0])
        _check_against_community(actor.community, campaign)
        last = _last_position(actor.community)
        if last >= MOST_CAMPAIGNS:
            raise InvalidError(f"A community holds at most {MOST_CAMPAIGNS} leaderboards.", "LIMIT_REACHED")
        board = Board.new(
            changing, campaign.terms, kind=Kind.CAMPAIGN, build_for=changing.version, position=last + 1
        )
        board.define(campaign, changing.now)
        _move(changing, board, position, last + 1)
        board.publish(changing)
        audit(actor, "campaigns.create", board.id, slug=campaign.slug)
        return Saved(board, taken)

    board, taken = change(actor.community, work)
    board = build_if_small(board, most_events=0)
    return Saved(board, [*warnings, *taken, *contest_warnings(None, board, clock.now())])


def edit_campaign(
    actor: Actor,
    board_id: ObjectId,
    edit: Callable[[Campaign], Campaign],
    position: int | None = None,
    accepts: Callable[[Loss], bool] = lambda loss: not loss.costs_prizes,
) -> Saved:
    """`edit` is given the campaign as it is stored at that moment, so that two edits lose nothing.

    It is refused unless the caller `accepts` each of its losses.
    """

    def work(changing: Change) -> tuple[Saved, list[Revision]]:
        board = _load(actor, board_id)
        old = board.definition
        new = in_currencies(edit(old), currencies_of(actor.community))
        new.check()
        changed = [name for name in new.__struct_fields__ if getattr(old, name) != getattr(new, name)]
        _check_against_community(actor.community, new, board)
        taken = _links_taken(catalog(actor.community, changing.version - 1), new.slug, board)
        changes, old_position = diff(old, new), board.position
        if position is not None and _move(changing, board, position, _last_position(actor.community)):
            changed.append("position")
            changes |= diff({"position": old_position}, {"position": board.position})
        if not changed:
            return Saved(board, setting_warnings(actor.community, new)), []
        before = board.draft()
        effects = apply_edit(board, new, changing.now)
        if not all(map(accepts, effects.losses)):
            raise LossError(effects.losses)
        keep_commitments(before, board, changing.now)
        if _what_counts(board) != _what_counts(before):
            board.build_for = changing.version
        facts: dict[str, object] = {"slug": new.slug, "changed": changed, "changes": changes}
        if effects.losses:
            facts["losses"] = [each.sentence for each in effects.losses]
        if effects.reopened:
            facts["reopened"] = effects.reopened.label
        audit(actor, "campaigns.update", board.id, **facts)
        undone = reopen(board, effects.reopened) if effects.reopened else []
        return Saved(board.publish(changing), [*effects.warnings, *taken]), undone

    (board, warnings), undone = change(actor.community, work)
    for revision in undone:
        discard(revision)
    return Saved(build_if_small(board, EVENTS_REBUILT_AT_ONCE), warnings)


def end_campaign(actor: Actor, board_id: ObjectId, grace_minutes: int = 0) -> Board:
    def work(changing: Change) -> tuple[Board, datetime | None]:
        board = _load(actor, board_id)
        if board.stop or board.timeline.has_ended(changing.now):
            return board, None
        # Standings that were right can be wrong only by events dated after the new end.
        only_since = changing.now if board.build_for is None else None
        board.end(changing.now, grace_minutes)
        board.build_for = changing.version
        audit(actor, "campaigns.end", board.id, slug=board.slug, graceMinutes=grace_minutes)
        return board.publish(changing), only_since

    board, only_since = change(actor.community, work)
    return build_if_small(board, EVENTS_REBUILT_AT_ONCE, only_since)


def delete_campaign(actor: Actor, board_id: ObjectId) -> Board:
    def work(changing: Change) -> Board:
        board = _load(actor, board_id)
        _campaigns(actor.community, position__gt=board.position).update(
            dec__position=1, version=changing.version
        )
        board.retire(changing.now)
        audit(actor, "campaigns.delete", board.id, slug=board.slug)
        return board.publish(changing)

    return change(actor.community, work)


def _load(actor: Actor, board_id: ObjectId) -> Board:
    board = Board.first(community=actor.community, id=board_id, kind=Kind.CAMPAIGN, is_deleted=False)
    if board is None:
        raise unknown_board(str(board_id))
    return board


def _what_counts(board: Board) -> object:
    """Everything that the rows of a board's tables depend on."""
    views = {*board.display.time_filters}, {*board.display.field_columns}
    return structs.replace(board.terms, prizes=PrizeList()), views


def _check_against_community(community: ObjectId, campaign: Campaign, board: Board | None = None) -> None:
    measures = campaign.measures or ()
    metrics = {Field("metric"): campaign.metric, Field("tie_metric"): campaign.tie_metric}
    metrics = {at: name for at, name in metrics.items() if name not in [each.name for each in measures]}
    metrics |= {Field("measures", index, "metric"): each.metric for index, each in enumerate(measures)}
    terms = campaign.terms
    for index, each in enumerate(terms.rule.tie_breaks):
        metrics[Field("tie_breaks", index, "by")] = terms.metric_summed_by(each)
    for at, metric in metrics.items():
        if metric and metric not in BUILT_IN:
            field = UserField.first(community=community, key=metric)
            if not (field and field.is_numerical):
                sentence = "Invalid {field} value: {sent}. Use {known} or the key of a numerical user field."
                raise InvalidError(
                    sentence, "UNKNOWN_METRIC", field=at, sent=metric, known=", ".join(BUILT_IN)
                )
    check_pools(community, (row.reward for row in campaign.prize_rows))
    check_pools(community, (row.reward for row in campaign.award_rows or ()), "award_rows")
    if campaign.teams:
        check_pools(community, (row.reward for row in campaign.teams.prize_rows), "teams", "prizes")
    if MemberGroup.how_many(community=community, id__in=list(campaign.groups)) < len(campaign.groups):
        raise unresolved("A role or tag that has just been deleted")
    others = {"id__ne": board.id} if board else {}
    if _campaigns(community, name=campaign.name, **others).only("id").first():
        raise ConflictError("Another campaign has this name.", "NAME_TAKEN", field=Field("name"))
    if _campaigns(community, owner="", slug=campaign.slug, **others).only("id").first():
        raise ConflictError(
            "Another campaign has the slug {slug}.", "SLUG_TAKEN", field=Field("slug"), slug=campaign.slug
        )


def _links_taken(boards: Catalog, slug: str, board: Board | None = None) -> list[Message]:
    """A slug may be used again, as for each year's cup, but the links that were shared go with it."""
    other = boards.linked_as(slug)
    if other is None or (board and other.id == board.id):
        return []
    sentence = (
        "{other} once had the slug {slug}. Links that were shared to it then now open this campaign. "
        "Change {field} to give them back."
    )
    return [Message(sentence, "LINKS_TAKEN", field=Field("slug"), other=other.name, slug=slug)]


def _move(changing: Change, board: Board, position: int, last: int) -> bool:
    old, new = board.position, min(position or last, last)
    if new != old:
        between = _campaigns(
            board.community, position__gte=min(old, new), position__lte=max(old, new), id__ne=board.id
        )
        between.update(inc__position=1 if new < old else -1, version=changing.version)
        board.position = new
    return new != old


def _last_position(community: ObjectId) -> int:
    return int(_campaigns(community).order_by("-position").scalar("position").first() or 0)


def _campaigns(community: ObjectId, **conditions: object) -> QuerySet:
    return Board.objects(community=community, kind=Kind.CAMPAIGN, is_deleted=False, **conditions)
