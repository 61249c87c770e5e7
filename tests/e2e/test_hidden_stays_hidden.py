"""One contest is played twice, with one hidden value changed. Nobody else may be able to tell which is which.

Every GET route and every view of the public board is read, so a new one joins by itself. A new setting
needs a line in `CASES`.
"""

import re
from itertools import product
from types import SimpleNamespace
from typing import NamedTuple

import pytest
import segno

from app.web.board.choices import View
from tests.support.access import sign_up
from tests.support.api import DAILY, Api, paying, prize, run_jobs
from tests.support.contests import enter, pick
from tests.support.hiding import blurring, masking, measuring, showing
from tests.support.prizes import awarding
from tests.support.public_board import open_to_guests
from tests.support.receiver import receiving
from tests.support.self_reports import allow_reports, report_with_photo

DAY = "2026-10-01"
# In rank order. The value that changes is sam's, and vic is the member who looks.
USUAL = {
    "lea": {"points": 900, "weight": 80},
    "kim": {"points": 800, "weight": 85},
    "sam": {"points": 700, "weight": 71},
    "vic": {"points": 500, "weight": 60},
    "tom": {"points": 300, "weight": 50},
}


class Case(NamedTuple):
    settings: dict
    one: dict
    other: dict
    later: dict | None = None
    """An edit, once the period is over."""
    moves_own_prize: bool = False
    """What vic is paid follows from the value, so only a guest looks after the close."""


WEIGHT, POINTS = ({"weight": 71}, {"weight": 93}), ({"points": 700}, {"points": 610})
TIED = {"points": 500, "weight": 71}, {"points": 500, "weight": 60}
KG, TIE_BREAK = measuring(kg="weight"), {"tieBreakField": "weight"}
RATIO = measuring(kg="weight", pts="points") | {"rankingField": ..., "scoreFormula": "pts + kg"}
BY_KG = measuring(kg="weight") | {"rankingField": "kg"}, {"weight": 71}, {"weight": 75}
IN_HEATS = {"round": {"field": "heat", "order": "highest"}, "each": "value + place"}
ROUNDS = {"measures": [KG["measures"][0] | IN_HEATS]}
TEAMS = {"teams": {"prizes": [prize(1, 40)]}, "enablePrizePool": True}
LEAGUE = {"groups": {"size": 9, "tiers": ["Low", "High"], "promote": 3}}
POOL = {"prizePool": {"amount": "total(kg)", "currency": "USD"}}
BUDGET = {"budget": {"coins": 10**6}}


def threshold(**rule):
    return awarding(("threshold", {"coins": 1} | rule), places=[9])


def share(**rule):
    return awarding(("share", {"coins": 1_000} | rule), places=[9])


def draw(**rule):
    """Everyone wins, so that luck makes no difference."""
    return awarding(("draw", {"item": "Mug", "winners": 9} | rule), places=[9])


CASES = {
    "a measure that is no column": Case(KG, *WEIGHT),
    "a column that is not visible": Case(
        KG | showing({"column": "kg", "order": 1, "visible": False}), *WEIGHT
    ),
    "rounds that are no column": Case(ROUNDS, *WEIGHT),
    "masked rounds": Case(ROUNDS | showing("kg") | masking("weight"), *WEIGHT),
    "the fields of events": Case(ROUNDS | showing("kg"), {"note": "one"}, {"note": "other"}),
    "a masked field": Case(showing("weight") | masking("weight"), {"weight": 71}, {"weight": None}),
    "a measure of a masked field": Case(KG | showing("kg") | masking("weight"), *WEIGHT),
    "the field of a masked measure": Case(KG | showing("weight") | masking("kg"), *WEIGHT),
    "a renamed measure": Case(
        KG | showing("kg") | masking("kg"), *WEIGHT, measuring(mass="weight") | showing("mass")
    ),
    "a reused name": Case(KG, *WEIGHT, measuring(kg="points") | showing("kg")),
    "a renamed score": Case(
        BY_KG[0] | masking("kg"), *BY_KG[1:], measuring(mass="weight") | {"rankingField": "mass"}
    ),
    "a tie-break that is no column": Case(TIE_BREAK | paying(9, 8, 7), *TIED),
    "a masked tie-break": Case(TIE_BREAK | showing("weight") | masking("weight"), *TIED),
    "a hidden tie-break before one that is shown": Case(
        measuring(kg="weight", pts="points")
        | showing("pts")
        | {"tieBreaks": [{"by": "2 * kg"}, {"by": "pts"}]},
        *TIED,
    ),
    "a countback that is no column": Case(KG | {"tieBreaks": [{"countback": "kg"}]}, *TIED),
    "a masked score past the finish": Case(masking("score") | {"finishAt": 650}, *POINTS),
    "a limit that is not passed": Case(KG | {"disqualifyWhen": "kg > 200"}, *WEIGHT),
    "a masked score": Case(masking("score") | paying(9, 8, 7), {"points": 700}, {"points": 500}),
    "a masked ranking field": Case(masking("points") | showing("points") | paying(9, 8, 7), *POINTS),
    "a formula of a masked field": Case(RATIO | masking("weight"), *WEIGHT),
    "masked scores in teams": Case(masking("score") | TEAMS, *POINTS),
    "masked scores in a league": Case(masking("score") | LEAGUE, *POINTS),
    "qualifying": Case(KG | {"qualifyWhen": "kg < 90"} | threshold(), *WEIGHT),
    "qualifying in a team": Case(KG | {"qualifyWhen": "kg < 90"} | masking("score") | TEAMS, *WEIGHT),
    "a threshold's times": Case(
        KG | masking("kg") | threshold(times="kg") | showing("coins") | BUDGET, *WEIGHT
    ),
    "a threshold's condition": Case(KG | threshold(when="kg > 90"), *WEIGHT),
    "a threshold's last place": Case(
        KG | threshold(when="kg < 75", maxWinners=1), *WEIGHT, moves_own_prize=True
    ),
    "a share's weight": Case(KG | share(weight="kg"), *WEIGHT, moves_own_prize=True),
    "a prize's condition": Case(
        KG | paying(prize(1, 9, when="kg > 90"), 8, 7, 6) | showing("coins"), *WEIGHT, moves_own_prize=True
    ),
    "a pool's total": Case(
        KG | POOL | paying(prize((1, 4), 0, poolPercent=25)), *WEIGHT, moves_own_prize=True
    ),
    "a blurred pool": Case(
        blurring(2)
        | paying(prize(1, 0, poolPercent=25))
        | {"prizePool": POOL["prizePool"] | {"amount": "total(score)"}},
        *POINTS,
    ),
    "a team's part of a pool": Case(
        KG | POOL | TEAMS | {"teams": {"prizes": [prize((1, 2), 0, poolPercent=25)]}},
        *WEIGHT,
        moves_own_prize=True,
    ),
    "a teammate's weight": Case(
        KG | TEAMS | {"teams": {"prizes": [prize((1, 2), 900)], "payout": "weighted", "weight": "kg"}},
        *WEIGHT,
        moves_own_prize=True,
    ),
    "a draw's tickets": Case(KG | masking("weight") | draw(tickets="kg"), *WEIGHT),
    "a blurred score": Case(blurring(2) | paying(9, 8, 7) | LEAGUE, {"points": 700}, {"points": 500}),
    "a blurred threshold": Case(blurring(2) | threshold(when="score > 650", times="score"), *POINTS),
    "a blurred share": Case(blurring(2) | share(), *POINTS, moves_own_prize=True),
    "blurred tickets": Case(blurring(2) | draw(tickets="score / 10"), *POINTS),
    "a blurred member's rank": Case(blurring(1) | draw(), {}, {"swaps_with": "kim"}),
    "the address of one who signed up": Case(
        {"entry": {"signUp": "open"}} | showing("email") | draw(),
        {"typed": "sam@one.example"},
        {"typed": "s@two.example"},
    ),
    "a report that waits": Case({}, {"reports": 5}, {"reports": 6}),
    "an email as a username": Case(draw(), {"user": "sam@one.example"}, {"user": "sam@two.example"}),
    "an external id as a username": Case(
        TEAMS, {"user": "externalId:sam-4711"}, {"user": "externalId:sam-9925"}
    ),
}


class Contest:
    def __init__(self, transport, receiver, case, change):
        self.api = api = Api.of_new_community(transport)
        self.receiver, self.report = receiver, "none"
        api.field("weight")
        for format in ("discord", "slack"):
            hook = {"url": receiver.url, "events": ["period.closed", "period.corrected"], "format": format}
            assert api.post("/v1/webhooks", hook).status == 201
        usual = {"name": "Cup", "slug": "cup", "allowedTimeFilters": ["monthly"]} | DAILY
        self.board = open_to_guests(api, **usual | case.settings)
        self.ids, self.guess = {}, case.one.get("user", "sam").removeprefix("externalId:")
        self._play(change, has_teams="teams" in case.settings)
        self.viewers = {}

    def _play(self, change, has_teams):
        values = {name: {"user": name} | each for name, each in USUAL.items()}
        values["sam"] |= change
        if typed := values["sam"].pop("typed", None):
            assert sign_up(self.board, "Sam", typed).status == 201
            self.api.patch(f"/v1/users/{self.api.get('/v1/users').data[0]['_id']}", {"username": "sam"})
        for name, each in values.items():
            user = each["user"]
            enter(
                self.board, user, **{"team": "Red" if name in ("sam", "vic") else "Blue"} if has_teams else {}
            )
            self.ids[name] = self.api.get(f"/v1/users/{user}").data["_id"]
        if other := values["sam"].pop("swaps_with", None):
            values["sam"]["user"], values[other]["user"] = other, "sam"
        for each in values.values():
            user, fields = each.pop("user"), {"heat": 1, "note": each.pop("note", "none")}
            if value := each.pop("reports", None):
                allow_reports(self.api)
                self.report = report_with_photo(self.api, user, value, note=f"Ran {value}")
            events = [{"user": user, "metric": key, "value": value} for key, value in each.items() if value]
            assert self.api.events(*(event | {"fields": fields} for event in events))["rejected"] == []
        if has_teams:
            pick(self.board, "vic", team="Blue")  # It waits as an entry request.

    def truth(self):
        """What a key is told of sam."""
        user = self.api.get(f"/v1/users/{self.ids['sam']}").data
        events = self.api.get(f"/v1/events?user={user['_id']}").data
        return (
            user["username"],
            user["unconfirmedEmail"],
            [(each["value"], each["fields"]) for each in events],
            [each["value"] for each in self.api.get("/v1/self-reports").data],
        )

    def addresses(self, stage, viewers):
        payouts = self.viewers["member"].get("/v1/users/me/payouts").data if "member" in viewers else []
        values = {
            "id": [self.board.id],
            "community": [self.api.community],
            "slug": ["cup"],
            "period": [DAY],
            "draw": ["1"],
            "reportId": [self.report],
            "report": [self.report],
            "user": ["me", self.ids["sam"], self.ids["lea"], self.guess],
            "payoutId": [each["_id"] for each in payouts] or ["none"],
        }
        for rule in self.api.transport.app.url_map.iter_rules():
            if "GET" in rule.methods and rule.rule.startswith(("/v1/", "/c/")) and not _is_of_runs(rule):
                names = re.findall(r"(\w+)>", rule.rule)
                for chosen in product(*(values.get(name, ["unknown"]) for name in names)):
                    path = re.sub("<[^>]+>", "{}", rule.rule).format(*chosen)
                    for query in self._queries(rule.rule, stage):
                        yield rule.rule, f"{path}?communityId={self.api.community}{query}"

    def _queries(self, rule, stage):
        if rule.startswith("/c/"):
            period = "" if stage == "open" else f"&period={DAY}"
            return ["&timeFilter=monthly", *(f"&view={view}{period}" for view in ("", *View))]
        known = {"users": self.ids["sam"], "timeFilter": "monthly", "revision": 1}
        path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule)
        described = (each["paths"].get(path, {}).get("get", {}) for each in self.api.transport.descriptions)
        taken = [each.get("name") for operation in described for each in operation.get("parameters", ())]
        return ["", *(f"&{name}={known[name]}" for name in taken if name in known)]

    def read(self, stage, *viewers):
        self.viewers = {"guest": self.api.as_guest(), "member": self.api.as_member("vic")}
        seen, addresses = {}, list(self.addresses(stage, viewers))
        for viewer, (rule, address) in product(viewers, addresses):
            if (viewer, rule) in _FOR_KEYS:
                continue
            answer = self.viewers[viewer].get(address)
            if answer.status == 403 and "API key" in answer.text:
                _FOR_KEYS.update((each, rule) for each in self.viewers)
                continue
            assert answer.status < 429, answer.text
            assert "unknown" not in address or answer.status == 401, f"Give {rule} its parameters."
            seen[stage, viewer, self._plain(address)] = answer.status, self._body(stage, address, answer)
        seen[stage, "chat", ""] = sorted(each.body for each in self.receiver.received)
        return seen

    def _body(self, stage, address, answer):
        """Tickets come in the order of random ids, and once they are drawn their counts may differ."""
        text = self._plain(answer.text)
        if "/tickets" in address:
            rest, tickets = "", text
        elif "view=draws" in address:
            rest, _, tickets = text.partition("<tbody>")
        else:
            return text
        assert not {*re.findall("<id of (\\w+)>", tickets)} - {"vic"}, address
        return rest, sorted(re.findall(r"\w+", tickets)) if stage == "open" else None

    def _plain(self, text):
        for name, identifier in self.ids.items():
            text = text.replace(identifier, f"<id of {name}>")
        return re.sub(r"[0-9a-f-]{24,}|\d\d:\d\d:\d\d(\.\d+)?Z", "…", text)


_FOR_KEYS = set()


def _is_of_runs(rule):
    """They show no campaign."""
    return rule.rule.startswith(("/v1/boards/", "/v1/runs/"))


def compare(contests, stage, *viewers):
    one, other = (each.read(stage, *viewers) for each in contests)
    assert one.keys() == other.keys()
    assert sum(each[0] == 200 for each in one.values() if each) > 20
    for address in one:
        assert one[address] == other[address], address


@pytest.mark.parametrize("name", CASES)
def test_nothing_that_others_get_tells_a_hidden_value(name, transport, time, configure, monkeypatch):
    configure(webhooks_allow_private="on")
    # A QR code holds its community's id, so what it says is compared in place of its drawing.
    monkeypatch.setattr(segno, "make_qr", lambda said, **_: SimpleNamespace(svg_inline=lambda **_: said))
    case = CASES[name]
    afterwards = ["guest"] if case.moves_own_prize else ["member", "guest"]
    with receiving() as first, receiving() as second:
        contests = Contest(transport, first, case, case.one), Contest(transport, second, case, case.other)
        assert contests[0].truth() != contests[1].truth()
        compare(contests, "open", "member", "guest")

        time.advance(days=1)
        for each in contests:
            each.api.post(f"/v1/self-reports/{each.report}/reject", {"reason": f"Not {each.truth()}"})
            each.api.score(lea=1)  # Teams without a score would go by their random ids.
        run_jobs()
        assert len(first.received) == len(second.received) == 2
        compare(contests, "closed", *afterwards)

        if case.later or "draw" in str(case.settings):
            for each in contests:
                assert (
                    each.board.correct(DAY, disqualify=[each.ids["sam" if not case.later else "tom"]]).status
                    == 201
                )
                each.board.edit(accept_losses=True, **case.later or {})
            run_jobs()
            compare(contests, "corrected", *afterwards)
