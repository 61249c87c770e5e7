"""From a struct's settings to the inputs that show them, and back."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import time
from typing import Any, Generic, Self, TypeVar

from marshmallow import fields
from msgspec import NODEFAULT, Struct, structs

from app.http.campaign_settings.objects import SettingsSchema
from app.http.fields import Choice, Flag, FreeForm, Instant, Items, Object
from app.web.staff.forms import Form

S = TypeVar("S", bound=Struct)
Kinds = Mapping[str, fields.Field[Any]]
Values = Iterable[tuple[str, str]]

_SHORT_NAMES = {"score_format": "format", "voucher_pool": "pool"}


class Inputs(Generic[S]):
    """An input for each text, number, choice, switch and list of texts or choices, in nested objects too.

    It is named by its path, as `entry_max_entrants` is. An empty one stands for the struct's default,
    and is refused if there is none.
    """

    def __init__(self, struct: type[S], kinds: Kinds, *path: str) -> None:
        self._struct, self._path = struct, path
        self.defaults = {each.name: each.default for each in structs.fields(struct)}
        self._kinds = {name: kind for name, kind in kinds.items() if _is_plain(kind)}
        self._objects: dict[str, Inputs[Any]] = {
            name: Inputs.of(kind.schema, *path, name)
            for name, kind in kinds.items()
            if isinstance(kind, Object) and isinstance(kind.schema, SettingsSchema)
        }
        self.names: list[str] = [input_name(*path, name) for name in self._kinds]
        self.names += [name for inputs in self._objects.values() for name in inputs.names]

    @classmethod
    def of(cls, schema: SettingsSchema, *path: str, without: Collection[str] = ()) -> Self:
        kinds = {name: kind for name, kind in schema.fields.items() if name not in without}
        return cls(schema.struct, kinds, *path)

    def values(self, holder: S) -> Values:
        for name, kind in self._kinds.items():
            if (value := getattr(holder, name)) != self.defaults[name]:
                if isinstance(kind, Items):
                    value = list(value) if isinstance(kind.inner, Choice) else "\n".join(value)
                yield from written({input_name(*self._path, name): value})
        for name, inputs in self._objects.items():
            if (part := getattr(holder, name)) is not None:
                yield from inputs.values(part)

    def edited(self, form: Form, old: S) -> S:
        """With the inputs that have changed, apart from those that are wrong."""
        return structs.replace(old, **self._changes(form, old))

    def read(self, form: Form) -> S | None:
        """From every input. None if one is wrong."""
        settings = self._changes(form, None)
        return None if form.errors.keys() & self.names else self._struct(**settings)

    def _changes(self, form: Form, old: S | None) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        for name, kind in self._kinds.items():
            key, default = input_name(*self._path, name), self.defaults[name]
            if default is NODEFAULT and not isinstance(kind, Flag) and not form.text(key):
                form.errors[key] = "This is required."
            elif old is None or form.changed(key):
                value = _value(form, key, kind, default)
                if key not in form.errors:
                    changes[name] = value
        for name, inputs in self._objects.items():
            if old is None or form.changed(*inputs.names):
                changes[name] = inputs._nested(form, getattr(old, name, None))
        return changes

    def _nested(self, form: Form, old: S | None) -> S | None:
        """Emptying its inputs removes an object, if it cannot do without them."""
        if any(map(form.text, self.names)):
            return self.read(form) if old is None else self.edited(form, old)
        return None if old is None or NODEFAULT in self.defaults.values() else self.edited(form, old)


def input_name(*path: str) -> str:
    return "_".join(_SHORT_NAMES.get(step, step) for step in path)


def written(settings: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """As a browser would send them."""
    for name, setting in settings.items():
        for value in setting if isinstance(setting, list) else [setting]:
            if value is not None and value is not False:
                text = "on" if value is True else f"{value:%H:%M}" if isinstance(value, time) else str(value)
                yield prefix + name, text


def _is_plain(kind: fields.Field[Any]) -> bool:
    return not isinstance(kind.inner if isinstance(kind, Items) else kind, Object | FreeForm | Instant)


def _value(form: Form, name: str, kind: fields.Field[Any], default: object) -> object:
    if isinstance(kind, Flag):
        return bool(form.text(name))
    if isinstance(kind, Items):
        return tuple(form.read_list(name, kind)) or default
    return form.read(name, kind) if form.text(name) else default
