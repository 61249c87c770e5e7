import json
import shlex
import signal
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from app.cli.main import main
from app.maintenance.migrate import migrate


@contextmanager
def already_open(for_restore=False):
    yield migrate(for_restore)


@pytest.fixture
def laurel(time, monkeypatch):
    """Runs a command in this process, on the tests' database and by their clock."""
    for module in ("common", "backups"):
        monkeypatch.setattr(f"app.cli.{module}.open_database", already_open)
    for process_wide in ("main.tune_gc", "jobs.start_logging"):
        monkeypatch.setattr(f"app.cli.{process_wide}", lambda: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments, input=None):
        return CliRunner().invoke(main, [str(each) for each in arguments], input, catch_exceptions=False)

    return run


@pytest.fixture
def importing(laurel, api, tmp_path):
    def run(content, *options, create_users=True):
        path = tmp_path / "scores.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        flags = ["--create-users"] * create_users
        return laurel("import", path, "--community", api.community, *flags, *options)

    return run


@pytest.fixture
def run(importing):
    return lambda content, options: importing(content, "--create-fields", *shlex.split(options))


@pytest.fixture
def report(run):
    def read(content, options):
        result = run(content, f"{options} --json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return read


@pytest.fixture
def refusal(run):
    def read(content, options):
        result = run(content, options)
        assert result.exit_code, result.output
        return result.stderr

    return read
