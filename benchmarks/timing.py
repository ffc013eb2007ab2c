"""What the benchmarks share."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parent.parent


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    errors: str


def run(command, *, exits=(0,), cwd=None, with_output=True, **variables):
    """Wall time and peak memory of one process, outside any pipeline.

    Linux counts this process's own peak memory for its children too, so leave out a large output that is not needed.
    """
    skipped = ("CI", "GITHUB_", "GITLAB_", "GATE_", "PYTHON")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(skipped)} | variables
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.monotonic()
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in exits:
            sys.exit(f"Error: {command[0]} exited with {process.returncode}.\n{errors.read()[-2000:]}")
        megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        return Run(seconds, megabytes, output.read() if with_output else "", errors.read())


def machine():
    return f"{os.cpu_count()} {platform.machine()} cores, {platform.system()}, Python {platform.python_version()}"


def print_table(*rows):
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("| " + " | ".join(row) + " |")
