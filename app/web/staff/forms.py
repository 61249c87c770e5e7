"""A form as it was filled in, and what is wrong with it.

One that edits a record carries what it first showed. Its view applies only what has `changed` from that,
so whatever someone else has changed meanwhile stays. What both have changed is a conflict.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from flask import request
from marshmallow import ValidationError, fields
from werkzeug.datastructures import MultiDict

from app.errors import ConflictError, InvalidError
from app.http.fields import Choice, Items, Number, Text, Whole
from app.http.parsing import MalformedError, load_field
from app.rules.instants import YEARS
from app.web.staff.wording import worded

T = TypeVar("T")

REASON = Text(1, 1_000, multiline=True)
FIGURE = r"[0-9]{1,30}(?:\.[0-9]{1,30})?"


class Form:
    def __init__(self, values: MultiDict[str, str] | None = None) -> None:
        self.values: MultiDict[str, str] = values or MultiDict()
        self.shown: MultiDict[str, str] = MultiDict()
        """What its inputs held before anyone typed."""
        self.errors: dict[str, str] = {}
        self.problem: str | None = None
        """What is wrong with the form as a whole."""
        self.conflicts: dict[str, Sequence[str]] = {}
        """The inputs that someone else has changed too, by what they are called together."""
        self._stored: MultiDict[str, str] = MultiDict()

    def compare_with(self, stored: Iterable[tuple[str, str]]) -> None:
        """A form for something new carries nothing, and is compared with what it starts from."""
        self._stored, shown = MultiDict(list(stored)), self.text("shown")
        self.shown = MultiDict(parse_qsl(shown, keep_blank_values=True)) if shown else self._stored

    def text(self, name: str) -> str:
        return tidy(self.values.get(name, ""))

    def lines(self, name: str) -> list[str]:
        return lines_of(self.text(name))

    def ticked(self, name: str) -> list[str]:
        return self.values.getlist(name)

    def changed(self, *names: str) -> bool:
        return any(_answer(self.values, name) != _answer(self.shown, name) for name in names)

    def read(self, name: str, kind: fields.Field[T]) -> T | None:
        """None if it is empty, or wrong; the error is then kept for the page."""
        return self.checked(name, kind, self.text(name))

    def require(self, name: str, kind: fields.Field[T]) -> T | None:
        if not self.text(name):
            self.errors[name] = "This is required."
        return self.read(name, kind)

    def read_all(self, name: str, kind: fields.Field[T]) -> list[T]:
        values = (self.checked(name, kind, text) for text in dict.fromkeys(self.ticked(name)))
        return [value for value in values if value is not None]

    def read_lines(self, name: str, kind: fields.Field[T], most: int) -> list[T]:
        if len(lines := self.lines(name)) > most:
            self.errors[name] = f"This takes at most {most:,} lines."
        values = (self.checked(name, kind, line, f"“{line[:60]}”") for line in lines[:most])
        return [value for value in values if value is not None]

    def read_list(self, name: str, kind: Items) -> list[Any]:
        """Choices are ticked, and anything else is typed one to a line."""
        if isinstance(kind.inner, Choice):
            return self.read_all(name, kind.inner)
        return self.read_lines(name, kind.inner, kind.most)

    def checked(self, name: str, kind: fields.Field[T], text: str, subject: str = "This") -> T | None:
        with self._noting(name, subject):
            return kind.deserialize(_as_json(kind, text)) if text else None
        return None

    def loaded(self, name: str, kind: fields.Field[T], value: object, subject: str = "This") -> T | None:
        """Check JSON that was put together from inputs."""
        with self._noting(name, subject):
            return kind.deserialize(value)
        return None

    @contextmanager
    def _noting(self, name: str, subject: str) -> Iterator[None]:
        try:
            yield
        except ValidationError as error:
            self.errors.setdefault(name, f"{subject} {MalformedError(error).problems[0][1]}")

    def insist(self) -> None:
        if self.errors:
            raise InvalidError("Nothing was saved. Fix what is marked below.")
        self._refuse_conflicts()

    def _refuse_conflicts(self) -> None:
        """A conflict is refused once. The form then counts as having shown the other's version."""
        names = {name for each in self.conflicts.values() for name in each}
        if single := [name for name in {*self.shown, *self._stored} - names if self._is_contested(name)]:
            self.conflicts["what is marked below"] = single
            self.errors |= dict.fromkeys(single, "Someone else has changed this too.")
            names.update(single)
        if not names:
            return
        kept = [each for each in self.shown.items(multi=True) if each[0] not in names]
        theirs = [each for each in self._stored.items(multi=True) if each[0] in names]
        self.values = self.values.copy()
        self.values["shown"] = urlencode(kept + theirs)
        raise ConflictError(
            f"Someone else has changed {' and '.join(self.conflicts)} since you opened this form, "
            "so nothing was saved. What you typed is still here. Save again to put yours in place of theirs."
        )

    def _is_contested(self, name: str) -> bool:
        typed, shown, stored = (_answer(each, name) for each in (self.values, self.shown, self._stored))
        return typed != shown and stored not in (shown, typed)

    @contextmanager
    def noting_refusal(self) -> Iterator[None]:
        """A refusal ends the block, and the view goes on to show the form again with it."""
        try:
            yield
        except (InvalidError, ConflictError) as error:
            self.problem = worded(error)


def showing(stored: Sequence[tuple[str, str]]) -> MultiDict[str, str]:
    """The values of a form that edits a record. Its template sends them back with `input.shown`."""
    return MultiDict([*stored, ("shown", urlencode(stored))])


def tidy(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return re.sub(r"\r\n?", "\n", text).strip()


def _answer(values: MultiDict[str, str], name: str) -> set[str]:
    return set(map(tidy, values.getlist(name))) - {""}


def _as_json(kind: fields.Field[Any], text: str) -> object:
    """What a program would send for what was typed, so that the API's own fields can check it."""
    if type(kind) in (Whole, Number) and re.fullmatch(f"-?{FIGURE}", text):
        return Decimal(text)
    if type(kind) is Number:
        raise ValidationError("must be a plain number, such as 1500 or -2.5.")
    return text


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def posted_reason() -> str:
    if not (reason := Form(request.form).text("reason")):
        raise InvalidError("Give a reason. It is kept in the audit log.")
    return load_field("The reason", REASON, reason)


class Figure(Number):
    """A comma is refused, since it sets off thousands for some people and decimals for others."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if not re.fullmatch(FIGURE, value):
            raise ValidationError("must be a plain number of 0 or more, such as 1500 or 2.5.")
        return super()._deserialize(Decimal(value))


class Day(fields.Field[date]):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> date:
        try:
            if (day := date.fromisoformat(value)).year in YEARS:
                return day
        except ValueError:
            pass
        raise ValidationError(f"must be a real date in the years {YEARS[0]} to {YEARS[-1]}.")


class TimeOfDay(fields.Field[time]):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> time:
        if not re.fullmatch(r"([01][0-9]|2[0-3]):[0-5][0-9]", value):
            raise ValidationError("must be hours and minutes, such as 09:30.")
        return time.fromisoformat(value)
