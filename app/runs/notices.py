"""What a validator is told about a run: all that it needs to check the signature and replay the game."""

from base64 import b64encode

from app.journal.outbox import Notice, Topic
from app.rules.instants import iso
from app.runs.run import Run


def run_provisional(run: Run) -> Notice:
    return Notice(Topic.RUN_PROVISIONAL, described(run), run.entrant)


def described(run: Run) -> dict[str, object]:
    return {
        "runId": run.run_id,
        "provisionalOn": run.provisional_board_ids,
        "score": run.score,
        "durationMs": run.duration_ms,
        "endedAt": iso(run.ended_at),
        "arrivedAt": iso(run.arrived_at),
        "summary": run.summary,
        "signature": run.signature,
        "publicKey": b64encode(run.public_key).decode(),
    }
