"""A failure in the member's words. What only a faulty address or program can meet keeps the engine's."""

from typing import NamedTuple

from app.errors import LaurelError
from app.http.failures import Failure
from app.web.board.languages import gettext as _
from app.web.board.visits import SIGN_IN


class Problem(NamedTuple):
    title: str
    detail: str

    @classmethod
    def of(cls, failure: Failure) -> "Problem":
        status = failure.status
        if status == 401 and failure.code != SIGN_IN:
            return cls(
                _("Your session has ended"), _("Reload the site or app that brought you here to carry on.")
            )
        if status == 429:
            return cls(_("Too many requests"), _("Wait a moment, then try again."))
        if status >= 500:
            return cls(
                _("We will be right back"), _("The leaderboard is out of reach. This page keeps trying.")
            )
        titles = {
            401: _("Sign in to see this leaderboard"),
            403: _("You cannot see this leaderboard"),
            404: _("There is nothing to show here"),
        }
        detail = refusal(failure.error) if isinstance(failure.error, LaurelError) else failure.detail
        return cls(titles.get(status, _("That did not work")), detail)


def refusal(error: LaurelError) -> str:
    sentences = {
        "USER_SUSPENDED": _("Your account is suspended."),
        "ENTRY_CLOSED": _("Entries have closed."),
        "ENTRY_FULL": _("All places are taken."),
        "ENTRY_NOT_FOUND": _("You have not joined this contest."),
        "OUTSIDE_AUDIENCE": _("You can follow this leaderboard, but it does not rank you."),
        "TEAM_FULL": _("That team is full."),
        "UNKNOWN_GROUP": _("Choose one of the groups."),
        "TEAM_LIMIT": _("You can start only one team. Give the name of one that exists."),
        "TERMS_NOT_ACCEPTED": _("Accept the terms to join."),
        "TERMS_CHANGED": _("The terms have just changed. Read them again before you accept."),
        "PAYOUT_NOT_CLAIMABLE": _("This prize can no longer be claimed."),
        "TOKEN_CANNOT_CLAIM": _("Prizes cannot be claimed from this site. Ask the organisers."),
        "PAYOUT_ALREADY_CLAIMED": _("%(name)s cannot change once the prize is paid."),
    }
    answers = {
        "any": _("%(name)s is required to claim this prize."),
        "email": _("%(name)s must be an email address."),
        "number": _("%(name)s must be a number, such as 12.5."),
        "url": _("%(name)s must be an address that starts with https:// or http://."),
        "date": _("%(name)s must be a date."),
    }
    sentence = sentences.get(error.code) or answers.get(str(error.params.get("wanted")))
    return sentence % error.params if sentence else error.detail
