"""Who is looking at which board. Only a bearer header names a member: there is no cookie to forge."""

from dataclasses import dataclass

from flask import g

from app.boards.board import Board, Kind
from app.boards.campaign import Campaign
from app.boards.catalog import catalog
from app.communities.community import current_version
from app.communities.credentials import Holder
from app.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from app.http.callers import admit_caller, admit_guest, bearer_token
from app.journal.audit import Actor
from app.queries.permissions import Viewer
from app.storage.documents import object_id
from app.storage.outages import prompt_in_outage
from app.web.board.languages import gettext as _

SIGN_IN = "SIGN_IN"


@dataclass(frozen=True)
class Visit:
    viewer: Viewer
    board: Board
    campaign: Campaign
    version: int
    """The community's."""
    actor: Actor | None
    """None for a guest."""
    sees_board: bool
    """False for a winner who is let in only for their prizes."""


def admit_visitor(community: str, slug: str) -> Visit:
    """A board that the visitor may not see, and has no prize on, answers as an unknown one does."""
    identifier = object_id(community)
    version = prompt_in_outage(current_version)(identifier) if identifier else None
    board = catalog(identifier, version).by_slug(Kind.CAMPAIGN, slug) if identifier and version else None
    # An embed first loads without its token, so even a refusal has to load in the board's frames.
    g.display = board.campaign.display if board and board.campaign else None
    viewer: Viewer | None
    if token := bearer_token():
        viewer, actor = _member(token)
    else:
        admit_guest()
        viewer, actor = Viewer.guest(identifier) if identifier else None, None
    if viewer and version and board and board.campaign:
        sees_board = viewer.may_see(board)
        if sees_board or viewer.prizes(board):
            return Visit(viewer, board, board.campaign, version, actor, sees_board)
    raise not_shown() if token else sign_in()


def not_shown() -> NotFoundError:
    return NotFoundError(_("This leaderboard does not exist, is switched off, or is not open to you."))


def sign_in() -> UnauthenticatedError:
    return UnauthenticatedError(
        _("Open this leaderboard from the site or app where you are signed in."), SIGN_IN
    )


def _member(token: str) -> tuple[Viewer, Actor]:
    credential = admit_caller(token).credential
    if credential.holder is not Holder.MEMBER:
        raise ForbiddenError("This page takes a member token. Never put an API key in a browser.")
    return Viewer.holding(credential), credential.actor
