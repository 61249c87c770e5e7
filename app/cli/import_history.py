"""`laurel imports`: those that have been made, and the saved mappings."""

import click

from app.cli.common import Checked, community_option, json_option, operator_of, report, report_rows
from app.cli.progress import ProgressLine
from app.http.fields import Text
from app.importing.scores.voiding import request_void, void_some
from app.importing.stored.records import find_import, list_imports
from app.importing.stored.saved import list_mappings
from app.queries.oversight.outdated import outdated_warnings

LISTED = 50


@click.group()
def imports() -> None:
    """List and void imports, and list saved mappings."""


@imports.command("list")
@community_option
@json_option
def list_latest(community: str, as_json: bool) -> None:
    """List the latest imports, newest first."""
    records, _ = list_imports(operator_of(community).community, 0, LISTED)
    rows = [
        {
            "id": each.id,
            "createdAt": each.created_at,
            "state": each.state,
            "recorded": each.report.recorded if each.report and each.has_written else 0,
            "by": each.actor_name,
            "name": each.name,
        }
        for each in records
    ]
    report_rows(rows, as_json)


@imports.command()
@click.argument("reference", metavar="ID")
@community_option
@click.option("--reason", required=True, type=Checked("text", Text(1, 1_000)), help="For the audit log.")
@json_option
def void(reference: str, community: str, reason: str, as_json: bool) -> None:
    """Void every event of an import, and bring back those that it replaced."""
    actor = operator_of(community)
    request_void(actor, record := find_import(actor.community, reference), reason)
    with ProgressLine() as progress:
        while void_some(record):
            assert record.stage is not None
            progress(record.stage.name, record.stage.done, record.stage.total)
    assert record.voiding is not None
    report({"id": record.id, "voided": record.voiding.events, "kept": record.voiding.kept}, as_json)
    for warning in outdated_warnings(record.outdated):
        click.echo(warning, err=True)


@imports.command()
@community_option
@json_option
def mappings(community: str, as_json: bool) -> None:
    """List the saved mappings."""
    saved = list_mappings(operator_of(community).community)
    report_rows(
        [{"name": each.name, "kind": each.mapping.kind, "savedAt": each.updated_at} for each in saved],
        as_json,
    )


COMMANDS = (imports,)
