"""Numbers and dates as the reader's locale writes them. Each is a template filter of the same name."""

import re
from copy import copy
from datetime import date, datetime
from decimal import Decimal, localcontext
from functools import lru_cache
from typing import Any

from babel import Locale
from babel.dates import format_date, format_interval, format_time, get_datetime_format
from babel.numbers import get_currency_symbol, get_decimal_symbol, get_group_symbol

from app.queries.viewers.masking import MASKED
from app.results.periods import Period
from app.rules.calendar import Span, Zone
from app.rules.cash import Cash
from app.rules.instants import FOREVER, MILLISECOND
from app.rules.numbers import PLACES, Amount
from app.rules.score_format import ScoreFormat, Style
from app.web.base.wording import MINUS, decimals, zone_name
from app.web.board.languages import gettext, language, pgettext

NO_BREAK = "\N{NO-BREAK SPACE}"
ISOLATED = "\N{FIRST STRONG ISOLATE}{}\N{POP DIRECTIONAL ISOLATE}"
_ENGLISH = Locale("en")


def figure(number: Amount | int, places: int = 0) -> str:
    """Every digit. Zeros make it up to `places` decimals."""
    if type(number) is int and 0 <= number < 1_000 and not places:  # As most ranks are, in every locale.
        return str(number)
    return _written(language().locale.decimal_formats[None], Decimal(str(number)), places)


def read_figure(typed: str) -> str:
    """A number as the reader writes it, with a point and no groups: `1.042,5` is `1042.5` in German.

    It stays text, so that no leading zero is lost. Whoever takes it checks that it is a number.
    """
    locale = language().locale
    mark, group = get_decimal_symbol(locale), get_group_symbol(locale)
    whole, has_mark, fraction = typed.strip().replace("\N{ARABIC DECIMAL SEPARATOR}", mark).partition(mark)
    spaced = re.sub(r"\s", " ", whole.replace(group, " "))
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}( \d{2,3})* \d{3}", spaced):
        whole = spaced.replace(" ", "")
    return f"{whole}.{fraction}" if has_mark else whole


def as_typed(number: str) -> str:
    """For an input, so that `read_figure` gives the same number again."""
    return number.replace(".", get_decimal_symbol(language().locale))


def scored(score: Amount | None, form: ScoreFormat, places: int = 0) -> str:
    """A score in its board's format. `places` applies where that sets none. None is a masked one."""
    if score is None:
        return MASKED
    locale, number, unit = language().locale, form.rounded(score), form.unit or ""
    places = places if form.decimals is None else 0
    if form.style is Style.CURRENCY and unit and not unit.isalpha():
        return _written(locale.currency_formats["standard"], number, places, unit)
    if form.style is Style.DURATION:
        time = ScoreFormat(form.style, form.decimals or places or form.decimals).written(score)
        digits = time.replace(".", get_decimal_symbol(locale))
    elif form.style is Style.PERCENT:
        digits = _written(locale.percent_formats[None], number, places)
    else:
        digits = _written(locale.decimal_formats[None], number, places)
    return f"{digits}{NO_BREAK}{unit}" if unit else digits


def exactly(number: Amount, form: ScoreFormat) -> str:
    """As a score, but with every decimal: rounding must not hide that a bound is missed."""
    is_rounded = form.rounded(number) != Decimal(str(number))
    return scored(number, ScoreFormat(form.style, decimals([number]), form.unit) if is_rounded else form)


def gap(difference: Amount, form: ScoreFormat) -> str:
    """Rounded up, so that closing it is always enough."""
    step = 10 ** (PLACES - len(f"{form.rounded(difference):f}".partition(".")[2]))
    return scored(Amount(-(-difference // step) * step), form)


def money(cash: Cash) -> str:
    if cash.is_own:
        return f"{figure(cash.amount)}\N{NO-BREAK SPACE}{cash.currency}"
    locale = language().locale
    symbol = get_currency_symbol(cash.currency, locale)
    return scored(cash.amount, ScoreFormat(Style.CURRENCY, cash.decimals, symbol))


def ordinal(rank: int) -> str:
    forms = {
        "one": pgettext("ordinal of the class one", "%(rank)sst"),
        "two": pgettext("ordinal of the class two", "%(rank)snd"),
        "few": pgettext("ordinal of the class few", "%(rank)srd"),
    }
    other = pgettext("any other ordinal", "%(rank)sth")
    return forms.get(language().locale.ordinal_form(rank), other) % {"rank": figure(rank)}


def day(instant: datetime, zone: Zone) -> str:
    return format_date(zone.wall_clock(instant).date(), locale=language().locale)


def moment(instant: datetime, zone: Zone) -> str:
    locale, local = language().locale, zone.wall_clock(instant)
    time = f"{format_time(local.time(), 'short', locale=locale)} {zone_name(local)}"
    return str(get_datetime_format(locale=locale)).replace("'", "").format(time, day(instant, zone))


def days(span: Span | Period, zone: Zone) -> str:
    """From the first day to the last, saying the month and the year once where it can."""
    if span.end == FOREVER:
        return gettext("Since %(day)s") % {"day": day(span.start, zone)}
    first, last = (zone.wall_clock(each).date() for each in (span.start, span.end - MILLISECOND))
    return _interval(first, last, language().locale)


@lru_cache(maxsize=1_000)
def _interval(first: date, last: date, locale: Locale) -> str:
    return format_interval(first, last, "yMMMd", locale=locale)


def _written(pattern: Any, number: Decimal, places: int, currency: str | None = None) -> str:
    """By one of the locale's patterns, but with the number's own decimals. A percentage is one already."""
    pattern = _with_decimals(pattern, max(places, len(f"{number:f}".partition(".")[2])))
    locale = language().locale
    # With English symbols at first: Babel takes the Swiss 1'234'567 for quoted text, and drops the marks.
    with localcontext(prec=60):  # Babel would round to 28 digits.
        text: str = pattern.apply(number, _ENGLISH, currency and "\0", currency_digits=False)
    text = text.translate(_symbols(locale))
    if currency and locale.text_direction == "rtl":
        currency = ISOLATED.format(currency)  # Or US$ would read $US.
    return text.replace("-", MINUS).replace("\0", currency or "")


@lru_cache(maxsize=1_000)
def _with_decimals(pattern: Any, places: int) -> Any:
    pattern = copy(pattern)
    pattern.frac_prec, pattern.scale = (places, places), 0
    return pattern


@lru_cache(maxsize=1_000)
def _symbols(locale: Locale) -> dict[int, str]:
    return {ord(","): get_group_symbol(locale), ord("."): get_decimal_symbol(locale)}


FILTERS = (figure, as_typed, scored, exactly, gap, ordinal, day, moment, days)
