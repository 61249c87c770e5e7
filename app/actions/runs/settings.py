"""Turning a community's run boards on, and changing what it asks of runs."""

import secrets

from bson import ObjectId
from msgspec import structs

from app.boards.board import Board, Kind
from app.boards.prize_rows import check_tiers, check_unconditional, prizes_of
from app.communities.community import Change, change
from app.communities.currencies import currencies_of, in_currencies
from app.journal.audit import Actor, audit, diff
from app.results.vouchers import check_pools
from app.rules.prizes import PrizeList
from app.runs.series import GRACE, Series
from app.runs.settings import RunSettings, RunSetup

NAMES = {Series.WEEKLY: "Weekly runs", Series.ALL_TIME: "All-time runs"}


def save_run_settings(actor: Actor, settings: RunSettings) -> RunSettings:
    """Returns the settings that these replace. A week that has ended keeps its prizes."""
    settings = in_currencies(settings, currencies_of(actor.community))
    check_tiers(settings.prize_rows, None)
    check_unconditional(settings.prize_rows)
    prizes = PrizeList(prizes_of(settings.prize_rows))
    check_pools(actor.community, (prize.reward for prize in prizes.prizes))

    def work(changing: Change) -> RunSettings:
        setup = RunSetup.first(id=actor.community) or _turn_on(changing)
        old, setup.settings = setup.settings, settings
        setup.save()
        weekly = Board.one(community=actor.community, kind=Kind.RUN, slug=Series.WEEKLY)
        weekly.adopt(structs.replace(weekly.terms, prizes=prizes), changing.now)
        weekly.requires_approval, weekly.updated_at = settings.requires_approval, changing.now
        weekly.publish(changing)
        changed = [name for name in old.__struct_fields__ if getattr(old, name) != getattr(settings, name)]
        audit(actor, "runs.settings", weekly.id, changed=changed, changes=diff(old, settings))
        return old

    return change(actor.community, work)


def _turn_on(changing: Change) -> RunSetup:
    for series in Series:
        board = ObjectId()
        Board.new(
            changing,
            series.first_terms(changing.community, board, changing.now.date()),
            id=board,
            kind=Kind.RUN,
            slug=series.value,
            name=NAMES[series],
            awaits_verdicts=True,
            grace_seconds=int(GRACE.total_seconds()),
        ).publish(changing)
    return RunSetup(id=changing.community, settings=RunSettings(), ticket_key=secrets.token_bytes(32))
