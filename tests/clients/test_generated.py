"""Clients made by the commands in docs/integrations.md, against the application on a real socket."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import get_args

import pytest

from app.rules.exact_json import to_json
from tests.support.examples import Story, requests_in

pytestmark = pytest.mark.clients

HERE = Path(__file__).parent
MANUAL = (HERE.parents[1] / "docs/integrations.md").read_text("utf-8")
PROGRAMS = os.pathsep.join(
    [str(HERE / "node_modules/.bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
)


def run(*command, folder):
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    done = subprocess.run(
        command, cwd=folder, env=environment | {"PATH": PROGRAMS}, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def documented(runner, address):
    """The manual's command, with the generator that is installed here in place of the latest."""
    (command,) = re.findall(rf"^{runner} (.*)$", MANUAL, re.M)
    return shlex.split(command.replace("http://127.0.0.1:8000/openapi.json", address))


def snake_case(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name).lower()


def test_a_python_client_sends_every_example_and_reads_every_reply(api, time, site, tmp_path, monkeypatch):
    # Formatting the code would take longer than making it.
    (tmp_path / "quick.json").write_text('{"post_hooks": []}')
    for rule in api.transport.app.url_map.iter_rules():
        if rule.endpoint.endswith("openapi_json"):
            assert "Warning" not in run(
                *documented("pipx run", site + rule.rule), "--config=quick.json", folder=tmp_path
            )
    monkeypatch.syspath_prepend(tmp_path)

    def send(request, token):
        package = f"{snake_case(request.description['info']['title'])}_client"
        module = import_module(
            f"{package}.api.{snake_case(request.operation['tags'][0])}.{snake_case(request.name)}"
        )
        taken = signature(module.sync_detailed).parameters
        arguments = {snake_case(name): value for (_, name), value in request.parameters.items()}
        for name, value in (arguments | ({"body": request.body} if request.body else {})).items():
            kind = next(iter(get_args(taken[name].annotation)), taken[name].annotation)
            arguments[name] = kind.from_dict(value) if isinstance(value, dict) else kind(value)
        with import_module(package).AuthenticatedClient(
            site, token, httpx_args={"trust_env": False}
        ) as client:
            reply = module.sync_detailed(client=client, **arguments)
        assert reply.parsed is not None or not reply.content, request.name
        return reply.status_code, reply.content.decode(errors="replace")

    Story(api, time).tell(send)


def test_a_typescript_client_takes_every_example_and_runs_the_manual_s_program(api, site, tmp_path):
    if not (shutil.which("node") and (HERE / "node_modules").exists()):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("This needs Node, and `npm ci --prefix tests/clients`.")
    (tmp_path / "node_modules").symlink_to(HERE / "node_modules")
    run(*documented("npx", f"{site}/openapi.json"), folder=tmp_path)
    (program,) = re.findall(r"```ts\n(.*?)```", MANUAL, re.S)
    program = program.replace("http://127.0.0.1:8000", site).replace("API_KEY", api.token)
    calls = []
    for request in requests_in([api.get("/openapi.json").json]):
        parameters = {}
        for (place, name), value in request.parameters.items():
            parameters.setdefault(place, {})[name] = value
        options = {"params": parameters} | ({"body": request.body} if request.body else {})
        calls.append(f"laurel.{request.method}({json.dumps(request.template)}, {to_json(options)});")
    (tmp_path / "main.mts").write_text("\n".join([program, "export function onlyChecked() {", *calls, "}"]))
    api.board(slug="spring-cup", rankingField="XP")

    run(
        "tsc",
        "--strict",
        "--skipLibCheck",
        "--module",
        "preserve",
        "--target",
        "es2022",
        "main.mts",
        folder=tmp_path,
    )

    assert run("node", "main.mjs", folder=tmp_path) == "1 ann 30\n"
