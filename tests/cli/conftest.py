import signal
from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from app.cli.main import main


@pytest.fixture
def laurel(time, monkeypatch):
    """Runs a command in this process, on the tests' database and by their clock."""
    monkeypatch.setattr("app.cli.common.open_database", nullcontext)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments, input=None):
        return CliRunner().invoke(main, [str(each) for each in arguments], input, catch_exceptions=False)

    return run
