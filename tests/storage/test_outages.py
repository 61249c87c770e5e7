import pytest
from pymongo import MongoClient
from pymongo.errors import OperationFailure, PyMongoError

from app.errors import UnavailableError
from app.maintenance import backup
from app.storage import history
from app.storage.outages import is_outage


@pytest.mark.parametrize(("code", "status"), [(365, 503), (384, 503), (402, 503), (407, 503), (2, 500)])
def test_a_database_that_is_overloaded_is_an_outage_and_no_fault_of_ours(api, monkeypatch, code, status):
    def fail(*_):
        raise OperationFailure("From the server.", code)

    monkeypatch.setattr("app.communities.listing.count_members", fail)

    answer = api.get("/v1/users")

    assert (answer.status, "Retry-After" in answer.headers) == (status, status == 503)


def test_a_backup_that_outlasts_its_snapshot_says_what_to_do_on_atlas(api, tmp_path):
    def forget(_copied):
        raise OperationFailure("SnapshotTooOld", history.SNAPSHOT_TOO_OLD)

    with pytest.raises(UnavailableError, match=r"On Atlas, .* ask Atlas Support"):
        backup.back_up(tmp_path / "copy", forget)


def test_a_request_that_still_holds_a_replaced_connection_meets_an_outage(mongodb_uri):
    (replaced := MongoClient(mongodb_uri)).close()

    with pytest.raises(PyMongoError) as failure:
        replaced.admin.command("ping")

    assert is_outage(failure.value)
