from app.rules.calendar import Span, Zone
from app.rules.instants import FOREVER
from app.web.board.wording import DASH, days
from tests.support.time_travel import at


def test_a_span_reads_as_its_days_in_the_boards_zone():
    def written(start, end):
        span = Span(at(f"{start}T15:00Z"), at(f"{end}T15:00Z") if end else FOREVER)
        return days(span, Zone(name="Asia/Tokyo")).replace(DASH, "to")

    assert written("2026-10-04", "2026-10-05") == "5 Oct 2026"
    assert written("2026-10-04", "2026-10-11") == "5 to 11 Oct 2026"
    assert written("2026-10-04", "2026-11-05") == "5 Oct to 5 Nov 2026"
    assert written("2026-12-27", "2027-01-03") == "28 Dec 2026 to 3 Jan 2027"
    assert written("2026-10-04", None) == "Since 5 Oct 2026"
