"""Schemathesis against every OpenAPI description. FUZZ_EXAMPLES and FUZZ_SEED make a longer round."""

import os
import random
from collections import Counter

import schemathesis
from hypothesis import Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)
from werkzeug.test import run_wsgi_app

from tests.faults.world import World, run_jobs_but_deliveries
from tests.support.access import turn_on

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
CONFIG = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


class Fuzzer:
    def __init__(self, world):
        self._world, self._chance = world, random.Random(SEED)
        self.failures, self.statuses, self.served = {}, Counter(), set()

    def send_valid(self, operation):
        names, request = self._world.names(operation.method.upper(), operation.path), {}
        if operation.body:
            request["body"] = self._world.valid_body(operation.method.upper(), operation.path)
        path = {each.name: names[each.name] for each in operation.path_parameters}
        query = {each.name: names[each.name] for each in operation.query if each.is_required}
        self._send(operation.Case(path_parameters=path, query=query, **request))

    def send_fuzzed(self, operation, mode):
        @seed(SEED)
        @settings(max_examples=EXAMPLES, phases=[Phase.generate], derandomize=False)
        @given(operation.as_strategy(generation_mode=mode))
        def send(case):
            self._send(self._grounded(case))

        send()

    def _grounded(self, case):
        """Most cases get real names, and many a valid body under a few of their own fields."""
        method, chance = case.method.upper(), self._chance
        names = self._world.names(method, case.path)

        def named(value):
            if isinstance(value, dict):
                return {
                    key: names[key] if key in names and chance.random() < 0.8 else named(each)
                    for key, each in value.items()
                }
            return [named(each) for each in value] if isinstance(value, list) else value

        case.path_parameters, case.query, case.body = map(
            named, (case.path_parameters, case.query, case.body)
        )
        if isinstance(case.body, dict) and chance.random() < 0.6:
            few = chance.sample(list(case.body.items()), min(len(case.body), chance.randint(1, 3)))
            case.body = self._world.valid_body(method, case.path) | dict(few)
        return case

    def _send(self, case):
        response = case.call(headers={"Authorization": f"Bearer {self._world.token(case.path)}"})
        self.statuses[response.status_code] += 1
        if response.status_code < 300:
            self.served.add(case.operation.label)
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as failure:
            self.failures.setdefault((case.operation.label, response.status_code), failure.message)


def closing_replies(app):
    """As a server does and Schemathesis does not, which would leave the files of exports open."""

    def serve(environ, start_response):
        body, status, headers = run_wsgi_app(app, environ, buffered=True)
        start_response(status, headers.to_wsgi_list())
        return body

    return serve


def destructiveness(operation):
    """What deletes or ends an object goes after all that needs it, the innermost first."""
    order = ["get", "post", "put", "patch", "delete"]
    return 3.5 if operation.path.endswith("/end") else order.index(operation.method), -len(operation.path)


def test_no_request_gets_a_500_or_a_reply_that_breaks_its_schema(api, time, transport, configure, request):
    configure(rate_limit="off")
    paths = [rule.rule for rule in transport.app.url_map.iter_rules() if rule.rule.endswith("/openapi.json")]
    app = closing_replies(transport.app)
    descriptions = [schemathesis.openapi.from_wsgi(path, app, config=CONFIG) for path in paths]
    operations = [each.ok() for description in descriptions for each in description.get_all_operations()]
    fuzzer = Fuzzer(World(api, time))
    request.getfixturevalue("mail_server")  # Only now, so that the world's sign-ups need no confirming.
    turn_on(api, "allowEmailSignIn")

    for operation in sorted(operations, key=destructiveness):
        fuzzer.send_valid(operation)
        fuzzer.send_fuzzed(operation, GenerationMode.POSITIVE)
        # Any text is a valid name in a path, so only a query or a body can be invalid.
        if operation.query or operation.body:
            fuzzer.send_fuzzed(operation, GenerationMode.NEGATIVE)

    print(
        f"{len(operations)} operations, {fuzzer.statuses.total()} requests: {sorted(fuzzer.statuses.items())}"
    )
    assert len(descriptions) == 4
    assert not fuzzer.failures, "\n\n".join(f"{where}\n{what}" for where, what in fuzzer.failures.items())
    assert {operation.label for operation in operations} - fuzzer.served == set()
    # What was accepted must also close and pay.
    time.advance(days=2)
    run_jobs_but_deliveries()
    assert api.problems() == []
