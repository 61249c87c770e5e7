"""From format 3 on, large archives have summaries. The job makes them."""

from app.results import summaries
from app.results.archive import Revision
from app.results.archive_writer import prepare_archive
from app.results.periods import Period


def ask_for_summaries() -> None:
    for period in Period.each(revision__gte=1, entrants__gt=summaries.SMALL):
        prepare_archive(
            period, Revision.one(community=period.community, period=period.id, number=period.revision)
        )
