"""Exit codes, and the one place where errors are printed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from gate.model.errors import as_gate_error
from gate.model.terms import Outcome
from gate.render import failure

EXIT_CODES: dict[Outcome, int] = {"pass": 0, "block": 1, "needs_approval": 3}
COULD_NOT_EVALUATE = 2


def show(text: str | bytes, *, nl: bool = True) -> None:
    """Write to standard output. A fault there exits with 2, because Python's own 1 would mean "block"."""
    try:
        click.echo(text, nl=nl)
    except OSError as error:
        # Python flushes it once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` may stop early.
        if not isinstance(error, BrokenPipeError):
            click.echo(f"Error: standard output cannot be written: {error.strerror}. Send it elsewhere.", err=True)
            sys.exit(COULD_NOT_EVALUATE)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Turn any error into a message and exit code 2."""
    try:
        yield
    except Exception as fault:
        click.echo(failure.text(str(as_gate_error(fault))), err=True)
        sys.exit(COULD_NOT_EVALUATE)
    except KeyboardInterrupt:
        # click would exit with 1, which means "block".
        click.echo("Error: interrupted.", err=True)
        sys.exit(COULD_NOT_EVALUATE)
