"""A failure in the member's words. Only in English may those be the engine's."""

from typing import NamedTuple

from app.errors import LaurelError
from app.http.failures import Failure, failure_of
from app.rules.numbers import Amount
from app.web.board.languages import SOURCE, language
from app.web.board.languages import gettext as _
from app.web.board.locales import as_typed, figure
from app.web.board.visits import NOT_SHOWN, SIGN_IN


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
        error = failure.error
        detail = refusal(error) if isinstance(error, LaurelError) else _in_general(status, failure.detail)
        return cls(titles.get(status, _("That did not work")), detail)


def refusal(error: LaurelError) -> str:
    if error.code in (SIGN_IN, NOT_SHOWN):
        return error.detail  # This page worded it.
    sentences = {
        "KEY_IN_BROWSER": _("This page takes a member token. Never put an API key in a browser."),
        "NO_TEAMS": _("These standings have no teams."),
        "USER_SUSPENDED": _("Your account is suspended."),
        "ENTRY_CLOSED": _("Entries have closed."),
        "ENTRY_FULL": _("All places are taken."),
        "ENTRY_NOT_FOUND": _("You have not joined this contest."),
        "OUTSIDE_AUDIENCE": _("You can follow this leaderboard, but it does not rank you."),
        "TEAM_FULL": _("That team is full."),
        "TEAM_REQUIRED": _("Choose a team, or start one."),
        "UNKNOWN_TEAM": _("No team has that name."),
        "UNKNOWN_GROUP": _("Choose one of the groups."),
        "TEAM_LIMIT": _("You can start only one team. Give the name of one that exists."),
        "TERMS_NOT_ACCEPTED": _("Accept the terms to join."),
        "TERMS_CHANGED": _("The terms have just changed. Read them again before you accept."),
        "VALUE_TOO_HIGH": _("At most %(most)s."),
        "REPORT_TOO_OLD": _("It is too late to report for that day."),
        "EVIDENCE_REQUIRED": _("Add a photo or a link as evidence."),
        "TOO_MANY_REPORTS": _(
            "Many of your reports await review. Send more once the organisers have seen them."
        ),
        "SELF_REPORT_ID_CONFLICT": _("Your last report did arrive. Send this one again if it is another."),
        "PHOTO_TOO_LARGE": _("The photo is larger than 10 MB."),
        "TOO_MANY_PIXELS": _("The photo has too many pixels. Send a smaller one."),
        "NOT_A_PICTURE": _("The photo must be a JPEG, PNG or WebP picture."),
        "PAYOUT_NOT_CLAIMABLE": _("This prize can no longer be claimed."),
        "TOKEN_CANNOT_CLAIM": _("Prizes cannot be claimed from this site. Ask the organisers."),
        "PAYOUT_ALREADY_CLAIMED": _("%(name)s cannot change once the prize is paid."),
    }
    answers = {
        "any": _("%(name)s is required to claim this prize."),
        "email": _("%(name)s must be an email address."),
        "number": _("%(name)s must be a number, such as %(example)s."),
        "url": _("%(name)s must be an address that starts with https:// or http://."),
        "date": _("%(name)s must be a date."),
    }
    sentence = sentences.get(error.code) or answers.get(str(error.params.get("wanted")))
    if sentence:
        params = {
            name: figure(each) if isinstance(each, Amount) else each for name, each in error.params.items()
        }
        return sentence % {"example": as_typed("12.5"), **params}
    return _in_general(failure_of(error).status, error.detail)


def _in_general(status: int, english: str) -> str:
    if language().locale.language == SOURCE:
        return english
    sentences = {
        403: _("You are not allowed to do that."),
        404: _("What you asked for does not exist, or no longer does."),
        409: _("Something has changed in the meantime. Reload the page, and try again."),
    }
    return sentences.get(
        status, _("Something in the address or the form is not valid. Check it, and try again.")
    )
