"""Laurel away from its checkout and from its own web server."""

import json
import re
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.support.api import Api, paying
from tests.support.databases import another_database
from tests.support.server import Server
from tests.support.transport import OverNetwork

ROOT = Path(__file__).parents[2]


def test_wsgi_py_serves_under_gunicorn_with_the_jobs_beside_it(mongodb_uri, tmp_path):
    commands = Server(tmp_path, mongodb_uri=another_database(mongodb_uri))
    created = json.loads(commands.run("community", "create", "Test", "--json").stdout)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        api = Api(OverNetwork(f"http://127.0.0.1:{listener.getsockname()[1]}"), *created.values())
        bind = f"--bind=fd://{listener.fileno()}"
        command = [sys.executable, "-m", "gunicorn", bind, "--no-control-socket", "--timeout=0", "wsgi:app"]
        gunicorn = subprocess.Popen(command, cwd=ROOT, env=commands.environment, pass_fds=[listener.fileno()])
    with gunicorn:
        try:
            api.field("points")
            board = api.board(**paying(100))
            api.score(ann=1)
            board.post("/end")
            assert commands.run("jobs", "run").returncode == 0
            assert api.coins("ann") == [100]
        finally:
            gunicorn.terminate()
    assert gunicorn.returncode == 0


def install_wheel(folder):
    """Into a new environment that borrows the tests' dependencies, but cannot see the checkout."""
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    venv.create(folder)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    install = ["-m", "installer", "--no-compile-bytecode", *folder.glob("*.whl")]
    subprocess.run([folder / "bin/python", *install], cwd=folder, check=True)
    return packages


def source_files(root):
    found = (path for package in ("app", "jobs", "fixtures") for path in (root / package).rglob("*"))
    return {path.relative_to(root) for path in found if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file_and_serves_from_any_folder(mongodb_uri, tmp_path):
    assert source_files(install_wheel(tmp_path / "environment")) == source_files(ROOT)
    (tmp_path / "app.py").write_text("raise SystemExit('The working folder was imported from.')")
    command = [tmp_path / "environment/bin/laurel"]
    with Server(tmp_path, command=command, mongodb_uri=another_database(mongodb_uri)) as server:
        api = server.first_api()
        assert api.user("ann")["username"] == "ann"
        script = re.search(r'src="(/docs/[^"]+)"', api.get("/docs").text)[1]
        assert [api.get(path).status for path in (script, "/openapi.json")] == [200, 200]
