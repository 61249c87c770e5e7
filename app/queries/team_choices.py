"""The teams that can be picked."""

from collections import Counter

from bson import ObjectId

from app.boards.board import Board
from app.boards.entries import BY_REQUEST, HAS_REQUEST, EntryDocument
from app.boards.teams import Team, team_named
from app.errors import InvalidError

MOST_OFFERED = 200


def find_team(community: ObjectId, board: ObjectId, reference: str) -> Team:
    team, is_stored = team_named(community, board, reference)
    if not is_stored:
        raise InvalidError("No team is called {name}.", "UNKNOWN_TEAM", name=reference)
    return team


def team_choices(board: Board) -> dict[str, bool]:
    """By name, whether each is full. A request holds a place too."""
    teams = Team.some(0, MOST_OFFERED, "name", community=board.community, board=board.id)
    most, sizes = board.definition.teams and board.definition.teams.max_members, Counter[object]()
    if most:
        entries, ids = EntryDocument.collection(), {"$in": [team.id for team in teams]}
        members = {"community": board.community, "team": ids, "is_active": True}
        asking = {"community": board.community, "board": board.id, "request.team": ids} | HAS_REQUEST
        for group in (
            *entries.aggregate([{"$match": members}, {"$sortByCount": "$team"}]),
            *entries.aggregate([{"$match": asking}, {"$sortByCount": "$request.team"}], hint=BY_REQUEST),
        ):
            sizes[group["_id"]] += group["count"]
    return {team.name: bool(most and sizes[team.id] >= most) for team in teams}
