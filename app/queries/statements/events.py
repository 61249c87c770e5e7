"""Which of a member's events did not count."""

from collections.abc import Iterator

from app.queries.explanations import Explanation
from app.queries.score_history import Trace
from app.queries.statements.statement import Statement
from app.rules.measures import Limit, Measure
from app.standings.tables import Omission


class Omitted(Statement):
    cause: Omission
    count: int


class Limited(Statement):
    measure: Measure
    limit: Limit
    count: int


class VoidedSince(Statement):
    count: int


def left_out(facts: Explanation, trace: Trace | None) -> Iterator[Statement]:
    if trace is None:
        return
    omitted = {cause: Omitted(cause, trace.omitted[cause]) for cause in Omission if trace.omitted[cause]}
    # First what a correction can mend, and last what is no loss.
    late, spending = omitted.pop(Omission.LATE, None), omitted.pop(Omission.SPENDING, None)
    named = facts.ranking.table.terms.scoring.named
    limited = (Limited(named[name], limit, count) for (name, limit), count in trace.limited.items())
    yield from filter(None, (late, *omitted.values(), *limited, spending))
    if trace.voided_since:
        yield VoidedSince(trace.voided_since)
