"""CSV as an HTTP response."""

from collections.abc import Iterator

from flask import Response
from werkzeug.utils import secure_filename


def csv_download(lines: Iterator[str], *name: str) -> Response:
    response = Response(lines, mimetype="text/csv")
    response.headers.set(
        "Content-Disposition", "attachment", filename=secure_filename(f"{'-'.join(name)}.csv")
    )
    return response
