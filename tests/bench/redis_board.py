"""What a team would write instead of Laurel: Flask on a Redis sorted set, with no periods, audiences or ids.

`python -m tests.bench.redis_board PORT WORKERS` serves it with the server and settings of `laurel serve`.
"""

import os
import sys

from flask import Flask, abort, g, request
from redis import Redis

from app.cli.processes import serve_http

app = Flask(__name__)
SCORES, NAMES, TOKENS = "scores", "names", "tokens"
BACKEND = "backend"  # Whom the key for sending events stands for.
# Whoever imports this only for its names has no port, and never connects.
redis = Redis("127.0.0.1", int(os.environ.get("REDIS_PORT", "0")), decode_responses=True)


@app.before_request
def authenticate():
    g.caller = redis.hget(TOKENS, request.headers.get("Authorization", "").removeprefix("Bearer "))
    if g.caller is None:
        abort(401)


@app.get("/standings")
def top():
    return page(0, request.args.get("limit", 20, int) - 1)


@app.get("/standings/me")
def own_rank():
    radius, index = request.args.get("radius", 0, int), redis.zrevrank(SCORES, g.caller)
    if index is None:
        abort(404)
    return {"rank": index + 1, **page(max(0, index - radius), index + radius)}


@app.post("/v1/events")
def record():
    if g.caller != BACKEND:
        abort(403)
    events = request.json["events"]
    with redis.pipeline() as transaction:
        for event in events:
            transaction.zincrby(SCORES, float(event["value"]), str(event["user"]))
        transaction.execute()
    return {"accepted": len(events)}


def page(first, last):
    rows = redis.zrevrange(SCORES, first, last, withscores=True)
    names = redis.hmget(NAMES, [user for user, _ in rows]) if rows else []
    return {
        "rows": [
            {"rank": rank, "user": user, "name": name, "score": score}
            for rank, ((user, score), name) in enumerate(zip(rows, names, strict=True), first + 1)
        ]
    }


if __name__ == "__main__":
    serve_http("127.0.0.1", *map(int, sys.argv[1:]), "tests.bench.redis_board:app")
