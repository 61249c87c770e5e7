"""Bringing boards under newly installed time zone rules."""

from functools import partial

from bson import ObjectId

from app.boards.board import Board
from app.communities.community import Change, change
from app.rules.calendar import installed_zone_release


def follow_zone_rules() -> None:
    """Periods that have begun keep their starts. A node with older rules leaves the newer ones alone."""
    behind = {
        "era.terms.schedule.zone.name": {"$type": "string"},
        "zone_release": {"$not": {"$gte": installed_zone_release()}},
        "is_deleted": False,
    }

    def work(changing: Change, board_id: ObjectId) -> None:
        if board := Board.first(id=board_id, __raw__=behind):
            board.follow_zone_rules(changing.now)
            board.publish(changing)

    for board in Board.collection().find(behind, ["community"]).to_list():
        change(board["community"], partial(work, board_id=board["_id"]))
