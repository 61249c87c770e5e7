"""`./run sharded [PYTEST ARGUMENTS]`: tests through `mongos`, on two shards started for the purpose."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.faults.deployment import laurel
from tests.support.mongodb import sharded_cluster

# MongoDB expires documents by the real clock, and the tests' clock is elsewhere.
NO_EXPIRY = "--setParameter=ttlMonitorEnabled=false"


def main(arguments):
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory(prefix="laurel-") as folder,
        sharded_cluster(Path(folder), 1, NO_EXPIRY) as cluster,
    ):
        laurel(cluster.uri, "db", "shard")
        command = [sys.executable, "-m", "pytest", *(arguments or ["tests/e2e"])]
        return subprocess.run(command, env=os.environ | {"TEST_MONGODB_URI": cluster.uri}).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
