"""From format 3 on, a revision says by which format's rules it was worked out."""

from app.results.archive import Revision


def note_format() -> None:
    Revision.collection().update_many({"rulings.format": {"$exists": False}}, {"$set": {"rulings.format": 2}})
