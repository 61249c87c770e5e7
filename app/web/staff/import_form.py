"""The form in which staff match a file's columns, and what it calls each part of a mapping."""

from collections.abc import Iterator
from typing import Any

from werkzeug.datastructures import MultiDict

from app.errors import Field
from app.http.fields import Choice, Text
from app.importing.header import Header
from app.importing.mapping import ACTIONS, COLUMNS, LONGEST_OPTION, ONLY_FOR, FileMapping, Kind
from app.importing.numbers import DecimalMark
from app.importing.times import DateOrder, RepeatedHour
from app.web.staff.forms import Form

LABELS = {
    "kind": "The rows are",
    "sheet": "Sheet",
    "section": "Section",
    "encoding": "Encoding",
    "columns": "Columns",
    "values": "Values",
    "where": "Which rows count",
    "skip_empty": "Skip incomplete rows",
    "user": "One member for all rows",
    "occurred_at": "One time for all rows",
    "metric": "One metric for all rows",
    "action": "What a value does",
    "decimal": "Decimal mark",
    "date_order": "Date order",
    "time_zone": "Time zone",
    "repeated_hour": "Repeated hour",
    "replace": "Replace changed rows",
    "create_users": "Create members",
    "create_fields": "Create fields",
    "leaderboard": "Campaign",
    "accept_terms": "All accepted the terms",
}
COLUMN_LABELS = (
    {
        "user": "Member",
        "occurredAt": "Time",
        "id": "Event id",
        "externalId": "External id",
        "displayName": "Display name",
        "group": "Division",
        "acceptTerms": "Accepted the terms",
    }
    | {name: name.capitalize() for name in ("metric", "value", "action", "team")}
    | {name: name.capitalize() for name in COLUMNS[Kind.MEMBERS] if name.islower()}
)
_TEXT = Text(1, LONGEST_OPTION)
_TITLE = Text(1, LONGEST_OPTION, multiline=True)
_INPUTS: dict[str, Any] = {
    **dict.fromkeys(
        ("sheet", "section", "encoding", "user", "occurred_at", "metric", "time_zone", "leaderboard"), _TEXT
    ),
    "action": Choice(ACTIONS),
    "decimal": Choice(DecimalMark),
    "date_order": Choice(DateOrder),
    "repeated_hour": Choice(RepeatedHour),
}
_SWITCHES = ("skip_empty", "replace", "create_users", "create_fields", "accept_terms")


def option_name(option: Field) -> str:
    """`“Decimal mark” (point)`, or `“Event id” (None)`."""
    name, *value = map(str, option)
    if name == "columns" and value:
        return f"“{COLUMN_LABELS[value[0]]}”" + " (None)" * (value[1:] == [""])
    return f"“{LABELS[name]}”" + "".join(f" ({each})" for each in value)


def read_layout(form: Form) -> FileMapping:
    """Only what decides which table is shown."""
    texts: dict[str, Any] = {name: form.read(name, _TEXT) for name in ("sheet", "section", "encoding")}
    return FileMapping(kind=form.read("kind", Choice(Kind)) or Kind.EVENTS, **texts)


def read_mapping(form: Form) -> FileMapping:
    kind = read_layout(form).kind
    given: dict[str, Any] = {name: form.read(name, field) for name, field in _INPUTS.items()}
    given |= {name: bool(form.text(name)) for name in _SWITCHES}
    given |= {"values": _values(form), "where": tuple(_conditions(form))}
    columns = {name: form.read(f"column_{name}", _TITLE) or "" for name in COLUMNS[kind]}
    if columns.get("occurredAt") and (clock := form.read("time_of_day", _TITLE)):
        columns["occurredAt"] += f"+{clock}"
    if columns.get("id") and columns["id"] == columns["user"]:
        columns["id"] = ""
    applying = {name: value for name, value in given.items() if kind in ONLY_FOR.get(name, Kind)}
    return FileMapping(kind=kind, columns=columns, **applying)


def filled(mapping: FileMapping, header: Header) -> Form:
    """A column that the mapping does not name is looked for under its usual title."""

    def names(titles: str) -> list[str]:
        return [header.names[found[0]] for title in header.parts(titles) if (found := header.find(title))]

    values = MultiDict({name: str(getattr(mapping, name) or "") for name in ("kind", *_INPUTS, *_SWITCHES)})
    for column in COLUMNS[mapping.kind]:
        is_replaced = mapping.user if column == "user" else mapping.values and column in ("metric", "value")
        found = [] if is_replaced else names(mapping.columns.get(column, column))
        values.update(zip((f"column_{column}", "time_of_day"), found, strict=False))
    for metric, titles in mapping.values:
        for name in names(titles) or [""]:
            values.update({"value_metric": metric, "value_column": name})
    for each in mapping.conditions:
        column = next(iter(names(each.title)), "")
        values.update({"where_column": column, "where_test": each.test, "where_texts": each.written})
    return Form(values)


def rows_of(form: Form, *names: str) -> list[tuple[str, ...]]:
    """The filled rows of a list of inputs."""
    return list(zip(*map(form.ticked, names), strict=False))


def _values(form: Form) -> tuple[tuple[str, str], ...]:
    """Columns that are given the same metric are added up."""
    sums: dict[str, list[str]] = {}
    for metric, column in rows_of(form, "value_metric", "value_column"):
        if metric.strip() and column:
            title = form.checked("values", _TITLE, column) or ""
            sums.setdefault(form.checked("values", _TEXT, metric.strip()) or "", []).append(title)
        elif metric.strip() or column:
            form.errors["values"] = "Each value needs both a column and a metric."
    return tuple((metric, "+".join(columns)) for metric, columns in sums.items())


def _conditions(form: Form) -> Iterator[str]:
    for column, test, texts in rows_of(form, "where_column", "where_test", "where_texts"):
        if column:
            yield form.checked("where", _TEXT, f"{column}{test}{texts.strip()}") or ""
        elif texts.strip():
            form.errors["where"] = "Choose the column that each condition is about."
