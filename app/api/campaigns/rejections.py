"""Requests that hold many items, of which some may be refused while the rest count."""

from collections.abc import Mapping
from typing import Any

from marshmallow import ValidationError

from app.api.campaigns.wording import worded
from app.errors import LaurelError
from app.http.parsing import MalformedError


def separated(items: list[Any], field: str) -> tuple[dict[int, Any], dict[int, LaurelError]]:
    """The well-formed items and the errors of the others, each by its index."""
    good = {index: item for index, item in enumerate(items) if not isinstance(item, ValidationError)}
    bad = {index: item for index, item in enumerate(items) if index not in good}
    return good, {index: MalformedError(error, f"{field}[{index}]") for index, error in bad.items()}


def rejections(errors: Mapping[int, LaurelError]) -> list[dict[str, object]]:
    return [{"index": at, "code": errors[at].code, "detail": worded(errors[at])} for at in sorted(errors)]
