"""The means to read the shipped pipelines, and to run their scripts as a runner would."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.plans import ROOT

TEMPLATE = ROOT / ".gitlab-ci-template.yml"
# terraform_data needs no provider, and so no cloud.
CODE = 'resource "terraform_data" "a" {\n  input = "a"\n}\n'
SECRETS = ("secrets.GATE_SIGNING_KEY", "secrets.GATE_LEDGER_TOKEN", "secrets.GATE_TEAM_TOKEN")
COMMIT = "git -c user.name=test -c user.email=test@example.com commit -qm test"
EVERY_CHANGE = "rules: [{name: every-change, when: {action: create}, require: {from: writers}}]\n"


def shell(script, directory, environment):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, timeout=600)


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr


def steps(file):
    [job] = yaml.safe_load(file.read_text())["jobs"].values()
    return job, {step.get("name") or step["uses"].partition("@")[0]: step for step in job["steps"]}


def expanded(values, context):
    known = dict.fromkeys(SECRETS, "") | context

    def expand(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: str(known[found[1]]), text)

    return {name: expand(text) if isinstance(text, str) else json.dumps(text) for name, text in values.items()}


def gitlab_schema(*files):
    options = ["--builtin-schema=vendor.gitlab-ci", "--data-transform=gitlab-ci", "--regex-variant=nonunicode"]
    return subprocess.run([sys.executable, "-m", "check_jsonschema", *options, *files], capture_output=True, text=True)


@pytest.fixture(scope="session")
def gitlab_server(tmp_path_factory):
    """A folder of git repositories, one of which holds the gate."""
    server = tmp_path_factory.mktemp("gitlab") / "server"
    mirror = server / "acme/drift-gate.git"
    for name in ("gate", "scripts"):
        shutil.copytree(ROOT / name, mirror / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "requirements.txt", mirror)
    commit = "git -c user.name=test -c user.email=test@example.com commit -qm test"
    succeeded(shell(f"git init -qb main && git add . && {commit}", mirror, os.environ))
    return server


@pytest.fixture
def gitlab_job(here, hub, tmp_path, gitlab_server):
    """Runs one of the template's jobs, which fetches and installs the gate from a git repository.

    All jobs get the same temporary folder, with only the gate left in it. So the first job installs the dependencies,
    and scripts/install finds them there in the others.
    """
    home = gitlab_server.with_name("home")
    home.mkdir(exist_ok=True)
    runner = {
        "CI_REPOSITORY_URL": f"file://{gitlab_server}/acme/infra.git",
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "TMPDIR": str(tmp_path),
    }

    def job(name, pipeline=None, **variables):
        for left in home.iterdir():
            if left.name not in ("code", "python"):
                left.unlink()
        script = "\n".join(yaml.safe_load(TEMPLATE.read_text())[name]["script"])
        assert script.count("$(mktemp -d)") == 1
        script = script.replace("$(mktemp -d)", shlex.quote(str(home)))
        pipeline = pipeline or hub.environment(tmp_path, "merged_result")
        return shell(script, here.root, os.environ | pipeline | runner | variables)

    return job
