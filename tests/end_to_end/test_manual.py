"""Every shell command in the manual, run in one small repository."""

import json
import os
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.lab import TOOLS, offline_environment
from tests.support.manual import PAGES
from tests.support.pipelines import CODE, shell, succeeded
from tests.support.plans import ROOT

pytestmark = pytest.mark.tools

# CI itself runs the first two, and test_installs.py the third.
RUN_ELSEWHERE = ("make ", ".venv/", "pip install")
FIRST = ("openssl ", "GATE_SIGNING_KEY=")
COMMANDS = [
    line
    for page in PAGES
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)
    for line in block.replace("\\\n", "").splitlines()
    if not line.startswith(RUN_ELSEWHERE) and "benchmarks/" not in line
]


def test_the_commands_run(here, hub, tmp_path):
    hub.now = datetime.now(UTC).replace(microsecond=0)
    environment = offline_environment(tmp_path) | {"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    (here.root / "examples").symlink_to(ROOT / "examples")
    for folder in (".", "envs/prod"):
        here.write(f"{folder}/main.tf", CODE)
    # The pull request adds both stacks, which is why they have no state.
    hub.push({"main.tf": CODE, "envs/prod/main.tf": CODE})
    here.write("envs/prod/terragrunt.hcl", "")
    here.write("trail/a.json", {"Records": []})
    here.write(".gate/policy.yml", "version: 1\nledger: {store: 'git:gate-ledger'}\n")
    hub.base_files[".gate/policy.yml"] = (here.root / ".gate/policy.yml").read_text()
    planning = "terraform init && terraform plan -out=tfplan && terraform show -json tfplan > plan.json"
    start = f"git init -q && git init -q --bare ../remote && git remote add origin {tmp_path}/remote"
    succeeded(shell(f"{start} && {planning} && cd envs/prod && {planning}", here.root, environment))
    for command in sorted((one for one in COMMANDS if one.startswith(FIRST)), key=lambda one: "gate ledger" in one):
        succeeded(shell(command, here.root, environment))

    environment["GATE_SIGNING_KEY"] = (here.root / "key.pem").read_text()
    hub.tag("v1.4")
    checking = "gate check plan.json --output bundle=record.json"
    succeeded(shell(checking, here.root, environment | hub.environment(tmp_path)))
    merged = hub.merge()
    environment |= hub.push_environment(tmp_path) | {"AWS_MAX_ATTEMPTS": "1"}
    filled = {"--pr 42": f"--pr {hub.number}", "1a2b3c4": merged, "/tmp/": f"{tmp_path}/", "BRANCH": "gate-ledger"}
    filled |= {" ID ": f" {'0' * 12}-{'0' * 16} ", "2027-01-31": "2099-01-31", "COMMIT": hub.head}
    rest = [one for one in COMMANDS if not one.startswith((*FIRST, "aws "))]
    # A scan records halts, for which `gate status` would rightly exit with 1.
    rest.sort(key=lambda command: command.startswith("gate scan"))
    failed = []
    for command in rest:
        # Only these need the stacks to be listed, and the others would then have to give a plan of each.
        listed = "stacks: {envs/prod: []}\n" if command.startswith(("gate stacks", "gate plan")) else ""
        here.write(".gate/policy.yml", hub.base_files[".gate/policy.yml"] + listed)
        done = shell(re.sub("|".join(filled), lambda found: filled[found[0]], command), here.root, environment)
        # The example plan has drift.
        if done.returncode != (3 if "port-opened" in command else 0):
            failed.append(f"{command}\n{done.returncode} {done.stdout[-300:]}{done.stderr[-600:]}")
        if command.startswith("gate confirm"):
            # The stack has a state now, so the commands that follow need a new plan.
            succeeded(shell(planning, here.root, environment))
    assert not failed, "\n".join(failed)
    assert len(rest) > 20


def test_the_aws_commands_make_a_key_and_a_bucket_that_the_gate_can_use(here, lab, tmp_path):
    create_key, read_key, create_bucket = sorted(one for one in COMMANDS if one.startswith("aws "))
    lab.reset()
    environment = offline_environment(tmp_path, lab.endpoint) | {"HOME": str(tmp_path), "AWS_PAGER": ""}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"

    def output(command):
        # By path and with the flag, because an older aws on PATH ignores AWS_ENDPOINT_URL.
        aws = f'aws() {{ "{TOOLS}/aws/bin/aws" --endpoint-url {lab.endpoint} "$@"; }}'
        succeeded(done := shell(f"{aws}; {command}", here.root, environment))
        return done.stdout

    key = json.loads(output(create_key))["KeyMetadata"]["KeyId"]
    ledger = {"store": "s3://acme-ledger/infra", "retention_days": 1}
    keys = {"keys": [output(read_key.replace("KEY", key))]}
    here.write("with-key.yml", {"version": 1, "ledger": ledger | keys})
    assert output("gate policy validate with-key.yml").startswith("Valid")
    output(create_bucket)
    here.write(".gate/policy.yml", {"version": 1, "ledger": ledger})
    # Unsigned, because moto's GetPublicKey leaves out the KeySpec that AWS gives.
    output("gate ledger init")
    found = json.loads(output("gate ledger verify --format json"))
    assert (found["intact"], found["records"]) == (True, 1)
