"""A standing: one entrant's row in one table."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bson import ObjectId, Regex
from mongoengine import BooleanField, IntField, ObjectIdField, StringField
from msgspec import Struct

from app.rules.audience import Eligibility
from app.rules.order import sort_key
from app.rules.ranks import Contender
from app.rules.scoring import Score
from app.standings.tables import Entrant, Table
from app.storage.documents import Stored, unpack, value_field

AFTER_ANY_KEY = "~"
BY_KEY = "community_1_table_1_key_1"
ELIGIBLE_BY_KEY = "eligible"
WAITING, IS_WAITING = "waiting", {"waiting_since": {"$exists": True}}


class Standing(Struct, frozen=True, omit_defaults=True, gc=False):
    entrant: str
    score: Score
    key: str | None = None
    """Its place in the order; None while its score is one that the board does not rank."""
    is_excluded: bool | None = None
    """From prizes. None in a table where nobody can be."""
    division: str | None = None
    waiting_since: int | None = None
    """When they first scored, in milliseconds, for as long as they lack a seat in a league."""

    @classmethod
    def of(cls, table: Table, entrant: Entrant, score: Score | None) -> "Standing | None":
        if score is None or not entrant.eligibility.is_ranked:
            return None
        key = sort_key(table.terms.rule, entrant.id, score) if table.is_ranked else None
        if score.began and not entrant.division:
            return cls(entrant.id, score, waiting_since=score.began[0])
        key = key and f"{entrant.division or ''}{key}"
        is_excluded = entrant.eligibility is Eligibility.EXCLUDED_FROM_PRIZES or not score.is_qualified
        may_be_excluded = is_excluded or table.terms.passes_prizes_down
        return cls(entrant.id, score, key, is_excluded if may_be_excluded else None, entrant.division)

    @property
    def contender(self) -> Contender:
        return Contender(self.score.result, not self.is_excluded)


class StandingDocument(Stored):
    row = StringField(primary_key=True)
    community = ObjectIdField(required=True)
    table = StringField(required=True)
    entrant = StringField(required=True)
    score = value_field(Score, required=True)
    key = StringField()
    is_excluded = BooleanField()
    division = StringField()
    waiting_since = IntField()

    meta = {
        "collection": "standings",
        "indexes": [
            ("community", "table", "key"),
            {
                "fields": ["community", "table", "is_excluded", "key"],
                "partialFilterExpression": {"is_excluded": False},
                "name": ELIGIBLE_BY_KEY,
            },
            {
                "fields": ["community", "table", "waiting_since"],
                "partialFilterExpression": IS_WAITING,
                "name": WAITING,
            },
        ],
    }


def row_id(table: str, entrant: str) -> str:
    """The primary key doubles as the index by entrant, which spares every write one index."""
    return f"{table}/{entrant}"


def load_rows(community: ObjectId, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Standing]:
    """The rows of these pairs of table and entrant."""
    ids = [row_id(table, entrant) for table, entrant in wanted]
    if not ids:
        return {}
    found = StandingDocument.collection().find(
        {"community": community, "_id": {"$in": ids}}, hint="_id_", batch_size=len(ids) + 1
    )
    return {(stored["table"], stored["entrant"]): unpack(stored, Standing) for stored in found}


def rows_under(community: ObjectId, table: str, prefixes: Iterable[str]) -> list[Standing]:
    """Those whose keys begin with one of them, in order."""
    starts = [Regex(f"^{re.escape(each)}") for each in prefixes]
    query = {"community": community, "table": table, "key": {"$in": starts}}
    unused = dict.fromkeys(("_id", "community", "table"), False)
    found = StandingDocument.collection().find(
        query, unused, sort=[("key", 1)], hint=BY_KEY, batch_size=5_000
    )
    return unpack(found.to_list(), list[Standing])


def has_more_rows(community: ObjectId, table: str, than: int) -> bool:
    """Ranked or not."""
    query = {"community": community, "table": table}
    return bool(StandingDocument.collection().count_documents(query, skip=than, limit=1, hint=BY_KEY))


def rows_by_entrant(
    community: ObjectId, table: str, limit: int = 0, only: Sequence[str] | None = None
) -> Iterator[Standing]:
    """With `only`, all but those paths have their defaults."""
    within = {"$gte": row_id(table, ""), "$lt": f"{table}0"}  # "0" is the character after "/".
    with StandingDocument.collection().find(
        {"community": community, "_id": within},
        only,
        sort=[("_id", 1)],
        hint="_id_",
        limit=limit,
        batch_size=5_000,
    ) as cursor:
        for stored in cursor:
            yield unpack(stored, Standing)
