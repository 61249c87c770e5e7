import os

import mongomock
import pytest
from argon2 import PasswordHasher
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from pymongo import MongoClient

from app.application import create_app
from app.gc_settings import tune_gc
from app.maintenance.migrate import migrate
from app.settings import settings
from app.storage.clock import Clock, clock
from app.storage.connection import connect, use
from app.storage.embedded import EmbeddedServer
from tests.support.api import Api
from tests.support.databases import empty_database
from tests.support.mail import MailServer
from tests.support.marks import mark_by_what_it_starts
from tests.support.time_travel import TimeTravel
from tests.support.transport import InProcess

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


# These start servers of their own. They are handed out first, so that no worker ends on a long one.
LONGEST = ("faults/", "e2e/", "fixtures/", "jobs/")
# These go through a whole API, page or command for each case. One path from event to wallet stays quick.
SLOW = (*LONGEST, "api/", "cli/", "formats/", "model/", "web/")
MAIN_PATH = tuple(f"api/campaigns/test_{name}.py" for name in ("events", "standings", "payouts", "wallets"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    def path(item):
        return item.nodeid.removeprefix("tests/")

    items.sort(key=lambda item: [not path(item).startswith(folder) for folder in LONGEST])
    for item in items:
        if path(item).startswith(SLOW) and not path(item).startswith(MAIN_PATH):
            item.add_marker(pytest.mark.slow)
        mark_by_what_it_starts(item)
    # Whoever chooses tests gets all that they chose.
    if not (config.option.file_or_dir or config.option.markexpr or config.option.keyword):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("ci")])
        items[:] = [item for item in items if not item.get_closest_marker("ci")]


@pytest.fixture(scope="session", autouse=True)
def _clean_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("LAUREL_")]:
            patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def _quick_hashes(monkeypatch):
    """Real servers in the tests still hash passwords at full cost."""
    cheap = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    monkeypatch.setattr("app.actions.communities.staff._hasher", cheap)


@pytest.fixture(scope="session")
def mongodb_uri(tmp_path_factory):
    """A real server: the embedded one, unless TEST_MONGODB_URI names a database that tests may empty."""
    if uri := os.environ.get("TEST_MONGODB_URI"):
        yield uri
        return
    with EmbeddedServer(tmp_path_factory.mktemp("mongodb")) as server:
        # MongoDB expires documents by the real clock, and the tests' clock is elsewhere.
        with MongoClient(server.uri) as client:
            client.admin.command("setParameter", 1, ttlMonitorEnabled=False)
        yield server.uri


@pytest.fixture(scope="session")
def _connected(mongodb_uri):
    connect(mongodb_uri)
    migrate()
    yield
    use(None)


@pytest.fixture
def database(_connected):
    """An empty database on the real server."""
    empty_database()


@pytest.fixture
def mock_database(monkeypatch):
    """An empty database in memory, for what needs no transaction and does not rank, close or pay."""
    monkeypatch.setattr("app.storage.connection._database", mongomock.MongoClient(tz_aware=True).laurel)


@pytest.fixture
def configure(monkeypatch):
    """Set LAUREL_* settings for one test: `configure(rate_limit="5/minute")`."""

    def set_all(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"LAUREL_{name.upper()}", value)
        settings.cache_clear()

    yield set_all
    settings.cache_clear()


@pytest.fixture
def mail_server(configure):
    """A real SMTP server on loopback, which Laurel is set up to use."""
    with MailServer() as server:
        configure(**server.settings)
        yield server


@pytest.fixture
def time(database, monkeypatch):
    """The clock, set to noon on 1 October 2026. It keeps ticking, and `time.set` moves it."""
    travel = TimeTravel(Clock())
    monkeypatch.setattr(clock, "now", travel.now)
    monkeypatch.setattr(clock, "at", travel.at)
    travel.set("2026-10-01T12:00:00Z")
    return travel


@pytest.fixture(scope="session")
def transport():
    app = create_app()
    tune_gc()
    return InProcess(app)


@pytest.fixture
def api(transport, time):
    """A new community with the numerical field `points`, called with a key that has every permission."""
    return Api.of_new_community(transport)
