"""Two ways to reach the API. In process, every reply is also checked against its OpenAPI description."""

import io
import json
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from zipfile import ZipFile

import requests
from jsonschema import Draft202012Validator
from werkzeug.exceptions import HTTPException

from app.rules.exact_json import to_json


@dataclass
class Answer:
    status: int
    headers: object
    content: bytes

    @property
    def text(self):
        """Of a workbook, that of its parts. Of a JPEG, its bytes."""
        if self.content.startswith(b"PK"):
            with ZipFile(io.BytesIO(self.content)) as parts:
                return b"".join(map(parts.read, parts.namelist())).decode()
        return self.content.decode("latin-1" if self.content.startswith(b"\xff\xd8") else "utf-8")

    @property
    def json(self):
        return json.loads(self.text, parse_float=Decimal)

    @property
    def data(self):
        assert self.status < 300, self.text
        return self.json["data"]

    @property
    def meta(self):
        return self.json["meta"]

    @property
    def detail(self):
        return self.json["detail"]

    @property
    def refusal(self):
        return self.status, self.meta.get("code")


def _encoded(body):
    return body if body is None or isinstance(body, bytes) else to_json(body).encode()


class OverNetwork:
    def __init__(self, address):
        self.address = address

    def send(self, method, path, body=None, headers=None):
        headers = {"Content-Type": "application/json", **(headers or {})}
        with requests.Session() as session:
            session.trust_env = False
            reply = session.request(
                method, self.address + path, data=_encoded(body), headers=headers, timeout=60
            )
        return Answer(reply.status_code, reply.headers, reply.content)


class InProcess:
    def __init__(self, app):
        self.app = app
        self.descriptions = [
            app.test_client().get(rule.rule).json
            for rule in app.url_map.iter_rules()
            if rule.endpoint.endswith("openapi_json")
        ]
        self._validator = cache(self._find_validator)

    def send(self, method, path, body=None, headers=None):
        headers = {"Content-Type": "application/json", **(headers or {})}
        with self.app.test_client().open(path, method=method, data=_encoded(body), headers=headers) as reply:
            answer = Answer(reply.status_code, reply.headers, reply.data)
        if reply.is_json and (validator := self._validator(self._rule(reply.request), method, answer.status)):
            validator.validate(json.loads(answer.text))
        return answer

    def _rule(self, request):
        try:
            rule, _ = self.app.url_map.bind("").match(request.path, request.method, return_rule=True)
        except HTTPException:
            return None
        return re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule)

    def _find_validator(self, rule, method, status):
        for description in self.descriptions:
            if operation := description["paths"].get(rule, {}).get(method.lower()):
                responses = operation["responses"]
                response = responses[str(status) if status < 400 or str(status) in responses else "default"]
                if "$ref" in response:
                    response = description["components"]["responses"][response["$ref"].rpartition("/")[2]]
                schema = response["content"]["application/json"]["schema"]
                return Draft202012Validator(schema | {"components": description["components"]})
        return None
