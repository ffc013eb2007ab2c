"""A review is counted on the kept report only while that report is the published one, and is not stale."""

import json
import os
from pathlib import Path

import pytest

from gate.cli import action
from tests.support.pipelines import COMMIT, shell, succeeded
from tests.support.records import OURS

POLICY = "version: 1\nmax_plan_age: 36h\nstacks: {envs/web: [], envs/db: []}\n"


@pytest.fixture
def job(here, hub, tmp_path, monkeypatch, capsys):
    """Runs one of the action's commands, and returns its decision, or else what it said."""

    def job(command, **variables):
        environment = hub.environment(tmp_path, "pull_request" if command == "check" else "pull_request_review")
        inputs = {"INPUT_COMMAND": command, "INPUT_PLAN": "envs/web", "INPUT_KEEP": str(tmp_path / "kept.json")}
        with monkeypatch.context() as patch:
            for name, value in (environment | inputs | {"RUNNER_TEMP": str(tmp_path)} | variables).items():
                patch.setenv(name, value)
            action.main()
        outputs = dict(line.split("=", 1) for line in Path(environment["GITHUB_OUTPUT"]).read_text().splitlines())
        said = capsys.readouterr().out
        return outputs.get("decision") or said

    here.use_case("secret-changed", "envs/web")
    here.write("envs/db/main.tf", "")
    hub.base_files[".gate/policy.yml"] = POLICY
    hub.push({"envs/web/notes.txt": "edited", ".gate/tests.yml": "# new"})
    commit(here, "git init -q")
    assert job("check") == "needs_approval"
    hub.review("reviewer")
    return job


def commit(here, command):
    succeeded(shell(f"{command} && git add . && {COMMIT}", here.root, os.environ))


def test_an_approval_and_its_dismissal_count_without_the_plan(job, here, hub, tmp_path, at):
    commit(here, "echo '# The base branch moved.' > envs/db/main.tf")
    (here.root / "envs/web/plan.json").unlink()
    at("2026-01-06")
    assert (job("recheck"), hub.statuses[-1].state) == ("pass", "success")
    hub.dismiss(hub.reviews[0].id)
    assert (job("recheck"), hub.statuses[-1].state) == ("needs_approval", "pending")
    assert "CANARY" not in (tmp_path / "kept.json").read_text()


def edited(tmp_path):
    kept = json.loads((tmp_path / "kept.json").read_text())
    kept["report"]["findings"] = [finding | {"severity": "low"} for finding in kept["report"]["findings"]]
    (tmp_path / "kept.json").write_text(json.dumps(kept))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("edited", "not the one that the gate last published"),
        ("cut off", "no report of this commit was kept"),
        ("pushed", "not the one that the gate last published"),
        ("another base", "not the one that the gate last published"),
        ("comment edited", "not the one that the gate last published"),
        ("unsigned", "not the one that the gate last published"),
        ("newer plan", "not the one that the gate last published"),
        ("later failure", "not the one that the gate last published"),
        ("code moved", "has changed on the base branch"),
        ("policy moved", "has changed on the base branch"),
        ("dressed up as new", "not the one that the gate last published"),
        ("another pull request's", "not the one that the gate last published"),
        ("code moved under another name", "has changed on the base branch"),
        ("old", "passed its maximum age"),
    ],
)
def test_what_calls_for_a_new_plan(job, here, hub, tmp_path, at, change, said):
    def newer_plan():
        here.use_case("table-destroyed", "envs/web")
        assert job("check", INPUT_KEEP="") == "needs_approval"

    def later_failure():
        with pytest.raises(SystemExit):
            job("check", INPUT_PLAN="none.json")

    def dressed_up():
        old = json.loads((tmp_path / "kept.json").read_text())
        commit(here, "touch envs/web/more.tf")
        job("check", INPUT_PUBLISH="false")
        new = json.loads((tmp_path / "kept.json").read_text())
        (tmp_path / "kept.json").write_text(json.dumps(new | {"report": old["report"]}))

    def of_another():
        here.use_case("untouched", "envs/web")
        job("check", INPUT_PUBLISH="false")

    def under_another_name():
        hub.base_files[".gate/policy.yml"] = "version: 1\nmax_plan_age: 36h\n"
        assert job("check", INPUT_STACK="production", INPUT_PLAN="envs/web/plan.json") == "needs_approval"
        commit(here, "touch envs/web/more.tf")

    {
        "dressed up as new": dressed_up,
        "another pull request's": of_another,
        "code moved under another name": under_another_name,
        "edited": lambda: edited(tmp_path),
        "cut off": lambda: (tmp_path / "kept.json").write_text('{"made_from": '),
        "pushed": lambda: hub.push({"README.md": "a"}),
        "another base": lambda: setattr(hub, "base", "release"),
        "comment edited": lambda: hub.edit_comment(hub.comments[0].id, hub.comments[0].body, by="author"),
        "unsigned": lambda: None,
        "newer plan": newer_plan,
        "later failure": later_failure,
        "code moved": lambda: commit(here, "touch envs/web/more.tf"),
        "policy moved": lambda: hub.base_files.update({".gate/policy.yml": POLICY + "owner: admin\n"}),
        "old": lambda: at("2099-01-01"),
    }[change]()
    assert said in job("recheck", **({"GATE_SIGNING_KEY": OURS.private} if change == "unsigned" else {}))
    assert "success" not in [status.state for status in hub.statuses]
