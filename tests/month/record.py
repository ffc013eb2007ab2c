"""Record the month's plans into plans.tar.xz:  python -m tests.month.record [--only NAME...]

Terraform applies code/ once, to an empty lab, and refreshes until the state has settled. Every pull request is then
planned from that state, and none is applied. So each plan holds its own change and no drift. moto draws new ids and
times on each run, so two recordings differ in those.
"""

import argparse
import json
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tests.estate.record import PARALLELISM, planned, portable, resident_provider, rows
from tests.month import recordings
from tests.month.pulls import PACKAGES, PULLS, make_unmanaged
from tests.support.lab import Lab, LabError

SETTLING_ROUNDS = 3


def build(lab, directory):
    recordings.write_files(recordings.code(), directory)
    (directory / "build").mkdir()
    for name in PACKAGES:
        with zipfile.ZipFile(directory / "build" / name, "w") as package:
            package.writestr(zipfile.ZipInfo("main.py"), f"# {name}\ndef handle(event, context): ...\n")
    make_unmanaged(lab.client)
    stack = lab.stack(directory)
    stack.environment["GOGC"] = "400"  # trades memory for time in loading the provider's schema
    stack.apply(PARALLELISM)
    return stack


def unsettled(plan):
    return sorted({*planned(plan), *rows(plan, "resource_drift")})


def settle(stack):
    for _ in range(SETTLING_ROUNDS):
        stack.apply(PARALLELISM)
        left = unsettled(stack.plan().read_bytes())
        if not left:
            return
    raise LabError(f"moto reads these back differently, so the code must avoid them: {left}")


def touched(plan):
    """The addresses of the managed objects that a plan changes, moves or imports."""
    return {
        row["address"]
        for row in json.loads(plan)["resource_changes"]
        if row["mode"] == "managed"
        and (row["change"]["actions"] != ["no-op"] or "previous_address" in row or "importing" in row["change"])
    }


def checked(pull, plan):
    """Fail unless the plan holds a change, at each address that the label names. This never looks at the gate."""
    changed = touched(plan)
    if bool(changed) == pull.empty:
        raise LabError(f"Expected {'no' if pull.empty else 'a'} change, but the plan touches {sorted(changed)}.")
    if missing := set(pull.addresses) - changed:
        raise LabError(f"The plan does not touch {sorted(missing)}, only {sorted(changed)}.")
    return plan


def plan_pull(stack, pull):
    files = recordings.code(pull.name)
    try:
        for name, text in files.items():
            stack.write(name, text)
        return portable(checked(pull, stack.plan().read_bytes()), stack)
    finally:
        for name in files:
            (stack.directory / name).unlink(missing_ok=True)


def record(names):
    """Record and store the named plans. Returns what went wrong, so that one bad edit does not cost the others."""
    problems = []
    earlier = recordings.recorded() if recordings.ARCHIVE.exists() else {}
    plans = {name: each for name, each in earlier.items() if name in PULLS and name not in names}
    digests = {name: recordings.digest(name) for name in names}  # an edit that does not fit fails before the apply
    with Lab() as lab, tempfile.TemporaryDirectory(prefix="month-") as directory:
        stack = build(lab, Path(directory))
        with resident_provider(stack):
            settle(stack)
            for name in names:
                print(name, file=sys.stderr)
                try:
                    plans[name] = digests[name], plan_pull(stack, PULLS[name])
                except LabError as error:
                    problems.append(f"{name}: {error}")
    recordings.save(plans)
    return problems


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.month.record", description=__doc__.split(":")[0])
    parser.add_argument("--only", nargs="+", choices=PULLS, default=PULLS, metavar="NAME", help="keep all other plans")
    options = parser.parse_args()

    started = time.monotonic()
    try:
        problems = record(list(options.only))
    except LabError as error:
        problems = [str(error)]
    print(f"Took {time.monotonic() - started:.0f} s", file=sys.stderr)
    if problems:
        sys.exit("\n".join(f"Error: {problem}" for problem in problems))


if __name__ == "__main__":
    main()
