"""Contests that a stranger joins by mail, and whose winners are each told under one Message-ID."""

from tests.faults.clients.http import prize_row
from tests.faults.clients.short_contests import ShortContests

COINS = (30, 20)


class MailedWinners(ShortContests):
    name, members = "letters", 3

    def __init__(self, client, community, calendar, mail_server):
        super().__init__(client, community, calendar)
        self._inbox = mail_server
        assert client.send("PATCH", "/v1/community", {"sendMemberMail": True}).status == 200

    def rules(self, _contest, _chance):
        prizes = [prize_row(place, coins=coins) for place, coins in enumerate(COINS, 1)]
        return {"prizes": prizes, "entry": {"mode": "join", "signUp": "open"}}

    def play(self, contest, _chance):
        users = [{"username": user, "email": _address(user)} for user in contest.members]
        assert self.client.send("PUT", "/v1/users", {"users": users}).data["rejected"] == []
        self.enter_all(contest)
        self.score([{"user": user, "id": user, "value": 9 - at} for at, user in enumerate(contest.members)])
        contest.stranger, contest.is_let_in = _address(f"{contest.members[0]}-guest"), False
        path = f"/v1/leaderboards/{self.client.get(contest.path)['_id']}/sign-ups"
        # A request that is sent again and again uses up its address's limit.
        reply = self.client.send("POST", path, {"displayName": "Guest", "email": contest.stranger})
        assert reply.status in (202, 429), reply

    def settle(self):
        for contest in (each for each in self.contests if not each.has_ended):
            for mail in self._inbox.to(contest.stranger):
                reply = self.client.send("POST", "/v1/sessions", {"code": mail.code})
                assert reply.status in (201, 401, 409), reply
                contest.is_let_in |= reply.status == 201
        return super().settle()

    def check(self, contest):
        for user in contest.members:
            ids = {each.message["Message-ID"] for each in self._inbox.to(_address(user))}
            if len(ids) != (due := int(user in self.coins_due(contest))):
                yield f"{user} got {len(ids)} messages, but is due {due}."
        made = self.client.get(f"/v1/users?search={contest.stranger}")
        entered = len(self.client.get(f"{contest.path}/entries")) - self.members
        if not contest.is_let_in <= len(made) == entered <= 1:
            yield f"One sign-up for {contest.path} made {len(made)} members and {entered} entries."

    def coins_due(self, contest):
        return dict(zip(contest.members, COINS, strict=False))

    def figures(self):
        distinct = len({each.message["Message-ID"] for each in self._inbox.received})
        return {"messages received": distinct, "  sent again": len(self._inbox.received) - distinct}


def _address(user):
    return f"{user}@example.com"
