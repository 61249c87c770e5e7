"""Getting a process its database."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from app.errors import SetupError
from app.maintenance.migrate import migrate
from app.settings import settings
from app.storage.connection import connect, use
from app.storage.embedded import EmbeddedServer

WATCH_SECONDS = 1

log = logging.getLogger(__name__)


@contextmanager
def open_database(for_restore: bool = False) -> Iterator[EmbeddedServer | None]:
    """Connect and migrate. Yields the embedded server, if the settings name no other."""
    with ExitStack() as stack:
        uri, server = settings().mongodb_uri, None
        if uri is None:
            server = stack.enter_context(EmbeddedServer(settings().data_dir))
            uri = server.uri
        stack.callback(use, None)
        connect(uri)
        migrate(for_restore)
        if server:
            stack.enter_context(_following(server, uri))
        yield server


@contextmanager
def _following(server: EmbeddedServer, uri: str) -> Iterator[None]:
    """Connect anew whenever the server has been started again on another port."""
    finished = threading.Event()

    def watch() -> None:
        nonlocal uri
        while not finished.wait(WATCH_SECONDS):
            # The server may still be starting, and then the new client goes on trying.
            with suppress(OSError, SetupError):
                if (latest := server.uri) != uri:
                    log.warning("MongoDB has moved to another port, and this process follows it.")
                    connect(uri := latest)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
