"""Record the estate's plans into plans.tar.xz:  python -m tests.estate.record [--tool TOOL] [--only NAME...]

Each tool applies code/ once, to an empty lab. After that nothing writes the state, and the lab is rewound before
each change. So every plan holds one change by hand, on top of all the noise of a first refresh.
"""

import argparse
import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from botocore.exceptions import ClientError

from tests.estate import recordings
from tests.estate.changes import CHANGES
from tests.estate.recordings import TOOL_NAMES, UNTOUCHED, UNTOUCHED_REFRESH_ONLY
from tests.estate.snapshots import RewindingLab
from tests.support.lab import ROOT, TOOLS, LabError

CODE = Path(__file__).with_name("code")
NAMES = (UNTOUCHED, UNTOUCHED_REFRESH_ONLY, *CHANGES)
PARALLELISM = "-parallelism=40"  # most of an apply is the provider's fixed waits
RESTORABLE = re.compile(rb'"latest_restorable_time":"[^"]*",')  # follows the clock, as it does on AWS


def build(lab, directory, tool):
    shutil.copytree(CODE, directory, dirs_exist_ok=True)
    with zipfile.ZipFile(directory / "worker.zip", "w") as package:
        package.writestr(zipfile.ZipInfo("worker.py"), "def handle(event, context): ...\n")
    stack = lab.stack(directory, tool)
    stack.environment["GOGC"] = "400"  # trades memory for time in loading the provider's schema
    stack.apply(PARALLELISM)
    return stack


@contextlib.contextmanager
def resident_provider(stack):
    """Keep one provider process for all plans. Otherwise, starting it again and again takes most of the time."""
    (program,) = TOOLS.glob("plugins/*/hashicorp/aws/*/*/terraform-provider-aws*")
    with subprocess.Popen(
        [program, "-debug"],
        cwd=stack.directory,
        env=stack.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as provider:
        try:
            setting = next((line for line in provider.stdout if "TF_REATTACH_PROVIDERS=" in line), None)
            if setting is None:
                raise LabError("The provider ended without saying where it listens.")
            stack.environment["TF_REATTACH_PROVIDERS"] = setting.split("'")[1]
            yield
        finally:
            stack.environment.pop("TF_REATTACH_PROVIDERS", None)
            provider.kill()


def attributes(plan):
    return {row["address"]: row["change"]["before"] for row in json.loads(plan)["resource_changes"]}


def rows(plan, section):
    return {row["address"]: row["change"] for row in json.loads(plan).get(section, [])}


def planned(plan):
    changes = rows(plan, "resource_changes")
    return {address: change["actions"] for address, change in changes.items() if change["actions"] != ["no-op"]}


def differing(plan, other):
    ours, theirs = (rows(RESTORABLE.sub(b"", each), "resource_drift") for each in (plan, other))
    return sorted(address for address in ours | theirs if ours.get(address) != theirs.get(address))


def checked(change, plan, untouched):
    """Fail unless Terraform saw the change and plans what its label says. This never looks at the gate."""
    if not change.harmless and change.address not in differing(plan, untouched):
        raise LabError(f"The plan does not show it at {change.address}.")
    actions = {"reverts": ["update"], "recreates": ["create"], "destroys": ["delete", "create"]}.get(change.effect)
    expected = {change.address: actions} if actions else {}
    if planned(plan) != expected:
        raise LabError(f"Expected the plan to hold {expected}, not {planned(plan)}.")
    return plan


def portable(plan, stack):
    for path in (stack.directory, ROOT):
        if str(path).encode() in plan:
            raise LabError(f"The plan holds the local path {path}.")
    return re.sub(rb"(127\.0\.0\.1|localhost):\d+", rb"\1:5055", plan)


def record(tool, names):
    """Record and store the named plans. Returns what went wrong, so that one bad change does not cost the others."""
    problems = []
    with RewindingLab() as lab, tempfile.TemporaryDirectory(prefix="estate-") as directory:
        stack = build(lab, Path(directory), tool)

        def plan(*flags):
            return stack.plan(*flags).read_bytes()

        def store(plans):
            earlier = recordings.plans() if recordings.ARCHIVE.exists() else {}
            current = {key: text for key, text in earlier.items() if key[1] in NAMES}
            recordings.save(current | {(tool, name): portable(plans[name], stack) for name in names if name in plans})

        lab.rewind()
        untouched = plan()
        if planned(untouched):
            raise LabError(f"moto reads these back differently, so the estate must avoid them: {planned(untouched)}")
        store({UNTOUCHED: untouched, UNTOUCHED_REFRESH_ONLY: plan("-refresh-only")})

        state, recorded = attributes(untouched), {}
        with resident_provider(stack):

            def check_rewinding():
                lab.rewind()
                if left := differing(plan(), untouched):
                    raise LabError(f"After rewinding, these differ from the untouched plan: {left}")

            check_rewinding()  # the resident provider reads like a fresh one
            for change in (CHANGES[name] for name in names if name in CHANGES):
                print(f"{tool}: {change.name}", file=sys.stderr)
                try:
                    lab.rewind()
                    change.make(lab.client, state)
                    recorded[change.name] = checked(change, plan(), untouched)
                except (LabError, ClientError) as error:
                    problems.append(f"{tool}: {change.name}: {error}")
            check_rewinding()  # no change left anything behind
        store(recorded)
    return problems


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.estate.record", description=__doc__.split(":")[0])
    parser.add_argument("--tool", choices=TOOL_NAMES, help="record under this tool alone")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help="keep all other plans")
    options = parser.parse_args()

    problems = []
    for tool in [options.tool] if options.tool else TOOL_NAMES:
        started = time.monotonic()
        try:
            problems += record(tool, options.only)
        except LabError as error:
            problems.append(f"{tool}: {error}")
        print(f"{tool}: took {time.monotonic() - started:.0f} s", file=sys.stderr)
    if problems:
        sys.exit("\n".join(f"Error: {problem}" for problem in problems))


if __name__ == "__main__":
    main()
