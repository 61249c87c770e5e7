"""CSV as an HTTP response."""

import os
from typing import IO

from flask import Response
from werkzeug.utils import secure_filename
from werkzeug.wsgi import FileWrapper

BLOCK_BYTES = 256 * 1024


def csv_download(lines: IO[bytes], *name: str) -> Response:
    """Send a finished file, and close it. Under HTTP/1.0 only its length shows that all of it arrived."""
    response = Response(FileWrapper(lines, BLOCK_BYTES), mimetype="text/csv")
    response.content_length = lines.seek(0, os.SEEK_END)
    lines.seek(0)
    response.headers.set(
        "Content-Disposition", "attachment", filename=secure_filename(f"{'-'.join(name)}.csv")
    )
    return response
