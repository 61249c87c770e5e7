"""In format 2 no close waited for an import."""

from app.importing.stored.records import WRITING, Import, State
from app.results.accepted_imports import AcceptedImport, Work


def await_running_imports() -> None:
    for record in Import.each(state__in=WRITING):
        accepted = AcceptedImport(
            id=record.id,
            community=record.community,
            name=record.name,
            work=Work.VOID if record.state is State.VOIDING else Work(record.mapping.kind),
            # One that was checked first was started later, but when is not known.
            accepted_at=record.created_at,
            leaderboard=record.mapping.leaderboard,
        )
        AcceptedImport.collection().update_one(
            {"_id": record.id}, {"$setOnInsert": accepted.to_mongo()}, upsert=True
        )
