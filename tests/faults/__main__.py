"""The long round: `./run faults`."""

import math
import shutil
import signal
import sys
import tempfile
from functools import partial
from pathlib import Path

import click

from tests.faults.deployment import on_replica_set, on_two_shards
from tests.faults.rounds import ON_REPLICA_SET, ON_TWO_SHARDS, endless_plan, play


@click.command()
@click.option("--faults", default=200, show_default=True, type=click.IntRange(1))
@click.option("--minutes", default=math.inf, type=click.FloatRange(0), help="Stop early after so long.")
@click.option("--seed", default=1, show_default=True)
@click.option("--sharded", is_flag=True, help="On two shards, and not on a three-node replica set.")
def main(faults, minutes, seed, sharded):
    """Put Laurel through a series of faults, then check every event, archive and wallet."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="laurel-faults-"))
    progress = partial(print, file=sys.stderr, flush=True)
    progress(f"Logs and data are in {folder}, which is removed if the round passes.")
    if sharded:
        with on_two_shards(folder) as deployment:
            # Away from the primary shard, which holds the boards, so that transactions span both.
            outcome = play(deployment, endless_plan(ON_TWO_SHARDS), seed, "second", progress, faults, minutes)
    else:
        with on_replica_set(folder) as deployment:
            outcome = play(deployment, endless_plan(ON_REPLICA_SET), seed, None, progress, faults, minutes)
    figures = outcome.figures | {"findings": len(outcome.findings)}
    for name, figure in figures.items():
        click.echo(f"{name:{max(map(len, figures))}}  {figure}")
    if outcome.findings:
        sys.exit("\n".join(outcome.findings))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
