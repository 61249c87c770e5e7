"""The examples at `/docs`, which a test sends."""

from app.http.examples import Examples

# The run's signature is by this key, whose private half was not kept.
_PUBLIC_KEY = "4aI6wgR/VUqbgTpQv2CejApGlVvtIInHtJsC4UrurGc="
_SIGNATURE = "HjwlmEUv/TNTqw2CsNQK/45nemaAn5Km65G3QyUWtn8vE2XqvAWAUhY8vLYjrogdECC0+bsoW8NI/fOyT1AqDg=="

EXAMPLES = Examples(
    "Authorize with an API key, and turn run boards on with `PUT /v1/run-settings`. The other routes under "
    "**Operators** also take the key; the rest take the token of the member `ann`, whom the campaign "
    "API's examples create.",
    bodies={
        "PUT /v1/run-settings": {"externalValidator": True},
        "PUT /v1/users/{user}/friends": {"friends": ["bob"]},
        "POST /v1/installs": {"publicKey": _PUBLIC_KEY},
        "POST /v1/run-tickets": {"installId": "INSTALL_ID"},
        "POST /v1/runs": {
            "runId": "run-1",
            "endedAt": "ENDED_AT",
            "durationMs": 1000,
            "score": 1200,
            "ticket": "TICKET",
            "summary": '{"runId":"run-1","durationMs":1000,"score":1200}',
            "signature": _SIGNATURE,
        },
        "POST /v1/runs/{runId}/verdict": {"user": "ann", "accepted": True},
    },
    parameters={"{user}": "ann", "{runId}": "run-1", "{boardId}": "all-time", "{playerId}": "PLAYER_ID"},
    placeholders={
        "INSTALL_ID": "The `installId` from `POST /v1/installs`",
        "TICKET": "The `ticket` from `POST /v1/run-tickets`",
        "ENDED_AT": "A time in the past, at least a second after that ticket's `issuedAt`",
        "PLAYER_ID": "The `id` from `GET /v1/users/ann`",
    },
)
