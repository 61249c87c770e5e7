"""Who is looking at which board. Only a bearer header names a member: there is no cookie to forge."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from flask import g

from app.boards.board import Board
from app.boards.campaign import Campaign
from app.boards.catalog import catalog
from app.communities.credentials import Holder, cached_credentials, digest_of
from app.communities.mailing import allows_email_sign_in
from app.communities.state import State, cached_members, current_state
from app.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from app.http.callers import admit_caller, admit_guest, bearer_token
from app.journal.audit import Actor
from app.queries.admission import takes_sign_ups
from app.queries.viewers.permissions import Viewer
from app.queries.visitors import Visitors
from app.storage.documents import object_id
from app.storage.outages import prompt_in_outage
from app.web.board.choices import is_on_a_wall
from app.web.board.languages import gettext as _

SIGN_IN, NOT_SHOWN = "SIGN_IN", "NOT_SHOWN"


@dataclass(frozen=True)
class Visit:
    viewer: Viewer
    board: Board
    state: State
    actor: Actor | None
    """None for a guest."""
    sees_board: bool
    """False for a winner who is let in only for their prizes, and for a guest who may only sign up."""
    visitors: Visitors

    @property
    def campaign(self) -> Campaign:
        return self.board.definition

    def as_anyone(self) -> "Visit":
        """What is drawn for this visit can be shown to all who may see the board."""
        viewer = Viewer(self.viewer.community, state=self.state)
        return replace(self, viewer=viewer, actor=None, visitors=Visitors(self.state))


def visitors_at(community: str, tokens: Iterable[str] = ()) -> Visitors | None:
    """None for an unknown community. It admits nobody: each token is checked later."""
    if (state := _state_at(community)) is None:
        return None
    credentials = cached_credentials(state, map(digest_of, tokens)).values()
    subjects = {each.subject_or_id for each in credentials if each.holder is Holder.MEMBER}
    return Visitors(state, cached_members(state, subjects))


def admit_visitor(community: str, slug: str) -> Visit:
    return admit_among(visitors_at(community), slug)


def admit_among(visitors: Visitors | None, slug: str) -> Visit:
    """A board that the visitor may not see, and has no prize on, answers as an unknown one does."""
    state = visitors.state if visitors else None
    board = catalog(state.community, state.version).linked_as(slug) if state else None
    # An embed first loads without its token, so even a refusal has to load in the board's frames.
    g.display = board.display if board else None
    viewer, actor = _admit(state)
    if viewer and visitors and board:
        sees_board = viewer.may_see(board)
        may_sign_up = actor is None and takes_sign_ups(board) and not is_on_a_wall()
        if sees_board or may_sign_up or viewer.prizes(board):
            return Visit(viewer, board, visitors.state, actor, sees_board, visitors)
    raise not_shown() if actor else sign_in()


def admit_to_community(community: str) -> tuple[Viewer | None, State | None]:
    state = _state_at(community)
    return _admit(state)[0], state


def offers_sign_in() -> bool:
    """By email, to the guest who has just been admitted or turned away."""
    return bool(g.get("offers_sign_in"))


def _state_at(community: str) -> State | None:
    identifier = object_id(community)
    return prompt_in_outage(current_state)(identifier) if identifier else None


def visitors_token() -> str | None:
    """Whoever set it up, a wall shows nothing that a guest may not see."""
    return None if is_on_a_wall() else bearer_token()


def _admit(state: State | None) -> tuple[Viewer | None, Actor | None]:
    if token := visitors_token():
        return _member(token, state)
    admit_guest()
    g.offers_sign_in = state is not None and allows_email_sign_in(state.community, state.version)
    return Viewer.guest(state.community, state) if state else None, None


def not_shown() -> NotFoundError:
    return NotFoundError(
        _("This leaderboard does not exist, is switched off, or is not open to you."), NOT_SHOWN
    )


def sign_in() -> UnauthenticatedError:
    if offers_sign_in():
        return UnauthenticatedError(
            _("Give your email address, and you get a link that signs you in."), SIGN_IN
        )
    detail = _("Open this leaderboard from the site or app where you are signed in.")
    otherwise = _("Or ask the organisers for your personal link.")
    return UnauthenticatedError(f"{detail} {otherwise}", SIGN_IN)


def _member(token: str, state: State | None) -> tuple[Viewer, Actor]:
    caller = admit_caller(token, state)
    credential = caller.credential
    if credential.holder is not Holder.MEMBER:
        raise ForbiddenError(
            "This page takes a member token. Never put an API key in a browser.", "KEY_IN_BROWSER"
        )
    return Viewer.holding(caller), credential.actor
