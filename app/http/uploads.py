"""A request body that is a file."""

import shutil
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

from flask import request


def whole_body() -> IO[bytes]:
    """On disk, and only once all of it has arrived: half a file would read like a shorter one."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        shutil.copyfileobj(request.stream, file)
        file.seek(0)
        on_failure.pop_all()
    return file
