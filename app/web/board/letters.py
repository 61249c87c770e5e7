"""What each kind of mail says, in its reader's language.

To add a kind: a `MailKind`, its function in `WRITERS`, and `mail_members` in the action's transaction.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from app.actions.mail.recipients import Recipient
from app.actions.payouts.deadlines import reckon_deadlines
from app.boards.board import Board
from app.boards.catalog import catalog
from app.boards.sign_ups import SignUp
from app.communities.fields import UserField
from app.journal.mail import MailKind
from app.journal.smtp import Letter
from app.ledger.self_reports import SelfReport
from app.queries.viewers.permissions import Viewer
from app.results.payout_writer import ANNOUNCED
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.calendar import Zone
from app.rules.payouts import PayoutState
from app.storage.clock import clock
from app.web.board.heading import Heading
from app.web.board.languages import gettext as _
from app.web.board.languages import language, speaking
from app.web.board.locales import day, figure, moment
from app.web.board.rendering import render_alone
from app.web.board.wording import prize_name, worth


class Words(NamedTuple):
    subject: str
    lines: Sequence[str]
    button: str = ""
    link: str = ""

    @property
    def text(self) -> str:
        return "\n\n".join([*self.lines, *([f"{self.button}:\n{self.link}"] if self.link else [])])


def write_letter(to: Recipient) -> Letter | None:
    with speaking(to.language):
        if (words := WRITERS[to.mail.kind](to)) is None:
            return None
        stop, sender = to.stop_link(), to.community.name
        closing = [sender, *([f"{_('Stop these emails')}:\n{stop}"] if stop else [])]
        html = render_alone("letter.html", words=words, sender=sender, stop=stop)
        return Letter(words.subject, "\n\n".join([words.text, *closing]), html, stop)


def name_of(board: Board) -> str:
    return Heading.of(board.campaign, [language().tag]).name if board.campaign else board.name


def winning_words(board: Board, payout: Payout, link: str) -> Words:
    """Also for staff to copy. No message holds a voucher code or a claim's answer."""
    values = {"prize": _prize(payout), "contest": name_of(board)}
    lines = [_("You won %(prize)s in %(contest)s.") % values]
    if payout.state is not PayoutState.AWAITING_CLAIM:
        return Words(_("You won: %(prize)s") % values, lines, _("See your prize"), link)
    lines.append(_("Fill in your details to receive it."))
    if payout.claim_by:
        time = moment(payout.claim_by, board.definition.zone)
        lines.append(_("Claim it by %(time)s, or you lose it.") % {"time": time})
    return Words(_("You won: %(prize)s") % values, lines, _("Claim prize"), link)


def _test(_to: Recipient) -> Words:
    return Words(_("A test from Laurel"), [_("Laurel can send mail.")])


def _sign_in(to: Recipient) -> Words:
    lines = [_("This link works once, for 15 minutes."), _("If you did not ask for it, ignore this email.")]
    return Words(_("Sign in to %(name)s") % {"name": to.community.name}, lines, _("Sign in"), to.link())


def _sign_up(to: Recipient) -> Words | None:
    """It repeats nothing that was typed, or the form would send anyone's words to any inbox."""
    asked = SignUp.first(id=to.mail.about)
    if (board := asked and catalog(asked.community).get(asked.board)) is None:
        return None
    lines = [_("Confirm your address to take part."), _("If you did not ask for it, ignore this email.")]
    subject = _("Confirm your sign-up for %(contest)s") % {"contest": name_of(board)}
    return Words(subject, lines, _("Confirm"), to.link(board))


def _personal_link(to: Recipient) -> Words | None:
    board = catalog(to.community.id).get(to.mail.about) if to.mail.about else None
    if board is None:
        return None
    lines = [_("You are in. Good luck!")] if to.mail.kind is MailKind.ADMITTED else []
    lines.append(_("This link signs you in, so keep it to yourself."))
    subject = _("Your link to %(contest)s") % {"contest": name_of(board)}
    return Words(subject, lines, _("Open the leaderboard"), to.link(board))


def _about_payout(write: Callable[[Recipient, Board, Payout], Words | None], to: Recipient) -> Words | None:
    """A prize that has been held or cancelled meanwhile announces nothing."""
    payout = Payout.first(community=to.community.id, id=to.mail.about)
    if payout is None or payout.state not in (*ANNOUNCED, PayoutState.PENDING):
        return None
    if payout.claim_by:
        payout.mail_ended_at = payout.mail_ended_at or clock.now()
        reckon_deadlines(Period.one(id=payout.period), [payout], clock.now())
    board = catalog(payout.community).get(payout.board) or Board.one(id=payout.board)
    return write(to, board, payout) if board.campaign else None


def _won(to: Recipient, board: Board, payout: Payout) -> Words | None:
    if payout.mail_queued_at != to.mail.created_at:  # A later message takes its place.
        return None
    return winning_words(board, payout, to.link(board, payout.claim_by))


def _reminder(to: Recipient, board: Board, payout: Payout) -> Words | None:
    if not (payout.claim_by and payout.claim_by > clock.now() and payout.told):
        return None
    words = winning_words(board, payout, to.link(board, payout.claim_by))
    return words._replace(subject=_("Still to claim: %(prize)s") % {"prize": _prize(payout)})


def _sent(to: Recipient, board: Board, payout: Payout) -> Words:
    lines = [_("Your prize from %(contest)s has been sent.") % {"contest": name_of(board)}]
    subject = _("On its way: %(prize)s") % {"prize": _prize(payout)}
    return Words(subject, lines, _("See your prize"), to.link(board))


def _code_ready(to: Recipient, board: Board, _payout: Payout) -> Words:
    subject = _("Your code from %(contest)s is ready") % {"contest": name_of(board)}
    return Words(
        subject, [_("This link signs you in, so keep it to yourself.")], _("See your prize"), to.link(board)
    )


def _report_rejected(to: Recipient) -> Words | None:
    """It leads to the campaign that the metric feeds for them, or to their home page if there are several."""
    community = to.community.id
    if (report := SelfReport.first(community=community, id=to.mail.about)) is None:
        return None
    field = UserField.first(community=community, key=report.metric)
    boards = list(
        filter(Viewer(community, member=to.member).may_see, catalog(community).fed_by(report.metric))
    )
    values = {
        "value": figure(report.value),
        "name": field.name if field else report.metric,
        "day": day(report.occurred_at, boards[0].definition.zone if boards else Zone()),
        "reason": report.reason,
    }
    lines = [
        _("Your report for %(day)s does not count: %(value)s %(name)s.") % values,
        _("Reason: %(reason)s") % values,
    ]
    link = to.link(boards[0] if len(boards) == 1 else None)
    return Words(_("Your report was rejected"), lines, _("Open the leaderboard"), link)


def _prize(payout: Payout) -> str:
    prize = payout.entitlement.due_prize
    assert prize is not None
    name, amounts = prize_name(prize), worth(prize.reward)
    return f"{name} ({amounts})" if amounts and amounts != name else name


WRITERS: dict[MailKind, Callable[[Recipient], Words | None]] = {
    MailKind.TEST: _test,
    MailKind.SIGN_IN: _sign_in,
    MailKind.SIGN_UP: _sign_up,
    MailKind.ADMITTED: _personal_link,
    MailKind.PERSONAL_LINK: _personal_link,
    MailKind.REPORT_REJECTED: _report_rejected,
    MailKind.WON: partial(_about_payout, _won),
    MailKind.REMINDER: partial(_about_payout, _reminder),
    MailKind.SENT: partial(_about_payout, _sent),
    MailKind.CODE_READY: partial(_about_payout, _code_ready),
}
