"""`laurel backup` and `laurel restore`."""

from pathlib import Path

import click

from app.cli.common import json_option, report, use_database
from app.cli.progress import ProgressLine
from app.communities.community import Community
from app.errors import NotFoundError
from app.maintenance.backup import back_up
from app.maintenance.restore import restore as restore_from
from app.maintenance.startup import open_database


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, resolve_path=True, path_type=Path))
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write one consistent copy of the database, which may be serving."""
    if file.exists() and not file.is_file():
        raise click.BadParameter("it must be an ordinary file.", param_hint="FILE")
    use_database()
    # A mistaken setting opens a new database, whose copy must not replace a real one.
    if Community.first() is None:
        raise NotFoundError("The database is empty. Check LAUREL_DATA_DIR and LAUREL_MONGODB_URI.")
    try:
        with ProgressLine() as progress:
            heading, documents = back_up(file, lambda done: progress("Copying documents", done, None))
    except OSError as error:
        raise click.ClickException(f"The backup cannot be written to {file}: {error.strerror}.") from None
    report({"file": str(file), "takenAt": heading.taken_at, "documents": documents}, as_json)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Fill an empty database from a backup, and hold the prizes that may have been paid since."""
    with open_database(for_restore=True), ProgressLine() as progress:
        heading, documents, held, set_aside = restore_from(
            file, lambda done: progress("Restoring documents", done, None)
        )
    counts = {"documents": documents, "heldPayouts": held, "codesSetAside": set_aside}
    report({"takenAt": heading.taken_at} | counts, as_json)
    click.echo(
        "Unpaid payouts are held, as will be those of every period that has begun by now. "
        "Check whether they were paid, then approve or cancel them. "
        "Free voucher codes are set aside until you confirm that they are unused.",
        err=True,
    )


COMMANDS = (backup, restore)
