"""Commands around an apply."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from gate.app.progress import progress
from gate.app.run_context import RunContext
from gate.cli.exits import EXIT_CODES, reporting_errors, show
from gate.cli.options import (
    PATH,
    account_option,
    audit_log_option,
    forge_option,
    key_option,
    ledger_option,
    pending_option,
    policy_option,
    repo_option,
    source_option,
    stack_option,
    together,
    typed,
)

_shared_options = together(
    click.argument("plan", type=PATH),
    source_option,
    stack_option,
    policy_option,
    ledger_option,
    pending_option,
    click.option("--commit", metavar="REF", callback=typed, help="What is being applied. [default: the job's commit]"),
    click.option("--pr", "--mr", "number", type=click.IntRange(min=1), help="Its pull request, if not yet merged."),
    repo_option,
    forge_option,
    click.option("--format", type=click.Choice(["text", "json"]), default="text"),
)


@click.command("verify")
@_shared_options
@audit_log_option
@click.option("--live", metavar="FILE|aws", help="As for `gate check`.")
@click.option("--branch", metavar="NAME", callback=typed, help="Whose pull requests count. [default: the default]")
@account_option
@key_option
@click.option("--override", metavar="REASON", callback=typed, help="Go ahead if the forge or the ledger is down.")
def verify_command(format: str, **options: Any) -> None:
    """Before an apply: is all of this plan covered by passing decisions? Records the intent to apply.

    Exits with 0 if so, 1 if it is blocked, 3 if some of it needs approval, and 2 if that could not be found out.
    """
    from gate.app.apply.job import ApplyRequest
    from gate.app.apply.verify import verify
    from gate.render.apply import VERIFY_FORMATS

    with reporting_errors():
        result = verify(ApplyRequest(**options), RunContext(os.environ))
        show(VERIFY_FORMATS[format](result).encode(), nl=False)
    sys.exit(EXIT_CODES[result.outcome])


@click.command("confirm")
@_shared_options
def confirm_command(format: str, **options: Any) -> None:
    """After an apply: record what cleared, by a plan that was made afterwards.

    Exits with 0 if that is a full plan with no changes, 1 if not, and 2 if it could not be found out or recorded.
    """
    from gate.app.apply.confirm import confirm
    from gate.app.apply.job import ApplyRequest
    from gate.render.apply import CONFIRM_FORMATS

    with reporting_errors():
        record, head, notices = confirm(ApplyRequest(**options), RunContext(os.environ))
        show(CONFIRM_FORMATS[format](record, head).encode(), nl=False)
    for notice in notices:
        progress(f"Note: {notice}")
    sys.exit(1 if record.outcome == "not_reconciled" else 0)


@click.command("authorize")
@click.option("--resource", required=True, metavar="ADDRESS|ID", help="A Terraform address, a cloud id or an ARN.")
@click.option("--attribute", "attributes", multiple=True, metavar="PATH", help="What changes, or *.")
@click.option("--value", "values", multiple=True, metavar="TEXT", help="The new value, such as: 22 from 10.8.0.0/16.")
@click.option("--reason", required=True)
@click.option("--ticket", default="")
@click.option("--window", metavar="AGE", help="For how long, such as 12h. [default: the policy's max_window]")
@click.option("--stack", metavar="NAME", help="For an address that several stacks may have.")
@click.option("--after", is_flag=True, help="The change has already been made.")
@click.option("--end", "ending", is_flag=True, help="End the resource's authorization now.")
@policy_option
@ledger_option
def authorize_command(policy: Path | None, ledger: str | None, ending: bool, **form: Any) -> None:
    """Record an emergency change by hand, in the name of whoever started this pipeline job."""
    from gate.app.authorize.run import Form, authorize, end
    from gate.render.apply import authorization, ended

    with reporting_errors():
        if ending:
            added = end(Form(**form), ledger, policy, RunContext(os.environ))
            text = ended([sealed.record for sealed in added], added[-1].head)
        else:
            text = authorization(*authorize(Form(**form), ledger, policy, RunContext(os.environ)))
        show(text.encode(), nl=False)
