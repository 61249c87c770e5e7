"""A process that is killed inside a transaction."""

import signal
import subprocess
import sys

PROGRAM = """
import os, signal, sys
from bson import ObjectId
from app.communities.community import change
from app.communities.state import current_state
from app.storage.connection import connect
from app.storage.lanes import take_lane
from app.storage.transactions import transact

uri, community, lanes = sys.argv[1], ObjectId(sys.argv[2]), sys.argv[3:]

def work(*_):
    for lane in lanes:
        take_lane(community, int(lane))
    os.kill(os.getpid(), signal.SIGKILL)

connect(uri)
current_state(community)
transact(work) if lanes else change(community, work)
"""


def die_holding(uri, community, lanes=range(4)):
    """It leaves these lanes locked or, with none, the community's version."""
    done = subprocess.run([sys.executable, "-c", PROGRAM, uri, str(community), *map(str, lanes)])
    assert done.returncode == -signal.SIGKILL
