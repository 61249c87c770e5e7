"""Getting a process its database."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import mongoengine

from app.actions.migrating import migrate
from app.settings import settings
from app.storage.connection import connect
from app.storage.embedded import EmbeddedServer


@contextmanager
def open_database(for_restore: bool = False) -> Iterator[EmbeddedServer | None]:
    """Connect and migrate. Yields the embedded server, if the settings name no other."""
    with ExitStack() as stack:
        uri, server = settings().mongodb_uri, None
        if uri is None:
            server = stack.enter_context(EmbeddedServer(settings().data_dir))
            uri = server.uri
        stack.callback(mongoengine.disconnect)
        connect(uri)
        migrate(for_restore)
        yield server
