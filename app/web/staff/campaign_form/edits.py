"""A form that carries what it first showed, and applies only what has been changed from that.

So saving keeps every setting that the form does not show, and whatever someone else has changed meanwhile.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import time
from typing import Any
from urllib.parse import parse_qsl, urlencode

from bson import ObjectId
from marshmallow import fields
from werkzeug.datastructures import MultiDict

from app.communities.fields import UserField
from app.errors import ConflictError
from app.web.staff.forms import Form, tidy

Kinds = Mapping[str, fields.Field[Any]]
Values = Iterable[tuple[str, str]]


class Edit(Form):
    def __init__(
        self, community: ObjectId, values: MultiDict[str, str], suggested: Mapping[str, str]
    ) -> None:
        """`suggested` metrics, by key, can be chosen although the community does not have them yet."""
        super().__init__(values.copy())
        self.community = community
        self.user_fields = {field.key: field for field in UserField.each("name", community=community)}
        self.suggested = {key: name for key, name in suggested.items() if key not in self.user_fields}
        self.conflicts: dict[tuple[str, ...], str] = {}
        """What the lists are called that someone else has changed too, by the prefixes of their inputs."""
        self._shown = self._stored = Form()

    def compare_with(self, stored: Values) -> None:
        """A form for something new carries nothing, and is compared with what it starts from."""
        self._stored, shown = Form(MultiDict(stored)), self.text("shown")
        self._shown = Form(MultiDict(parse_qsl(shown, keep_blank_values=True))) if shown else self._stored

    def changed(self, *names: str) -> list[str]:
        return [name for name in names if _answer(self, name) != _answer(self._shown, name)]

    def optional(self, kinds: Kinds, prefix: str = "") -> dict[str, Any]:
        """The settings that have changed. Each has an input of its own name, after the `prefix`."""
        return {
            name: self.read(prefix + name, kind)
            for name, kind in kinds.items()
            if self.changed(prefix + name)
        }

    def required(self, kinds: Kinds, prefix: str = "") -> dict[str, Any]:
        asked = (name for name in kinds if self.changed(prefix + name) or not self.text(prefix + name))
        read = {name: self.require(prefix + name, kinds[name]) for name in asked}
        return {name: value for name, value in read.items() if value is not None}

    def switches(self, *names: str) -> dict[str, Any]:
        return {name: bool(self.text(name)) for name in self.changed(*names)}

    def has_changed_rows(
        self, prefix: str | tuple[str, ...], subject: str, rows_in: Callable[[Form], Sequence[object]]
    ) -> bool:
        """A list is saved whole, so two people's changes to it conflict."""
        if rows_in(self) == rows_in(self._shown):
            return False
        if rows_in(self._stored) not in (rows_in(self._shown), rows_in(self)):
            self.conflicts[(prefix,) if isinstance(prefix, str) else prefix] = subject
        return True

    def insist(self) -> None:
        """A conflict is refused once. The form then counts as having shown the other's version."""
        super().insist()
        if not self.conflicts:
            return
        prefixes = sum(self.conflicts, ())
        kept = [each for each in self._shown.values.items(multi=True) if not each[0].startswith(prefixes)]
        theirs = [each for each in self._stored.values.items(multi=True) if each[0].startswith(prefixes)]
        self.values["shown"] = urlencode(kept + theirs)
        raise ConflictError(
            f"Someone else has changed {' and '.join(self.conflicts.values())} since you opened this form, "
            "so nothing was saved. What you typed is still here. Save again to put yours in place of theirs."
        )


def written(settings: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """As a browser would send them."""
    for name, setting in settings.items():
        for value in setting if isinstance(setting, list) else [setting]:
            if value is not None and value is not False:
                text = "on" if value is True else f"{value:%H:%M}" if isinstance(value, time) else str(value)
                yield prefix + name, text


def settings_of(holder: object, *names: str) -> dict[str, object]:
    return {name: getattr(holder, name) for name in names}


def _answer(form: Form, name: str) -> set[str]:
    return set(map(tidy, form.ticked(name))) - {""}
