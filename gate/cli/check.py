import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from gate.app.run_context import RunContext
from gate.cli.exits import EXIT_CODES, reporting_errors, show
from gate.cli.options import (
    PATH,
    audit_log_option,
    key_option,
    ledger_option,
    policy_option,
    source_option,
    stack_option,
    together,
)
from gate.model.decision import Decision
from gate.model.errors import GateError
from gate.model.paths import stack_name
from gate.render.formats import BUNDLE, FORMATS
from gate.render.text import in_colour

if TYPE_CHECKING:
    from gate.app.check.commit_status import Published
    from gate.app.check.request import Request


def read_expected(texts: Iterable[str]) -> tuple[str, ...]:
    """Read the stacks that `--expect` names."""
    names = []
    for text in texts:
        try:
            names += msgspec.json.decode(text, type=list[str]) if text.lstrip().startswith("[") else text.splitlines()
        except msgspec.DecodeError:
            raise GateError('the expected stacks are not a JSON list of names. Write it as ["envs/prod"].') from None
    return tuple(stack_name(name) for name in names if name.strip())


def _expected(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...] | None:
    with reporting_errors():
        return read_expected(given) if given else None


def _outputs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[tuple[str, Path], ...]:
    pairs = [text.partition("=") for text in given]
    if any(format not in (*FORMATS, BUNDLE) or not file for format, _, file in pairs):
        raise click.BadParameter(f"write it as FORMAT=FILE, where FORMAT is one of {', '.join(FORMATS)} and {BUNDLE}.")
    return tuple((format, Path(file)) for format, _, file in pairs)


_shared_options = together(
    policy_option,
    ledger_option,
    click.option(
        "--expect", "expected", metavar="STACK", multiple=True, callback=_expected, help="Must report. Empty for none."
    ),
    key_option,
    click.option("--no-publish", "publish", flag_value=False, default=True, help="Write nothing to the pull request."),
    click.option("--explain", is_flag=True, help="Show why each rule did or did not apply."),
    click.option("--format", type=click.Choice(list(FORMATS)), default="text", help="What goes to standard output."),
    click.option(
        "--output", "outputs", metavar="FORMAT=FILE", multiple=True, callback=_outputs, help="Also write a file."
    ),
)


@click.command("check")
@click.argument("inputs", metavar="PLAN...", nargs=-1, required=True, type=PATH)
@source_option
@stack_option
@audit_log_option
@click.option("--live", metavar="FILE|aws", help="Compare with a newer refresh-only plan, or with AWS itself.")
@click.option("--report-only", is_flag=True, help="For a job of a matrix: publish nothing, and read no reviews.")
@_shared_options
def check_command(format: str, **options: Any) -> None:
    """Decide whether plans may be applied.

    A PLAN is the output of `terraform show -json` or `tofu show -json`, a folder of them, a pattern, or - for standard
    input.

    Exits with 0 for pass, 1 for block, 2 for could not evaluate and 3 for needs approval.
    """
    from gate.app.check.request import Request

    options["publish"] &= not options["report_only"]
    sys.exit(EXIT_CODES[run_check(Request(**options), format)[0].outcome])


@click.command("decide")
@click.argument("inputs", metavar="REPORT...", nargs=-1, type=PATH)
@_shared_options
def decide_command(format: str, **options: Any) -> None:
    """Decide from stored reports, without Terraform or cloud credentials.

    A REPORT is the output of `gate check --no-publish --format json`, a folder of them, or a pattern. The exit codes
    are those of `gate check`.
    """
    from gate.app.check.request import Request

    sys.exit(EXIT_CODES[run_check(Request(stored=True, **options), format)[0].outcome])


def run_check(request: "Request", format: str) -> tuple[Decision, "Published"]:
    """Run a check, and print its result in `format`."""
    from gate.app.check.run import check

    with reporting_errors():
        decision, published = check(request, RunContext(os.environ))
    coloured = format == "text" and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    render = in_colour if coloured and os.environ.get("TERM") != "dumb" else FORMATS[format]
    show(render(decision).encode(), nl=False)
    if published.note:
        click.echo(published.note, err=True)
    return decision, published
