"""Options that several commands share."""

import re
from collections.abc import Callable
from functools import reduce
from pathlib import Path

import click

from gate.cli.exits import reporting_errors
from gate.forge.detect import FORGES
from gate.model.errors import GateError

PATH = click.Path(path_type=Path, readable=False)


_Command = Callable[..., None]


def together(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    """Join several click options into one decorator."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def typed(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    """Strip an option's text, and refuse an empty one."""
    # An unset variable in a script must not turn into another question, or into an override without a reason.
    if given is not None and not given.strip().removeprefix("@"):
        raise click.BadParameter("it is empty.")
    return given and given.strip().encode(errors="replace").decode()


def read_key(text: str | None) -> str:
    """Return a gate's key in lower case, or raise if it has characters that a status cannot."""
    # The names of statuses ignore case.
    key = (text or "").strip().lower()
    if key and not re.fullmatch(r"[a-z0-9]+([._/-][a-z0-9]+){0,20}", key):
        raise GateError("a key may hold only letters and digits, with single . _ / or - between them. Choose another.")
    return key


def _key(context: click.Context, option: click.Parameter, given: str | None) -> str:
    with reporting_errors():
        return read_key(given)


def _ledger(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    # An unset variable in a pipeline must not switch the ledger off.
    if given is not None and not given.strip():
        raise click.BadParameter("it is empty. Name a folder, git:BRANCH or s3://BUCKET/PREFIX.")
    return given and given.strip()


def _audit_logs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    # The action's input has one on each line.
    return tuple(dict.fromkeys(line.strip() for text in given for line in text.splitlines() if line.strip()))


audit_log_option = click.option(
    "--audit-log",
    metavar="WHERE",
    multiple=True,
    callback=_audit_logs,
    help="Who made each change: cloudtrail, azure, google, s3://BUCKET/PREFIX or exported files. May be repeated.",
)
source_option = click.option(
    "--source", metavar="DIR", type=PATH, help="The Terraform root. [default: the plan's folder]"
)
stack_option = click.option(
    "--stack", metavar="NAME", help="The stack's name. [default: that folder's path in the repository]"
)
policy_option = click.option(
    "--policy", metavar="FILE", type=PATH, help="The policy. [default: .gate/policy.yml, if there is one]"
)
ledger_option = click.option(
    "--ledger",
    metavar="WHERE",
    callback=_ledger,
    help="A folder, git:BRANCH, git:URL#BRANCH or s3://BUCKET/PREFIX. [default: the policy's]",
)
pending_option = click.option(
    "--pending", metavar="DIR", type=PATH, help="Where records wait when there is no ledger to take them."
)
key_option = click.option("--key", metavar="NAME", callback=_key, help="Tells several gates on one pull request apart.")
repo_option = click.option("--repo", metavar="OWNER/NAME", help="The repository. [default: the pipeline's]")
forge_option = click.option("--forge", type=click.Choice(list(FORGES)), help="Needed only if several tokens are set.")
account_option = click.option(
    "--account", "accounts", metavar="LOGIN", multiple=True, help="The account that the gate comments as."
)
