import os
from typing import Any, get_args

import click

from gate.app import clock
from gate.app.history.periods import read_period
from gate.app.run_context import RunContext
from gate.cli.exits import reporting_errors, show
from gate.cli.options import account_option, forge_option, ledger_option, policy_option, repo_option, typed
from gate.model.history import MERGE, LogFilter
from gate.model.paths import stack_name
from gate.model.record import RecordKind
from gate.model.terms import KINDS
from gate.render.log import FORMATS

TABLE_ROWS = 50
_NUMBER = click.IntRange(1, 10**15)
_KINDS = click.Choice([*get_args(RecordKind), MERGE, *KINDS, "change", "emergency"], case_sensitive=False)


@click.command("log")
@click.option("--resource", metavar="ADDRESS", callback=typed, help="An address or a cloud id. * stands for any text.")
@click.option("--stack", metavar="NAME", callback=typed, help="A stack.")
@click.option("--rule", metavar="NAME", callback=typed, help="A rule that applied.")
@click.option("--principal", metavar="ARN", callback=typed, help="Who made the change, by the audit log.")
@click.option("--approver", metavar="LOGIN", callback=typed, help="Who approved or authorized it.")
@click.option("--pr", "--mr", "number", type=_NUMBER, metavar="NUMBER", help="A pull request.")
@click.option("--kind", type=_KINDS, metavar="KIND", help="A kind of record, such as apply, or of item, such as drift.")
@click.option("--since", metavar="DATE", callback=typed, help="The first day, a time, or an age such as 7d.")
@click.option("--until", metavar="DATE", callback=typed, help="The last day, a time, or an age.")
@click.option("--open", "only_open", is_flag=True, help="Applies that have no outcome yet.")
@click.option("--limit", type=_NUMBER, metavar="ROWS", help=f"Only the newest rows. [default: {TABLE_ROWS} in a table]")
@click.option("--format", type=click.Choice(list(FORMATS)), default="table")
@click.option("--rebuild", is_flag=True, help="Read the whole ledger into the local index again.")
@ledger_option
@policy_option
@click.option("--branch", metavar="NAME", callback=typed, help="Whose merges to list. [default: the default branch]")
@repo_option
@forge_option
@account_option
def log_command(
    resource: str | None,
    stack: str | None,
    rule: str | None,
    principal: str | None,
    approver: str | None,
    number: int | None,
    kind: str | None,
    since: str | None,
    until: str | None,
    only_open: bool,
    limit: int | None,
    format: str,
    **where: Any,
) -> None:
    """Who decided this, was it approved, and did it happen?"""
    from gate.app.history.log import LogRequest, search

    with reporting_errors():
        start, end = read_period(since, until, clock.now())
        query = LogFilter(
            resource=resource,
            stack=stack and stack_name(stack),
            rule=rule,
            principal=principal,
            approver=approver and approver.removeprefix("@"),
            pull_request=number,
            kind=kind,
            since=start,
            before=end,
            open=only_open,
        )
        rows = limit or (TABLE_ROWS if format == "table" else None)
        for piece in FORMATS[format](search(LogRequest(**where), query, rows, RunContext(os.environ))):
            show(piece.encode(), nl=False)
