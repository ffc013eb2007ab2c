import os
import sys
from typing import Any

import click

from gate.app.run_context import RunContext
from gate.cli.exits import EXIT_CODES, reporting_errors, show
from gate.cli.options import account_option, forge_option, key_option, ledger_option, policy_option, repo_option, typed
from gate.render.status import FORMATS


@click.command("status")
@click.option("--pr", "--mr", "number", type=click.IntRange(min=1), metavar="NUMBER", help="One pull request.")
@click.option("--commit", metavar="REF", help="The pull request that a commit came with.")
@click.option("--between", nargs=2, metavar="OLD NEW", help="Everything merged between two refs.")
@click.option("--open", "all_open", is_flag=True, help="All open pull requests. This is the default.")
@click.option("--unapplied", is_flag=True, help="What is merged and not yet applied, by environment.")
@click.option("--environment", metavar="NAME", callback=typed, help="Only the stacks of this environment.")
@click.option("--branch", metavar="NAME", help="The branch that the changes are for. [default: the default branch]")
@repo_option
@forge_option
@account_option
@key_option
@ledger_option
@policy_option
@click.option("--format", type=click.Choice(list(FORMATS)), default="table")
def status_command(
    number: int | None,
    commit: str | None,
    between: tuple[str, str] | None,
    all_open: bool,
    unapplied: bool,
    format: str,
    **options: Any,
) -> None:
    """Can this ship? Needs GITHUB_TOKEN or GITLAB_TOKEN.

    Exits with 0 if so. Exits with 1 if a change is blocked or was merged without a passing gate, an apply was refused
    or failed, or the scan halts a release. Exits with 3 if something is still waiting, and with 2 if the question could
    not be answered.
    """
    from gate.app.status.run import StatusReader, StatusRequest

    if sum(map(bool, (number, commit is not None, between, all_open, unapplied))) > 1:
        raise click.UsageError("give only one of --pr, --commit, --between, --open and --unapplied.")
    # An unset variable in a release job must not turn into another question.
    if "" in (commit, *(between or ())):
        raise click.UsageError("a ref is empty.")
    with reporting_errors():
        status = StatusReader(StatusRequest(**options), RunContext(os.environ))
        if unapplied:
            release = status.unapplied()
        elif number:
            release = status.of_pull(number)
        elif commit:
            release = status.of_commit(commit)
        else:
            release = status.between(*between) if between else status.of_open_pulls()
    show(FORMATS[format](release).encode(), nl=False)
    sys.exit(EXIT_CODES[release.outcome])
