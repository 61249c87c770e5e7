"""Logs: one JSON object a line on standard error, with the request's id and without secrets."""

import logging
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime

import msgspec

from app.settings import settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# Nothing logs these on purpose; an exception's text may quote one.
_SECRETS = re.compile(r"(?<=://)[^/\s@]+(?=@)|\blaurel_\w+_[0-9a-f]{48}|\bwhsec_[\w+/=]+|(?<=Bearer )\S+")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {"exception": _redacted(self.formatException(record.exc_info))} if record.exc_info else {}
        return _line(record.name, record.levelno, _redacted(record.getMessage()), fields)


def log_fields(log: logging.Logger, level: int, message: str, fields: Mapping[str, object]) -> None:
    """For the line of each request, which holds no secret. A log record would cost several times as much."""
    if log.isEnabledFor(level):
        # A full disk or a closed pipe must not fail a request that has been carried out.
        with suppress(OSError):
            sys.stderr.write(f"{_line(log.name, level, message, fields)}\n")


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    # Libraries stay at warnings: below that, the database driver logs whole documents.
    logging.basicConfig(level=max(logging.WARNING, settings().log_level), handlers=[handler])
    logging.captureWarnings(True)
    for ours in ("app", "jobs"):
        logging.getLogger(ours).setLevel(settings().log_level)


def _line(logger: str, level: int, message: str, fields: Mapping[str, object]) -> str:
    name = logging.getLevelName(level).lower()
    line = {"time": datetime.now(UTC), "level": name, "logger": logger, "message": message, **fields}
    if identifier := request_id.get():
        line["requestId"] = identifier
    return msgspec.json.encode(line).decode()


def _redacted(text: str) -> str:
    return _SECRETS.sub("[secret]", text.encode(errors="backslashreplace").decode())
