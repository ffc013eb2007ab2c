"""A change affects the stacks that it could change, and no others."""

import json
import os
import subprocess

import pytest

from gate.app.plans.affected import Reach
from gate.model.policy import StackSettings
from tests.support.forges import both_forges
from tests.support.pipelines import COMMIT, shell, succeeded
from tests.support.plans import plan

POLICY = """version: 1
stacks:
  app/dev: {folder: app, workspace: dev, var_files: [common.tfvars, dev.tfvars], backend_config: key=b}
  app/prod: {folder: app, var_files: [common.tfvars, ../vars/prod.tfvars], backend_config: [prod.tfbackend, key=a]}
  app/dns:
  network: [docs/ranges.csv]
  live/prod/db: {tool: terragrunt}
"""
FILES = {
    ".gate/policy.yml": POLICY,
    "app/main.tf": 'module "web" {\n  source = "../modules/web"\n}\n',
    "app/dns/main.tf": 'locals {\n  zones = yamldecode(file("${path.module}/../../data/zones/${var.name}.yml"))\n}\n',
    "modules/web/main.tf.json": json.dumps({"module": {"logs": {"source": "../logs"}}}),
    "modules/logs/main.tf": 'module "again" { source = "../web" }\nlocals { a = split(".", "${var.arn}/network") }\n',
    "modules/db/main.tf": "",
    "modules/unused/main.tf": "",
    "network/main.tf": "",
    "shared/versions.tf": "",
    "live/root.hcl": "",
    "live/_common/db.hcl": 'terraform {\n  source = "${get_repo_root()}/modules//db"\n}\n',
    "live/prod/db/terragrunt.hcl": 'include "a" {\n  path = "${dirname(find_in_parent_folders())}/_common/db.hcl"\n}\n',
}
BOTH = ["app/dev", "app/prod"]


@pytest.fixture
def repository(here, hub):
    for name, text in FILES.items():
        here.write(name, text)
    (here.root / "network/versions.tf").symlink_to("../shared/versions.tf")
    hub.base_files |= FILES


@pytest.fixture
def affected(here, hub, tmp_path, repository):
    def affected(changes):
        hub.push(changes)
        result = here.gate("stacks", "--format=json", env=hub.environment(tmp_path))
        assert result.exit == 0, result.stderr
        return json.loads(result.stdout)

    return affected


@pytest.mark.parametrize(
    ("path", "stacks"),
    [
        ("README.md", []),
        ("app/main.tf", BOTH),
        ("app/templates/user-data.sh", BOTH),
        ("app/common.tfvars", BOTH),
        ("app/dev.tfvars", ["app/dev"]),
        ("vars/prod.tfvars", ["app/prod"]),
        ("app/prod.tfbackend", ["app/prod"]),
        ("app/dns/main.tf", ["app/dns"]),
        ("modules/logs/policy.json", BOTH),
        ("modules/unused/main.tf", []),
        ("data/zones/example.yml", ["app/dns"]),
        ("docs/ranges.csv", ["network"]),
        ("shared/versions.tf", ["network"]),
        ("live/root.hcl", ["live/prod/db"]),
        ("modules/db/main.tf", ["live/prod/db"]),
    ],
)
def test_one_changed_file(affected, path, stacks):
    assert affected({path: "# edited\n"}) == stacks


def reading(path):
    return {"envs/a/main.tf": f"locals {{\n  value = {path}\n}}\n"}


UNIT = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n'
CALL = {"envs/a/main.tf": 'module "a" {\n  source = "../../vendor/all/vpc"\n}\n'}
# The files, of which those that start with -> are links, and a changed path that affects envs/a.
REACHED = {
    "a submodule above the module": (CALL, "vendor/all"),
    "a submodule that is the module": (CALL, "vendor/all/vpc"),
    "a link above the module": (CALL | {"vendor/all": "->v2", "vendor/v2/vpc/main.tf": ""}, "vendor/all"),
    "a module behind that link": (CALL | {"vendor/all": "->v2"}, "vendor/v2/vpc/deleted.tf"),
    "a chain of links": ({"envs/a/main.tf": "->../../b.tf", "b.tf": "->c.tf", "c.tf": ""}, "b.tf"),
    "a link that never ends": ({"envs/a/main.tf": "->../../b", "b": "->b/c"}, "b"),
    "a stack that is a link": ({"envs/a": "->../v2", "v2/main.tf": ""}, "v2/deleted.tf"),
    "a variable file that is a link": ({"envs/a/vars/a.tfvars": "->../../../modules/a"}, "modules/a"),
    "a path in a variable file": ({"envs/a/vars/a.tfvars": 'policy = "../../iam/a.json"'}, "iam/a.json"),
    "a wildcard": (reading('fileset(path.module, "../../users/*.yml")'), "users/new.yml"),
    "alternatives": (reading('fileset(path.module, "../../users/team-{a,b}.yml")'), "users/team-a.yml"),
    "a link under a wildcard": (reading('fileset(".", "users/**")') | {"envs/a/users/b/c": "->../../../../d"}, "d"),
    "format": (reading('file(format("%s/../../iam/a.json", path.module))'), "iam/a.json"),
    "dirname": (
        reading("dirname(dirname(abspath(path.root)))") | {"envs/a/b.tf": 'a = file("${local.value}/users.yml")'},
        "users.yml",
    ),
    "a template": (reading('templatefile("../../my files/a b.sh", {})'), "my files/a b.sh"),
    "a template's own file": (reading('"../../a.tftpl"') | {"a.tftpl": '${file("../../b.sh")}'}, "b.sh"),
    "backslashes": (reading(r'"..\\..\\modules\\vpc"'), "modules/vpc/main.tf"),
    "a folder that Terragrunt seeks": (
        {"envs/a/terragrunt.hcl": 'terraform {\n  source = "${find_in_parent_folders("modules")}//vpc"\n}\n'},
        "modules/vpc/main.tf",
    ),
    "Terragrunt's deleted settings": ({"envs/a/terragrunt.hcl": UNIT}, "envs/deleted.tfvars"),
}


def lay_out(here, files):
    for name, text in files.items():
        if text.startswith("->"):
            (here.root / name).parent.mkdir(parents=True, exist_ok=True)
            (here.root / name).symlink_to(text[2:])
        else:
            here.write(name, text)


@pytest.mark.parametrize("way", REACHED)
def test_a_stack_is_planned_and_must_report_however_it_reaches_a_file(here, way):
    files, changed = REACHED[way]
    lay_out(here, files | {"other/main.tf": reading(f'"../{"a" * 300}.tf"')["envs/a/main.tf"]})
    stacks = {"envs/a": StackSettings("envs/a", var_files=("vars/a.tfvars",)), "other": StackSettings("other")}
    reach = Reach(here.root, stacks)
    assert reach.affected([changed]) == reach.expected([changed]) == ["envs/a"]
    assert reach.affected(["docs/notes.txt"]) == []


BACKEND = 'terraform {\n  backend "s3" {}\n}\n'


@pytest.mark.parametrize("is_checked_out", [True, False])
@pytest.mark.parametrize(
    ("files", "is_claimed"),
    [
        ({"network/peering/main.tf": BACKEND}, False),
        ({"new/main.tf": BACKEND, "network/main.tf": 'locals { top = "${path.module}/.." }'}, False),
        ({"live/prod/vpc/terragrunt.hcl": UNIT, "live/prod/db/terragrunt.hcl": 'config_path = "../vpc"'}, False),
        ({"app/staging.tfvars": "a = 1"}, False),
        ({"app/example.tfvars": "a = 1", "app/b.auto.tfvars": "a = 1", "network/own.tfvars": "a = 1"}, True),
        ({"network/peering/main.tf": BACKEND, "network/main.tf": 'module "a" { source = "./peering" }'}, True),
        ({"network/old/main.tf": "# notes", "network/examples/a/main.tf": BACKEND}, True),
    ],
)
def test_a_new_stack_does_not_pass_on_the_plan_of_one_near_it(
    here, hub, run, repository, files, is_claimed, is_checked_out
):
    hub.push(files)
    lay_out(here, files if is_checked_out else {})
    result = run(None, "--expect=[]", command="decide")
    said = f"No stack claims {next(iter(files))}" in result.stderr
    assert (result.exit, said) == ((0, False) if is_claimed else (2, True)), result.stderr


def test_a_folders_name_does_not_make_a_sample_of_a_new_stacks_variables(here, hub, run):
    stack = "launch-template/dev: {folder: launch-template, workspace: dev, var_files: [dev.tfvars]}"
    files = {".gate/policy.yml": f"version: 1\nstacks: {{{stack}}}\n", "launch-template/main.tf": ""}
    lay_out(here, files)
    hub.base_files |= files
    hub.push({"launch-template/prod.tfvars": "a = 1"})
    assert "No stack claims launch-template/prod.tfvars" in run(None, "--expect=[]", command="decide").stderr


@both_forges
def test_a_pull_request_cannot_unlist_the_stack_that_it_changes(here, hub, run, affected):
    hub.base_files["vars/prod.tfvars"] = "a = 1"
    without = "".join(line for line in POLICY.splitlines(keepends=True) if "app/prod" not in line)
    assert affected({".gate/policy.yml": without}) == []
    assert affected({"modules/logs/main.tf": "# edited"}) == ["app/prod", "app/dev"]
    assert "did not report: app/dev, app/prod" in run(None, command="decide").stderr.replace(" and app", ", app")
    assert affected({"vars/prod.tfvars": None}) == ["app/dev"]


def test_a_stack_that_is_deleted_must_leave_the_list(here, hub, affected, tmp_path):
    assert affected({"app/dns/main.tf": None}) == ["app/dns"]
    assert affected({".gate/policy.yml": POLICY.replace("  app/dns:\n", "")}) == BOTH


@both_forges
def test_an_edit_of_the_policy_affects_the_stacks_that_it_plans_differently(affected):
    assert affected({".gate/policy.yml": POLICY + "owner: admins\n"}) == []
    assert affected({".gate/policy.yml": POLICY.replace("workspace: dev", "workspace: empty")}) == ["app/dev"]


def test_a_pull_request_cannot_unlist_the_path_that_it_changes(affected):
    assert affected({".gate/policy.yml": POLICY.replace("docs/ranges.csv", ""), "docs/ranges.csv": "a"}) == ["network"]


def test_a_repository_that_is_one_stack(here, hub, affected):
    hub.base_files[".gate/policy.yml"] = "version: 1\nstacks: {.: []}\n"
    here.write("main.tf", "")
    assert affected({"README.md": "a", ".github/CODEOWNERS": "a"}) == []
    assert affected({"users.csv": "a"}) == ["."]


def test_a_stack_must_report_when_its_module_changes(here, hub, run, repository):
    hub.push({"modules/logs/main.tf": "# edited\n", "modules/unused/main.tf": "# edited\n"})
    for workspace in ("dev", "prod"):
        here.write(f"../plans/{workspace}.json", plan())
    here.write("../plans/other.json", plan())
    assert "did not report: app/prod" in run(None, "../plans/dev.json", "../plans/other.json", "--source=app").stderr
    result = run(None, "../plans/dev.json", "../plans/prod.json", "--source=app")
    assert (result.exit, [stack["name"] for stack in result.report["stacks"]]) == (0, BOTH)


def test_a_decision_on_the_base_branch_follows_a_call_of_a_new_module(here, hub, run, repository):
    hub.push({"lib/queue/main.tf": "# new\n"})
    assert "No stack claims lib/queue/main.tf" in run(None, command="decide").stderr
    hub.push({"network/main.tf": 'module "queue" {\n  source = "../lib/queue"\n}\n'})
    assert "did not report: network" in run(None, command="decide").stderr


def test_since_a_commit(here, repository):
    succeeded(shell(f"git init -q && git add . && {COMMIT}", here.root, os.environ))
    before = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, text=True).stdout.strip()
    succeeded(shell(f"git mv modules/db/main.tf network/db.tf && {COMMIT}", here.root, os.environ))
    assert here.gate("stacks", f"--since={before}").stdout == "network\nlive/prod/db\n"
    unknown = here.gate("stacks", f"--since={'0' * 40}")
    assert (unknown.stdout, "every stack counts" in unknown.stderr) == (here.gate("stacks").stdout, True)
    assert len(unknown.stdout.split()) == 5


@pytest.mark.parametrize(
    ("stacks", "said"),
    [
        ("{}", "lists no stacks"),
        ("{prod: {folder: app}}", "Call this one 'app/prod'"),
        ("{app: [], app/b: {folder: app, backend_config: b.hcl}}", "Give it backend_config"),
        ("{app: {workspaces: a}}", "Did you mean 'workspace'"),
        ("{app: {workspace: -a b}}", "the name of a workspace"),
    ],
)
def test_a_mistake_in_the_list(here, stacks, said):
    here.write(".gate/policy.yml", f"version: 1\nstacks: {stacks}\n")
    result = here.gate("stacks")
    assert (result.exit, said in result.stderr) == (2, True), result.stderr


def test_without_the_library_for_expressions_stacks_are_listed_and_nothing_is_decided(here, monkeypatch):
    monkeypatch.setattr("gate.policy.expression.find_spec", lambda name: None)
    policy = "stacks: {.: []}\nrules: [{name: own, when: {expression: 'true'}, block: Never.}]\n"
    result = here.check("table-destroyed", policy=policy)
    assert (result.exit, "no build for Alpine" in result.stderr) == (2, True)
    assert here.gate("stacks").stdout == ".\n"
