"""The `laurel` command."""

import pkgutil
from importlib import import_module

import click
from pymongo.errors import PyMongoError

from app import cli
from app.errors import LaurelError
from app.gc_settings import tune_gc
from app.storage.connection import cause_of


class Laurel(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except LaurelError as error:
            raise click.ClickException(error.detail) from None
        except PyMongoError as error:
            raise click.ClickException(f"The database failed: {cause_of(error)}") from None


@click.group(cls=Laurel)
@click.version_option(package_name="laurel-leaderboards")
def main() -> None:
    """Campaign leaderboards that rank live, close on time and pay each prize once."""
    tune_gc()


for _module in pkgutil.iter_modules(cli.__path__):
    if _module.name != "main":
        for _command in getattr(import_module(f"app.cli.{_module.name}"), "COMMANDS", ()):
            main.add_command(_command)
