"""The shipped pipelines, with their own scripts run for real against the simulators."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse

import pytest
import yaml

from tests.support.action import preinstall, run_action
from tests.support.forges import gitlab_only
from tests.support.lab import TOOLS, offline_environment
from tests.support.pipelines import CODE, EVERY_CHANGE, TEMPLATE, expanded, gitlab_schema, shell, steps, succeeded
from tests.support.plans import CASES, ROOT

pytestmark = pytest.mark.tools

HARDENED = {name: ROOT / f"examples/hardened/drift-gate-{name}.yml" for name in ("plan", "review", "decide")}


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


def test_actionlint_passes_on_the_examples(here):
    for example in (
        *ROOT.glob("examples/workflows/*.yml"),
        *ROOT.glob("examples/hardened/*.yml"),
        ROOT / ".github/workflows/ci.yml",
    ):
        here.write(f".github/workflows/{example.name}", example.read_text())
    actionlint(here.root)


def test_the_gitlab_template_fits_gitlabs_schema(tmp_path):
    # The schema does not look inside hidden jobs.
    visible = TEMPLATE.read_text().replace("\n.drift-gate-install", "\n.install").replace(".drift-gate", "drift-gate")
    (tmp_path / "visible.yml").write_text(visible)
    succeeded(gitlab_schema(TEMPLATE, tmp_path / "visible.yml"))
    (tmp_path / "wrong.yml").write_text(visible.replace("codequality:", "code-quality:"))
    refused = gitlab_schema(tmp_path / "wrong.yml")
    assert refused.returncode == 1
    assert "code-quality" in refused.stdout


def initialised(here, hub, tool, *options):
    for stack in ("envs/prod", "envs/test"):
        here.write(f"{stack}/main.{'tofu' if tool == 'tofu' else 'tf'}", CODE)
        if tool == "terragrunt":
            here.write(f"{stack}/terragrunt.hcl", "")
    assert here.gate("init", "--from=https://github.com/OWNER/drift-gate", *options).exit == 0
    hub.base_files[".gate/policy.yml"] = (here.root / ".gate/policy.yml").read_text() + EVERY_CHANGE
    # The pull request adds both stacks, which is why they have no state.
    hub.push({str(file.relative_to(here.root)): file.read_text() for file in here.root.glob("envs/*/*")})


@pytest.mark.parametrize("tool", ["terraform", "tofu", "terragrunt"])
def test_the_workflow_from_init_works_as_it_is(here, hub, tmp_path, tool):
    initialised(here, hub, tool)
    actionlint(here.root)
    job, step = steps(here.root / ".github/workflows/drift-gate.yml")
    succeeded(
        shell(
            step["Plan"]["run"], here.root, offline_environment(tmp_path) | job["env"] | {"RUNNER_TEMP": str(tmp_path)}
        )
    )
    inputs = expanded(step["Gate"]["with"], {"runner.temp": tmp_path, "env.STACKS": job["env"]["STACKS"]})

    def gate():
        return run_action(here.root, tmp_path, os.environ | hub.environment(tmp_path), inputs, preinstall(tmp_path))

    assert gate()[1]["decision"] == "needs_approval"
    assert "in `envs/prod`, `envs/test`" in hub.comments[0].body
    hub.review("reviewer")
    assert gate()[1]["decision"] == "pass"
    shutil.rmtree(tmp_path / "plans/envs/test")
    assert "did not report: envs/test" in gate()[0].stderr


def test_terragrunts_own_tree(here, tmp_path):
    for unit in ("live/prod/app", "live/test/app"):
        here.write(f"{unit}/main.tf", CODE)
        here.write(f"{unit}/terragrunt.hcl", "")
    command = f"terragrunt run --all --non-interactive --out-dir {tmp_path}/binary --json-out-dir out -- plan"
    succeeded(shell(command, here.root / "live", offline_environment(tmp_path)))
    assert [one["stack"] for one in here.check(None, "live/out").report["changes"]] == [
        "live/prod/app",
        "live/test/app",
    ]


@gitlab_only
def test_the_gitlab_pipeline_from_init_works_as_it_is(here, hub, tmp_path, gitlab_job):
    initialised(here, hub, "terraform", "--forge=gitlab")
    succeeded(gitlab_schema(here.root / ".gitlab-ci.yml", here.root / ".gitlab/drift-gate.yml"))
    pipeline = yaml.safe_load((here.root / ".gitlab/drift-gate.yml").read_text())
    planning, gate = pipeline["drift-gate-plan"], pipeline["drift-gate"]
    succeeded(shell("\n".join(planning["script"]), here.root, offline_environment(tmp_path) | planning["variables"]))
    done = gitlab_job(gate["extends"], GATE_PLAN=gate["variables"]["GATE_PLAN"])
    assert done.returncode == 3, done.stderr
    assert "every-change" in done.stdout
    reports = yaml.safe_load(TEMPLATE.read_text())[".drift-gate"]["artifacts"]["reports"]
    assert {name: json.loads((here.root / file).read_text()) for name, file in reports.items()} == {
        "codequality": [],
        "terraform": {"create": 2, "update": 0, "delete": 0},
    }
    hub.review("reviewer")
    succeeded(gitlab_job(gate["extends"], GATE_PLAN=gate["variables"]["GATE_PLAN"]))
    assert len(hub.comments) == 1


@gitlab_only
def test_a_gitlab_job_says_why_it_cannot_get_the_gate(gitlab_job):
    done = gitlab_job(".drift-gate", GATE_PROJECT="tools/gate")
    assert done.returncode == 2
    assert "/server/tools/gate.git" in done.stderr
    assert "tools/gate (GATE_PROJECT) must hold it, and have acme/infra on its job token allowlist" in done.stderr


@gitlab_only
def test_the_gitlab_report_and_decide_jobs(here, hub, gitlab_job):
    here.use_case("import-replaces", "envs/prod")
    succeeded(gitlab_job(".drift-gate-report", GATE_PLAN="envs/*/plan.json"))
    shutil.rmtree(here.root / "envs")
    assert gitlab_job(".drift-gate-decide").returncode == 1
    assert "Drift Gate: blocked" in hub.comments[0].body


@pytest.fixture
def workflow_runs():
    """GitHub's list of a workflow's runs, which only the example's own script asks for."""
    runs = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlparse(self.path)
            self.send_response(
                200 if url.path.endswith(f"/acme/infra/actions/workflows/{HARDENED['plan'].name}/runs") else 404
            )
            self.end_headers()
            listed = [run for run in runs if [run["head_sha"]] == parse_qs(url.query)["head_sha"]]
            self.wfile.write(json.dumps({"total_count": len(listed), "workflow_runs": listed}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield runs, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_hardened_layout_serves_a_fork(here, hub, tmp_path, workflow_runs):
    (runs, runs_url), installed = workflow_runs, preinstall(tmp_path)
    (_, planning), (_, deciding) = steps(HARDENED["plan"]), steps(HARDENED["decide"])
    names = [yaml.safe_load(HARDENED[one].read_text())["name"] for one in ("plan", "review")]
    assert yaml.safe_load(HARDENED["decide"].read_text())[True]["workflow_run"]["workflows"] == names

    # The pull request's side, with a token that cannot write.
    hub.writable.clear()
    here.use_case("secret-changed", "envs/prod")
    shutil.copy(CASES / "secret-changed/plan.json", tmp_path)
    inputs = expanded(planning["Report"]["with"], {"runner.temp": tmp_path, "matrix.stack": "envs/prod"})
    done, outputs = run_action(here.root, tmp_path, os.environ | hub.environment(tmp_path), inputs, installed)
    succeeded(done)
    context = {"strategy.job-index": 0, "steps.gate.outputs.report": outputs["report"]}
    artifact = expanded(planning["actions/upload-artifact"]["with"], context)
    (tmp_path / "reports" / artifact["name"]).mkdir(parents=True)
    uploaded = shutil.copy(artifact["path"], tmp_path / "reports" / artifact["name"])
    assert shell(f"grep -c CANARY {uploaded}", tmp_path, os.environ).stdout == "0\n"
    shutil.rmtree(here.root / "envs")
    (tmp_path / "plan.json").unlink()

    # The default branch's side, with no checkout, no plan and no Terraform.
    hub.writable |= {"comments", "statuses"}

    def decide(event):
        environment = os.environ | hub.environment(tmp_path)
        here.write("../event.json", {"workflow_run": {"event": event, "head_sha": hub.head, "pull_requests": []}})
        environment |= {"GITHUB_EVENT_PATH": str(tmp_path / "event.json"), "RUNNER_TEMP": str(tmp_path)}
        lookup = deciding["Find the latest plan of this commit"]
        own = expanded(lookup["env"], {"github.token": hub.TOKEN, "github.event.workflow_run.head_sha": hub.head})
        own |= {"GITHUB_API_URL": runs_url, "GITHUB_OUTPUT": "/dev/stdout", "PATH": f"{TOOLS}/bin:{os.environ['PATH']}"}
        found = shell(lookup["run"], here.root, environment | own)
        succeeded(found)
        if found.stdout != "run=2\nconclusion=success\n":
            return found.stdout
        inputs = expanded(deciding["Decide"]["with"], {"runner.temp": tmp_path})
        return run_action(here.root, tmp_path, environment, inputs, installed)[1]["decision"]

    assert decide("pull_request_review") == "run=\nconclusion=\n"
    for id, conclusion in enumerate(["failure", "success", "skipped"], 1):
        runs.append({"id": id, "head_sha": hub.head, "status": "completed", "conclusion": conclusion})
    assert decide("pull_request") == "needs_approval"
    hub.review("reviewer")
    assert decide("pull_request_review") == "pass"
    assert [(one.sha, one.state) for one in hub.statuses] == [(hub.head, "pending"), (hub.head, "success")]
    runs.append({"id": 4, "head_sha": hub.head, "status": "in_progress", "conclusion": None})
    assert decide("pull_request_review") == "run=4\nconclusion=\n"
