"""The envelope around every answer of the campaign API."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, wraps
from http import HTTPStatus
from typing import Any, NamedTuple

import marshmallow
from flask import Response, jsonify, request
from marshmallow import fields, post_load

from app.api.campaigns.wording import worded
from app.errors import Message
from app.http import warnings
from app.http.downloads import MEDIA_TYPES
from app.http.failures import Failure
from app.http.fields import QueryWhole, Schema
from app.http.parsing import MalformedError
from app.http.parsing import View as View
from app.http.warnings import Query, WarningsSchema
from app.http.warnings import warn as warn
from app.storage.spreadsheets import FileFormat

BINARY = {"type": "string", "format": "binary"}
QUERIES_KEPT, LONGEST_KEPT_QUERY = 1_000, 100
CREATE_ENDPOINT = "Leaderboards.create_leaderboard"
# The create contract gives a code to these failures, and to no other.
CREATE_CODES = ("VALIDATION_FAILED", "AUTH_")
# Kinds of invalid input that the create contract sets apart, and other routes do not.
UNCODED_ON_CREATE = ("FIELD_REQUIRED", "NO_AUDIENCE", "INVALID_DATE")


class Paging(NamedTuple):
    page: int = 1
    limit: int = 20

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    def of(self, items: Sequence[Any]) -> "Reply":
        return self.reply(items[self.offset : self.offset + self.limit], len(items))

    def reply(self, rows: Iterable[Any], total: int, **meta: object) -> "Reply":
        return Reply(rows, meta={"page": self.page, "limit": self.limit, "total": total, **meta})


class PageQuery(Schema):
    page = QueryWhole(1, load_default=1)
    limit = QueryWhole(1, 100, load_default=20)

    @post_load
    def gather(self, query: dict[str, Any], **_: object) -> dict[str, Any]:
        return query | {"paging": Paging(query.pop("page"), query.pop("limit"))}


@dataclass(frozen=True)
class Reply:
    """For a view that has more to say than its data."""

    data: Any
    status: int | None = None
    meta: dict[str, object] = field(default_factory=dict)


class MetaSchema(WarningsSchema):
    status = fields.String(required=True)
    statusCode = fields.Integer(required=True)


class ListMetaSchema(MetaSchema):
    page = fields.Integer(required=True)
    limit = fields.Integer(required=True)
    total = fields.Integer(required=True)


class ErrorMetaSchema(Schema):
    status = fields.String(required=True)
    statusCode = fields.Integer(required=True)
    code = fields.String()


class ErrorSchema(Schema):
    meta = fields.Nested(ErrorMetaSchema, required=True)
    status = fields.String(required=True)
    message = fields.String(required=True)
    detail = fields.String(
        required=True, metadata={"description": "Names the field, and says how to fix it."}
    )


class Envelope:
    def __init__(
        self,
        data: type[Schema],
        message: str,
        status: int = 200,
        many: bool = False,
        meta: type[MetaSchema] | None = None,
    ) -> None:
        self.schema = _envelope(data, many, meta or (ListMetaSchema if many else MetaSchema))
        self.message, self.status = message, status

    def around(self, result: object) -> Response:
        reply = result if isinstance(result, Reply) else Reply(result)
        status = reply.status or self.status
        about = {"status": "success", "statusCode": status, **reply.meta}
        response = jsonify(self.schema.dump({"meta": about, "message": self.message, "data": reply.data}))
        response.status_code = status
        return response


class Routes(warnings.Routes):
    WARNINGS_WITHIN = "meta"
    SHARED_PARAMETERS = ("communityId",)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._queries = lru_cache(QUERIES_KEPT)(
            lambda schema, _text: warnings.Routes.read_query(self, schema)
        )

    def read_query(self, schema: marshmallow.Schema) -> Query:
        """Thousands of members send the same short query. Its schema must do nothing but read it."""
        text = request.query_string
        return self._queries(schema, text) if len(text) <= LONGEST_KEPT_QUERY else super().read_query(schema)

    def body(self, schema: type[Schema], required: bool = True) -> Callable[[View], View]:
        """Pass the body as the first argument."""
        return self.arguments(schema, required=required)

    def query(self, schema: type[Schema]) -> Callable[[View], View]:
        """Pass the query's values as keywords."""
        return self.arguments(schema, location="query", as_kwargs=True)

    def replies(
        self,
        schema: type[Schema],
        message: str,
        status: int = 200,
        *,
        also: int | None = None,
        many: bool = False,
        meta: type[MetaSchema] | None = None,
    ) -> Callable[[View], View]:
        """Put what the view returns in the envelope. `also` is a second status that it may choose."""
        return self.replies_in(Envelope(schema, message, status, many, meta), also)

    def replies_in(self, envelope: Envelope, also: int | None = None) -> Callable[[View], View]:
        def decorate(view: View) -> View:
            @wraps(view)
            def enveloped(*arguments: Any, **keywords: Any) -> Response:
                result = view(*arguments, **keywords)
                return result if isinstance(result, Response) else envelope.around(result)

            for each in filter(None, (envelope.status, also)):
                self.alt_response(each, schema=envelope.schema, success=True)(enveloped)
            return enveloped

        return decorate

    def exports(self, rule: str) -> Callable[[View], View]:
        """A route for each format, as `rule.csv` and `rule.xlsx`. The view is told which as `file_format`."""

        def register(view: View, file_format: FileFormat) -> None:
            @wraps(view)
            def export(**keywords: Any) -> Any:
                return view(file_format=file_format, **keywords)

            content = {MEDIA_TYPES[file_format]: {"schema": {"type": "string"}}}
            if file_format is FileFormat.XLSX:  # Generators of clients know only the general type.
                content = {each: {"schema": BINARY} for each in (*content, "application/octet-stream")}
            describe = self.doc(responses={200: {"description": "OK", "content": content}})
            self.get(f"{rule}.{file_format}", endpoint=f"{view.__name__}_{file_format}")(describe(export))

        def decorate(view: View) -> View:
            for file_format in FileFormat:
                register(view, file_format)
            return view

        return decorate


def render_failure(failure: Failure) -> Response:
    meta: dict[str, object] = {"status": "error", "statusCode": failure.status}
    if code := _code(failure):
        meta["code"] = code
    detail = worded(failure.error) if isinstance(failure.error, Message) else failure.detail
    response = jsonify(meta=meta, status="error", message=HTTPStatus(failure.status).phrase, detail=detail)
    response.status_code = failure.status
    if failure.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _code(failure: Failure) -> str | None:
    if request.endpoint != CREATE_ENDPOINT:
        return "VALIDATION_FAILED" if failure.code in UNCODED_ON_CREATE else failure.code
    lacks_fields = isinstance(failure.error, MalformedError) and failure.error.only_lacks_fields
    return failure.code if failure.code.startswith(CREATE_CODES) and not lacks_fields else None


@cache
def _envelope(schema: type[Schema], many: bool, meta: type[MetaSchema]) -> Schema:
    parts: dict[str, fields.Field[Any]] = {
        "meta": fields.Nested(meta, required=True),
        "message": fields.String(required=True),
        "data": fields.Nested(schema, many=many, required=True),
    }
    kind = meta.__name__.removesuffix("MetaSchema")
    envelope: Schema = Schema.from_dict(parts, name=f"{schema.__name__.removesuffix('Schema')}{kind}Reply")()  # type: ignore[assignment]
    return envelope
