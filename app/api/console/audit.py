"""The community's audit log, in the console's shape."""

from app.api.console.access import actor as caller
from app.api.console.access import reading_role
from app.api.console.schemas import AuditQuery, AuditTrailSchema
from app.http.warnings import Routes
from app.journal.audit import AuditEntry, audit_trail
from app.rules.exact_json import to_json
from app.rules.instants import to_millis

# The contract expects a log of bounded size. This is the largest bound that JavaScript reads exactly.
CAPACITY = 2**53 - 1

routes = Routes("Console audit", __name__, url_prefix="/console/v1")


@routes.get("/audit")
@reading_role
@routes.arguments(AuditQuery, location="query", as_kwargs=True)
@routes.response(200, AuditTrailSchema)
def read_audit(limit: int, actor: str | None = None, action: str | None = None) -> dict[str, object]:
    """Who changed what, newest first"""
    community = caller().community
    entries, matching = audit_trail(community, 0, limit, actor, action)
    retained = AuditEntry.how_many(community=community) if actor or action else matching
    return {"entries": map(_entry, entries), "retained": retained, "capacity": CAPACITY}


def _entry(entry: AuditEntry) -> dict[str, object]:
    details = (
        f"{name}={each if isinstance(each, str) else to_json(each)}" for name, each in entry.details.items()
    )
    return {
        "time_unix_ms": to_millis(entry.at),
        "actor": entry.actor,
        "role": entry.role,
        "action": entry.action,
        "target": entry.target,
        "details": " ".join(details),
    }
