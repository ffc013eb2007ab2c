"""Runs `gate check` beside conftest on large plans, and exits with 1 if a target is missed. See docs/performance.md."""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import CHECKOUT, Run, machine, print_table, run

# Resources, and the share of them that drifted.
SMALL, MEDIUM, LARGE, MEDIUM_HALF, LARGE_HALF = (20, 0.02), (2000, 0.02), (20000, 0.02), (2000, 0.5), (20000, 0.5)
# It has no target, and shows how much the others gain from repeating themselves.
LARGE_TAGGED = (*LARGE, "tagged")
PLANS = SMALL, MEDIUM, LARGE, LARGE_TAGGED, MEDIUM_HALF, LARGE_HALF
GENERATOR, POLICY = CHECKOUT / "benchmarks/grow_plan.py", CHECKOUT / "benchmarks/baseline.rego"
ROUNDS = 5
NOT_IMPORTED = {"boto3", "github", "gitlab"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conftest", default=CHECKOUT / ".tools/bin/conftest", help="default: the one in .tools")
    given = parser.parse_args()
    if not shutil.which(given.conftest):
        parser.error(f"{given.conftest} is not a program that can be run. Run .ci/install-tools.")
    with tempfile.TemporaryDirectory() as folder:
        plans = generate(Path(folder))
        gate, conftest, imported = time_both(plans, folder, [given.conftest, "test", "-p", POLICY, plans[LARGE]])
        rows = [(name(plan), f"{plans[plan].stat().st_size / 1e6:.1f} MB", *figures(gate[plan])) for plan in plans]
    print_table(("Plan", "Size", "Time", "Peak memory"), *rows, (f"conftest on {name(LARGE)}", "", *figures(conftest)))
    print()
    verdicts = list(targets(gate, conftest, imported))
    print_table(("Measure", "Result", "Target", ""), *((*row, "pass" if met else "MISS") for *row, met in verdicts))
    print(f"\nOn {machine()}.")
    sys.exit(0 if all(met for *_, met in verdicts) else 1)


def generate(folder):
    plans = {plan: folder / f"{'-'.join(map(str, plan))}.json" for plan in PLANS}
    running = []
    for plan, file in plans.items():
        with file.open("wb") as output:
            running.append(subprocess.Popen([sys.executable, GENERATOR, *map(str, plan)], stdout=output))
    if any([process.wait() for process in running]):  # noqa: C419
        sys.exit(f"Error: {GENERATOR} failed.")
    return plans


def time_both(plans, folder, conftest):
    """The gate's median run for each plan, conftest's, and the packages that the small plan imports."""

    def check(plan, *options, with_output=False):
        command = [sys.executable, *options, "-m", "gate", "check", plans[plan], "--format", "json"]
        variables = {"PYTHONPATH": str(CHECKOUT), "PYTHONPYCACHEPREFIX": f"{folder}/cache"}
        return run(command, exits=(0, 3), cwd=folder, with_output=with_output, **variables)

    # This run also leaves the bytecode that makes the others warm.
    imported = set(re.findall(r"\| +(\w+)$", check(SMALL, "-X", "importtime").errors, re.MULTILINE))
    if "click" not in imported or len(json.loads(check(MEDIUM, with_output=True).output)["findings"]) < 40:
        sys.exit("Error: the imports were not listed, or the gate did not find the drift.")
    runs, theirs = {plan: [] for plan in plans}, []
    # In rounds, so that a slow spell of the machine falls on every plan and on both programs.
    for _ in range(ROUNDS):
        for plan in plans:
            runs[plan].append(check(plan))
        theirs.append(run(conftest, exits=(1,)))
        # A policy that does not compile exits with 1 too.
        if "FAIL" not in theirs[-1].output:
            sys.exit(f"Error: conftest found nothing.\n{theirs[-1].errors}")
    return {plan: median(runs[plan]) for plan in plans}, median(theirs), imported


def median(runs):
    return Run(statistics.median(one.seconds for one in runs), statistics.median(one.megabytes for one in runs), "", "")


def targets(gate, conftest, imported):
    for measure, field in (("time", "seconds"), ("memory", "megabytes")):
        ratio = getattr(conftest, field) / getattr(gate[LARGE], field)
        yield f"Share of conftest's {measure}", f"1/{ratio:.1f}", "at most 1/10", ratio >= 10
    for medium, large in ((MEDIUM, LARGE), (MEDIUM_HALF, LARGE_HALF)):
        for measure, field in (("time", "seconds"), ("memory", "megabytes")):
            ratio = getattr(gate[large], field) / getattr(gate[medium], field)
            label = f"Ten times the resources, {large[1]:.0%} drifted: {measure}"
            yield label, f"{ratio:.1f} times", "at most 11 times", ratio <= 11
    time, memory = figures(gate[SMALL])
    yield "20 resources: time", time, "at most 0.3 s", gate[SMALL].seconds <= 0.3
    yield "20 resources: memory", memory, "under 80 MB", gate[SMALL].megabytes < 80
    found = ", ".join(sorted(imported & NOT_IMPORTED))
    yield "20 resources: boto3 or a forge's client imported", found or "none", "none", not found


def name(plan):
    drifted = f"{plan[0]:,} resources, {plan[1]:.0%} drifted"
    return {SMALL: "20 resources", LARGE_TAGGED: f"{drifted}, each instance with its own tag"}.get(plan, drifted)


def figures(measured):
    return f"{measured.seconds:.2f} s", f"{measured.megabytes:,.0f} MB"


if __name__ == "__main__":
    main()
