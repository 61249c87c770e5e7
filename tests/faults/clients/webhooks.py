"""A receiver that is told of every close and every credit, once under one id, and of nothing else."""

import hmac
from base64 import b64decode, b64encode
from collections import defaultdict

TOPICS = ["period.closed", "period.corrected", "payout.paid", "payout.reclaimed"]


class Webhooks:
    loops = ()

    def __init__(self, client, receiver, record):
        self._client, self._received, self._record = client, receiver.received, record
        created = client.post("/v1/webhooks", {"url": receiver.url, "events": TOPICS})
        self._id, self._key = created["_id"], b64decode(created["secret"].removeprefix("whsec_"))

    def settle(self):
        """Days pass in seconds here, so one failed attempt can use up a delivery's day of retries."""
        path = f"/v1/webhooks/{self._id}/deliveries"
        failed = self._client.get(f"{path}?state=failed&limit=100")
        for delivery in failed:
            self._client.post(f"{path}/{delivery['_id']}/resend")
        return bool(failed or self._client.get(f"{path}?state=pending"))

    def findings(self):
        told = defaultdict(set)
        for message in self._received:
            if not self._is_signed(message):
                yield f"The webhook {message.headers['webhook-id']} has a wrong signature."
            data = message.json["data"]
            subject = data.get("entryId") or f"{data['leaderboardId']}/{data['label']}/{data['revision']}"
            told[subject].add(message.headers["webhook-id"])
        happened = set(self._happenings())
        yield from (f"No webhook told of {subject}." for subject in happened - told.keys())
        yield from (
            f"A webhook told of {subject}, which is not stored." for subject in told.keys() - happened
        )
        yield from (f"{subject} was told under several ids." for subject, ids in told.items() if len(ids) > 1)

    def figures(self):
        distinct = len({message.headers["webhook-id"] for message in self._received})
        return {"webhooks received": distinct, "  received again": len(self._received) - distinct}

    def _happenings(self):
        for entry in self._client.wallet_entries():
            if entry["cause"] in ("prize", "reclaim"):
                yield entry["_id"]
        for board in self._record.boards:
            for period in self._client.every(board.path()):
                for number in range(period["revision"] or 0):
                    yield f"{board.id}/{period['label']}/{number + 1}"

    def _is_signed(self, message):
        signed = "{webhook-id}.{webhook-timestamp}.".format_map(message.headers).encode() + message.body
        signature = b64encode(hmac.digest(self._key, signed, "sha256")).decode()
        return message.headers["webhook-signature"] == f"v1,{signature}"
