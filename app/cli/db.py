"""`laurel db`."""

import click

from app.cli.common import json_option, report, use_database
from app.maintenance.shard import shard_by_community


@click.group()
def db() -> None:
    """Look after the database."""


@db.command()
@json_option
def shard(as_json: bool) -> None:
    """Shard the large collections by community. Run it again after adding a shard."""
    use_database()
    report(shard_by_community()._asdict(), as_json)


COMMANDS = (db,)
