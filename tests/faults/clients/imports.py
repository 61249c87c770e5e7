"""Uploaded files, of which every third is voided again. Each row must count once, or not at all if voided."""

from collections import Counter
from datetime import timedelta

MEMBERS = [f"reader-{number}" for number in range(20)]
ROWS = 30
UNDER_WAY = {"checking", "importing", "voiding"}


class Imports:
    def __init__(self, client, community, calendar):
        self._client, self._calendar = client, calendar
        client.send("PUT", "/v1/users", {"users": [{"username": user} for user in MEMBERS]})
        field = {"field": "pages", "name": "Pages", "type": "numerical"}
        client.send("POST", f"/v1/communities/{community}/user-fields", field)
        client.board("pages", calendar.now().date() - timedelta(days=1), {"rankingField": "pages"})
        self._files, self._to_void, self._unfinished = {}, set(), set()
        self.loops = [(self.upload, 16), (lambda _: self.settle(), 3)]

    def upload(self, chance):
        """It is checked first, so that a copy whose answer was lost is never imported."""
        at = (self._calendar.now() - timedelta(minutes=1)).isoformat()
        rows = [(chance.choice(MEMBERS), chance.randint(1, 10**6)) for _ in range(ROWS)]
        lines = [f"{len(self._files)}-{n},{user},pages,{value},{at}" for n, (user, value) in enumerate(rows)]
        file = "\n".join(["id,user,metric,value,occurredAt", *lines]).encode()
        path = f"/v1/imports/{self._client.post('/v1/imports?dryRun=true', file)['_id']}"
        if len(self._files) % 3 == 0:
            self._to_void.add(path)
        self._files[path] = rows
        self._unfinished.add(path)

    def settle(self):
        unfinished = list(self._unfinished)
        for path in unfinished:
            state = self._client.get(path)["state"]
            if state == "checked":
                assert self._client.send("POST", f"{path}/start").status in (202, 409)
            elif state == "imported" and path in self._to_void:
                assert self._client.send("POST", f"{path}/void", {"reason": "Wrong file"}).status in (
                    202,
                    409,
                )
            elif state not in UNDER_WAY:
                self._unfinished.remove(path)
        return bool(unfinished)

    def findings(self):
        right = Counter()
        for path, rows in self._files.items():
            record, is_void = self._client.get(path), path in self._to_void
            state = record["state"]
            if state == "refused" and record["error"]["code"] == "FILE_FAILED":
                continue  # Two faults struck while it was read. None of its rows may count.
            if state != ("voided" if is_void else "imported"):
                yield f"{path} ended as {state}."
            for user, value in () if is_void else rows:
                right[user] += value
        held = {
            row["user"]["username"]: row["score"]
            for row in self._client.every("/v1/leaderboards/pages/standings")
        }
        if held != right:
            yield f"The imported board holds {held}, but the files give {dict(right)}."

    def figures(self):
        return {"files imported": len(self._files), "  voided again": len(self._to_void)}
