"""Forgetting a player whose member is erased."""

from app.communities.members import Member
from app.runs.friends import Friends
from app.runs.installs import Install
from app.runs.run import Run

ERASED_EVIDENCE = {"ticket": "", "summary": "", "signature": "", "public_key": b""}


def erase_player(member: Member) -> None:
    """Call it inside the erasure's transaction. Scores stay, so that archives still add up."""
    own = {"community": member.community, "entrant": member.entrant}
    Run.collection().update_many(own, {"$set": ERASED_EVIDENCE})
    Install.collection().delete_many(own)
    Friends.collection().delete_one({"community": member.community, "_id": member.id})
