"""Format 1 could not find the audit entries that mention a member."""

from pymongo import UpdateOne

from app.journal.audit import AuditEntry
from app.storage.batches import batches


def note_mentions() -> None:
    for entries in batches(AuditEntry.each(mentions__exists=False), 1_000):
        for entry in entries:
            entry.clean()
        AuditEntry.collection().bulk_write(
            [
                UpdateOne(
                    {"community": each.community, "_id": each.id}, {"$set": {"mentions": each.mentions}}
                )
                for each in entries
            ]
        )
