"""Commands that keep the ledger."""

import os
import re
import sys
from pathlib import Path

import click

from gate.app.run_context import RunContext
from gate.cli.exits import reporting_errors, show
from gate.cli.options import PATH, ledger_option, pending_option, policy_option, typed
from gate.model.errors import GateError
from gate.model.record import Head
from gate.render.ledger_audit import FORMATS
from gate.render.safe import json_text, plain


def _heads(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[Head]:
    found = [re.fullmatch(r"([0-9]{1,10}):([0-9a-f]{64})", text.strip().strip("`").lower()) for text in given]
    if not all(found):
        raise click.BadParameter("a head is a record's number, a colon and all 64 digits of its SHA-256.")
    return [Head(int(head[1]), head[2]) for head in found if head]


@click.group("ledger")
def ledger_commands() -> None:
    """Start, verify and correct the ledger."""


@ledger_commands.command()
@ledger_option
@policy_option
def init(ledger: str | None, policy: Path | None) -> None:
    """Start a ledger. Nothing else does, and one that exists is left alone."""
    from gate.app.history.upkeep import start
    from gate.app.ledger.open import required_ledger

    with reporting_errors():
        opened = required_ledger(ledger, policy, RunContext(os.environ))
        first = start(opened)
    signed = "signed" if first.record.signed else "unsigned"
    show(plain(f"Started the ledger {opened.store.name}. Its first record is {signed}."))
    if not first.record.signed:
        show("Checked with a key, it is a fault until a signed record follows it.")
    show(f"Head: {first.head}")


@ledger_commands.command()
@ledger_option
@policy_option
@click.option(
    "--key",
    "keys",
    metavar="PUBLIC.pem",
    type=PATH,
    multiple=True,
    help="A key to trust; one for each that has signed. [default: the policy's, and GATE_SIGNING_KEY's]",
)
@click.option(
    "--head", "heads", metavar="N:SHA256", multiple=True, callback=_heads, help="A head that the ledger must hold."
)
@click.option("--timestamp-root", metavar="FILE", type=PATH, help="The timestamp authority's root certificate.")
@click.option("--format", type=click.Choice(list(FORMATS)), default="text")
def verify(
    ledger: str | None,
    policy: Path | None,
    keys: tuple[Path, ...],
    heads: list[Head],
    timestamp_root: Path | None,
    format: str,
) -> None:
    """Check every record, link and signature.

    Exits with 0 if the ledger is intact, 1 if it has faults, and 2 if it could not be read.
    """
    from gate.app.history import upkeep
    from gate.app.ledger.open import required_ledger

    with reporting_errors():
        found = upkeep.verify(required_ledger(ledger, policy, RunContext(os.environ)), keys, heads, timestamp_root)
        show(FORMATS[format](found).encode(), nl=False)
    sys.exit(0 if found.intact else 1)


@ledger_commands.command()
@click.argument("id", callback=typed)
@click.option("--reason", required=True, callback=typed, help="What was wrong, and what is right.")
@click.option("--withdraw", is_flag=True, help="The record no longer counts.")
@ledger_option
@policy_option
def correct(id: str, reason: str, withdraw: bool, ledger: str | None, policy: Path | None) -> None:
    """Add a correction that points at a record. The record itself stays."""
    from gate.app.history import upkeep
    from gate.app.ledger.open import required_ledger

    with reporting_errors():
        added = upkeep.correct(required_ledger(ledger, policy, RunContext(os.environ)), id, reason, withdraw=withdraw)
    record = added.record
    which = "record" if record.signed else "unsigned record"
    show(plain(f"Record {record.refers_to} is {record.outcome} by the {which} {record.id}."))
    show(f"Head: {added.head}")


@ledger_commands.command("catch-up")
@ledger_option
@policy_option
@pending_option
def catch_up(ledger: str | None, policy: Path | None, pending: Path | None) -> None:
    """Record the applies and outcomes that waited while the ledger was down."""
    from gate.app.ledger.open import required_ledger
    from gate.app.ledger.pending import Pending

    with reporting_errors():
        opened = required_ledger(ledger, policy, RunContext(os.environ))
        waiting = Pending(pending, ledger or opened.policy.ledger.store, opened.context)
        if not (recorded := waiting.hand_over(opened.chain())):
            raise GateError(f"no record in {waiting.folder} waits for this ledger. Check --pending and --ledger.")
    for record in recorded:
        show(f"Recorded the {record.kind} of {record.time:%Y-%m-%d %H:%M}.")


@ledger_commands.command()
def schema() -> None:
    """Print the JSON Schema of a record's statement."""
    from gate.ledger.bundle import statement_schema

    show(json_text(statement_schema()), nl=False)
