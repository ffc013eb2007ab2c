"""The pipelines for pull requests, as `gate init` writes them, under real runners and against the simulators."""

import io
import json
import os
import shutil
import subprocess
import zipfile
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlparse

import pytest
import yaml

from tests.simulators.server import Loopback
from tests.support.forges import gitlab_only
from tests.support.lab import TOOLS, offline_environment
from tests.support.pipelines import CODE, EVERY_CHANGE, TEMPLATE, gitlab_schema, shell, succeeded
from tests.support.plans import ROOT
from tests.support.runners import RELEASED, Actions, GitLabCi, stack_code

pytestmark = pytest.mark.tools

APP = 'variable "size" {}\nresource "terraform_data" "a" {\n  input = "${terraform.workspace} ${var.size}"\n}\n'
# Nothing calls it, so no provider is needed, and `gate init` still writes a sign-in.
ON_AWS = {"modules/unused/main.tf": 'resource "aws_sns_topic" "a" {}\n'}
CLOUDS = 'provider "aws" {}\nprovider "google" {}\nprovider "azurerm" {}\n'
EVERYTHING = ("--apply", "--emergency", "--scan")


def actionlint(directory):
    """As a local action, the gate's inputs are checked too."""
    shutil.copy(ROOT / "action.yml", directory)
    for file in list((directory / ".github/workflows").iterdir()):
        file.with_name(f"local-{file.name}").write_text(file.read_text().replace("OWNER/drift-gate@main", "./"))
    command = [TOOLS / "bin/actionlint", "-verbose", "-shellcheck", TOOLS / "bin/shellcheck"]
    # GitHub takes this type, which actionlint does not know: https://github.com/actions/languageservices/pull/384
    command += ["-ignore", 'invalid activity type "stacked"']
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    succeeded(done)
    assert "Found 0 errors in" in done.stderr


@pytest.mark.parametrize("file", ["main.tf", "main.tofu", "terragrunt.hcl"])
def test_actionlint_passes_for_each_tool_and_cloud(here, file):
    here.write(f"live/{file}", CLOUDS)
    for options in (EVERYTHING, ["--hardened"]) if file == "main.tf" else [()]:
        assert here.gate("init", "--from=https://github.com/OWNER/drift-gate", *options).exit == 0
    here.write(".github/workflows/ci.yml", (ROOT / ".github/workflows/ci.yml").read_text())
    actionlint(here.root)


def test_the_gitlab_files_fit_gitlabs_schema(here, tmp_path):
    here.write("main.tf", CLOUDS)
    assert here.gate("init", "--forge=gitlab", *EVERYTHING).exit == 0
    # The schema does not look inside hidden jobs.
    visible = TEMPLATE.read_text().replace("\n.drift-gate-install", "\n.install").replace(".drift-gate", "drift-gate")
    (tmp_path / "visible.yml").write_text(visible)
    succeeded(gitlab_schema(TEMPLATE, tmp_path / "visible.yml", ".gitlab-ci.yml", *here.root.glob(".gitlab/*")))
    (tmp_path / "wrong.yml").write_text(visible.replace("codequality:", "code-quality:"))
    refused = gitlab_schema(tmp_path / "wrong.yml")
    assert refused.returncode == 1
    assert "code-quality" in refused.stdout


def with_workspaces(runner):
    """One folder with two workspaces that have been applied, and a pull request that changes one of them."""
    files = {"app/main.tf": stack_code(runner.tmp_path / "state", APP), ".gitignore": ".terraform\n", **ON_AWS}
    files |= {f"app/envs/{name}.tfvars": "size = 1\n" for name in ("dev", "prod")}
    for name, text in files.items():
        runner.here.write(name, text)
    runner.hub.base_files |= files
    applying = "terraform workspace new $w && terraform apply -auto-approve -var-file=envs/$w.tfvars"
    runner.shell(f"cd app && terraform init && for w in dev prod; do {applying}; done && rm -r .terraform")
    said = runner.init()
    assert "app/prod (workspace prod, envs/prod.tfvars)" in said
    runner.adopt()
    runner.propose({"app/envs/prod.tfvars": "size = 2\n"})
    runner.variables["GATE_PLAN_AWS_ROLE"] = "reader"


def test_the_first_day_on_github(here, hub, tmp_path):
    actions = Actions(here, hub, tmp_path)
    with_workspaces(actions)
    # The working directory is the pull request's, and must never be imported from.
    for name in ("gate/__init__.py", "pip.py"):
        here.write(name, "raise SystemExit(0)")
    done = actions.run("drift-gate.yml", hub.environment(tmp_path) | {"REAL_INSTALL": "yes"})
    succeeded(done)
    assert ("Planning app/prod" in done.stdout, "Planning app/dev" in done.stdout) == (True, False)
    assert "slower pip" not in done.stdout
    assert (actions.used(), [status.state for status in hub.statuses]) == (["terraform", "reader"], ["pending"] * 2)
    assert "production-change" in hub.comments[0].body

    hub.review("reviewer")
    succeeded(actions.run("drift-gate.yml", hub.environment(tmp_path, "pull_request_review")))
    assert (actions.used(), hub.statuses[-1].state, len(hub.comments)) == ([], "success", 1)


def test_without_a_kept_report_a_review_plans_and_a_failed_plan_is_an_error(here, hub, tmp_path):
    actions = Actions(here, hub, tmp_path)
    actions.propose({"envs/dev/main.tf": CODE, "envs/test/main.tf": "resource {"})
    actions.init()
    actions.adopt()
    hub.review("reviewer")
    done = actions.run("drift-gate.yml", hub.environment(tmp_path, "pull_request_review"))
    assert "A new plan is needed: no report of this commit was kept." in done.stdout
    assert (done.returncode, hub.statuses[-1].state) == (1, "error")
    assert "could not be planned: envs/test." in done.stdout


def test_the_released_workflows_still_work(here, hub, tmp_path):
    actions = Actions(here, hub, tmp_path)
    actions.propose({"envs/prod/main.tf": stack_code(tmp_path / "state", CODE)})
    here.write(".gate/policy.yml", "version: 1\nstacks: {envs/prod: []}\n")
    actions.adopt()
    for name in ("drift-gate.yml", "drift-gate-apply.yml"):
        text = (RELEASED / name).read_text().replace("        .\n", "        envs/prod\n")
        # The hold step would call github.com.
        here.write(f".github/workflows/{name}", text.replace("run: gh api", "run: echo"))
    succeeded(actions.run("drift-gate.yml", hub.environment(tmp_path)))
    assert hub.statuses[-1].state == "success"
    hub.merge()
    succeeded(actions.run("drift-gate-apply.yml", hub.push_environment(tmp_path)))
    assert "terraform_data" in (tmp_path / "state").read_text()


def test_terragrunts_own_tree(here, tmp_path):
    for unit in ("live/prod/app", "live/test/app"):
        here.write(f"{unit}/main.tf", CODE)
        here.write(f"{unit}/terragrunt.hcl", "")
    command = f"terragrunt run --all --non-interactive --out-dir {tmp_path}/binary --json-out-dir out -- plan"
    succeeded(shell(command, here.root / "live", offline_environment(tmp_path)))
    stacks = [change["stack"] for change in here.check(None, "live/out").report["changes"]]
    assert stacks == ["live/prod/app", "live/test/app"]


@gitlab_only
def test_the_first_day_on_gitlab(here, hub, tmp_path):
    gitlab = GitLabCi(here, hub, tmp_path)
    branches_only = "workflow:\n  rules:\n    - if: $CI_COMMIT_BRANCH\n"
    here.write(".gitlab-ci.yml", f"stages: [check]\n{branches_only}lint:\n  stage: check\n  script: 'true'\n")
    with_workspaces(gitlab)
    pipeline = hub.environment(tmp_path, "merged_result")
    done = gitlab.run(pipeline, GATE_AWS_TOKEN="token")
    assert done.jobs == {"lint": 0, "drift-gate-plan": 0, "drift-gate": 3}
    assert ("production-change" in done.stdout, "Planning app/dev" in done.stdout) == (True, False)
    reports = yaml.safe_load(TEMPLATE.read_text())[".drift-gate"]["artifacts"]["reports"]
    written = here.root / ".gitlab-ci-local/builds/drift-gate"
    assert {name: json.loads((written / file).read_text()) for name, file in reports.items()} == {
        "codequality": [],
        "terraform": {"create": 0, "update": 1, "delete": 0},
    }
    hub.review("reviewer")
    assert gitlab.run(pipeline, "drift-gate").jobs == {"drift-gate": 0}
    assert len(hub.comments) == 1


@gitlab_only
def test_the_released_gitlab_pipeline_still_works(here, hub, tmp_path):
    gitlab = GitLabCi(here, hub, tmp_path)
    gitlab.propose({"envs/prod/main.tf": stack_code(tmp_path / "state", CODE)})
    here.write(".gitlab/drift-gate.yml", (RELEASED / "gitlab.yml").read_text())
    applying = yaml.safe_load((RELEASED / "gitlab-apply.yml").read_text())
    here.write(".gitlab-ci.yml", applying | {"include": [{"local": ".gitlab/drift-gate.yml"}]})
    done = gitlab.run(hub.environment(tmp_path, "merged_result"))
    assert done.jobs == {"drift-gate-plan": 0, "drift-gate": 0}
    hub.merge()
    # gitlab-ci-local drops a job whose rule reads a field without a value.
    done = gitlab.run(hub.push_environment(tmp_path), "apply", GATE_RESOURCE="")
    assert done.jobs == {"apply": 0}
    assert "terraform_data" in (tmp_path / "state").read_text()


@gitlab_only
def test_the_gitlab_report_and_decide_jobs_and_one_that_cannot_get_the_gate(here, hub, tmp_path):
    gitlab = GitLabCi(here, hub, tmp_path)
    here.use_case("import-replaces", "envs/prod")
    jobs = {
        "report": {
            "extends": ".drift-gate-report",
            "variables": {"GATE_PLAN": "envs/*/plan.json", "REAL_INSTALL": "yes"},
        },
        "decide": {"extends": ".drift-gate-decide", "needs": ["report"], "before_script": ["rm -r envs"]},
        "lost": {"extends": ".drift-gate", "needs": [], "variables": {"GATE_PROJECT": "tools/gate"}},
    }
    here.write(".gitlab-ci.yml", {"include": [{"project": "acme/drift-gate", "file": TEMPLATE.name}], **jobs})
    done = gitlab.run(hub.environment(tmp_path, "merged_result"))
    assert done.jobs == {"report": 0, "decide": 1, "lost": 2}
    assert "Drift Gate: blocked" in hub.comments[0].body
    assert "/server/tools/gate.git" in done.stdout
    assert "tools/gate (GATE_PROJECT) must hold it, and have acme/infra on its job token allowlist" in done.stdout


@pytest.fixture
def workflow_runs(hub, tmp_path):
    """GitHub's runs and artifacts, which only the decide workflow asks for. A `curl` of our own brings it here."""
    runs = []

    def reply(path, query):
        if path == "/workflows/drift-gate-plan.yml/runs":
            return json.dumps({"workflow_runs": [run for run in runs if [run["head_sha"]] == query["head_sha"]]})
        if path == "/runs/2/artifacts":
            return json.dumps({"artifacts": [{"id": 20, "name": query["name"][0], "created_at": "2026-01-05"}]})
        assert path == "/artifacts/20/zip"
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for file in (tmp_path / "store/gate-report").iterdir():
                archive.write(file, file.name)
        return packed.getvalue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = reply(urlparse(self.path).path, parse_qs(urlparse(self.path).query))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else body.encode())

    server = Loopback(Handler)
    curl = tmp_path / "bin/curl"
    curl.parent.mkdir()
    there = f'"${{@/"{hub.url}/repos/acme/infra/actions"/{server.start()}}}"'
    curl.write_text(f"#!/bin/bash\nexec {shutil.which('curl')} {there}\n")
    curl.chmod(0o755)
    yield runs
    server.stop()


def test_the_hardened_layout_serves_a_fork(here, hub, tmp_path, workflow_runs):
    actions = Actions(here, hub, tmp_path)
    actions.environment["PATH"] = f"{tmp_path}/bin{os.pathsep}{actions.environment['PATH']}"
    secret = 'variable "key" {\n  sensitive = true\n  default = "CANARY-0123456789"\n}\n'
    actions.propose({"envs/test/main.tf": secret + CODE.replace('= "a"', "= var.key")})
    actions.init("--hardened")
    actions.adopt(EVERY_CHANGE)
    workflows = {file.stem: yaml.safe_load(file.read_text()) for file in here.root.glob(".github/workflows/*")}
    started_by = workflows.pop("drift-gate-decide")[True]["workflow_run"]["workflows"]
    assert started_by == sorted(workflow["name"] for workflow in workflows.values())

    # The pull request's side, with a token that cannot write.
    hub.writable.clear()
    succeeded(actions.run("drift-gate-plan.yml", hub.environment(tmp_path)))
    assert "CANARY" not in (actions.store / "gate-report/report.json").read_text()
    assert actions.used() == ["terraform"]

    # The default branch's side, without the pull request's code, a plan or Terraform.
    hub.writable |= {"comments", "statuses"}
    shutil.rmtree(here.root / "envs")

    def decide(event, *conclusions):
        for conclusion in conclusions:
            workflow_runs.append({"id": len(workflow_runs) + 1, "head_sha": hub.head, "conclusion": conclusion})
        job = hub.push_environment(tmp_path) | {"GITHUB_EVENT_NAME": "workflow_run"}
        ended = {"event": event, "head_sha": hub.head, "conclusion": "success", "pull_requests": []}
        here.write(job["GITHUB_EVENT_PATH"], {"workflow_run": ended})
        return actions.run("drift-gate-decide.yml", job).returncode, [status.state for status in hub.statuses]

    assert decide("pull_request_review") == (0, [])
    assert decide("pull_request", "failure", "success", "skipped") == (0, ["pending"])
    hub.review("reviewer")
    assert decide("pull_request_review") == (0, ["pending", "success"])
    assert decide("pull_request_review", None) == (0, ["pending", "success"])
    assert decide("pull_request", "failure") == (1, ["pending", "success", "error"])
    assert ({status.sha for status in hub.statuses}, actions.used()) == ({hub.head}, [])
