"""`laurel import`."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import click
import pytz

from app.boards.board import Board
from app.cli.common import community_option, json_option, operator_of
from app.cli.progress import ProgressLine
from app.errors import InvalidError
from app.importing.importer import import_events
from app.importing.numbers import DecimalMark
from app.importing.report import LateRows, Report
from app.importing.rows import Options
from app.importing.sheet import COLUMNS
from app.importing.times import DateOrder, RepeatedHour, TimeStyle, read_time
from app.ledger.events import Late
from app.results.periods import find_period
from app.rules.exact_json import to_json
from app.storage.clock import clock

REJECTIONS_SHOWN = 20


def _titles(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    titles = {column: title for column, _, title in (pair.partition("=") for pair in pairs)}
    if not all(column in COLUMNS and title for column, title in titles.items()):
        raise click.BadParameter(f"write COLUMN=TITLE, where COLUMN is one of {', '.join(COLUMNS)}.")
    return titles


def _zone(_context: click.Context, _option: click.Parameter, name: str | None) -> pytz.BaseTzInfo | None:
    try:
        return pytz.timezone(name) if name else None
    except pytz.UnknownTimeZoneError:
        raise click.BadParameter(f"{name} is not an IANA zone, such as Europe/London or UTC.") from None


@click.command("import")
@click.argument("file", type=click.File("rb"))
@community_option
@click.option("--occurred-at", metavar="TIME", help="When the rows that have no time occurred.")
@click.option("--metric", metavar="KEY", help="The metric of the rows that have none.")
@click.option("--create-users", is_flag=True, help="Make a member of each unknown user.")
@click.option("--dry-run", is_flag=True, help="Check the file and say what would happen; write nothing.")
@click.option(
    "--column",
    "titles",
    metavar="COLUMN=TITLE",
    multiple=True,
    callback=_titles,
    help="What the file calls a column, such as user=Email.",
)
@click.option("--decimal", type=click.Choice(DecimalMark, False), help="How to read 1,234 and 1.234.")
@click.option("--date-order", type=click.Choice(DateOrder, False), help="How to read 03/04/2026.")
@click.option("--time-zone", metavar="ZONE", callback=_zone, help="The zone of times that have no offset.")
@click.option(
    "--repeated-hour",
    type=click.Choice(RepeatedHour, False),
    help="Which is meant, where the clocks went back.",
)
@click.option("--encoding", metavar="NAME", default="utf-8-sig", help="The file's, if it is not UTF-8.")
@json_option
def import_file(
    file: BinaryIO, community: str, encoding: str, dry_run: bool, as_json: bool, **said: Any
) -> None:
    """Record events from a CSV file.

    Its columns are user, metric, value and occurredAt, and optionally action and id. The whole file is
    checked before anything is written, and a second run counts nothing twice.
    """
    options = _options(**said)
    name = Path(click.format_filename(getattr(file, "name", "-"))).name
    with _as_text(file, encoding) as text, ProgressLine() as progress:
        report = import_events(operator_of(community), name, text, options, dry_run, progress)
    if as_json:
        click.echo(to_json(_as_json(report, dry_run)))
    elif report.recorded or not report.rejected:
        click.echo("\n".join(_as_sentences(report, dry_run)))
    if report.ignored_columns:
        click.echo(f"Columns that were not read: {', '.join(map(repr, report.ignored_columns))}.", err=True)
    if report.rejected:
        raise click.ClickException("\n".join(_rejections(report)))


def _options(
    occurred_at: str | None,
    metric: str | None,
    create_users: bool,
    titles: dict[str, str],
    decimal: DecimalMark | None,
    date_order: DateOrder | None,
    time_zone: pytz.BaseTzInfo | None,
    repeated_hour: RepeatedHour | None,
) -> Options:
    times = TimeStyle(date_order, time_zone, repeated_hour)
    try:
        instant = read_time(occurred_at, times) if occurred_at else None
    except InvalidError as error:
        raise click.BadParameter(f"{occurred_at!r} {error.detail}", param_hint="--occurred-at") from None
    return Options(titles, metric, instant, decimal, times, create_users)


@contextmanager
def _as_text(file: BinaryIO, encoding: str) -> Iterator[TextIO]:
    """A copy, which can be read twice even if the file is a pipe."""
    with tempfile.TemporaryFile() as copy:
        try:
            text = io.TextIOWrapper(copy, encoding, newline="")
        except LookupError:
            raise click.BadParameter(f"{encoding} is not a text encoding.", param_hint="--encoding") from None
        with text:
            shutil.copyfileobj(file, copy)
            yield text


def _as_json(report: Report, is_dry_run: bool) -> dict[str, object]:
    return {
        "dryRun": is_dry_run,
        "rows": report.rows,
        "recorded": report.recorded,
        "duplicates": report.duplicates,
        "createdUsers": report.new_members,
        "late": [_late(*each) for each in report.late.items()],
        "rejectedRows": report.rejected,
        "rejected": [each._asdict() for each in report.first_rejections],
        "ignoredColumns": report.ignored_columns,
    }


def _as_sentences(report: Report, is_dry_run: bool) -> Iterator[str]:
    yield (
        f"{'Dry run, nothing written. ' * is_dry_run}Rows: {report.rows:,}. Recorded: {report.recorded:,}. "
        f"Duplicates: {report.duplicates:,}. New members: {report.new_members:,}."
    )
    for each in report.late.items():
        yield "Late for period {label} of {slug}: {rows:,}, from line {firstLine}.".format_map(_late(*each))
    if report.late:
        yield "Late events are kept, and count in that period only after a correction with includeLate."


def _late(mark: Late, rows: LateRows) -> dict[str, object]:
    board = Board.one(id=mark.board)
    return {
        "leaderboardId": mark.board,
        "slug": board.slug,
        "periodId": mark.period,
        "label": find_period(board, str(mark.period), clock.now()).label,
        "rows": rows.count,
        "firstLine": rows.first_line,
    }


def _rejections(report: Report) -> Iterator[str]:
    outcome = "The others were recorded." if report.recorded else "Nothing was written."
    yield f"{report.rejected:,} of {report.rows:,} rows cannot be imported. {outcome}"
    yield from (f"Line {line}: {detail}" for line, _, detail in report.first_rejections[:REJECTIONS_SHOWN])
    if report.rejected > REJECTIONS_SHOWN:
        yield f"... and {report.rejected - REJECTIONS_SHOWN:,} more."


COMMANDS = (import_file,)
