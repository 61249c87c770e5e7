"""`laurel db`."""

import click

from app.actions.sharding import shard_by_community
from app.cli.common import json_option, report, use_database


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
