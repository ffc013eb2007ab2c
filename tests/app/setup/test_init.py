import subprocess

import pytest
import yaml

from tests.support.plans import ROOT

ORIGIN = "--from=https://github.com/OWNER/drift-gate"
ROOT_MODULE = 'provider "aws" {\n}\nmodule "logs" {\n  source = "../../shared/logs"\n}\n'


def test_the_example_workflow_is_what_init_writes(here):
    here.write("main.tf", 'provider "aws" {}')
    assert here.gate("init", ORIGIN).exit == 0
    assert (here.root / ".github/workflows/drift-gate.yml").read_text() == (
        ROOT / "examples/workflows/drift-gate.yml"
    ).read_text()


def test_it_finds_stacks_modules_owners_and_the_tool(here):
    for path in ("envs/prod/main.tf", "envs/dev/main.tofu", "examples/demo/main.tf", "envs/dev/.terraform/a/main.tf"):
        here.write(path, ROOT_MODULE)
    here.write("shared/logs/main.tf", "")
    here.write(".github/CODEOWNERS", "* @admin")
    assert "Stacks, planned with tofu: envs/dev, envs/prod" in here.gate("init", ORIGIN).stdout
    text = (here.root / ".gate/policy.yml").read_text()
    policy = yaml.safe_load(text)
    assert policy["stacks"] == {"envs/dev": ["shared/logs/**"], "envs/prod": ["shared/logs/**"]}
    assert (policy["default_approvers"], policy["environments"]["production"]) == ("codeowners", ["envs/prod"])
    assert here.gate("policy", "validate").exit == 0
    # What is commented out works too.
    for start in ("mode:", "approvers:", "rules:", "  "):
        text = text.replace(f"\n# {start}", f"\n{start}")
    here.write(".gate/policy.yml", text)
    assert "production-change" in here.gate("policy", "validate").stdout


def test_it_overwrites_nothing_and_keeps_no_credentials(here):
    here.write("live/prod/terragrunt.hcl", "")
    here.write("live/terragrunt.hcl", "")
    here.write(".gitlab-ci.yml", "# Ours\n")
    here.write(".gate/policy.yml", "version: 1 # Ours\n")
    remote = "https://user:CANARY@git.example.com/acme/infra.git"
    subprocess.run(["git", "config", "--file", ".git/config", "remote.origin.url", remote], check=True)
    said = here.gate("init", f"--from={remote.replace('infra', 'drift-gate')}@v1").stdout
    assert "Stacks, planned with terragrunt: live/prod\n" in said
    assert "Add `local: .gitlab/drift-gate.yml`" in said
    assert all("Ours" in (here.root / name).read_text() for name in (".gitlab-ci.yml", ".gate/policy.yml"))
    pipeline = (here.root / ".gitlab/drift-gate.yml").read_text()
    assert yaml.safe_load(pipeline)["include"] == [
        {"project": "acme/drift-gate", "ref": "v1", "file": ".gitlab-ci-template.yml"}
    ]
    assert yaml.safe_load(pipeline)["variables"] == {"GATE_PROJECT": "acme/drift-gate", "GATE_REF": "v1"}
    assert "CANARY" not in pipeline + said


def test_a_second_run_claims_nothing_of_a_pipeline_that_it_left(here):
    here.write("main.tf", "")
    here.gate("init")
    assert here.gate("init", ORIGIN).stdout == (
        "Left as it is: .gate/policy.yml, .github/workflows/drift-gate.yml. "
        "To have a file written again, delete it first.\n"
    )


@pytest.mark.parametrize(
    ("remote", "given", "source", "said"),
    [
        ("git.example.com", "github.com", {"GATE_REPOSITORY": "https://github.com/tools/gate.git"}, "at main.\n"),
        ("git.example.com", "other.example.com", {"GATE_PROJECT": "tools/gate"}, "cannot use other.example.com"),
        ("github.com", "gitlab.com", {"GATE_PROJECT": "tools/gate"}, "https://gitlab.com/tools/gate.git, at main.\n"),
    ],
)
def test_the_job_token_goes_to_no_other_server(here, remote, given, source, said):
    here.write("main.tf", "")
    here.write(".git/config", f'[remote "origin"]\nurl = https://{remote}/acme/infra.git\n')
    assert said in here.gate("init", "--forge=gitlab", f"--from=https://{given}/tools/gate").stdout
    pipeline = (here.root / ".gitlab/drift-gate.yml").read_text()
    assert yaml.safe_load(pipeline)["variables"] == source | {"GATE_REF": "main"}
    assert "CI_JOB_TOKEN" not in pipeline


@pytest.mark.parametrize(("command", "said"), [("validate", "`gate init` writes one"), ("test", "Write cases there")])
def test_what_to_do_before_there_is_a_file(here, command, said):
    result = here.gate("policy", command)
    assert (result.exit, said in result.stderr) == (2, True)


def test_validating_finds_a_key_that_was_pasted_wrongly(here):
    here.write(".gate/policy.yml", "version: 1\nledger: {keys: '-----BEGIN PUBLIC KEY----- ...'}\n")
    result = here.gate("policy", "validate")
    assert (result.exit, "ledger.keys in .gate/policy.yml is not a P-256" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("code", "arguments", "said"), [("a.txt", [], "no Terraform"), ("a.tf", ["--from=x"], "git URL")]
)
def test_it_says_what_is_wrong(here, code, arguments, said):
    here.write(code, "")
    assert said in here.gate("init", *arguments).stderr
    assert not (here.root / ".gate").exists()


def test_it_keeps_whatever_has_state_and_fits_an_existing_pipeline(here):
    backend = 'terraform {\n  backend "s3" {}\n}\n'
    here.write("live/prod/terragrunt.hcl", "")
    here.write("bootstrap/main.tf", backend)
    here.write("bootstrap/eu.tfvars", "")
    here.write("examples/demo/main.tf", 'module "a" {\n  source = "../../bootstrap"\n}\n')
    here.write("scratch/main.tf", "")
    here.write(".gitlab-ci.yml", "stages: [validate, apply]\n")
    said = here.gate("init", ORIGIN).stdout
    assert "bootstrap, live/prod\nNot taken for stacks: scratch\n" in said
    assert "bootstrap/eu.tfvars" in said
    assert yaml.safe_load((here.root / ".gitlab/drift-gate.yml").read_text())["drift-gate-plan"]["stage"] == "validate"
