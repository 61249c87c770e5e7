"""An export or a photo as an HTTP response."""

import os
from typing import IO

from flask import Response
from werkzeug.utils import secure_filename
from werkzeug.wsgi import FileWrapper

from app.storage.spreadsheets import FileFormat

BLOCK_BYTES = 256 * 1024
MEDIA_TYPES = {
    FileFormat.CSV: "text/csv",
    FileFormat.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def download(file_format: FileFormat, file: IO[bytes], *name: str) -> Response:
    """Send a finished file, and close it. Under HTTP/1.0 only its length shows that all of it arrived."""
    response = Response(FileWrapper(file, BLOCK_BYTES), mimetype=MEDIA_TYPES[file_format])
    response.content_length = file.seek(0, os.SEEK_END)
    file.seek(0)
    filename = secure_filename(f"{'-'.join(name)}.{file_format}")
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response


def photo(jpeg: bytes) -> Response:
    return Response(jpeg, mimetype="image/jpeg", headers={"X-Content-Type-Options": "nosniff"})
