import json
import shutil

import pytest

from gate.ledger.bundle import unseal
from tests.support.scanned_estate import trail


class Scans:
    """Stacks in a checkout, and the real command on them."""

    def __init__(self, here, at):
        self.here, self._at, self.options, self.day = here, at, [], "2026-01-05"
        self.events = []

    def policy(self, text):
        self.here.write(".gate/policy.yml", f"version: 1\n{text}")

    def with_ledger(self):
        self.options.append("--ledger=ledger")
        assert self.here.gate("ledger", "init", "--ledger=ledger").exit == 0
        return self

    def on(self, day):
        self.day = day
        self._at(day)
        return self

    def log(self, *events):
        """They happened on the present day."""
        for one in events:
            self.events.append(one | {"eventTime": self.day + one["eventTime"][10:], "eventID": f"e{len(self.events)}"})
        self.here.write("trail/events.json", trail(self.events))
        self.options += [] if "--audit-log=trail" in self.options else ["--audit-log=trail"]

    def __call__(self, *arguments, env=None, format="json", **stacks):
        """Each stack is a case's name, a plan, or the text of a file. Those of the last call are gone."""
        shutil.rmtree(self.here.root / "envs", ignore_errors=True)
        for name, made in stacks.items():
            if isinstance(made, str):
                self.here.use_case(made, f"envs/{name}")
            else:
                timed = {"timestamp": f"{self.day}T10:00:00Z"} | made if isinstance(made, dict) else made
                self.here.write(f"envs/{name}/plan.json", timed)
        plans = [f"envs/{name}/plan.json" for name in stacks]
        result = self.here.gate("scan", *plans, "--out=out", f"--format={format}", *self.options, *arguments, env=env)
        result.files = {file.name: file.read_text() for file in sorted(self.here.root.glob("out/*.*"))}
        result.packet = result.report = json.loads(result.files.get("packet.json", "null"))
        return result

    def records(self):
        files = sorted(self.here.root.glob("ledger/records/*/*.json"))
        return [unseal(file.read_bytes()).record for file in files][1:]


@pytest.fixture
def scan(here, at):
    return Scans(here, at)
