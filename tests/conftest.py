import os

import mongomock
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from pymongo import MongoClient

from app.application import create_app
from app.maintenance.migrate import Format, migrate, stored_kinds
from app.settings import settings
from app.storage.clock import Clock, clock
from app.storage.connection import connect, use
from app.storage.embedded import EmbeddedServer
from tests.support.api import Api
from tests.support.time_travel import TimeTravel
from tests.support.transport import InProcess

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("LAUREL_")]:
            patch.delenv(name)
        yield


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
    for kind in stored_kinds():
        if kind is not Format and kind.collection().find_one({}, ["_id"]):
            kind.collection().delete_many({})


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
def time(database, monkeypatch):
    """The clock, set to noon on 1 October 2026. It keeps ticking, and `time.set` moves it."""
    travel = TimeTravel(Clock())
    monkeypatch.setattr(clock, "now", travel.now)
    monkeypatch.setattr(clock, "at", travel.at)
    travel.set("2026-10-01T12:00:00Z")
    return travel


@pytest.fixture(scope="session")
def transport():
    return InProcess(create_app())


@pytest.fixture
def api(transport, time):
    """A new community with the numerical field `points`, called with a key that has every permission."""
    return Api.of_new_community(transport)
