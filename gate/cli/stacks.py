"""Commands that list and plan the policy's stacks."""

import json
import os
from pathlib import Path
from typing import Any

import click

from gate.app.run_context import RunContext
from gate.cli.exits import reporting_errors, show
from gate.cli.options import PATH, policy_option
from gate.render.safe import plain

_since_option = click.option(
    "--since", metavar="COMMIT", help="Only the stacks affected by what differs from this commit. Empty for all."
)


@click.command("stacks")
@_since_option
@policy_option
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="One on each line, or a list.")
def stacks_command(format: str, **options: Any) -> None:
    """List the policy's stacks. In a pull request, list only those that it affects."""
    from gate.app.plans.listed import Choice, chosen_stacks

    with reporting_errors():
        names = list(chosen_stacks(Choice(**options), RunContext(os.environ)))
    for line in [json.dumps(names)] if format == "json" else map(plain, names):
        show(line)


@click.command("plan")
@click.option("--out", metavar="DIR", type=PATH, required=True, help="Where to write the plans, which hold secrets.")
@click.option("--stack", "names", metavar="NAME", multiple=True, help="Plan this stack, whatever has changed.")
@_since_option
@policy_option
@click.option("--tool", "program", metavar="PROGRAM", help="What to plan with. [default: the policy's tool]")
@click.option("--lock", is_flag=True, help="Lock the state while planning, which a role that only reads cannot.")
@click.option("--quiet", is_flag=True, help="Keep the planned changes out of the log. Errors are still shown.")
def plan_command(out: Path, program: str | None, lock: bool, quiet: bool, **options: Any) -> None:
    """Plan the policy's stacks. In a pull request, plan only those that it affects.

    Exits with 2 if a plan fails, once the others have been made.
    """
    from gate.app.plans.listed import Choice, chosen_stacks
    from gate.app.plans.make import make_plans

    with reporting_errors():
        context = RunContext(os.environ)
        make_plans(chosen_stacks(Choice(**options), context), out, context, program=program, lock=lock, quiet=quiet)
