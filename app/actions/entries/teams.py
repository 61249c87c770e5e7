"""Renaming a team."""

from bson import ObjectId

from app.boards.teams import Team, store_name, team_named
from app.errors import ConflictError, Field, InvalidError
from app.journal.audit import Actor, audit, diff
from app.queries.team_choices import find_team
from app.rules.names import visible
from app.storage.lanes import Transaction, in_lane, lane_of


def rename_team(actor: Actor, board: ObjectId, reference: str, name: str) -> Team:
    """In every period. Its first name still finds it, so a file that uses it makes no second team."""
    if not visible(name).strip():
        raise InvalidError("{field} must hold a character that can be seen.", field=Field("team"))

    def work(_: Transaction) -> Team:
        team = find_team(actor.community, board, reference)
        other, is_taken = team_named(actor.community, board, name)
        if is_taken and other.id != team.id:
            raise ConflictError("That name belongs to the team {name}.", "TEAM_EXISTS", name=other.name)
        audit(actor, "teams.update", board, changes=diff({"name": team.name}, {"name": name}))
        store_name(team, name)
        return team

    return in_lane(actor.community, work, lane_of(str(board)))
