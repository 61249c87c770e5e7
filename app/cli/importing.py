"""`laurel import`."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import click
from msgspec import structs

from app.cli.common import community_option, json_option, operator_of, report_rows
from app.cli.progress import ProgressLine
from app.errors import InvalidError
from app.importing.importer import Importer
from app.importing.mapping import ACTIONS, FileMapping, Kind
from app.importing.report import Report
from app.importing.running import checked, foresee, write_now
from app.importing.scores.outlook import foreseen_totals
from app.importing.spool import Total
from app.importing.stored.saved import check_name, find_mapping, save_mapping, settled_as
from app.importing.summary import report_as_json, sentences
from app.importing.values.numbers import DecimalMark
from app.importing.values.times import DateOrder, RepeatedHour
from app.queries.oversight.outdated import outdated_warnings
from app.rules.exact_json import to_json

REJECTIONS_SHOWN = 20
REJECTIONS_IN_JSON = 100


def _pairs(
    _context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    if not all("=" in text for text in texts):
        raise click.BadParameter(f"write {option.metavar}.")
    return tuple((name.strip(), title.strip()) for name, _, title in (text.partition("=") for text in texts))


@click.command("import")
@click.argument("file", type=click.File("rb"))
@community_option
@click.option("--dry-run", is_flag=True, help="Check the file and say what would happen; write nothing.")
@click.option("--totals", is_flag=True, help="Also print what each member will have, and will score.")
@click.option("--mapping", "saved", metavar="NAME", help="Take the options that are saved under this name.")
@click.option("--save-mapping", "save_as", metavar="NAME", help="Save the options, if the file passes.")
@click.option("--kind", type=click.Choice(Kind, False), help="What the rows are, if not events.")
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
@click.option("--section", metavar="TITLE", help="Which table of a report that has several.")
@click.option(
    "--column",
    "columns",
    metavar="COLUMN=TITLE",
    multiple=True,
    callback=_pairs,
    help="What the file calls a column, such as user=Email. id= says that it has no ids.",
)
@click.option(
    "--value",
    "values",
    metavar="METRIC=TITLE[+TITLE]",
    multiple=True,
    callback=_pairs,
    help="A metric from a column, or from a sum of columns.",
)
@click.option(
    "--field",
    "fields",
    metavar="NAME=TITLE",
    multiple=True,
    callback=_pairs,
    help="A field of each event, from a column.",
)
@click.option(
    "--date-columns", is_flag=True, help="Each column whose title is a date holds that day's value."
)
@click.option(
    "--where", metavar="TITLE=A,B", multiple=True, help="Which rows count. It also takes !=, <, <=, > and >=."
)
@click.option("--skip-empty", is_flag=True, help="Leave out the rows that have no member or no time.")
@click.option("--user", metavar="NAME", help="The member whose file it is.")
@click.option("--occurred-at", metavar="TIME", help="When the rows that have no time occurred.")
@click.option("--metric", metavar="KEY", help="The metric of the rows that have none.")
@click.option("--action", type=click.Choice(ACTIONS, False), help="The action of the rows that have none.")
@click.option("--replace", is_flag=True, help="A changed row takes the place of its earlier self.")
@click.option(
    "--add", is_flag=True, help="A row with an earlier row's time and another value counts beside it."
)
@click.option("--move", is_flag=True, help="With --replace, an id may come back with another time or member.")
@click.option("--display-names", is_flag=True, help="A user who is not found may be a member's display name.")
@click.option("--create-users", is_flag=True, help="Make a member of each unknown user.")
@click.option(
    "--create-fields", is_flag=True, help="Make a user field of each unknown metric that an option names."
)
@click.option(
    "--leaderboard", "--board", metavar="ID", help="The id or slug of the leaderboard, for entries."
)
@click.option("--accept-terms", is_flag=True, help="Everyone in a file of entries has accepted the terms.")
@click.option("--decimal", type=click.Choice(DecimalMark, False), help="How to read 1,234 and 1.234.")
@click.option("--date-order", type=click.Choice(DateOrder, False), help="How to read 03/04/2026.")
@click.option("--time-zone", metavar="ZONE", help="The zone or offset of times that have none.")
@click.option(
    "--repeated-hour",
    type=click.Choice(RepeatedHour, False),
    help="Which is meant, where the clocks went back.",
)
@click.option("--encoding", metavar="NAME", help="The file's, if it is not UTF-8.")
@json_option
def import_file(
    file: BinaryIO,
    community: str,
    saved: str | None,
    save_as: str | None,
    dry_run: bool,
    totals: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Record events, members or entries from a CSV or .xlsx file.

    The usual columns of events are user, metric, value and occurredAt, and optionally action and id. The
    whole file is checked before anything is written, and a second run counts nothing twice.
    """
    mapping = FileMapping() if saved else _with_options(FileMapping(), options)
    actor = operator_of(community)
    if saved:
        mapping = _with_options(find_mapping(actor.community, saved).mapping, options)
    save_as, taught = save_as and check_name(save_as), None if save_as else saved
    name, record = Path(click.format_filename(getattr(file, "name", "-"))).name, None
    with (
        _copied(file) as path,
        ProgressLine() as progress,
        checked(actor, path, mapping, progress) as importer,
    ):
        foreseen = list(foreseen_totals(importer)) if totals and not importer.report.rejected else None
        if not importer.report.rejected:
            if save_as:
                save_mapping(actor, save_as, settled_as(mapping, importer.report.settled))
            if dry_run:
                foresee(importer, taught)
            else:
                record = write_now(importer, name, taught)
        progress.end_stage()
        (_print_json if as_json else _print_text)(
            importer, dry_run, (foreseen or list(importer.spool.totals())) if totals else None
        )
        if ignored := importer.report.ignored_columns:
            click.echo(f"Columns that were not read: {', '.join(map(repr, ignored))}.", err=True)
        for warning in outdated_warnings(record.outdated if record else ()):
            click.echo(warning, err=True)
        if record and record.is_voidable and (importer.report.recorded or importer.report.replaced):
            click.echo(f"To undo it: laurel imports void {record.id} --community {community}", err=True)
        if importer.report.rejected:
            raise click.ClickException("\n".join(_rejections(importer, has_written=record is not None)))


def _with_options(mapping: FileMapping, options: dict[str, Any]) -> FileMapping:
    given = {name: value for name, value in options.items() if value}
    if given.keys() & {"replace", "add"}:  # Either overrides the other.
        given = {"replace": False, "add": False, "move": mapping.move and "replace" in given} | given
    columns = mapping.columns | dict(options["columns"])
    if given.get("kind", mapping.kind) is Kind.MEMBERS and "user" in columns:
        columns["username"] = columns.pop("user")
    try:
        return structs.replace(mapping, **given | {"columns": columns}).checked()
    except InvalidError as error:
        raise click.UsageError(error.detail) from None


@contextmanager
def _copied(file: BinaryIO) -> Iterator[Path]:
    """A copy can be read twice, even if the file is a pipe or is still being written."""
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "copy")).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        yield path


def _print_json(importer: Importer, is_dry_run: bool, totals: list[Total] | None) -> None:
    problems = islice(importer.spool.problems(), REJECTIONS_IN_JSON)
    rejected = [{"line": each.line, "code": each.code, "detail": each.worded()} for each in problems]
    answer = {"dryRun": is_dry_run, **report_as_json(importer.report), "rejected": rejected}
    if importer.mapping.kind is not Kind.EVENTS:
        answer["changes"] = list(_changes(importer, with_newcomers=True))
    if totals is not None:
        answer["totals"] = [
            {"user": each.name, "values": each.values, "totals": each.totals, "scores": each.scores}
            for each in totals
        ]
    click.echo(to_json(answer))


def _print_text(importer: Importer, is_dry_run: bool, totals: list[Total] | None) -> None:
    report = importer.report
    if report.rejected and not report.recorded:
        return
    click.echo("Dry run, nothing written. " * is_dry_run + "\n".join(sentences(report)))
    # New members are many and unsurprising, so they are listed only for someone who is checking.
    if changes := list(_changes(importer, with_newcomers=is_dry_run)):
        report_rows(changes, False)
    if totals is not None:
        is_all_new = all(each.totals == each.values for each in totals)
        report_rows([_columns_of(each, report, is_all_new) for each in totals], False)


def _columns_of(total: Total, report: Report, is_all_new: bool) -> dict[str, object]:
    """The file's own share is given only where earlier events count too."""
    return {
        "(member)": total.name,
        **{each: (total.totals or {}).get(each) for each in report.metrics},
        **{f"({each} in the file)": total.values.get(each) for each in report.metrics if not is_all_new},
        **{f"({name})": (total.scores or {}).get(id) for id, name in report.campaigns.items()},
    }


def _changes(importer: Importer, with_newcomers: bool) -> Iterator[dict[str, object]]:
    for each in (each for each in importer.spool.changes() if each.member or with_newcomers):
        yield {"line": each.line, "user": each.name, "what": each.what, "from": each.before, "to": each.after}


def _rejections(importer: Importer, has_written: bool) -> Iterator[str]:
    report = importer.report
    outcome = "The others were recorded." if has_written else "Nothing was written."
    yield f"{report.rejected:,} of {report.rows:,} rows cannot be imported. {outcome}"
    yield from (
        f"Line {each.line}: {each.worded()}" for each in islice(importer.spool.problems(), REJECTIONS_SHOWN)
    )
    if report.rejected > REJECTIONS_SHOWN:
        yield f"... and {report.rejected - REJECTIONS_SHOWN:,} more."


COMMANDS = (import_file,)
