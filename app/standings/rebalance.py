"""Cutting a table into new buckets while writers carry on.

Publish the new cuts, so that writers tally both sets; pass the barrier; from one snapshot, take the
rows of each new bucket minus its tallies as the base; then switch readers over by swapping the bases.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from bson import ObjectId

from app.boards.board import Board
from app.communities.community import Change, change
from app.standings import buckets
from app.standings.buckets import BASE, Cuts, Tally, bucket_sizes, current_cuts, read_tallies, tally_document
from app.standings.positions import Positions
from app.storage.lanes import pass_barrier
from app.storage.transactions import in_order, snapshot


def rebalance(community: ObjectId, board: ObjectId, table: str, trust_tallies: bool = True) -> None:
    """With `trust_tallies`, only the rows of buckets that are split are counted again."""
    with snapshot():
        keys = tuple(_choose_cuts(Positions(community, table)))
    new = Cuts(id=ObjectId(), community=community, table=table, keys=keys)

    def publish(changing: Change) -> str:
        old = current_cuts(read_tallies(community, table))
        Cuts.collection().insert_one(new.to_mongo())
        set_cuts(changing, Board.one(id=board), table, [old, str(new.id)])
        return old

    old = change(community, publish)
    with in_order():
        pass_barrier(community)
    with snapshot():
        ranks = Positions(community, table)
        tallied = bucket_sizes(ranks.tallies, str(new.id))
        base = [rows - each for rows, each in zip(_sizes(ranks, keys, trust_tallies), tallied, strict=True)]

    def switch(changing: Change) -> bool:
        stored = Board.one(id=board)
        if buckets.cuts_to_tally(stored, table) != [old, str(new.id)]:
            return False
        Tally.collection().delete_many({"community": community, "table": table, "lane": BASE})
        Tally.collection().insert_one(tally_document(community, board, table, str(new.id), BASE, base))
        set_cuts(changing, stored, table, [str(new.id)])
        return True

    if change(community, switch):
        with in_order():
            pass_barrier(community)
            _drop_replaced(community, board, table, keep_for_readers=old)


def miscounted(community: ObjectId, table: str) -> bool:
    with snapshot():
        ranks = Positions(community, table)
        return _sizes(ranks, ranks.first_keys[1:], trust_tallies=False) != ranks.sizes


def set_cuts(changing: Change, board: Board, table: str, cuts: Sequence[str]) -> None:
    others = [pair for pair in board.cuts if pair[0] != table]
    board.cuts = (*others, *((table, each) for each in cuts))
    board.publish(changing)


def _choose_cuts(ranks: Positions) -> Iterator[str]:
    """Keep the cuts that still serve, drop those between thin buckets, and split the overgrown."""
    rows_since_cut, wanted = 0, buckets.bucket_rows(len(ranks.sizes))
    for start, end, size in zip(ranks.first_keys, [*ranks.first_keys[1:], None], ranks.sizes, strict=True):
        if start and rows_since_cut + size > wanted:
            yield start
            rows_since_cut = 0
        pieces = max(1, -(-size * 4 // (wanted * 5)))
        cut: str | None = start
        for _ in range(pieces - 1):
            if (cut := ranks.key_after(cut or "", end, size // pieces)) is None:
                break
            yield cut
        rows_since_cut += size // pieces


def _sizes(ranks: Positions, keys: Sequence[str], trust_tallies: bool) -> list[int]:
    known: dict[str | None, int] = {}
    if trust_tallies:
        known = dict(zip([*ranks.first_keys, None], accumulate(ranks.sizes, initial=0), strict=True))
    return [
        known[end] - known[start] if start in known and end in known else ranks.count(start, end)
        for start, end in zip(["", *keys], [*keys, None], strict=True)
    ]


def _drop_replaced(community: ObjectId, board: ObjectId, table: str, keep_for_readers: str) -> None:
    """List first, then ask what is in use: cuts that another worker publishes meanwhile are not listed."""
    tallied = {tally["cuts"] for tally in read_tallies(community, table)}
    stored = [
        each["_id"] for each in Cuts.collection().find({"community": community, "table": table}, ["_id"])
    ]
    in_use = set(buckets.cuts_to_tally(Board.one(id=board), table))
    Tally.objects(community=community, table=table, cuts__in=list(tallied - in_use)).delete()
    Cuts.objects(id__in=[each for each in stored if str(each) not in {*in_use, keep_for_readers}]).delete()
