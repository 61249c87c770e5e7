import os
import platform
import shutil
import tempfile
from pathlib import Path

import click

from tests.bench import (
    awards,
    baseline,
    closing,
    contests,
    crowd,
    importing,
    mail,
    members,
    midnight,
    neighbours,
    review,
    runs,
    serving,
    shapes,
    steps,
    whole_tables,
)
from tests.bench.boards import Filled, fill
from tests.bench.rig import WORKERS, Rig
from tests.support.api import paying, prize

PRIZES = paying(100, 50, prize((3, 10), 25))
# The close comes first, while each entrant of the large board still has one event, as in the smaller.
ON_THE_LARGE_BOARD = {
    "close": closing.one_large_period,
    "reading": serving.members_reading,
    "requests": serving.requests,
    "meanwhile": closing.requests_meanwhile,
}
PARTS = ON_THE_LARGE_BOARD | {
    "baseline": baseline.side_by_side,
    "crowd": crowd.the_last_minute,
    "league-crowd": crowd.in_a_league,
    "fan-out": shapes.fan_out,
    "filling": shapes.a_period_filling_fast,
    "tied": shapes.everybody_tied,
    "heavy": shapes.a_heavy_member,
    "boards": shapes.many_boards,
    "explanations": shapes.explanations,
    "formulas": contests.formulas,
    "steps": steps.writes,
    "series": steps.a_series,
    "teams": contests.teams,
    "league": contests.a_league,
    "awards": awards.a_share_and_a_draw,
    "whole": whole_tables.members_and_guests,
    "midnight": midnight.a_crowd_at_midnight,
    "runs": runs.runs,
    "members": members.finding_members,
    "review": review.the_queue,
    "import": importing.two_files,
    "mail": mail.many_winners,
    # Last, since it leaves work undone.
    "neighbours": neighbours.behind_three_loads,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--entrants", default=1_000_000, type=click.IntRange(10_000), show_default=True)
@click.option("--seconds", default=5, type=click.IntRange(1), show_default=True, help="Of each round.")
@click.option("--rounds", default=3, type=click.IntRange(1), show_default=True, help="The median counts.")
def bench(parts, entrants, seconds, rounds):
    """Measure Laurel over HTTP on a database of its own, and print a table. Exits 1 if a target is missed."""
    chosen = [name for name in PARTS if name in parts or not parts]
    for program in ("wrk", "redis-server") if "baseline" in chosen else ("wrk",):
        if not shutil.which(program):
            raise click.ClickException(f"The benchmark needs {program}; on Debian, apt install {program}.")
    click.echo(f"{os.cpu_count()} cores ({platform.machine()}), {WORKERS} web workers\n")
    click.echo("| Work | Measured | Target |\n| --- | --- | --- |")
    folder, is_missed = Path(tempfile.mkdtemp(prefix="laurel-bench-")), False
    with Rig(folder, seconds, rounds) as rig:
        large = (
            fill(rig, entrants, **PRIZES) if ON_THE_LARGE_BOARD.keys() & chosen else Filled(None, entrants)
        )
        for line in (line for name in chosen for line in PARTS[name](rig, large)):
            click.echo(line)
            is_missed |= "MISSED" in line.verdict
    shutil.rmtree(folder)  # After a failure it stays, with the log.
    raise SystemExit(is_missed)


bench(prog_name="./run bench")
