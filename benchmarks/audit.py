"""Counts the calls that `gate audit` makes for many pull requests, against the simulators of both forges.

Each pull request has a review, the gate's signed comment and a signed decision, which the gate's own check writes.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import chdir
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

sys.path.insert(0, str(Path(__file__).parents[1]))

from gate.cli.audit import audit_command
from gate.cli.main import main
from tests.simulators.github import GitHub
from tests.simulators.gitlab import GitLab
from tests.support.records import OURS
from tests.support.stories import created


def run(command, *arguments, env):
    done = CliRunner().invoke(command, arguments, env=env | {"GATE_SIGNING_KEY": OURS.private})
    assert done.exit_code == 0, done.output
    return done.stdout


def measure(hub, pulls: int, folder: Path) -> str:
    Path(".git").mkdir()
    Path("plan.json").write_text(json.dumps(created("a")))
    Path("public.pem").write_text(OURS.pem)
    run(main, "ledger", "init", "--ledger=ledger", env={})
    for number in range(pulls):
        hub.now += timedelta(hours=1)
        pull = hub.open_pull(changes={"file": str(number)})
        run(main, "check", "plan.json", "--ledger=ledger", env=pull.environment(folder))
        pull.review("reviewer")
        pull.merge("squash")
    hub.requests.clear()
    period = f"--since={hub.START + timedelta(minutes=1):%Y-%m-%d %H:%M}", f"--until={hub.now:%Y-%m-%d}"
    started = time.process_time()
    said = run(audit_command, *period, "--out=audit", "--ledger=ledger", env=hub.push_environment(folder))
    seconds = time.process_time() - started
    assert f"{pulls:,} changes and 0 exceptions" in said, said
    run(audit_command, "verify", "audit", "--key=public.pem", env={})
    return f"{len(hub.requests):,} calls, and {seconds:.0f} s of CPU time with the simulator's own"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pulls", type=int, nargs="?", default=1000)
    pulls = parser.parse_args().pulls
    for forge in (GitHub, GitLab):
        with tempfile.TemporaryDirectory() as folder, chdir(folder), forge() as hub:
            os.environ["XDG_CACHE_HOME"] = os.environ["XDG_STATE_HOME"] = folder
            with patch("gate.app.clock.now", lambda hub=hub: hub.advance(0)):
                print(f"{forge.__name__}: {measure(hub, pulls, Path(folder))}", flush=True)
