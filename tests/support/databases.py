from urllib.parse import urlsplit

from bson import ObjectId

from app.actions.migrating import Format, stored_kinds


def empty_database():
    for kind in stored_kinds():
        if kind is not Format:
            kind.collection().delete_many({})


def another_database(uri):
    """The address of a new database on the same server."""
    return urlsplit(uri)._replace(path=f"/laurel-{ObjectId()}").geturl()
