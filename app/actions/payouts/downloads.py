"""Handing out the file of prizes to send, so that whoever takes it next knows who may be paying them."""

from typing import IO

from app.journal.audit import Actor
from app.queries.exports import to_send_file
from app.results.payouts import Download, Payout
from app.rules.payouts import PayoutState
from app.storage.clock import clock
from app.storage.documents import pack
from app.storage.spreadsheets import FileFormat


def download_to_send(actor: Actor, file_format: FileFormat, with_emails: bool) -> IO[bytes]:
    """The note comes before the file, so that of two downloads at once at least one shows the other."""
    download = Download(clock.now(), actor.name)
    waiting = {"state": PayoutState.AWAITING_DELIVERY, "community": actor.community}
    Payout.collection().update_many(
        waiting | {"downloads.by": {"$ne": download.by}}, {"$push": {"downloads": pack(download)}}
    )
    return to_send_file(file_format, actor.community, with_emails, download)
