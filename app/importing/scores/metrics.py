"""The metrics that a file names, and the user fields that have to be made for them."""

import re
from collections.abc import Iterable

from app.actions.communities.setup import create_field
from app.boards.catalog import catalog
from app.communities.fields import UserField, user_fields
from app.errors import InvalidError
from app.importing.mapping import FileMapping
from app.importing.problems import Option
from app.importing.tables.cells import identifier
from app.journal.audit import Actor
from app.rules.metrics import BUILT_IN, METRIC
from app.rules.names import search_key


class Metrics:
    def __init__(self, actor: Actor, mapping: FileMapping, new_type: str) -> None:
        self._actor = actor
        self.fields = dict(user_fields(actor.community, catalog(actor.community).version))
        self._spellings = _spellings(self.fields.values())
        named = [metric for metric, _ in mapping.values]
        if mapping.metric and mapping.create_fields:
            named.append(mapping.metric)
        keys = list(map(self.key, named))
        if len(set(map(search_key, keys))) < len(keys):
            raise InvalidError("{option} names a metric twice. Write a sum as A+B.", option=Option("values"))
        self.new = [key for key in keys if key not in self._spellings]
        for key in self.new:
            _check_new(key, mapping)
            self.fields[key] = UserField(key=key, name=key, type=new_type)
        self._spellings = _spellings(self.fields.values())

    def key(self, text: str) -> str:
        return self._spellings.get(text) or self._spellings.get(search_key(text)) or identifier(text)

    def create(self) -> None:
        for field in (self.fields[key] for key in self.new):
            create_field(self._actor, field.key, field.name, field.type)


def _spellings(fields: Iterable[UserField]) -> dict[str, str]:
    """Each metric under its key and, where that can mean no other, under its key or name in any case."""
    names = {key: key for key in BUILT_IN} | {each.key: each.name for each in fields}
    meanings: dict[str, set[str]] = {}
    for key, name in names.items():
        for text in (key, name):
            meanings.setdefault(search_key(text), set()).add(key)
    return {text: keys.pop() for text, keys in meanings.items() if len(keys) == 1} | {
        key: key for key in names
    }


def _check_new(key: str, mapping: FileMapping) -> None:
    if not mapping.create_fields:
        raise InvalidError(
            "metric {key} is not {built_in} or the key of a user field. {option} would make one.",
            "UNKNOWN_METRIC",
            key=key,
            built_in=", ".join(BUILT_IN),
            option=Option("create_fields"),
        )
    if len(key) > 100 or not re.fullmatch(METRIC[0], key):
        raise InvalidError(f"The key of the new field {key!r} {METRIC[1]}")
