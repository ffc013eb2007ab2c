"""A folder's missing and failed plans are noticed, and its ordinary files are not taken for them."""

import gzip

import pytest

from tests.support.plans import plan, resource

CLEAN = plan(resource("acme_thing.a", live={"id": "a"}))
THING = 'resource "acme_thing" "a" {\n}\n'
ROOT = 'provider "acme" {}\n' + THING
SAVED = b"PK\x03\x04" + bytes(26) + b"tfplan"
STAGING = {"envs/staging/main.tf": ROOT, "envs/staging/plan.json": CLEAN}


def checked(here, files):
    for name, content in files.items():
        here.write(name, content)
    return here.check(None, ".")


@pytest.mark.parametrize(
    "files",
    [
        {"envs/prod/main.tf": THING, "envs/prod/.terraform.lock.hcl": ""},
        {"envs/prod/main.tf.json": {"terraform": [{"backend": {"s3": {}}}]}},
        {"envs/prod/main.tf.json": {"provider": {"acme": {}}}},
        {"envs/prod/terragrunt.hcl": 'terraform { source = "../../modules//app" }'},
        {"envs/prod/main.tf": ROOT, "plans/dev.json": CLEAN},
        {"envs/prod.json": {"status": 403, "error": "Forbidden"}},
        {"envs/prod/out.json": {"statusCode": 502}},
        {"envs/prod.json": "[2026-01-05 10:00:00] Error: no valid credentials"},
        {"envs/prod.json": "{}"},
        {"envs/prod.json": '{"format_versio'},
        {"envs/prod.json": '{"terraform_version": "1.'},
        {"envs/prod.json.gz": gzip.compress(b"{}")},
        {"envs/prod/tfplan.binary": SAVED},
        {"envs/prod.out": SAVED},
        {"envs/plan.json": CLEAN, "envs/prod.tfplan": SAVED},
        {"envs/staging/tfplan": SAVED, "envs/staging/prod.tfplan": SAVED},
    ],
    ids=lambda files: " ".join(files),
)
def test_what_stands_in_the_place_of_a_plan_is_named(here, files):
    result = checked(here, STAGING | files)
    assert (result.exit, "prod" in result.stderr) == (2, True)
    assert here.gate("scan", ".", "--out=.out").exit == 2
    assert "prod" in (here.root / ".out/packet.json").read_text()


def test_an_environment_can_be_named_test(here):
    assert "envs/test is a root module" in checked(here, STAGING | {"envs/test/main.tf": ROOT}).stderr


def test_a_link_to_nothing(here):
    checked(here, STAGING)
    (here.root / "envs/prod").symlink_to("gone")
    assert "envs/prod is a link to nothing" in here.check(None, "envs").stderr


def test_an_ordinary_repository_raises_no_alarm(here):
    files = {
        "package.json": {"name": "a"},
        "renovate.json": "{}",
        "tsconfig.json": "// settings\n{}",
        "cdktf.json": {"language": "python"},
        "envs/common.tfvars.json": "{}",
        "envs/ports.json": "[80, 443]",
        "envs/policy.json": '{"Statement": ${statements}}',
        "envs/staging/event.json": {"message": "hello"},
        "envs/staging/overrides.json": "{}",
        "envs/staging/seed.json.gz": gzip.compress(b"[]"),
        "envs/staging/release.tfplan": SAVED,
        "envs/staging/plan.sh": "terraform plan",
        "envs/staging/calls.tf": 'module "a" {\n  source = "../../network"\n}\n',
        "network/main.tf": THING,
        "network/.terraform.lock.hcl": "",
        "policies/read.json": {"Version": "2012-10-17", "Statement": []},
        "app/locales/en.json": {"error": "Something went wrong"},
        "modules/app/main.tf": ROOT,
        "examples/basic/main.tf": ROOT,
        "test/main.tf": ROOT,
        "test/app_test.go": "",
        "test/fixtures/a/main.tf": ROOT,
        "live/terragrunt.hcl": "remote_state {}",
        "live/app/terragrunt.hcl": 'include "root" {}',
        "live/app/plan.json": CLEAN,
    }
    result = checked(here, STAGING | files)
    assert (result.exit, result.stderr) == (0, "")
    assert [stack["name"] for stack in result.report["stacks"]] == ["envs/staging", "live/app"]


@pytest.mark.parametrize(
    ("roots", "plans", "missing"),
    [
        (["infra"], ["plan"], None),
        (["infra"], ["plans/prod", "plans/staging"], None),
        (["envs/prod", "envs/staging"], ["plans/production", "plans/staging"], None),
        (["envs/prod", "envs/staging"], ["plans/1", "plans/2"], None),
        (["envs/prod", "envs/staging"], ["plans/staging"], "envs/prod"),
        (["eu/app", "us/app"], ["plans/us-app"], "eu/app"),
        (["a", "b"], ["plans/1"], "a"),
    ],
)
def test_plans_that_are_kept_apart_from_their_code(here, roots, plans, missing):
    result = checked(here, {f"{root}/main.tf": ROOT for root in roots} | {f"{name}.json": CLEAN for name in plans})
    assert (result.exit, f"{missing} is a root module" in result.stderr) == ((2, True) if missing else (0, False))


def test_a_plan_of_other_code_stands_for_no_root(here):
    files = {"infra/main.tf": ROOT.replace('"a"', '"b"'), "out/plan.json": CLEAN}
    assert "infra is a root module" in checked(here, files).stderr
