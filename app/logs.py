"""Logs: one JSON object a line on standard error, with the request's id and without secrets."""

import logging
import re
from contextvars import ContextVar
from datetime import UTC, datetime

import msgspec

from app.settings import settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# Nothing logs these on purpose; an exception's text may quote one.
_SECRETS = re.compile(r"(?<=://)[^/\s@]+(?=@)|\blaurel_\w+_[0-9a-f]{48}|\bwhsec_[\w+/=]+|(?<=Bearer )\S+")


class JsonLines(logging.Formatter):
    """`extra={"fields": {...}}` adds to a line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _redacted(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if identifier := request_id.get():
            line["requestId"] = identifier
        if record.exc_info:
            line["exception"] = _redacted(self.formatException(record.exc_info))
        return msgspec.json.encode(line).decode()


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    # Libraries stay at warnings: below that, the database driver logs whole documents.
    logging.basicConfig(level=max(logging.WARNING, settings().log_level), handlers=[handler])
    logging.captureWarnings(True)
    for ours in ("app", "jobs"):
        logging.getLogger(ours).setLevel(settings().log_level)


def _redacted(text: str) -> str:
    return _SECRETS.sub("[secret]", text.encode(errors="backslashreplace").decode())
