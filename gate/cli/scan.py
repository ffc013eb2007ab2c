import os
import re
import sys
from datetime import timedelta
from typing import Any

import click

from gate.app.run_context import RunContext
from gate.cli.check import read_expected
from gate.cli.exits import COULD_NOT_EVALUATE, EXIT_CODES, reporting_errors, show
from gate.cli.options import PATH, audit_log_option, ledger_option, policy_option
from gate.model.times import read_age
from gate.render import failure
from gate.render.safe import plain

_EXIT_CODES = {
    "clear": EXIT_CODES["pass"],
    "blocked": EXIT_CODES["block"],
    "open": EXIT_CODES["needs_approval"],
    "incomplete": COULD_NOT_EVALUATE,
}


def _age(context: click.Context, option: click.Parameter, given: str | None) -> timedelta | None:
    if given is not None and not read_age(given.strip()):
        raise click.BadParameter("write it as 30m, 6h or 7d.")
    return read_age(given and given.strip())


def _roles(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    if not all(re.fullmatch(r"arn:[a-z*-]+:iam::(\d{12}|\*):(role|user)/[\w+=,.@/*-]+", arn) for arn in given):
        raise click.BadParameter("write it as arn:aws:iam::ACCOUNT:role/NAME.")
    return given


@click.command("scan")
@click.argument("inputs", metavar="PLAN...", nargs=-1, required=True, type=PATH)
@click.option("--out", metavar="DIR", type=PATH, required=True, help="Where to write the files.")
@click.option("--source", metavar="DIR", type=PATH, help="For one plan: its Terraform root.")
@click.option("--stack", metavar="NAME", help="For one plan: its stack's name.")
@click.option("--expect", metavar="STACK", multiple=True, help="Must have a plan. [default: the policy's stacks]")
@audit_log_option
@click.option("--live", metavar="FILE|aws", help="Compare with a newer refresh-only plan, or with AWS itself.")
@click.option("--inventory", type=click.Choice(["aws"]), help="List what is live and in none of the plans.")
@policy_option
@ledger_option
@click.option("--every", metavar="AGE", callback=_age, help="How often it should run, as 1d. [default: as it has]")
@click.option(
    "--pipeline-role", "pipeline_roles", metavar="ARN", multiple=True, callback=_roles, help="The role that applies."
)
@click.option("--pull-requests", is_flag=True, help="Keep a pull request for each stack that codifies its open drift.")
@click.option("--no-publish", "publish", flag_value=False, default=True, help="Write no issue and no pull request.")
@click.option(
    "--format", type=click.Choice(["text", "markdown", "json"]), default="text", help="What goes to standard output."
)
def scan_command(format: str, expect: tuple[str, ...], **options: Any) -> None:
    """Look at every stack on a schedule, write the reports, and keep one tracking issue.

    Exits with 0 when nothing is open, 1 when something is blocked, 3 when something is open for a person, and 2 when
    a plan or another source could not be read.
    """
    # Imported here, so that the other commands start no slower.
    from gate.app.scan.request import ScanRequest
    from gate.app.scan.run import scan
    from gate.render.scan.documents import FORMATS

    with reporting_errors():
        result, notes = scan(
            ScanRequest(expected=read_expected(expect) if expect else None, **options), RunContext(os.environ)
        )
        show(FORMATS[format](result).encode(), nl=False)
    for note in notes:
        click.echo(plain(note), err=True)
    if result.unread:
        lines = [unread.tried.replace("\n", " ") for unread in result.unread]
        click.echo(failure.text("\n".join(["the scan could not read everything.", *lines[:20]])), err=True)
    sys.exit(_EXIT_CODES[result.outcome])
