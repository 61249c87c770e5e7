from contextlib import contextmanager

import pytest

from app.storage.connection import client, database


@contextmanager
def profiled():
    """Yields a list that gets what MongoDB's profiler notes of each query in the block."""
    if client().is_mongos:
        pytest.skip("mongos has no profiler.")
    queries = []
    database().system.profile.drop()
    database().command("profile", 2)
    try:
        yield queries
    finally:
        database().command("profile", 0)
    queries += database().system.profile.find({"keysExamined": {"$exists": True}})
