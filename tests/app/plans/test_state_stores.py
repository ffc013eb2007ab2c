"""The bucket that holds the state is not proposed for import, wherever the backend is configured."""

import json

import pytest

from tests.support.plans import resource
from tests.support.taking_inventory import stack

PARTIAL = 'terraform {\n  backend "s3" {}\n}\n'
WHOLE = """terraform {
  backend "s3" {
    assume_role = { role_arn = "arn:aws:iam::123456789012:role/state" }
    # bucket = "assets"
    bucket = "state" // }
  }
}
resource "aws_s3_object" "a" { bucket = "assets" }
"""
IN_POLICY = "version: 1\nstacks:\n  app: {{folder: app, backend_config: [{}]}}\n"
INITIALIZED = json.dumps({"backend": {"type": "s3", "config": {"bucket": "state", "secret_key": "CANARY"}}})
PLACES = {
    "block": {"app/main.tf": WHOLE},
    "windows": {"app/backend.tf": WHOLE.replace("\n", "\r\n").encode("utf-16")},
    "json": {"app/backend.tf.json": json.dumps({"terraform": {"backend": {"s3": {"bucket": "state"}}}})},
    "setting in the policy": {".gate/policy.yml": IN_POLICY.format("bucket=state")},
    "file in the policy": {".gate/policy.yml": IN_POLICY.format("../prod.cfg"), "prod.cfg": 'bucket = "state"'},
    "file beside the code": {"app/prod.s3.tfbackend": '\ufeffbucket = "state"\r\n'},
    "file elsewhere": {"backends/prod.hcl": 'bucket = "state"', "app/prod.tfvars": 'bucket = "assets"'},
    "command line": {"app/.terraform/terraform.tfstate": INITIALIZED},
    "terragrunt": {"app/terragrunt.hcl": "", "root.hcl": 'remote_state {\n config = {\n bucket = "state"\n }\n}'},
}


@pytest.fixture
def proposed(here, aws, faults, only):
    only("aws_s3_bucket")
    for name in ("state", "assets"):
        aws("s3").create_bucket(Bucket=name)

    def proposed(files, *resources, **env):
        for name, text in ({"app/main.tf": PARTIAL, "app/plan.json": json.dumps(stack(*resources))} | files).items():
            (here.root / name).parent.mkdir(parents=True, exist_ok=True)
            (here.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        here.gate("scan", "app/plan.json", "--inventory=aws", "--out=out", env=env)
        imports = (here.root / "out/drift-import-plan.md").read_text()
        return [name for name in ("assets", "state") if f'id = "{name}"' in imports]

    return proposed


@pytest.mark.parametrize("place", PLACES)
def test_the_states_bucket_is_left_out(proposed, place):
    assert proposed(PLACES[place]) == ["assets"]


def test_the_environment_and_a_remote_state_name_it_too(proposed):
    assert proposed({}, TF_CLI_ARGS_init='-backend-config="bucket=state"') == ["assets"]
    remote = resource("terraform_remote_state.net", live={"backend": "s3", "config": {"bucket": "state"}})
    remote["head"]["mode"] = remote["change"]["mode"] = "data"
    assert proposed({}, remote) == ["assets"]


def test_a_bucket_that_no_s3_backend_names_is_proposed(proposed):
    files = {"app/main.tf": WHOLE.replace('"s3"', '"gcs"'), "app/.terraform/terraform.tfstate": "{"}
    assert proposed(files) == ["assets", "state"]
