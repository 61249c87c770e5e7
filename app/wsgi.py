"""The application with its database open for the life of the process."""

import atexit
from contextlib import ExitStack

from app.actions.boards.console import follow_reset_setting
from app.actions.boards.zones import follow_zone_rules
from app.application import create_app
from app.gc_settings import tune_gc
from app.http.draining import drain
from app.logs import start_logging
from app.maintenance.startup import open_database
from app.standings.replay import replay_alone
from app.storage.downtime import noting_uptime

start_logging()
replay_alone()  # Or any request could take every core, and the memory of several workers.
_resources = ExitStack()
atexit.register(_resources.close)
_resources.enter_context(open_database())
_resources.enter_context(noting_uptime())
_resources.callback(drain)
follow_reset_setting()
follow_zone_rules()

app = create_app()
tune_gc()

__all__ = ["app"]
