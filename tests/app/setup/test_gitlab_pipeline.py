"""`gate init` fits the gate into a project's own GitLab pipeline, so that both hold the merge."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.pipelines import TEMPLATE, shell

OURS = {"local": ".gitlab/drift-gate.yml"}
MERGE_REQUEST = {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}
JOB = "test:\n  script: [make] # Ours\n"


@pytest.fixture
def init(here):
    def init(pipeline, *options):
        here.write("main.tf", "")
        here.write(".gitlab-ci.yml", pipeline)
        return here.gate("init", *options)

    return init


def read(here, name=".gitlab-ci.yml"):
    return list(yaml.load_all((here.root / name).read_bytes(), yaml.BaseLoader))[-1]


@pytest.mark.parametrize(
    ("include", "kept"),
    [
        ("", []),
        ("include:\n", []),
        ("include: a.yml # Why\n", ["a.yml"]),
        ("include: [a.yml, {template: B}]\n", ["a.yml", {"template": "B"}]),
        ("include:\n  project: a/b\n  file:\n    - c.yml\n\n", [{"project": "a/b", "file": ["c.yml"]}]),
        ("include:\n# Why\n- local: a.yml\n", [{"local": "a.yml"}]),
        (
            "include: # Why\n  # Why - so\n  project: a/b # Why\n# Why\n  file: c\n# Why\n",
            [{"project": "a/b", "file": "c"}],
        ),
        ("include: [ # Why\n  a.yml, # Why\n]\n", ["a.yml"]),
        ("include: &all []\n", []),
        ("include: # Why\n", []),
        ("include: {local: a.yml} # Why\n", [{"local": "a.yml"}]),
        (".a: &a {local: a.yml}\ninclude:\n  # Why - so\n  - *a\n", [{"local": "a.yml"}]),
        ("include:\n  - # Why - so\n    local: a.yml\n", [{"local": "a.yml"}]),
        ("spec:\n  inputs: {}\n---\ninclude:\n    -   'a.yml'\n", ["a.yml"]),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_each_way_to_write_an_include(here, init, include, kept, saved):
    assert init(saved(f"{include}{JOB}  after_script: !reference [.a, script]\n")).exit == 0
    assert read(here)["include"] == [OURS, *kept]
    text = (here.root / ".gitlab-ci.yml").read_text()
    assert (JOB in text, text.count("# Why")) == (True, include.count("# Why"))


@pytest.mark.parametrize(("text", "said"), [("a: [", "YAML, at line 1"), ("{test: {script: a}}", "add this yourself")])
def test_a_file_that_cannot_be_added_to_is_left_whole(here, init, text, said):
    result = init(text)
    assert (result.exit, said in result.stderr) == (2, True)
    assert ((here.root / ".gitlab-ci.yml").read_text(), (here.root / ".gate").exists()) == (text, False)


def test_jobs_without_rules_join_the_merge_requests_pipeline(here, init):
    assert "would lack" not in init(JOB + "ship:\n  rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]\n").stdout
    assert [rule["when"] for rule in read(here, OURS["local"])["workflow"]["rules"]] == ["never", "always"]


def test_jobs_for_branches_alone_are_named_and_keep_running(here, init):
    jobs = ".base:\n  rules: [{if: $CI_COMMIT_BRANCH}]\nlint:\n  extends: .base\nunit:\n  only: [branches]\n"
    assert "it would lack lint, unit" in init(jobs + "both:\n  only: [branches, merge_requests]\n").stdout.replace(
        " and unit", ", unit"
    )
    assert read(here, OURS["local"])["workflow"]["rules"] == [{"when": "always"}]


@pytest.mark.parametrize(
    ("rules", "added"),
    [
        ([{"if": "$CI_COMMIT_BRANCH"}], [MERGE_REQUEST]),
        ([MERGE_REQUEST | {"when": "never"}, {"when": "always"}], [MERGE_REQUEST]),
        ([{"if": '$CI_PIPELINE_SOURCE != "push"', "when": "never"}, {"when": "always"}], [MERGE_REQUEST]),
        ([{"if": "$CI_MERGE_REQUEST_IID"}, {"if": "$CI_COMMIT_TAG"}], []),
        ([{"if": MERGE_REQUEST["if"] + " && $CI_MERGE_REQUEST_DRAFT", "when": "never"}, {"when": "always"}], []),
    ],
)
def test_workflow_rules_let_the_gate_run(here, init, rules, added):
    here.write("ci/rules.yml", yaml.dump({"workflow": {"rules": rules}}))
    assert init(f"include: /ci/**.yml\n{JOB}").exit == 0
    assert read(here, "ci/rules.yml")["workflow"]["rules"] == added + rules
    assert "workflow" not in read(here, OURS["local"])


@pytest.mark.parametrize(("condition", "added"), [("$CI_COMMIT_BRANCH", True), ("$CI_MERGE_REQUEST_IID", False)])
def test_workflow_rules_that_are_a_reference_stay_one(here, init, condition, added):
    rules = f".shared:\n  rules: [{{if: {condition}}}]\nworkflow:\n  rules: !reference [.shared, rules]\n"
    assert init(rules + JOB).exit == 0
    assert "!reference [.shared, rules]" in (here.root / ".gitlab-ci.yml").read_text()
    reference = [".shared", "rules"]
    assert read(here)["workflow"]["rules"] == ([MERGE_REQUEST, reference] if added else reference)


@pytest.mark.parametrize(
    "condition",
    [
        "only: [develop]",
        "only: {refs: [/^release/]}",
        "rules: [{if: '$CI_COMMIT_BRANCH == \"develop\"'}]",
        "rules: [!reference [.shared, rules]]",
    ],
)
def test_a_job_for_certain_branches_keeps_running_while_one_has_a_merge_request(here, init, condition):
    init(f".shared:\n  rules: [{{if: $CI_COMMIT_BRANCH =~ /^feature/}}]\npreview:\n  {condition}\n")
    assert read(here, OURS["local"])["workflow"]["rules"] == [{"when": "always"}]


@pytest.mark.parametrize(("option", "said"), [("--scan", "where ship would undo"), ("--apply", "apply from ship, or")])
def test_your_own_apply_is_named_before_a_new_job_can_set_it_off(init, option, said):
    jobs = "ship:\n  script: [tofu apply a]\nby-hand:\n  script: tofu apply\n  when: manual\n"
    assert said in init(jobs + JOB, option).stdout


@pytest.mark.parametrize(
    ("workflow", "job", "is_refused"),
    [
        ("$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH", {}, True),
        ('$CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_REF_NAME == "main"', {"rules": [{"changes": ["*.tf"]}]}, True),
        (None, {"except": ["branches"]}, True),
        (None, {"except": ["branches"], "only": ["tags"]}, False),
        (None, {"except": ["main"]}, False),
        ("$CI_COMMIT_TAG", {"rules": [{"if": "$CI_COMMIT_TAG"}]}, False),
        ("$CI_COMMIT_TAG", {"rules": [MERGE_REQUEST]}, False),
        ("$CI_COMMIT_BRANCH", {}, False),
    ],
)
def test_no_merge_request_starts_a_job_that_was_kept_from_branches(here, init, workflow, job, is_refused):
    rules = {"workflow": {"rules": [{"if": workflow}]}} if workflow else {}
    result = init(yaml.dump(rules | {"ship": {"script": "make ship"} | job}))
    assert ("would start ship before" in result.stderr, (here.root / ".gate").exists()) == (is_refused, not is_refused)


def test_it_names_the_allowlist_of_a_copy_on_the_same_server(init):
    assert "Unless tools/gate is public" in init(JOB, "--from=https://gitlab.example/tools/gate").stdout


def test_jobs_are_added_later_in_the_projects_own_stages(here, init):
    init(yaml.dump({"stages": ["check", "ship"], "workflow": {"rules": [MERGE_REQUEST]}}))
    assert "GITLAB_TOKEN" not in here.gate("init", "--apply", "--scan").stdout
    assert [entry["local"][18:] for entry in read(here)["include"]] == ["-apply.yml", "-scan.yml", ".yml"]
    assert {"if": "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"} in read(here)["workflow"]["rules"]
    assert read(here, ".gitlab/drift-gate-apply.yml")["drift-gate-apply"]["stage"] == "ship"


def test_no_field_of_the_form_steers_an_apply(here, init):
    init(JOB, "--emergency")
    fields = read(here, ".gitlab/drift-gate-authorize.yml")["variables"]
    assert "GATE_RESOURCE_STACK" in fields
    assert not fields.keys() & {"GATE_STACK", "GATE_APPLY", "GATE_TOOL", "GATE_ARGS"}


def test_the_sign_in_leaves_what_each_clouds_library_reads(here, tmp_path):
    here.write("main.tf", 'provider "aws" {}\nprovider "google" {}\nprovider "azurerm" {}\n')
    assert here.gate("init", "--forge=gitlab").exit == 0
    job = read(here, OURS["local"])["drift-gate-plan"]
    shown = 'cat "$AWS_WEB_IDENTITY_TOKEN_FILE"; echo " $AWS_ROLE_ARN $ARM_CLIENT_ID"'
    script = "\n".join([*job["before_script"], shown, 'cat "$GOOGLE_APPLICATION_CREDENTIALS"'])
    variables = {name: name.lower() for name in (*job["id_tokens"], *re.findall(r"GATE_\w+", script))}
    variables |= {"PATH": os.defpath, "TMPDIR": str(tmp_path)}
    first, _, rest = shell(script, here.root, variables).stdout.partition("\n")
    assert first == "gate_aws_token gate_plan_aws_role gate_plan_azure_client"
    google = json.loads(rest)
    assert Path(google["credential_source"]["file"]).read_text() == "gate_google_token"
    assert google["audience"] == "//iam.googleapis.com/gate_google_provider"
    assert "GATE_PLAN_AWS_ROLE: Set this" in shell(script, here.root, variables | {"GATE_PLAN_AWS_ROLE": ""}).stderr


def test_the_template_on_alpine_and_behind_a_private_authority(tmp_path):
    for program, script in (("apk", f'echo "$@" > {tmp_path}/asked'), ("python3", "exit 127")):
        (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / program).chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(tmp_path), "CI_PROJECT_PATH": "acme/infra"}
    variables |= {"CI_SERVER_URL": "https://gitlab.example", "CI_SERVER_TLS_CA_FILE": "own.pem"}
    script = yaml.safe_load(TEMPLATE.read_text())[".drift-gate-install"]
    # The fetch fails, as there is no such folder. By then the authority has been set.
    done = subprocess.run(["sh", "-ec", script], env=variables | {"GATE_REPOSITORY": "none"}, capture_output=True)
    assert (done.returncode, b"whoever started this job" in done.stderr) == (2, True)
    assert "python3 py3-pip" in (tmp_path / "asked").read_text()
    asking = "git config --get-urlmatch http.sslCAInfo https://{}/acme/drift-gate.git"
    [code] = tmp_path.glob("*/code")
    hosts = ("gitlab-ci-token:token@gitlab.example", "other.example")
    assert [shell(asking.format(host), code, variables).stdout for host in hosts] == ["own.pem\n", ""]
