"""Rules of entry, teams and leagues that are allowed, but would surprise whoever set them."""

from collections.abc import Iterator
from datetime import datetime

from app.boards.board import Board
from app.boards.campaign import Campaign
from app.boards.entries import EntryRules, count_entries, largest_team
from app.errors import Field, Message
from app.rules.divisions import DivisionRules
from app.rules.teams import TeamAggregate
from app.rules.tie_breaks import RankOrder


def contest_warnings(old: Campaign | None, board: Board, now: datetime) -> list[Message]:
    """`old` is what the board's campaign was before this edit."""
    return [
        *_about_the_rules(board.definition),
        *_about_the_deadline(old.entry_rules if old else EntryRules(), board.definition.entry_rules, now),
        *(_about_the_entered(old, board.definition, board) if old else ()),
    ]


def _about_the_rules(campaign: Campaign) -> Iterator[Message]:
    teams, size = campaign.teams, campaign.divisions and campaign.divisions.size
    is_lowest_sum = teams and campaign.rank_order is RankOrder.LOWEST and teams.aggregate is TeamAggregate.SUM
    if teams and is_lowest_sum and not teams.best and (teams.min_members or 1) != teams.max_members:
        yield Message(
            "Where the lowest sum wins, a team with more scores ranks first. Set {field} to count fewer.",
            field=Field("teams", "best"),
        )
    if size and (beyond := [each.first for each in campaign.prize_list.prizes if each.first > size]):
        sentence = "Nobody can win the prize for place {place}, because {field} is {size}."
        yield Message(sentence, place=min(beyond), field=Field("divisions", "size"), size=size)


def _about_the_deadline(old: EntryRules, new: EntryRules, now: datetime) -> Iterator[Message]:
    if new.closes_at and new.closes_at != old.closes_at and new.closes_at <= now:
        yield Message("{field} has passed, so nobody can enter.", field=Field("entry", "closes_at"))


def _about_the_entered(old: Campaign, new: Campaign, board: Board) -> Iterator[Message]:
    over = "{field} is below the {count} who have entered {place}. They stay, and no more can enter."
    most = new.entry_rules.max_entrants
    is_changed = most != old.entry_rules.max_entrants
    if most and is_changed and (count := count_entries(board.community, board=board.id)) > most:
        yield Message(over, field=Field("entry", "max_entrants"), count=count, place="so far")
    most = new.teams.max_members if new.teams else None
    is_changed = most != (old.teams and old.teams.max_members)
    if most and is_changed and (count := largest_team(board.community, board.id)) > most:
        yield Message(over, field=Field("teams", "max_members"), count=count, place="the largest team")
    if new.divisions and new.divisions.names and new.divisions != old.divisions:
        former = (old.divisions or DivisionRules()).names or ()
        kept = [*new.divisions.names, *filter(new.divisions.named, former)]
        if count := count_entries(board.community, board=board.id, division__nin=kept):
            yield Message(
                "{field} lacks the group of {count} of those who have entered. "
                "They are not ranked until they are given another.",
                field=Field("divisions", "names"),
                count=count,
            )
