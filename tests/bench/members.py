"""Finding and listing members, in a community and in one with ten times as many."""

import random
import subprocess
import time
from itertools import product
from statistics import median

import requests

from app.storage.batches import batches
from app.web.staff.sessions import SESSION_COOKIE
from tests.bench.report import Line, at_most
from tests.support.console import PASSWORD, log_in, ok
from tests.support.server import LAUREL

GIVEN = [
    "Ana",
    "Björn",
    "Cätlin",
    "Dev",
    "Élodie",
    "Femi",
    "Gus",
    "Hana",
    "Iván",
    "Jo",
    "Kofi",
    "Łucja",
    "Mei",
    "Noor",
    "Omar",
    "Pia",
    "Raúl",
    "Sam",
    "Tomáš",
    "Uma",
]
SYLLABLES = [
    "ba",
    "cor",
    "del",
    "fen",
    "gar",
    "hol",
    "is",
    "jan",
    "kel",
    "lo",
    "mar",
    "nor",
    "os",
    "pet",
    "ro",
    "sen",
    "tal",
    "ul",
    "ver",
    "wick",
]
FAMILY = ["".join(parts).capitalize() for parts in product(SYLLABLES, repeat=3)]
REQUESTS = 40
# What is asked for, given one of the members.
WORK = {
    "Staff search by full name": lambda member: f"/staff/members?q={member['displayname']}",
    "Staff search by email": lambda member: f"/staff/members?q={member['email']}",
    "Staff search by a common first name": lambda member: (
        f"/staff/members?q={member['displayname'].split()[0]}"
    ),
    "The staff list of members": lambda _: "/staff/members",
    "`GET /v1/users`": lambda _: "/v1/users",
    "`GET /v1/users?search=` by email": lambda member: f"/v1/users?search={member['email']}",
}


def finding_members(rig, large):
    sizes, chance = (large.members // 100, large.members // 10), random.Random(1)
    with requests.Session() as small, requests.Session() as big:
        callers = [
            (caller, _community(rig, caller, size, chance))
            for caller, size in zip((small, big), sizes, strict=True)
        ]
        for work, path_of in WORK.items():
            # They take turns, so that a slow spell of the machine falls on them alike.
            rounds = [
                [
                    _milliseconds(caller, rig.address + path_of(chance.choice(members)))
                    for caller, members in callers
                ]
                for _ in range(REQUESTS * rig.rounds)
            ]
            few, many = map(median, zip(*rounds, strict=True))
            figures = f"{few:.1f} ms among {sizes[0]:,} members, {many:.1f} ms among {sizes[1]:,}"
            yield Line(work, figures, at_most(many / few, 1.5, "the smaller"))


def _community(rig, caller, size, chance):
    """Its members. `caller` is given its key and a staff session."""
    api = rig.new_api()
    members = [
        {
            "username": f"{family.lower()}{number}",
            "displayname": f"{chance.choice(GIVEN)} {family}",
            "email": f"{family.lower()}.{number}@example.com",
        }
        for number, family in enumerate(chance.choices(FAMILY, k=size))
    ]
    for batch in batches(members, 1_000):
        assert api.put("/v1/users", {"users": batch}).data["created"] == len(batch)
    login = f"viewer-{api.community}"
    command = [
        LAUREL,
        "staff",
        "create",
        login,
        "--community",
        api.community,
        "--role",
        "viewer",
        "--password-stdin",
    ]
    subprocess.run(command, input=PASSWORD, text=True, env=rig.environment, check=True, capture_output=True)
    caller.trust_env = False
    caller.cookies[SESSION_COOKIE] = ok(log_in(api, login))["token"]
    caller.headers["Authorization"] = f"Bearer {api.token}"
    return members


def _milliseconds(caller, address):
    """A single match leads on to the member's page, which is not the search's cost."""
    start = time.perf_counter()
    reply = caller.get(address, allow_redirects=False)
    assert reply.status_code == 200 or reply.headers["Location"].startswith("/staff/members/"), address
    assert "Nobody matches" not in reply.text, address
    return (time.perf_counter() - start) * 1000
