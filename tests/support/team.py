import json
from datetime import datetime

import pytest

from gate.ledger.bundle import unseal
from tests.support.forges import on_gitlab
from tests.support.records import OURS


class Team:
    """A repository with pull requests, an apply job and, unless it is switched off, a ledger."""

    def __init__(self, here, hub, run, tmp_path, monkeypatch):
        self.here, self.hub, self._run, self._temp = here, hub, run, tmp_path
        self.folder, self.variables = tmp_path / "ledger", {}
        self.ledger = [f"--ledger={self.folder}"]
        # One clock for the gate and the forge.
        monkeypatch.setattr("gate.app.clock.now", lambda: hub.advance(0))
        # No rival edits a comment here unless a test has it do so, so there is nothing to wait for.
        monkeypatch.setattr("gate.app.apply.comment.settle", lambda seconds: None)
        assert here.gate("ledger", "init", *self.ledger).exit == 0

    def at(self, time):
        self.hub.now = datetime.fromisoformat(f"{time}Z")

    def policy(self, text):
        self.here.write(".gate/policy.yml", f"version: 1\n{text}")
        self.hub.base_files[".gate/policy.yml"] = f"version: 1\n{text}"

    def check(self, made, pull=None, *arguments, **options):
        environment = (pull or self.hub).environment(self._temp) | self.variables
        return self._run(made, *self.ledger, *arguments, env=environment, **options)

    def open(self, made, *approvers, author="author"):
        """Returns the pull request, and the gate's last result on it."""
        pull = self.hub.open_pull(author=author, changes={f"file-{len(self.hub.pulls)}": "text"})
        result = self.check(made, pull)
        for login in approvers:
            pull.review(login, body=f"Reason: {login} agrees")
        return pull, self.check(None, pull) if approvers else result

    def merge(self, made, *approvers, method="merge"):
        pull, result = self.open(made, *approvers)
        assert result.exit == 0, result.stdout
        pull.merge(method)
        return pull

    def job(self, command, made, *arguments, format="json", env=None):
        self.here.write("plan.json", made)
        environment = (env or self.hub.push_environment(self._temp)) | self.variables
        return self.here.gate(command, "plan.json", f"--format={format}", *self.ledger, *arguments, env=environment)

    def verify(self, made, *arguments, **options):
        return self.job("verify", made, *arguments, **options)

    def confirm(self, made, *arguments, **options):
        return self.job("confirm", made, *arguments, **options)

    def apply(self, before, after):
        assert (result := self.verify(before)).exit == 0, result.everything
        return self.confirm(after)

    def authorize(self, *arguments, by="reviewer", env=None, value="22 from 0.0.0.0/0"):
        form = ["--resource=sg-0a1b", "--reason=The VPN is down", "--ticket=INC-7", "--window=4h"]
        if not any(one.startswith("--attribute") for one in arguments):
            form += ["--attribute=ingress", f"--value={value}"]
        environment = (env or self.hub.dispatch_environment(self._temp, by=by)) | self.variables
        return self.here.gate("authorize", *form, *self.ledger, *arguments, env=environment)

    def withdraw(self, record):
        command = ("ledger", "correct", record.id, "--withdraw", "--reason=A mistake.", *self.ledger)
        assert self.here.gate(*command, env=self.variables).exit == 0

    def records(self, kind=None):
        found = [unseal(file.read_bytes()).record for file in sorted(self.folder.glob("records/*/*.json"))]
        return [one for one in found if kind in (None, one.kind)]

    def ask(self, command, *arguments, format="json"):
        """Run a command at a desk, with a token and the repository's name."""
        hub = self.hub
        desk = {"GITLAB_TOKEN": hub.TOKEN, "CI_SERVER_URL": hub.url} if on_gitlab(hub) else {}
        desk = desk or {"GITHUB_TOKEN": hub.TOKEN, "GITHUB_API_URL": hub.url}
        options = f"--repo={hub.REPOSITORY}", f"--format={format}", *self.ledger
        return self.here.gate(command, *options, *arguments, env=desk | self.variables)

    def log(self, *arguments):
        return json.loads(self.here.gate("log", "--format=json", *self.ledger, *arguments).stdout)["records"]


@pytest.fixture
def team(here, hub, run, tmp_path, monkeypatch):
    return Team(here, hub, run, tmp_path, monkeypatch)


@pytest.fixture(params=["with a ledger", "without one"])
def any_team(request, team):
    team.ledger = team.ledger if request.param == "with a ledger" else []
    return team


@pytest.fixture
def signing_key():
    return OURS.private
