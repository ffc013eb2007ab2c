"""Measure `gate fix` on real Terraform:  python -m tests.estate.round_trip [--tool TOOL] [--alone] [--only NAME...]

It applies code/ to an empty lab. Then it makes changes by hand, plans, runs `gate fix --write`, and plans again.
Changes to different resources are made together, unless --alone is given, because two plans take most of the time.

fixed    the second plan has no change for the resource, and declares what the first would have kept undeclared
refused  the gate gave a reason and a place to edit, and the second plan has the same change as the first
wrong    anything else, or the second plan changes a resource that the first did not
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.estate.changes import CHANGES
from tests.estate.record import CODE, attributes, build, planned, resident_provider
from tests.estate.recordings import TOOL_NAMES
from tests.estate.snapshots import RewindingLab
from tests.support.lab import ROOT

SECRET = "secret-parameter-overwritten"
# Under ignore_changes, the gate cannot tell that the code declares a value.
IGNORED = "ignored-tag-edited"
MEASURED = [name for name, change in CHANGES.items() if change.kind == "drift" and name != SECRET]


def batches(names):
    """Group changes so that no batch has two that touch one resource."""
    seen, found = Counter(), {}
    for name in names:
        found.setdefault(seen[CHANGES[name].address], []).append(CHANGES[name])
        seen[CHANGES[name].address] += 1
    return list(found.values())


def gate(stack, *arguments):
    command = [sys.executable, "-m", "gate", *arguments]
    environment = stack.environment | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=stack.directory, env=environment, capture_output=True, text=True)


def round_trip(lab, stack, state, changes):
    """Return the outcome of each change, by name, and of each other resource that the fixes changed, by address."""
    lab.rewind()
    shutil.copytree(CODE, stack.directory, dirs_exist_ok=True)
    for change in changes:
        change.make(lab.client, state)
    first = planned(stack.plan().read_bytes())
    # --only lets the gate write a critical opening too.
    command = "fix", "plan.json", "--write", *(f"--only={change.address}" for change in changes)
    said = gate(stack, *command)
    if said.returncode not in (0, 3):
        raise RuntimeError(said.stderr)
    written = {file: file.read_bytes() for file in stack.directory.rglob("*.tf")}
    gate(stack, *command)
    if written != {file: file.read_bytes() for file in stack.directory.rglob("*.tf")}:
        raise RuntimeError("A second run changed the code again.")
    stack.run("fmt", "-check", "-diff", *(file.relative_to(CODE) for file in CODE.rglob("*.tf")))
    second = planned(stack.plan().read_bytes())
    findings = json.loads(gate(stack, "check", "plan.json", "--format=json").stdout)["findings"]
    undeclared = {
        finding["address"]
        for finding in findings
        if finding["effect"] != "codifies" and finding["kind"] != "risky_suppression"
    }

    def outcome(address):
        if f"Left for a person: {address} (" in said.stderr:
            return "refused" if second.get(address) == first.get(address) else "wrong"
        # The first plan has no change for what the apply keeps, so there the second must show it as declared.
        still_found = address in undeclared and address not in first and addresses[address] != IGNORED
        return "wrong" if address in second or still_found else "fixed"

    addresses = {change.address: change.name for change in changes}
    others = dict.fromkeys(second.keys() - addresses.keys(), "wrong")
    return {name: outcome(address) for address, name in addresses.items()} | others


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.estate.round_trip", description=__doc__.split(":")[0])
    parser.add_argument("--tool", choices=TOOL_NAMES, default="terraform")
    parser.add_argument("--alone", action="store_true", help="make one change at a time")
    parser.add_argument("--only", nargs="+", choices=MEASURED, default=MEASURED, metavar="NAME")
    options = parser.parse_args()

    outcomes = {}
    with RewindingLab() as lab, tempfile.TemporaryDirectory(prefix="estate-") as directory:
        stack = build(lab, Path(directory), options.tool)
        with resident_provider(stack):
            lab.rewind()
            state = attributes(stack.plan().read_bytes())
            for changes in [[CHANGES[name]] for name in options.only] if options.alone else batches(options.only):
                outcomes |= round_trip(lab, stack, state, changes)
    for name, outcome in outcomes.items():
        if outcome != "fixed":
            print(f"{outcome}: {name}")
    counts = Counter(outcomes.values())
    print(f"{counts['fixed']} of {len(options.only)} fixed, {counts['refused']} refused, {counts['wrong']} wrong")
    sys.exit(1 if counts["wrong"] else 0)


if __name__ == "__main__":
    main()
