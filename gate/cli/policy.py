"""Commands that keep the policy."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from gate.app import clock
from gate.app.run_context import RunContext
from gate.cli.exits import reporting_errors, show
from gate.cli.options import PATH
from gate.model.errors import GateError
from gate.model.policy import ACCEPTED_FILE, CASES_FILE, POLICY_FILE
from gate.render.safe import plain


def _usual(name: str, advice: str) -> Path:
    file = RunContext(os.environ).root() / name
    if not file.exists():
        raise GateError(f"{file} does not exist. {advice}")
    return file


@click.group("policy")
def policy_commands() -> None:
    """Work with the policy file."""


@policy_commands.command()
@click.argument("file", required=False, type=PATH)
def validate(file: Path | None) -> None:
    """Check a policy (by default .gate/policy.yml) and the acceptances."""
    from gate.app.policy.in_force import read_policy_in_force
    from gate.policy.builtin import default_policy

    with reporting_errors():
        root = RunContext(os.environ).root()
        file = file or _usual(POLICY_FILE, "Without it the built-in rules apply. `gate init` writes one.")
        policy = read_policy_in_force(root, file, None, "", (), clock.now().date()).policy
    show(plain(f"Valid: {policy.origin}, with the rules {', '.join(rule.name for rule in policy.rules)}."))
    built_in = {rule.name: rule.when for rule in default_policy().rules}
    for rule in policy.rules:
        if rule.when != built_in.get(rule.name, rule.when):
            show(plain(f"Note: {rule.name} replaces the built-in rule of that name. To keep both, rename it."))


@policy_commands.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=PATH)
def test(files: tuple[Path, ...]) -> None:
    """Run a policy's own cases (by default .gate/tests.yml). Exits with 1 if one fails."""
    from gate.app.setup.policy_test import run_cases

    with reporting_errors():
        files = files or (
            _usual(CASES_FILE, "Write cases there, as Drift Gate's docs/policy.md shows, or name a file."),
        )
        results = [result for file in files for result in run_cases(file)]
    for result in results:
        show(plain(f"FAILED {result.name}: {result.fault}" if result.fault else f"ok {result.name}"))
    failed = sum(result.fault is not None for result in results)
    show(f"{len(results) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


@policy_commands.command()
def schema() -> None:
    """Print the policy's JSON Schema."""
    from gate.policy.schema import PolicyFile, json_schema

    show(json.dumps(json_schema(PolicyFile), indent=2))


@click.command("accept")
@click.argument("id")
@click.option("--owner", required=True, help="Who answers for it.")
@click.option("--reason", required=True, help="Why it may stay.")
@click.option("--until", required=True, metavar="DATE", help="The last day on which it holds.")
def accept_command(id: str, owner: str, reason: str, until: str) -> None:
    """Accept one finding's live value for a time."""
    from gate.app.setup.accept import accept

    with reporting_errors():
        acceptance = accept(RunContext(os.environ).root(), id, owner, reason, until, clock.now().date())
    show(f"Added to {ACCEPTED_FILE}, until {acceptance.until}. Commit it: it takes effect once it is approved.")


@click.command("init")
@click.option(
    "--forge", type=click.Choice(["github", "gitlab"]), help="[default: from the repository's remote and files]"
)
@click.option(
    "--from", "origin", metavar="URL[@REF]", help="Where your pipeline gets Drift Gate. [default: where you did]"
)
@click.option("--owner", metavar="NAME", help="Who answers for findings. [default: from CODEOWNERS, or else admins]")
@click.option("--hardened", is_flag=True, help="On GitHub, decide in a workflow that a pull request cannot edit.")
@click.option("--ledger", is_flag=True, help="Record every decision: make a key, and push the branch gate-ledger.")
@click.option("--apply", is_flag=True, help="Add a job that applies what was merged, if it passed the gate.")
@click.option("--emergency", is_flag=True, help="Add a form that authorizes a change by hand. Implies --ledger.")
@click.option("--scan", is_flag=True, help="Add a job that looks at every stack each night.")
def init_command(**options: Any) -> None:
    """Write a policy and pipelines for this repository, or add to those that it has.

    Nothing that you wrote is removed. It ends with the steps that only a person can take.
    """
    from gate.app.setup.init import init
    from gate.app.setup.options import Options

    with reporting_errors():
        for line in init(Options(**options), RunContext(os.environ)):
            show(plain(line))
