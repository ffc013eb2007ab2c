"""A new user's way through the manual, with the pages' own snippets and the files that `gate init` writes."""

import json
import os
import re
import sys
import textwrap
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from tests.simulators.relay import TOKEN, GitServer
from tests.support.action import preinstall, run_action
from tests.support.forges import gitlab_only
from tests.support.lab import offline_environment
from tests.support.pipelines import CODE, EVERY_CHANGE, expanded, gitlab_schema, shell, steps, succeeded
from tests.support.plans import ROOT

pytestmark = pytest.mark.tools


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.fixture
def desk(here, hub, tmp_path):
    """The environment of a shell in a repository whose pull request adds the first stack."""
    hub.now = datetime.now(UTC).replace(microsecond=0)
    here.write("main.tf", CODE)
    hub.push({"main.tf": CODE})
    environment = offline_environment(tmp_path) | {"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]}
    return environment | {"PATH": f"{Path(sys.executable).parent}:{environment['PATH']}", "PYTHONPATH": str(ROOT)}


@pytest.fixture
def ledger(here, hub, desk, tmp_path):
    """Started as docs/ledger.md says, in another repository, which only GATE_LEDGER_TOKEN opens. Gives its server."""
    _, make_key, start = snippets("docs/ledger.md", "sh")
    [policy] = snippets("docs/ledger.md", "yaml")
    succeeded(shell(f"git init -q --bare {tmp_path}/ledger.git\n{make_key}", here.root, desk))
    with GitServer(tmp_path) as server:
        public = textwrap.indent((here.root / "public.pem").read_text(), " " * 6)
        policy = policy[: policy.index("      -----BEGIN")] + public + EVERY_CHANGE
        policy = policy.replace("git:gate-ledger", f"git:{server.url}/ledger.git#gate-ledger")
        here.write(".gate/policy.yml", policy)
        hub.base_files[".gate/policy.yml"] = policy
        signed_in = {"GITHUB_SERVER_URL": server.url, "GATE_LEDGER_TOKEN": TOKEN}
        succeeded(shell(f"gate policy validate\n{start}\ngate ledger verify", here.root, desk | signed_in))
        yield server


def assert_signed_from_decision_to_outcome(here, tmp_path):
    copy = f"--ledger=git:{tmp_path}/ledger.git#gate-ledger"
    assert here.gate("ledger", "verify", copy).exit == 0
    records = json.loads(here.gate("log", "--format=json", copy).stdout)["records"]
    assert [one["outcome"] for one in records] == ["started", "needs_approval", "pass", "intended", "reconciled"]
    assert {one["trust"] for one in records} == {"trusted"}


def test_the_readmes_step(here, hub, desk, tmp_path):
    [(plan, gate)] = map(yaml.safe_load, snippets("README.md", "yaml"))
    succeeded(shell(plan["run"], here.root, desk))
    _, outputs = run_action(here.root, tmp_path, desk | hub.environment(tmp_path), gate["with"], preinstall(tmp_path))
    assert (outputs["decision"], hub.statuses[-1].context, hub.statuses[-1].state) == ("pass", "gate", "success")


def test_the_include_in_the_gitlab_page(tmp_path):
    [text] = snippets("docs/gitlab.md", "yaml")
    (tmp_path / "pipeline.yml").write_text(text)
    succeeded(gitlab_schema(tmp_path / "pipeline.yml"))


def test_on_github_two_secrets_are_all_that_a_ledger_needs(here, hub, desk, tmp_path, ledger):
    assert here.gate("init").exit == 0
    context = {"runner.temp": tmp_path, "env.STACKS": ".\n", "matrix.stack": ".", "inputs.override": ""}
    context |= {"secrets.GATE_SIGNING_KEY": (here.root / "key.pem").read_text(), "secrets.GATE_LEDGER_TOKEN": TOKEN}

    def workflow(file, event, *names):
        job, step = steps(file)
        runner = desk | expanded(job["env"], context) | {"RUNNER_TEMP": str(tmp_path)}
        for one in map(step.get, names):
            if "run" in one:
                succeeded(shell(one["run"], here.root, runner))
            else:
                environment, inputs = runner | event | {"GITHUB_SERVER_URL": ledger.url}, expanded(one["with"], context)
                succeeded(run_action(here.root, tmp_path, environment, inputs, preinstall(tmp_path))[0])

    written, applying = here.root / ".github/workflows/drift-gate.yml", ROOT / "examples/workflows/drift-gate-apply.yml"
    workflow(written, hub.environment(tmp_path), "Plan", "Gate")
    hub.review("reviewer")
    workflow(written, hub.environment(tmp_path, "pull_request_review"), "Plan", "Gate")
    hub.merge()
    workflow(applying, hub.push_environment(tmp_path), "Plan", "Verify", "Apply", "Plan again", "Confirm")
    assert_signed_from_decision_to_outcome(here, tmp_path)


@gitlab_only
def test_on_gitlab_two_masked_variables_are(here, hub, desk, tmp_path, ledger, gitlab_job):
    assert here.gate("init", "--forge=gitlab", "--from=https://gitlab.example/acme/drift-gate").exit == 0
    written = yaml.safe_load((here.root / ".gitlab/drift-gate.yml").read_text())
    [encode] = re.findall(r"`(openssl base64 .*?)`", (ROOT / "docs/ledger.md").read_text())
    key = shell(encode, here.root, desk).stdout.strip()
    assert re.fullmatch(r"[A-Za-z0-9+/=]{8,}", key), "GitLab could not mask it"
    variables = desk | written["variables"] | {"GATE_SIGNING_KEY": key, "GATE_LEDGER_TOKEN": TOKEN}
    variables["CI_SERVER_URL"] = ledger.url
    planning, gate = written["drift-gate-plan"], written["drift-gate"]
    succeeded(shell("\n".join(planning["script"]), here.root, desk | planning["variables"]))
    done = gitlab_job(gate["extends"], **variables, **gate["variables"])
    assert done.returncode == 3, done.stderr
    assert "every-change" in done.stdout
    hub.review("reviewer")
    succeeded(gitlab_job(gate["extends"], **variables, **gate["variables"]))
    hub.merge()
    succeeded(gitlab_job(".drift-gate-apply", hub.push_environment(tmp_path), **variables))
    assert_signed_from_decision_to_outcome(here, tmp_path)
