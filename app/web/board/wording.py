"""Prizes in the reader's language. Each function is a template filter of the same name."""

from app.rules.numbers import SCALE
from app.rules.prizes import Award, AwardRule, Prize
from app.rules.rewards import Reward
from app.web.board.languages import gettext as _
from app.web.board.languages import ngettext
from app.web.board.locales import figure, money, ordinal

DASH = "\N{EN DASH}"
TIMES = "\N{MULTIPLICATION SIGN}"


def worth(reward: Reward) -> str:
    """Empty for nothing."""
    vouchers = ((_("%(pool)s voucher") % {"pool": pool}, count) for pool, count in reward.vouchers)
    things = [
        name if count == 1 else f"{figure(count)} {TIMES} {name}"
        for name, count in (*reward.goods, *vouchers)
    ]
    parts = [*map(money, reward.cash), *reward.items, *things]
    if reward.coins:
        # gettext counts whole things only. A fraction takes the form for a hundred, the general one.
        count = reward.coins // SCALE if reward.coins.is_whole else 100
        parts.append(ngettext("%(count)s coin", "%(count)s coins", count) % {"count": figure(reward.coins)})
    if reward.xp:
        parts.append(_("%(count)s XP") % {"count": figure(reward.xp)})
    return " + ".join(parts)


def prize_name(prize: Prize | Award | AwardRule) -> str:
    if isinstance(prize, Award) and prize.parts:
        return " + ".join(map(prize_name, prize.parts))
    is_unnamed = prize.named_by_reward if isinstance(prize, Prize) else prize.name == str(prize.reward)
    return (is_unnamed and worth(prize.reward)) or prize.name or worth(prize.reward) or _("Prize")


def won(award: Award) -> str:
    return " + ".join(map(_one_win, award.parts or (award,)))


def _one_win(win: Award) -> str:
    # An award's name does not say how much of it one member gets.
    name = (win.kind and worth(win.reward)) or prize_name(win)
    return _("%(prize)s, with the team") % {"prize": name} if win.team else name


def places(prize: Prize) -> str:
    return ordinal(prize.first) + (f"{DASH}{ordinal(prize.last)}" if prize.last > prize.first else "")


FILTERS = (worth, prize_name, won, places)
