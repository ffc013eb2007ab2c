import os
import sys

import click

from gate.app.run_context import RunContext
from gate.cli.exits import EXIT_CODES, reporting_errors, show
from gate.cli.options import forge_option, typed
from gate.render.checkup import FORMATS


@click.command("doctor")
@click.option("--repo", metavar="OWNER/NAME", callback=typed, help="The repository. [default: the checkout's origin]")
@forge_option
@click.option(
    "--ref", metavar="BRANCH", callback=typed, help="Read the files from this pushed branch. [default: the default one]"
)
@click.option("--format", type=click.Choice(list(FORMATS)), default="text")
def doctor_command(repo: str | None, forge: str | None, ref: str | None, format: str) -> None:
    """Check the set-up, and say how to mend it. Needs GITHUB_TOKEN or GITLAB_TOKEN, and changes nothing.

    Exits with 0 if all is well, with 1 if a check failed, and with 3 if none failed but something could not be checked.
    Exits with 2 if the repository could not be read.
    """
    from gate.app.doctor.run import examine

    with reporting_errors():
        checkup = examine(repo, forge, ref, RunContext(os.environ))
    show(FORMATS[format](checkup).encode(), nl=False)
    sys.exit(EXIT_CODES[checkup.outcome])
