"""`laurel jobs` and `laurel verify`."""

import signal

import click

from app.cli.common import json_option, use_database
from app.communities.community import Community, find_community
from app.logs import start_logging
from app.maintenance.verify import verify as problems_in
from app.rules.exact_json import to_json
from jobs.runner import run_until_idle, run_until_stopped
from jobs.tasks import stopping


@click.group()
def jobs() -> None:
    """Build, close, pay and deliver."""
    start_logging()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopping.set())


@jobs.command()
def start() -> None:
    """Run the scheduler until it is stopped."""
    use_database()
    run_until_stopped()


@jobs.command()
@click.option("--recount", is_flag=True, help="Also recount every board from its events.")
@json_option
def run(recount: bool, as_json: bool) -> None:
    """Do all that is due, then exit."""
    use_database()
    failing = run_until_idle(recount)
    if as_json:
        click.echo(to_json({"failing": failing}))
    if failing:
        raise click.ClickException(f"These tasks are failing, and will be tried again: {', '.join(failing)}")


@click.command()
@click.option("--community", metavar="ID", help="Check this community alone.")
@json_option
def verify(community: str | None, as_json: bool) -> None:
    """Check that events, standings, archives, payouts and wallets agree."""
    use_database()
    communities = [find_community(community)] if community else list(Community.each("id"))
    problems = [problem for each in communities for problem in problems_in(each.id)]
    agreement = "Events, standings, archives, payouts and wallets agree."
    click.echo(
        to_json({"ok": not problems, "problems": problems}) if as_json else "\n".join(problems) or agreement
    )
    click.get_current_context().exit(1 if problems else 0)


COMMANDS = (jobs, verify)
