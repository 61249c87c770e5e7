"""The application with its database open for the life of the process."""

import atexit
from contextlib import ExitStack

from app.actions.console_boards import follow_reset_setting
from app.actions.opening import open_database
from app.application import create_app
from app.collector import calm_collector
from app.http.draining import drain
from app.logs import start_logging

start_logging()
_resources = ExitStack()
atexit.register(_resources.close)
_resources.enter_context(open_database())
_resources.callback(drain)
follow_reset_setting()

app = create_app()
calm_collector()

__all__ = ["app"]
