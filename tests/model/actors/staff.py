"""What staff do about members, results and payouts."""

from itertools import pairwise

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tests.model.campaigns import DRAWS, corrections, members, prize_lists, team_prize_lists
from tests.model.database import fingerprint
from tests.model.world import World, accepted, choices, given_a_payout, given_a_result, pick

UNPAID = ("held", "awaiting-claim", "pending", "awaiting-delivery")


class Staff(World):
    review = None
    """A period and its list of payouts, as they were when someone last looked."""

    @rule(name=members, status=st.sampled_from(["suspended", "active"]))
    def staff_set_a_status(self, name, status):
        assert self.api.patch(f"/v1/users/{name}", {"status": status}).status == 200
        self.did("set status", name=name, status=status)

    @precondition(lambda self: any(each.get("request") for each in self.view.entries.values()))
    @rule(choice=choices, decision=st.sampled_from(["accept", "reject"]))
    def staff_decide_an_entry_request(self, choice, decision):
        if entry := pick(self.api.get("/v1/entry-requests").data, choice):
            accepted(reply := self.api.post(f"/v1/entry-requests/{entry['request']['_id']}/{decision}"))
            self.did("decide", name=entry["user"]["username"], decision=decision, reply=reply)

    @given_a_result
    @rule(choice=choices, correction=corrections, is_published=st.sampled_from([True, True, False]))
    def staff_correct(self, choice, correction, is_published):
        period, stored = pick(self.view.archived, choice), fingerprint()
        is_accepted = accepted(self.board.correct(period.id, **correction, dryRun=True))
        written = {name for name, _ in fingerprint() ^ stored}
        self.did("dry run", period=period, correction=correction, written=written)
        if is_accepted and is_published:
            self._correct(period, correction)

    @given_a_result
    @rule(choice=choices, rows=prize_lists)
    def staff_correct_the_prizes(self, choice, rows):
        self._correct(pick(self.view.archived, choice), {"prizes": rows})

    @given_a_result
    @rule(choice=choices, place=choices, is_undone=st.booleans())
    def staff_disqualify_a_winner(self, choice, place, is_undone):
        if (period := pick(self.view.archived, choice)) and (name := pick(period.payouts, place)):
            self._correct(period, {"disqualify": [name]})
            if is_undone:
                self._correct(period, {"reinstate": [name]})

    @given_a_result
    @rule(choice=choices, place=choices)
    def staff_suspend_a_member_and_disqualify_the_one_above(self, choice, place):
        """Single steps would seldom move a suspended member up."""
        if (period := pick(self.view.archived, choice)) and (pair := pick(pairwise(period.rows), place)):
            self.staff_set_a_status(pair[1], "suspended")
            self._correct(period, {"disqualify": [pair[0]]})

    @precondition(lambda self: "teams" in self.settings)
    @rule(choice=choices, rows=team_prize_lists)
    def staff_correct_team_prizes(self, choice, rows):
        if period := pick(self.view.archived, choice):
            self._correct(period, {"teamPrizes": rows})

    @precondition(lambda self: any(each.draws for each in self.view.archived))
    @rule(choice=choices, is_dry=st.booleans())
    def staff_try_other_tickets(self, choice, is_dry):
        period = pick((each for each in self.view.archived if each.draws), choice)
        awards = [DRAWS[draw["prizeName"]] | {"tickets": "7"} for draw in period.draws]
        reply = self.board.correct(period.id, awards=awards, dryRun=is_dry)
        self.did("try other tickets", period=period, is_accepted=accepted(reply))

    @given_a_payout("held")
    @rule(choice=choices)
    def staff_review(self, choice):
        self._look_at(pick(self.payouts_in("held"), choice)[0])

    @given_a_payout("held")
    @rule(choice=choices)
    def staff_approve(self, choice):
        """What they last looked at, however long ago."""
        if not self.review:
            self.staff_review(choice)
        self.approve_reviewed()
        self.let_jobs_follow()

    @precondition(lambda self: any(each["holdReason"] == "stale-result" for _, _, each in self.view.payouts))
    @rule(choice=choices)
    def staff_let_a_stale_result_stand(self, choice):
        period = pick(self.view.archived, choice)
        if accepted(self.board.post(f"{period.path}/accept", {"reason": "Too small to matter"})):
            self.did("let stand", period=period)
            self.let_jobs_follow()

    @given_a_payout(*UNPAID)
    @rule(choice=choices, is_for_all=st.booleans())
    def staff_cancel(self, choice, is_for_all):
        period, name, _ = pick(self.payouts_in(*UNPAID), choice)
        body = {"reason": "Cheated"} | ({} if is_for_all else {"users": [name]})
        if accepted(self.board.post(f"{period.path}/cancel", body)):
            self.did("cancel", period=period, name=None if is_for_all else name)

    @given_a_payout("awaiting-delivery")
    @rule()
    def staff_deliver(self):
        for period, name, payout in [each for each in self.view.payouts if each[-1]["toDeliver"]]:
            if accepted(self.api.post(f"/v1/payouts/{payout['_id']}/deliver")):
                self.did("deliver", period=period, name=name)

    @precondition(lambda self: any(each.overtaken_step for _, _, each in self.view.payouts))
    @rule(choice=choices)
    def staff_record_an_overtaken_delivery(self, choice):
        if chosen := pick((each for each in self.view.payouts if each[-1].overtaken_step), choice):
            period, name, payout = chosen
            if accepted(
                self.api.post(f"/v1/payouts/{payout['_id']}/deliver", {"step": payout.overtaken_step})
            ):
                self.did("deliver late", period=period, name=name)

    @precondition(lambda self: any(each["deliveries"] for _, _, each in self.view.payouts))
    @rule(choice=choices)
    def staff_undo_a_delivery(self, choice):
        if chosen := pick((each for each in self.view.payouts if each[-1]["deliveries"]), choice):
            period, name, payout = chosen
            body = {"delivery": payout["deliveries"][-1]["step"], "reason": "It bounced"}
            if accepted(self.api.post(f"/v1/payouts/{payout['_id']}/undeliver", body)):
                self.did("undeliver", period=period, name=name)

    @given_a_payout("overpaid")
    @rule(choice=choices)
    def staff_reclaim(self, choice):
        if chosen := pick((each for each in self.view.payouts if each[-1].credited - each[-1].owed), choice):
            period, name, payout = chosen
            if accepted(self.api.post(f"/v1/payouts/{payout['_id']}/reclaim")):
                self.did("reclaim", period=period, name=name)

    @given_a_payout("pending")
    @rule()
    def staff_add_codes(self):
        self.add_codes(3)
        self.let_jobs_follow()

    def approve_everything(self):
        held = [each for each in self.view.payouts if each[-1]["holdReasons"]]
        for period in {period.id: period for period, _, _ in held}.values():
            self._look_at(period)
            self.approve_reviewed()

    def approve_reviewed(self):
        (period, listed), self.review = self.review, None
        if accepted(self.board.post(f"{period.path}/approve", {"asOf": listed.meta["asOf"]})):
            shown = {each["user"]["username"]: each for each in listed.data if each["holdReasons"]}
            self.did("approve", period=period, shown=shown)

    def _look_at(self, period):
        self.review = period, self.board.get(f"{period.path}/payouts?limit=100")

    def _correct(self, period, correction):
        if accepted(reply := self.board.correct(period.id, **correction)):
            self.did("correct", period=period, correction=correction, reply=reply)
            self.let_jobs_follow()
