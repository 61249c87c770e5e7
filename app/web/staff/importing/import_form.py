"""The form in which staff match a file's columns, and what it calls each part of a mapping."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import structs
from werkzeug.datastructures import MultiDict

from app.errors import Field
from app.http.fields import Choice, Text
from app.importing.mapping import ACTIONS, COLUMNS, LONGEST_OPTION, ONLY_FOR, FileMapping, Kind
from app.importing.problems import Problem
from app.importing.tables.header import Header
from app.importing.tables.preview import Preview
from app.importing.values.numbers import DecimalMark
from app.importing.values.times import DateOrder, RepeatedHour, is_date
from app.web.staff.forms import Form

LABELS = {
    "kind": "The rows are",
    "sheet": "Sheet",
    "section": "Section",
    "encoding": "Encoding",
    "columns": "Columns",
    "values": "Values",
    "fields": "Fields of events",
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
    "date_columns": "A column for each day",
    "replace": "Replace changed rows",
    "add": "Add changed rows",
    "move": "Correct times and members",
    "display_names": "Match display names",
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
_SWITCHES = (
    *("date_columns", "skip_empty", "replace", "add", "move", "display_names"),
    *("create_users", "create_fields", "accept_terms"),
)
_NAMES = ("user", "username", "name", "member", "player", "participant", "email")
_OBVIOUS = {"user": _NAMES, "username": _NAMES[:-1], "group": ("group", "division")}
ANSWERS = {
    **{name: LABELS[name] for name in _SWITCHES},
    "columns=id=": "The file has no event ids",
    "columns=action=": "The file has no actions",
    **{f"decimal={each}": f"Decimal {each}" for each in DecimalMark},
    **{f"date_order={each}": f"Date order {each}" for each in DateOrder},
    **{f"repeated_hour={each}": f"The {each} of those hours" for each in RepeatedHour},
}
"""The options that a problem may propose and one button can set."""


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
    given |= {"values": _values(form), "fields": tuple(_fields(form)), "where": tuple(_conditions(form))}
    columns = {name: form.read(f"column_{name}", _TITLE) or "" for name in COLUMNS[kind]}
    if columns.get("occurredAt") and (clock := form.read("time_of_day", _TITLE)):
        columns["occurredAt"] += f"+{clock}"
    if columns.get("id") and columns["id"] == columns["user"]:
        columns["id"] = ""
    applying = {name: value for name, value in given.items() if kind in ONLY_FOR.get(name, Kind)}
    return FileMapping(kind=kind, columns=columns, **applying)


def answers_to(problems: Iterable[Problem]) -> dict[str, str]:
    proposed = {
        "=".join((*option[:-1], choice))
        for problem in problems
        for option in problem.options.values()
        for choice in option[-1].split(" or ")
    }
    return {key: label for key, label in ANSWERS.items() if key in proposed}


def answered(mapping: FileMapping, answer: str) -> FileMapping:
    name, _, value = answer.partition("=")
    if name == "columns":
        return structs.replace(mapping, columns=mapping.columns | {value.removesuffix("="): ""})
    changes = {name: _INPUTS[name].deserialize(value) if value else True}
    implied = {
        "replace": {"add": False},
        "move": {"replace": True, "add": False},
        "add": {"replace": False, "move": False},
    }
    return structs.replace(mapping, **changes, **implied.get(name, {}))


def carried_over(posted: Form, fresh: Form, header: Header) -> Form:
    """What has been chosen stays when another table is shown, if that has the column."""
    values = posted.values.copy()
    # The page lists what it had preselected, so a choice of None can be told from no choice.
    cleared = [name for name in posted.ticked("matched") if not posted.text(name)]
    values.setlist("matched", cleared)
    for name in (*(f"column_{each}" for each in COLUMN_LABELS), "time_of_day"):
        has_stand_in = posted.text({"column_user": "user", "column_occurredAt": "occurred_at"}.get(name, ""))
        if not (name in cleared or has_stand_in):
            found = header.find(posted.text(name))
            values[name] = header.names[found[0]] if found else fresh.text(name)
    if "date_columns" not in cleared:
        is_ticked = header.days and (posted.text("date_columns") or fresh.text("date_columns"))
        values["date_columns"] = "on" if is_ticked else ""
    return Form(values)


def filled(mapping: FileMapping, shown: Preview) -> Form:
    """A column that the mapping does not name is preselected where it is obvious."""
    header = shown.header

    def names(titles: str) -> list[str]:
        return [header.names[found[0]] for title in header.parts(titles) if (found := header.find(title))]

    def obvious(column: str) -> list[str]:
        by_title = next(filter(None, map(names, _OBVIOUS.get(column, [column]))), [])
        return by_title or (_only_dates(shown) if column == "occurredAt" else [])

    is_unsaid = not (mapping.values or mapping.occurred_at or mapping.columns or obvious("occurredAt"))
    if mapping.kind is Kind.EVENTS and header.days and is_unsaid:
        mapping = structs.replace(mapping, date_columns=True)
    stand_ins = {
        "user": mapping.user,
        "metric": mapping.values,
        "value": mapping.values or mapping.date_columns,
        "occurredAt": mapping.date_columns,
        "id": mapping.date_columns,
    }
    values = MultiDict({name: str(getattr(mapping, name) or "") for name in ("kind", *_INPUTS, *_SWITCHES)})
    for column in (each for each in COLUMNS[mapping.kind] if not stand_ins.get(each)):
        if column in mapping.columns:
            found = names(mapping.columns[column])
        else:
            found = names(column) if mapping.occurred_at and column == "occurredAt" else obvious(column)
        values.update(zip((f"column_{column}", "time_of_day"), found, strict=False))
    for metric, titles in mapping.values:
        for name in names(titles) or [""]:
            values.update({"value_metric": metric, "value_column": name})
    for name, title in mapping.fields:
        values.update({"field_name": name, "field_column": next(iter(names(title)), "")})
    for each in mapping.conditions:
        column = next(iter(names(each.title)), "")
        values.update({"where_column": column, "where_test": each.test, "where_texts": each.written})
    return Form(values)


def _only_dates(shown: Preview) -> list[str]:
    """The title of the column whose first rows hold dates, if just one does."""
    dated = [
        name
        for at, name in enumerate(shown.header.names)
        if name and any(at < len(cells) and is_date(cells[at]) for _, cells in shown.rows)
    ]
    return dated if len(dated) == 1 else []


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


def _fields(form: Form) -> Iterator[tuple[str, str]]:
    for name, column in rows_of(form, "field_name", "field_column"):
        if name.strip() and column:
            yield (
                form.checked("fields", _TEXT, name.strip()) or "",
                form.checked("fields", _TITLE, column) or "",
            )
        elif name.strip() or column:
            form.errors["fields"] = "Each field needs both a column and a name."


def _conditions(form: Form) -> Iterator[str]:
    for column, test, texts in rows_of(form, "where_column", "where_test", "where_texts"):
        if column:
            yield form.checked("where", _TEXT, f"{column}{test}{texts.strip()}") or ""
        elif texts.strip():
            form.errors["where"] = "Choose the column that each condition is about."
