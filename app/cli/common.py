"""Options and output that the commands share."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import click
from marshmallow import ValidationError, fields

from app.communities.community import find_community
from app.communities.state import current_state
from app.journal.audit import Actor
from app.maintenance.startup import open_database
from app.rules.exact_json import to_json
from app.rules.instants import iso

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value and nothing else.")
community_option = click.option("--community", required=True, metavar="ID", help="The community's id.")


class Checked(click.ParamType[Any]):
    """A value that is checked as the API would check it."""

    def __init__(self, name: str, field: fields.Field[Any]) -> None:
        self.name, self._field = name, field

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._field.deserialize(value)
        except ValidationError as error:
            self.fail(f"it {' '.join(map(str, error.messages))}", param, ctx)


def use_database() -> None:
    """Open the database until the command ends."""
    click.get_current_context().with_resource(open_database())


def operator_of(community: str) -> Actor:
    use_database()
    identifier = find_community(community).id
    current_state(identifier)  # On shards, what follows then sees every acknowledged write.
    return Actor.operator(identifier)


def report(values: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        click.echo(to_json(_plain(values)))
    else:
        width = max(map(len, values))
        click.echo("\n".join(f"{name:{width}}  {_text(value)}" for name, value in _plain(values).items()))


def report_rows(rows: Sequence[Mapping[str, object]], as_json: bool) -> None:
    if as_json:
        click.echo(to_json([_plain(row) for row in rows]))
    elif not rows:
        click.echo("There are none.")
    else:
        lines = [list(rows[0]), *([_text(value) for value in _plain(row).values()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _plain(values: Mapping[str, object]) -> dict[str, object]:
    return {name: iso(value) if isinstance(value, datetime) else value for name, value in values.items()}


def _text(value: object) -> str:
    return ",".join(value) if isinstance(value, tuple) else "-" if value in (None, "") else str(value)
