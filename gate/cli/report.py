import os
import sys
from pathlib import Path

import click

from gate.app import clock
from gate.app.history.periods import read_period, refuse_future
from gate.app.run_context import RunContext
from gate.cli.exits import reporting_errors, show
from gate.cli.options import PATH, ledger_option, policy_option, typed
from gate.render.ledger_audit import headline
from gate.render.safe import plain

_WEEKS = 12


@click.command("report")
@ledger_option
@policy_option
@click.option("--key", "keys", metavar="PUBLIC.pem", type=PATH, multiple=True, help="As for gate ledger verify.")
@click.option("--out", metavar="FILE", type=PATH, default="drift-gate-report.html", show_default=True)
@click.option("--weeks", type=click.IntRange(1, 104), help=f"How far back the weekly figures go. [default: {_WEEKS}]")
@click.option("--since", metavar="DATE", callback=typed, help="The period's first day, in place of --weeks.")
@click.option("--until", metavar="DATE", callback=typed, help="Its last day. The page shows things as they were then.")
def report_command(
    ledger: str | None,
    policy: Path | None,
    keys: tuple[Path, ...],
    out: Path,
    weeks: int | None,
    since: str | None,
    until: str | None,
) -> None:
    """Write one HTML page from the ledger.

    Exits with 0 if the ledger is intact, 1 if it has faults, and 2 if no page could be written.
    """
    from gate.app.history.overview import write_report
    from gate.app.ledger.open import required_ledger

    if weeks and since:
        raise click.UsageError("give either --weeks or --since.")
    with reporting_errors():
        start, end = read_period(since, until, clock.now())
        refuse_future(start, clock.now())
        opened = required_ledger(ledger, policy, RunContext(os.environ))
        found = write_report(opened, keys, weeks or _WEEKS, start, end, out)
    show(plain(headline(found)))
    if not found.signers_checked:
        show("Signers were not checked, as no key is trusted.")
    show(plain(f"Wrote {out}"))
    sys.exit(0 if found.intact else 1)
