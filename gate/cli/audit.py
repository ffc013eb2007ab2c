"""Commands that write an auditor's evidence, and verify it."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from gate.app import clock
from gate.app.history.periods import read_period
from gate.app.run_context import RunContext
from gate.cli.exits import reporting_errors, show
from gate.cli.options import PATH, account_option, forge_option, ledger_option, policy_option, repo_option, typed


@click.group("audit", invoke_without_command=True, subcommand_metavar="[verify DIR]")
@click.option("--since", metavar="DATE", callback=typed, help="The first day, in UTC, or a time.  [required]")
@click.option("--until", metavar="DATE", callback=typed, help="The last day, in UTC, or a time.  [required]")
@click.option("--out", metavar="DIR", type=PATH, help="A new or empty folder.  [required]")
@click.option(
    "--sample", metavar="N", type=click.IntRange(1), help="Draw this many changes for stories. [default: all]"
)
@click.option("--seed", metavar="TEXT", callback=typed, help="What draws the sample. [default: a random one]")
@click.option("--key", "keys", metavar="PUBLIC.pem", type=PATH, multiple=True, help="As for gate ledger verify.")
@ledger_option
@policy_option
@click.option("--branch", metavar="NAME", callback=typed, help="Whose changes to list. [default: the default branch]")
@repo_option
@forge_option
@account_option
@click.pass_context
def audit_command(invoked: click.Context, /, since: str | None, until: str | None, **options: Any) -> None:
    """Write a period's changes, exceptions and signed records into one folder.

    Exits with 0 if the folder was written, 1 if it was written but the ledger has faults, and 2 if it was not.
    """
    if invoked.invoked_subcommand:
        if since or until or any(options.values()):
            raise click.UsageError("these options are for writing a folder. Put --key after the word verify.")
        return
    from gate.app.history.audit.run import AuditRequest, write_audit
    from gate.model.audit import Period
    from gate.render.audit.text import written

    if options["seed"] and not options["sample"]:
        raise click.UsageError("--seed draws a sample. Give its size with --sample.")
    with reporting_errors():
        start, end = read_period(since, until, clock.now())
    if not (start and end and options["out"]):
        raise click.UsageError("give --since, --until and --out.")
    with reporting_errors():
        context = RunContext(os.environ)
        audit = write_audit(AuditRequest(period=Period(start, end), **options), context)
        show(written(audit, str(options["out"]), signed=context.signing_key is not None), nl=False)
    sys.exit(1 if audit.ledger and not audit.ledger.intact else 0)


@audit_command.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--key",
    "keys",
    metavar="PUBLIC.pem",
    type=PATH,
    multiple=True,
    required=True,
    help="A key to trust; one for each that has signed.",
)
def verify(folder: Path, keys: tuple[Path, ...]) -> None:
    """Check a whole folder against the public key, without a network.

    Exits with 0 if it is as it was signed, 1 if that cannot be shown, and 2 if it could not be read.
    """
    from gate.app.history.audit.folder import verify_folder
    from gate.render.audit.text import checked

    with reporting_errors():
        found = verify_folder(folder, keys)
        show(checked(found), nl=False)
    sys.exit(1 if found.faults else 0)
