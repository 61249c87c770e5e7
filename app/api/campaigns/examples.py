"""The examples at `/docs`. They tell one story, which a test sends from end to end."""

from app.http.examples import Examples, Several

BOARD = "/v1/leaderboards/{id}"
PERIOD = f"{BOARD}/periods/{{period}}"
COMMUNITY = "/v1/communities/{communityId}"

_FOR_EVERYONE = {
    "isEnabled": True,
    "startDate": "2026-01-01",
    "displayedColumns": ["user"],
    "allowedRolesToRank": ["@all"],
    "allowedRolesToView": ["@all"],
}
_PRIZE = {"isRange": False, "useRewardAsPrizeName": False, "coins": 0, "xp": 0, "customFields": []}
_GOLD = _PRIZE | {
    "position": 1,
    "prizeName": "Gold",
    "cash": {"amount": 50, "currency": "USD"},
    "customFields": [{"name": "Entitlement", "isRequired": True}],
}
_RUNNERS_UP = _PRIZE | {
    "isRange": True,
    "positionFrom": 2,
    "positionTo": 3,
    "prizeName": "Silver",
    "coins": 100,
}

EXAMPLES = Examples(
    "Choose **Authorize** and paste an API key. The examples tell one story: create the members `ann`, `bob` "
    "and `cy` and the leaderboard `spring-cup`, record events, end it, then approve, claim and correct its "
    "prizes. Each works as it stands once what it names exists.",
    bodies={
        "POST /v1/leaderboards": Several(
            {
                "A contest with prizes": {
                    "name": "Spring cup",
                    "slug": "spring-cup",
                    "rankingField": "XP",
                    **_FOR_EVERYONE,
                    "endDate": "2035-12-31",
                    "enablePrizePool": True,
                    "requirePrizeApproval": True,
                    "prizes": [_GOLD, _RUNNERS_UP],
                },
                "Weekly, by a formula, for those who join": {
                    "name": "Steady effort",
                    "slug": "steady-effort",
                    "measures": [
                        {"name": "earned", "metric": "XP"},
                        {"name": "active", "metric": "XP", "aggregate": "days"},
                    ],
                    "scoreFormula": "earned + 10 * active",
                    "entry": {"mode": "join", "signUp": "approval"},
                    **_FOR_EVERYONE,
                    "enableLeaderboardReset": True,
                    "leaderboardResetFrequency": "weekly",
                    "timeZoneName": "Europe/London",
                },
                "For teams": {
                    "name": "Relay",
                    "slug": "relay",
                    "rankingField": "XP",
                    **_FOR_EVERYONE,
                    "teams": {"aggregate": "average", "maxMembers": 5},
                },
                "A shared pool and a draw": {
                    "name": "Quest sprint",
                    "slug": "quest-sprint",
                    "rankingField": "XP",
                    **_FOR_EVERYONE,
                    "endDate": "2035-12-31",
                    "enablePrizePool": True,
                    "awards": [
                        {"kind": "share", "prizeName": "Pool", "coins": 1000},
                        {
                            "kind": "draw",
                            "prizeName": "Lucky draw",
                            "item": "Phone",
                            "tickets": "score / 100",
                        },
                    ],
                },
                "In groups of 30": {
                    "name": "Heats",
                    "slug": "heats",
                    "rankingField": "XP",
                    **_FOR_EVERYONE,
                    "groups": {"size": 30},
                },
            }
        ),
        f"PATCH {BOARD}": {"description": "Earn the most XP.", "allowedTimeFilters": ["daily", "weekly"]},
        f"POST {BOARD}/end": {"graceMinutes": 0},
        f"POST {BOARD}/entries": {"entries": [{"user": "ann"}]},
        f"POST {BOARD}/entries/from-period": {"leaderboard": "spring-cup", "period": "all-time", "top": 2},
        f"POST {PERIOD}/accept": {"reason": "The winners stay the same"},
        f"POST {PERIOD}/cancel": {"users": ["cy"], "reason": "Declined the prize"},
        f"POST {PERIOD}/approve": {"revision": 1},
        f"POST {PERIOD}/corrections": {"reason": "Used a second account", "disqualify": ["bob"]},
        "POST /v1/payouts/{payoutId}/claim": {"fields": {"Entitlement": "GB33BUKB20201555555555"}},
        "POST /v1/payouts/{payoutId}/deliver": {"reference": "Transfer 1042"},
        "POST /v1/payouts/{payoutId}/reference": {"delivery": 4, "reference": "Transfer 1043"},
        "POST /v1/payouts/{payoutId}/undeliver": {"delivery": 4, "reason": "The transfer bounced"},
        "POST /v1/payouts/{payoutId}/reclaim": {"reason": "Disqualified"},
        "POST /v1/voucher-pools": {"name": "Coffee", "codes": ["BEAN-0001", "BEAN-0002"]},
        "POST /v1/voucher-pools/{name}/confirm": {"codes": ["BEAN-0002"]},
        "POST /v1/events": {
            "createUsers": True,
            "events": [
                {"id": "lesson-1", "user": "ann", "metric": "XP", "value": 30},
                {"id": "lesson-2", "user": "bob", "metric": "XP", "value": 20},
                {"id": "lesson-3", "user": "cy", "metric": "XP", "value": 10},
            ],
        },
        "POST /v1/events/{eventId}/void": {"reason": "Sent twice"},
        f"POST {COMMUNITY}/users/{{user}}/user-fields/{{field}}/histories": {"value": 7},
        "POST /v1/imports": "user,metric,value,occurredAt\nann,XP,5,2026-01-02T09:00:00Z\n",
        "POST /v1/imports/{importId}/void": {"reason": "The wrong day"},
        "PUT /v1/import-mappings/{name}": {
            "columns": {"user": "Driver", "occurredAt": "Day"},
            "values": {"laps": "Heat+Final"},
            "timeZone": "Europe/London",
        },
        "POST /v1/referrals": {"referrer": "ann", "referee": "bob"},
        "POST /v1/users": {"username": "ann", "displayname": "Ann Lee", "email": "ann@example.com"},
        "PUT /v1/users": {"users": [{"username": "bob", "externalId": "1002"}, {"username": "cy"}]},
        "PATCH /v1/users/{user}": {"tier": "Gold", "badges": ["Early bird"]},
        "POST /v1/users/{user}/tokens": {"expiresInSeconds": 3600},
        "POST /v1/users/{user}/links": {"leaderboard": "spring-cup", "expiresInDays": 14},
        "POST /v1/sessions": {"code": "CODE"},
        "POST /v1/sign-in": {"communityId": "COMMUNITY_ID", "email": "ann@example.com"},
        f"POST {BOARD}/sign-ups": {"displayName": "Dee", "email": "dee@example.com", "acceptTerms": True},
        "PATCH /v1/community": {"allowedOrigins": ["https://www.example.com"]},
        f"POST {COMMUNITY}/user-fields": Several(
            {
                "A number to rank by": {"field": "laps", "name": "Laps", "type": "numerical"},
                "A number that members report": {
                    "field": "miles",
                    "name": "Miles",
                    "type": "numerical",
                    "selfReport": {"maxValue": 200, "backdateDays": 3},
                },
                "A text to show": {"field": "motto", "name": "Motto", "type": "text"},
            }
        ),
        f"PATCH {COMMUNITY}/user-fields/{{field}}": {"selfReport": None},
        "POST /v1/self-reports": {"id": "ride-1", "metric": "miles", "value": 12, "note": "To the coast"},
        "POST /v1/self-reports/{reportId}/reject": {"reason": "The photo shows another day"},
        "POST /v1/roles": {"name": "VIP"},
        "POST /v1/tags": {"name": "Newcomer"},
        "POST /v1/webhooks": {"url": "https://receiver.example/laurel", "events": ["period.closed"]},
        "PATCH /v1/webhooks/{id}": {"events": ["period.closed", "payout.paid"]},
        "POST /v1/webhooks/{id}/rotate-secret": {"overlapMinutes": 60},
    },
    parameters={
        "leaderboards/{id}": "spring-cup",
        "leaderboards/{id}/entries": "steady-effort",
        "leaderboards/{id}/sign-ups": "LEADERBOARD_ID",
        "{signUpId}": "SIGN_UP_ID",
        "leaderboards/{id}/teams": "relay",
        "leaderboards/{id}/periods/{period}/teams": "relay",
        "leaderboards/{id}/groups": "heats",
        "leaderboards/{id}/periods/{period}/groups": "heats",
        "leaderboards/{id}/periods/{period}/draws": "quest-sprint",
        "{period}": "all-time",
        "{draw}": "1",
        "{user}": "ann",
        "{field}": "motto",
        "{field}/histories": "laps",
        "roles/{name}": "VIP",
        "tags/{name}": "Newcomer",
        "voucher-pools/{name}": "Coffee",
        "import-mappings/{name}": "Races",
        "POST /v1/imports?dryRun": "true",
        "?state": "awaiting-delivery",
        "{communityId}": "COMMUNITY_ID",
        "{payoutId}": "PAYOUT_ID",
        "{eventId}": "EVENT_ID",
        "{requestId}": "REQUEST_ID",
        "{reportId}": "REPORT_ID",
        "{importId}": "IMPORT_ID",
        "webhooks/{id}": "WEBHOOK_ID",
        "{deliveryId}": "DELIVERY_ID",
    },
    placeholders={
        "COMMUNITY_ID": "The `_id` from `GET /v1/community`",
        "PAYOUT_ID": "An `_id` from a period's `payouts`: ann's to claim and deliver, bob's to reclaim",
        "EVENT_ID": "An `_id` from `GET /v1/events`",
        "REQUEST_ID": "A `request._id` from `GET /v1/entry-requests`, once ann picks a team in `relay`",
        "REPORT_ID": "An `_id` from `GET /v1/self-reports`. One from the public board may have a photo",
        "CODE": "What follows `#code=` in the `url` from `POST /v1/users/{user}/links`",
        "LEADERBOARD_ID": "The `_id` of `steady-effort`",
        "SIGN_UP_ID": "An `_id` from a leaderboard's `sign-ups`",
        "IMPORT_ID": "An `_id` from `GET /v1/imports`",
        "WEBHOOK_ID": "An `_id` from `GET /v1/webhooks`",
        "DELIVERY_ID": "An `_id` from a webhook's `deliveries`",
    },
)
