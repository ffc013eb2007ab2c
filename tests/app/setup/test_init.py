import os
import runpy
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.pipelines import COMMIT, shell, succeeded
from tests.support.plans import ROOT

ORIGIN = "--from=https://github.com/OWNER/drift-gate"
ROOT_MODULE = 'provider "aws" {\n}\nmodule "logs" {\n  source = "../../shared/logs"\n}\n'


def written(here, name):
    return yaml.safe_load((here.root / name).read_text())


def test_the_examples_are_what_init_writes():
    examples = runpy.run_path(ROOT / "scripts/write_examples.py")["examples"]()
    assert {file: file.read_bytes() for file in ROOT.glob("examples/*/*.yml")} == examples, "Run that script."


def test_it_finds_stacks_owners_production_and_the_tool(here):
    for stack in ("envs/prod", "envs/pre-prod", "examples/demo", "envs/dev/.terraform/a"):
        here.write(f"{stack}/main.tf", ROOT_MODULE)
    here.write("envs/dev/main.tofu", ROOT_MODULE)
    here.write("shared/logs/main.tf", "")
    here.write(".github/CODEOWNERS", "* @acme/platform @admin\n/docs @writer")
    assert "planned with tofu:\n  envs/dev\n  envs/pre-prod\n  envs/prod\n" in here.gate("init", ORIGIN).stdout
    policy = written(here, ".gate/policy.yml")
    assert (policy["tool"], policy["stacks"]["envs/dev"], policy["owner"]) == ("tofu", [], "acme/platform")
    assert (policy["default_approvers"], policy["environments"]["production"]) == ("codeowners", ["envs/prod"])
    # What is commented out works too.
    here.write(".gate/policy.yml", (here.root / ".gate/policy.yml").read_text().replace("\n# mode:", "\nmode:"))
    assert "production-change" in here.gate("policy", "validate").stdout


@pytest.mark.parametrize("forge", ["github", "gitlab"])
@pytest.mark.parametrize(("line", "is_asked"), [("/app/ @acme/platform", True), ("/docs/ @acme/platform", False)])
def test_a_team_that_must_approve_is_one_more_step(here, forge, line, is_asked):
    here.write("app/main.tf", ROOT_MODULE)
    here.write("CODEOWNERS", f"* @admin\n{line}\n")
    said = here.gate("init", ORIGIN, f"--forge={forge}").stdout
    assert ("CODEOWNERS names acme/platform" in said, "GATE_TEAM_TOKEN" in said) == (is_asked, is_asked)


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_what_it_says(here, forge, request):
    here.write("app/main.tf", 'provider "aws" {\n  region = "eu-west-1"\n}\nlocals { name = terraform.workspace }\n')
    here.write("app/dev.tfvars", "")
    here.write("app/prod.tfvars", "")
    succeeded(shell("git init -q && git init -q --bare ../origin && git remote add origin ../origin", here.root, None))
    said = here.gate("init", ORIGIN, f"--forge={forge}", "--apply", "--emergency", "--scan").stdout
    [key] = Path(os.environ["XDG_STATE_HOME"]).glob("drift-gate/*.key")
    said = said.replace(str(key), "KEY_FILE")
    snapshot = request.path.with_name(f"init-{forge}.txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(said)
    assert said == snapshot.read_text()
    files = "".join(file.read_text() for file in here.root.glob(".g*/**/*.yml"))
    assert ("eu-west-1" in files, key.stat().st_mode & 0o77, key.read_text()[40:60] in files) == (True, 0, False)
    assert here.gate("ledger", "verify").exit == 0
    # GitLab masks no value that has a space or a line break.
    assert (len(key.read_text().split()) == 1) == (forge == "gitlab")


@pytest.mark.parametrize(
    ("code", "signs"),
    [
        ('resource "google_project" "a" {}', ["google-github-actions/auth"]),
        ('terraform {\n  backend "azurerm" {}\n}\ndata "aws_vpc" "a" {}', ["configure-aws", "ARM_USE_OIDC"]),
        ('# provider "aws" {}\nprovider "helm" {}', []),
    ],
)
def test_it_signs_in_to_the_clouds_that_it_sees(here, code, signs):
    here.write("main.tf", code)
    here.write("examples/demo/main.tf", 'provider "google" {}')
    here.gate("init")
    workflow = (here.root / ".github/workflows/drift-gate.yml").read_text()
    assert [
        sign for sign in ("configure-aws", "google-github-actions/auth", "ARM_USE_OIDC") if sign in workflow
    ] == signs


def test_it_fits_the_server_the_branch_and_the_version(here):
    here.write("main.tf", 'terraform {\n  required_version = "~> 1.9.2"\n}\n')
    commands = (
        f"git init -qb trunk && git remote add origin https://git.example.com/acme/infra && {COMMIT} --allow-empty"
    )
    succeeded(shell(commands, here.root, None))
    here.gate("init", "--apply", "--from=https://git.example.com/tools/drift-gate@v2")
    workflow = (here.root / ".github/workflows/drift-gate-apply.yml").read_text()
    for text in ('branches: ["trunk"]', 'terraform_version: "1.9"', "upload-artifact@v3-node20", "tools/drift-gate@v2"):
        assert text in workflow


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_adds_to_a_released_set_up(here, encoding):
    single = (
        (ROOT / "tests/samples/pipelines-v1/drift-gate.yml")
        .read_text()
        .replace("OWNER/drift-gate@main", "a/drift-gate@v1")
    )
    policy = "# Ours\r\nversion: 1\r\napprovers:\r\n  leads: {users: [admin]}\r\nstacks:\r\n  .: []"
    here.write("main.tf", "")
    here.write(".github/workflows/drift-gate.yml", single)
    here.write(".gate/policy.yml", policy.encode(encoding))
    said = here.gate("init", "--hardened", "--emergency").stdout
    after = (here.root / ".gate/policy.yml").read_bytes().decode(encoding)
    assert (after.startswith(policy), "\n" in after.replace("\r\n", "")) == (True, False)
    assert (yaml.safe_load(after)["emergency"]["from"], here.gate("policy", "validate").exit) == ("admins", 0)
    pushing = single.replace("contents: read #", "contents: write #")
    assert (here.root / ".github/workflows/drift-gate.yml").read_text() == pushing != single
    assert "uses: a/drift-gate@v1" in (here.root / ".github/workflows/drift-gate-decide.yml").read_text()
    # The single workflow has to stay until the one that decides is merged, and needs the key as long.
    order = ["gate ledger init", "gh secret set GATE_SIGNING_KEY <", "Commit these files", "in a second pull request"]
    assert sorted(order, key=said.index) == order
    assert "required" not in said
    assert here.gate("init", "--hardened", "--emergency").stdout.startswith("Left as it is")


def test_a_folders_only_stack_is_production_if_its_files_say_so(here):
    here.write("main.tf", "")
    here.write("env/prod.tfvars", "")
    here.gate("init")
    assert written(here, ".gate/policy.yml")["environments"]["production"] == ["."]


@pytest.mark.parametrize("forge", ["github", "gitlab"])
@pytest.mark.parametrize("registry", ["terraform.io", "opentofu.org"])
def test_terragrunt_keeps_the_program_that_made_its_lock_files(here, forge, registry):
    here.write("live/terragrunt.hcl", "")
    here.write("live/.terraform.lock.hcl", f'provider "registry.{registry}/hashicorp/null" {{}}')
    here.gate("init", f"--forge={forge}")
    [file] = here.root.glob(".git[hl]*/**/drift-gate.yml")
    text = yaml.dump(yaml.safe_load(file.read_text()))
    assert ("TG_TF_PATH" in text, "setup-terraform" in text) == (
        registry == "terraform.io",
        (registry, forge) == ("terraform.io", "github"),
    )


def test_each_job_that_reads_the_code_gets_its_submodules(here):
    here.write("main.tf", 'module "a" {\n  source = "./vendor/all/vpc"\n}\n')
    here.write(".gitmodules", '[submodule "all"]\n\tpath = vendor/all\n')
    for forge in ("github", "gitlab"):
        here.gate("init", f"--forge={forge}", "--apply", "--scan")
    steps = written(here, ".github/workflows/drift-gate.yml")["jobs"]["plan"]["steps"]
    assert [step["with"]["submodules"] for step in steps if "checkout" in step.get("uses", "")] == ["recursive"]
    files = [written(here, file) for file in here.root.glob(".gitlab/*")]
    jobs = [job for file in files for name, job in file.items() if "extends" in job]
    assert [job["variables"]["GIT_SUBMODULE_STRATEGY"] for job in jobs] == ["recursive"] * 5


def test_a_submodule_that_no_stack_needs_is_not_fetched(here):
    here.write("main.tf", "")
    here.write(".gitmodules", '[submodule "theme"]\n\tpath = site/theme\n')
    here.gate("init")
    assert "submodules" not in (here.root / ".github/workflows/drift-gate.yml").read_text()


def test_it_says_what_a_later_job_means_for_your_own(here):
    here.write("main.tf", "")
    here.write(".github/workflows/own.yml", "permissions: {statuses: write}\nsteps:\n- uses: a/drift-gate@v1\n")
    here.write(".github/workflows/ship.yml", "steps:\n- run: terraform -chdir=. apply -auto-approve\n")
    said = here.gate("init", "--apply").stdout
    assert ("Remove the apply from .github/workflows/ship.yml," in said, "plans of those names" in said) == (True, True)


def test_a_second_run_names_a_new_stack(here):
    here.write("envs/dev/main.tf", ROOT_MODULE)
    here.gate("init")
    here.write("envs/prod/main.tf", ROOT_MODULE)
    assert "not under `stacks` in the policy: envs/prod\n" in here.gate("init").stdout


def test_a_workflow_of_your_own_is_not_doubled(here):
    here.write("main.tf", "")
    here.write(".github/workflows/own.yml", "permissions: {statuses: write}\nsteps:\n- uses: a/drift-gate@v1\n")
    assert "In .github/workflows/own.yml, give the gate's job" in here.gate("init", "--ledger", "--scan").stdout
    assert sorted(file.name for file in here.root.glob(".github/workflows/*")) == ["drift-gate-scan.yml", "own.yml"]


def test_it_removes_nothing_and_keeps_no_credentials(here):
    here.write("live/prod/terragrunt.hcl", "")
    here.write("live/terragrunt.hcl", "")
    here.write(".gitlab-ci.yml", "# Ours\n")
    here.write(".gate/policy.yml", "version: 1 # Ours\n")
    remote = "https://user:CANARY@git.example.com/acme/infra.git"
    subprocess.run(["git", "config", "--file", ".git/config", "remote.origin.url", remote], check=True)
    said = here.gate("init", f"--from={remote.replace('infra', 'drift-gate')}@v1").stdout
    assert "Stacks, planned with terragrunt:\n  live/prod\n" in said
    assert written(here, ".gitlab-ci.yml") == {"include": [{"local": ".gitlab/drift-gate.yml"}]}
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
    ("code", "arguments", "said"),
    [
        ("a.txt", [], "no Terraform"),
        ("a.tf", ["--from=x"], "git URL"),
        ("a.tf", ["--forge=gitlab", "--hardened"], "no hardened layout"),
    ],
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
    assert "  bootstrap (eu.tfvars)\n  live/prod\nNot taken for stacks: scratch\n" in said
    assert "bootstrap leaves its backend's settings out" in said
    assert written(here, ".gate/policy.yml")["stacks"]["bootstrap"]["tool"] == "tofu"
    assert yaml.safe_load((here.root / ".gitlab/drift-gate.yml").read_text())["drift-gate-plan"]["stage"] == "validate"
