"""Times what a pipeline pays for the gate: the install, with no cache, and the first run.

python benchmarks/cold_start.py [CHECKOUT]
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from timing import CHECKOUT, machine, print_table, run


def _processor_seconds():
    times = os.times()
    return times.children_user + times.children_system


def main(checkout=CHECKOUT):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A copy, because a pipeline's checkout has no bytecode.
        for part in ("gate", "policies", "scripts", "examples"):
            shutil.copytree(Path(checkout, part), folder / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(Path(checkout, "requirements.txt"), folder)
        python = Path(sys.executable).resolve()
        started = _processor_seconds()
        install = run(["sh", folder / "scripts/install", python, folder / "env"], PIP_NO_CACHE_DIR="1")
        installed = _processor_seconds()
        # This plan has a finding, so its HCL is parsed.
        check = [folder / "env/bin/python", "-I", "-m", "gate", "check", "examples/port-opened/plan.json"]
        first = run(check, exits=(3,), cwd=folder)
    times = install.seconds, first.seconds, install.seconds + first.seconds
    used = installed - started, _processor_seconds() - installed, _processor_seconds() - started
    print_table(
        ("", "Install", "First run", "Together"),
        ["Time", *(f"{seconds:.1f} s" for seconds in times)],
        ["Processor time", *(f"{seconds:.1f} s" for seconds in used)],
    )
    print(f"\nOn {machine()}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
