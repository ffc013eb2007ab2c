"""A new user's way through the manual, with the pages' own snippets and the files that `gate init` writes."""

import json
import re
import textwrap
from contextlib import contextmanager

import pytest
import yaml

from tests.simulators.relay import TOKEN, GitServer
from tests.support.forges import gitlab_only
from tests.support.pipelines import CODE, EVERY_CHANGE, gitlab_schema, shell, succeeded
from tests.support.plans import ROOT
from tests.support.runners import Actions, GitLabCi, stack_code

pytestmark = pytest.mark.tools


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@contextmanager
def ledger_by_hand(runner):
    """Started as docs/ledger.md says, in another repository, which only GATE_LEDGER_TOKEN opens. Gives its server."""
    here, desk = runner.here, runner.environment | {"PYTHONPATH": str(ROOT)}
    *_, make_key, start = snippets("docs/ledger.md", "sh")[:3]
    policy = snippets("docs/ledger.md", "yaml")[0]
    succeeded(shell(f"git init -q --bare {runner.tmp_path}/ledger.git\n{make_key}", here.root, desk))
    with GitServer(runner.tmp_path) as server:
        public = textwrap.indent((here.root / "public.pem").read_text(), " " * 6)
        policy = policy[: policy.index("      -----BEGIN")] + public + EVERY_CHANGE
        here.write(".gate/policy.yml", policy.replace("git:gate-ledger", f"git:{server.url}/ledger.git#gate-ledger"))
        signed_in = {"GITHUB_SERVER_URL": server.url, "GATE_LEDGER_TOKEN": TOKEN}
        succeeded(shell(f"gate policy validate\n{start}\ngate ledger verify", here.root, desk | signed_in))
        yield server


def assert_signed_from_decision_to_outcome(here, repository):
    copy = f"--ledger=git:{repository}#gate-ledger"
    assert here.gate("ledger", "verify", copy).exit == 0
    records = json.loads(here.gate("log", "--format=json", copy).stdout)["records"]
    assert [record["outcome"] for record in records] == ["started", "needs_approval", "pass", "intended", "reconciled"]
    assert {record["trust"] for record in records} == {"trusted"}


def test_the_readmes_step(here, hub, tmp_path):
    actions = Actions(here, hub, tmp_path)
    actions.propose({"main.tf": CODE})
    [steps] = map(yaml.safe_load, snippets("README.md", "yaml"))
    job = {"runs-on": "ubuntu-latest", "steps": [{"uses": "actions/checkout@v5"}, *steps]}
    here.write(".github/workflows/own.yml", yaml.dump({"on": "pull_request", "jobs": {"plan": job}}))
    succeeded(actions.run("own.yml", hub.environment(tmp_path)))
    assert (hub.statuses[-1].context, hub.statuses[-1].state) == ("gate", "success")


def test_the_include_in_the_gitlab_page(tmp_path):
    [text] = snippets("docs/gitlab.md", "yaml")
    (tmp_path / "pipeline.yml").write_text(text)
    succeeded(gitlab_schema(tmp_path / "pipeline.yml"))


def test_on_github_two_secrets_are_all_that_a_ledger_elsewhere_needs(here, hub, tmp_path):
    actions = Actions(here, hub, tmp_path)
    actions.propose({"main.tf": stack_code(tmp_path / "state", CODE)})
    with ledger_by_hand(actions) as server:
        actions.init("--apply")
        actions.adopt()
        actions.secrets = {"GATE_SIGNING_KEY": (here.root / "key.pem").read_text(), "GATE_LEDGER_TOKEN": TOKEN}
        on_server = {"GITHUB_SERVER_URL": server.url}
        succeeded(actions.run("drift-gate.yml", hub.environment(tmp_path) | on_server))
        hub.review("reviewer")
        succeeded(actions.run("drift-gate.yml", hub.environment(tmp_path, "pull_request_review") | on_server))
        assert actions.used() == ["terraform"]
        hub.merge()
        succeeded(actions.run("drift-gate-apply.yml", hub.push_environment(tmp_path) | on_server))
    assert_signed_from_decision_to_outcome(here, tmp_path / "ledger.git")


@gitlab_only
def test_on_gitlab_two_masked_variables_are(here, hub, tmp_path):
    gitlab = GitLabCi(here, hub, tmp_path)
    gitlab.propose({"main.tf": stack_code(tmp_path / "state", CODE)})
    with ledger_by_hand(gitlab) as server:
        gitlab.init("--apply")
        gitlab.adopt()
        [encode] = re.findall(r"`(openssl base64 .*?)`", (ROOT / "docs/ledger.md").read_text())
        key = gitlab.shell(encode)
        assert re.fullmatch(r"[A-Za-z0-9+/=]{8,}", key), "GitLab could not mask it"
        gitlab.variables |= {"GATE_SIGNING_KEY": key, "GATE_LEDGER_TOKEN": TOKEN, "CI_SERVER_URL": server.url}
        pipeline = hub.environment(tmp_path, "merged_result")
        done = gitlab.run(pipeline)
        assert (done.jobs, "every-change" in done.stdout) == ({"drift-gate-plan": 0, "drift-gate": 3}, True)
        hub.review("reviewer")
        assert gitlab.run(pipeline, "drift-gate").jobs == {"drift-gate": 0}
        hub.merge()
        assert gitlab.run(hub.push_environment(tmp_path)).jobs == {"drift-gate-baseline": 0, "drift-gate-apply": 0}
    assert_signed_from_decision_to_outcome(here, tmp_path / "ledger.git")
