"""Times the scan in which half of all resources drift for the third time. Run it from the repository's root."""

import json
import sys
import tempfile
from pathlib import Path

from timing import CHECKOUT, machine, print_table, run

sys.path.insert(0, str(CHECKOUT))

from tests.support.plans import plan, resource


def estate(size, days):
    """Two large blocks, of which one refers to the other."""
    for number in range(size):
        name, other = ("a", "b") if number % 4 < 2 else ("b", "none")
        own = {"name": f"/{number}", "arn": f"arn:aws:logs:us-east-1:123456789012:log-group:/{number}"}
        recorded, live = own | {"retention_in_days": 365}, own | {"retention_in_days": days if number % 2 else 365}
        code = {"name": {"references": [f"aws_cloudwatch_log_group.{other}"]}}
        yield resource(f"aws_cloudwatch_log_group.{name}[{number}]", recorded, live, recorded, code=code)


def third_scan(size, folder):
    def gate(*arguments):
        command = [sys.executable, "-m", "gate", *arguments, "--ledger=ledger"]
        return run(command, exits=(0, 3), cwd=folder, PYTHONPATH=str(CHECKOUT))

    gate("ledger", "init")
    for days in (1, 3, 7):
        Path(folder, "plan.json").write_text(json.dumps(plan(*estate(size, days))))
        last = gate("scan", "plan.json", "--out=out")
    if f"Findings: {size:,}," not in last.output:
        sys.exit("Error: the scan did not find a drift and a recurrence for half of the resources.")
    return f"{size:,}", f"{last.seconds:.1f} s", f"{last.megabytes:,.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        print_table(("Resources", "Time", "Peak memory"), third_scan(2000, small), third_scan(20000, large))
    print(f"\nOn {machine()}.")
