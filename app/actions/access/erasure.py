"""What the way in keeps of a person."""

from mongoengine import Q

from app.boards.sign_ups import SignUp
from app.communities.links import Link
from app.communities.members import Member
from app.journal.mail import Mail


def forget_access(member: Member) -> None:
    """Call it inside the erasure's transaction."""
    own, address = Q(member=member.entrant), (member.any_email or "").lower()
    Link.objects(own, community=member.community).delete()
    Mail.objects(own | Q(address=address), community=member.community).delete()
    SignUp.objects(own | Q(email=address), community=member.community).delete()
