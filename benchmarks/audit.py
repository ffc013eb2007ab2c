"""Counts the calls that `gate audit` makes for many pull requests, against the simulators of both forges.

Each pull request has a review, the gate's signed comment and a signed decision. The gate's own check writes the first
comment and decision, and the others are copies of those.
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
from types import SimpleNamespace
from unittest.mock import patch

from click.testing import CliRunner
from msgspec.structs import replace
from ulid import ULID

sys.path.insert(0, str(Path(__file__).parents[1]))

from gate.app.signing import StateSigner
from gate.cli.main import main
from gate.forge.state import read_state, write_state
from gate.ledger.bundle import unseal
from gate.ledger.stores.interface import record_path
from tests.simulators.github import GitHub
from tests.simulators.gitlab import GitLab
from tests.support.records import OURS, chained, write_ledger
from tests.support.stories import created


def run(*arguments, env):
    done = CliRunner().invoke(main, arguments, env=env | {"GATE_SIGNING_KEY": OURS.private})
    assert done.exit_code == 0, done.output
    return done.stdout


def merge(hub, pulls: int, folder: Path) -> None:
    hub.now += timedelta(hours=1)
    pull = hub.open_pull(changes={"file": "first"})
    run("check", "plan.json", "--ledger=ledger", env=pull.environment(folder))
    posted, sealed = pull.comments[0], unseal(Path("ledger", record_path(1)).read_bytes())
    comment = SimpleNamespace(body=posted.body, edited_by_other=False)
    state = read_state(comment, hub.REPOSITORY, pull.number, "", None)
    for number in range(pulls):
        if number:
            hub.now += timedelta(hours=1)
            pull, id = hub.open_pull(changes={"file": str(number)}), str(ULID.from_datetime(hub.now))
            record = replace(sealed.record, id=id, time=hub.now, pull_request=pull.number, commit=pull.head)
            [sealed] = chained([record], after=sealed)
            write_ledger(Path("ledger"), [sealed])
            summary = replace(state.summary, record=id, time=hub.now)
            position = replace(state.ledger, record=sealed.head, head=sealed.head)
            state = replace(state, number=pull.number, head=pull.head, summary=summary, ledger=position)
            line = write_state(state, StateSigner(OURS.signer, []))
            pull.comment(posted.login, line + posted.body[posted.body.index("\n") :])
        pull.review("reviewer")
        pull.merge("squash")


def measure(hub, pulls: int, folder: Path) -> str:
    Path(".git").mkdir()
    Path("plan.json").write_text(json.dumps(created("a")))
    Path("public.pem").write_text(OURS.pem)
    run("ledger", "init", "--ledger=ledger", env={})
    merge(hub, pulls, folder)
    hub.requests.clear()
    period = f"--since={hub.START + timedelta(minutes=1):%Y-%m-%d %H:%M}", f"--until={hub.now:%Y-%m-%d}"
    started = time.process_time()
    said = run("audit", *period, "--out=audit", "--ledger=ledger", env=hub.push_environment(folder))
    seconds = time.process_time() - started
    assert f"{pulls:,} changes and 0 exceptions" in said, said
    run("audit", "verify", "audit", "--key=public.pem", env={})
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
