"""Prizes in the reader's language. Each function is a template filter of the same name."""

from app.rules.numbers import Amount
from app.rules.prizes import Award, AwardRule, Prize
from app.rules.rewards import Notation, Reward
from app.rules.score_format import ScoreFormat, Style
from app.web.board.languages import gettext as _
from app.web.board.languages import language
from app.web.board.locales import figure, money, ordinal, scored

DASH = "\N{EN DASH}"


def worth(reward: Reward) -> str:
    """Empty for nothing."""
    return " + ".join(reward.phrases(Notation(figure, money, language().messages)))


def prize_name(prize: Prize | Award | AwardRule) -> str:
    if isinstance(prize, Award) and prize.parts:
        return " + ".join(map(prize_name, prize.parts))
    part = pool_part(prize.pool_percent) if isinstance(prize, Prize) and prize.pool_percent else ""
    return prize.own_name or worth(prize.reward) or part or _("Prize")


def pool_part(percent: Amount) -> str:
    written = scored(percent, ScoreFormat(Style.PERCENT))
    return _("%(percent)s of the prize pool") % {"percent": written}


def won(award: Award) -> str:
    return " + ".join(map(_one_win, award.parts or (award,)))


def _one_win(win: Award) -> str:
    # An award's name does not say how much of it one member gets.
    name = (win.kind and worth(win.reward)) or prize_name(win)
    return _("%(prize)s, with the team") % {"prize": name} if win.team else name


def places(prize: Prize) -> str:
    return ordinal(prize.first) + (f"{DASH}{ordinal(prize.last)}" if prize.last > prize.first else "")


FILTERS = (worth, prize_name, won, places, pool_part, money)
