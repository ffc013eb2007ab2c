"""Runs `gate fix` on a small plan and its code."""

import textwrap
from typing import NamedTuple

from click.testing import CliRunner

from gate.cli.main import main
from tests.support.plans import plan, resource

LOGS = "aws_cloudwatch_log_group"


class Fixed(NamedTuple):
    exit: int
    diff: str
    said: str
    # The new text of each file that changed.
    files: dict


def drifted(address, old, new, **options):
    """A resource whose change by hand the apply reverts."""
    return resource(address, old, new, old, **options)


def retention(address=f"{LOGS}.a", old=30, new=7):
    return drifted(address, {"retention_in_days": old}, {"retention_in_days": new})


def untouched(address, **values):
    return resource(address, live=values)


def with_variables(*resources, **variables):
    return plan(*resources, variables={name: {"value": value} for name, value in variables.items()})


def hcl(text):
    return textwrap.dedent(text).lstrip("\n")


def _texts(here):
    files = (file for file in here.root.rglob("*") if file.is_file())
    return {file.relative_to(here.root).as_posix(): file.read_bytes().decode(errors="replace") for file in files}


def fix(here, planned, files, *options, at="plan.json"):
    """Print the diff, write it, and check that a second run changes nothing. `files` may be the text of main.tf."""
    for name, text in ({"main.tf": files} if isinstance(files, str) else files).items():
        here.write(name, hcl(text) if isinstance(text, str) else text)
    if planned is not None:
        here.write(at, planned)
    before = _texts(here)
    shown = CliRunner().invoke(main, ["fix", at, *options])
    assert _texts(here) == before
    written = CliRunner().invoke(main, ["fix", at, "--write", *options])
    after = _texts(here)
    assert written.exit_code == shown.exit_code
    CliRunner().invoke(main, ["fix", at, "--write", *options])
    assert _texts(here) == after
    changed = {name: text for name, text in after.items() if text != before.get(name)}
    return Fixed(shown.exit_code, shown.stdout_bytes.decode(), shown.stderr, changed)


def assert_replaces(here, planned, files, old, new, *options, file="main.tf", **where):
    """The fix is exactly this replacement in this file."""
    fixed = fix(here, planned, files, *options, **where)
    code = hcl(files if isinstance(files, str) else files[file])
    assert fixed.exit == 0, fixed.said
    assert code.count(old) == 1
    assert fixed.files == {file: code.replace(old, new)}, fixed.diff


def assert_refused(fixed, reason, place):
    assert (fixed.exit, fixed.files, fixed.diff) == (3, {}, "")
    assert reason in fixed.said, fixed.said
    assert f"Edit {place}." in fixed.said
