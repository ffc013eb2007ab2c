"""The command that writes the code for findings."""

import os
import sys
from pathlib import Path

import click

from gate.app import clock
from gate.app.run_context import RunContext
from gate.cli.exits import reporting_errors, show
from gate.cli.options import PATH, policy_option, source_option, stack_option

_SOME_ARE_LEFT = 3


@click.command("fix")
@click.argument("plan", type=PATH)
@click.option("--only", metavar="ID|ADDRESS", multiple=True, help="Fix this finding, and no other. Can be repeated.")
@click.option("--revert", is_flag=True, help="Write the code that undoes the drift which an apply would keep.")
@click.option("--write", is_flag=True, help="Edit the files, instead of printing a diff.")
@source_option
@click.option(
    "--var-file", "var_files", metavar="FILE", type=PATH, multiple=True, help="As given to the plan, in order."
)
@stack_option
@policy_option
def fix_command(
    plan: Path,
    only: tuple[str, ...],
    revert: bool,
    write: bool,
    source: Path | None,
    var_files: tuple[Path, ...],
    stack: str | None,
    policy: Path | None,
) -> None:
    """Write the code that settles drift and mends imports, and print it as a diff.

    Exits with 0 if every finding that code can settle has its fix, 3 if some are left for a person, and 2 on an error.
    """
    from gate.app.fix.run import FixRequest, fix
    from gate.render.fix import diff, summary

    with reporting_errors():
        request = FixRequest(plan, only, revert, write, source, var_files, stack, policy)
        fixes, files, patch = fix(request, RunContext(os.environ), clock.now())
    if not write:
        show(diff(patch).encode(), nl=False)
    click.echo(summary(fixes, files, patch, written=write), err=True)
    sys.exit(_SOME_ARE_LEFT if any(found.refusals for found in fixes) else 0)
