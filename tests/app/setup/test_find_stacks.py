"""`gate init` finds the stacks in the layouts that repositories have."""

import pytest

from gate.policy.load import load_policy
from tests.support.pipelines import shell, succeeded

PLAIN = 'provider "acme" {}\n'
BY_WORKSPACE = PLAIN + 'locals {\n  name = "web-${terraform.workspace}"\n}\n'
SIZE = "size = 1\n"
STATE = 'terraform {\n  backend "s3" {}\n}\n'
UNIT = 'include "root" {\n  path = find_in_parent_folders()\n}\n'

# Each stack is its workspace, its variable files and its backend files.
LAYOUTS = {
    "a file for each workspace": (
        {
            "main.tf": BY_WORKSPACE,
            "dev.tfvars": SIZE,
            "prod.tfvars": SIZE,
            "common.tfvars": "a = 1",
            "a.auto.tfvars": "",
        },
        {"dev": ("dev", "common.tfvars dev.tfvars", ""), "prod": ("prod", "common.tfvars prod.tfvars", "")},
    ),
    "a backend for each": (
        {"app/main.tf": PLAIN}
        | {f"app/{path}": SIZE for name in ("qa", "prod") for path in (f"vars/{name}.tfvars", f"backends/{name}.hcl")},
        {f"app/{name}": (None, f"vars/{name}.tfvars", f"backends/{name}.hcl") for name in ("prod", "qa")},
    ),
    "a folder for each": (
        {"main.tf": PLAIN, "env/dev/terraform.tfvars": SIZE, "env/dev/backend.tfvars": "key = 1"}
        | {"env/prod/sizes.tfvars": SIZE, "env/prod/dns.tfvars": "zone = 1", "env/prod/config.s3.tfbackend": ""},
        {
            "dev": (None, "env/dev/terraform.tfvars", "env/dev/backend.tfvars"),
            "prod": (None, "env/prod/dns.tfvars env/prod/sizes.tfvars", "env/prod/config.s3.tfbackend"),
        },
    ),
    "beside the code": (
        {"terraform/main.tf": BY_WORKSPACE, "environments/prod-eu.tfvars.json": '{"size": 1}'},
        {"terraform/prod-eu": ("prod-eu", "../environments/prod-eu.tfvars.json", "")},
    ),
    "beside several roots": (
        {"stacks/db/main.tf": BY_WORKSPACE, "stacks/web/main.tf": BY_WORKSPACE}
        | {"config/db/prod.tfvars": "", "config/web/dev.tfvars": ""},
        {
            "stacks/db/prod": ("prod", "../../config/db/prod.tfvars", ""),
            "stacks/web/dev": ("dev", "../../config/web/dev.tfvars", ""),
        },
    ),
    "tenants": (
        {"main.tf": PLAIN, "acme.tfvars": SIZE, "globex.tfvars": SIZE, "example.tfvars": SIZE},
        {"acme": ("acme", "acme.tfvars", ""), "globex": ("globex", "globex.tfvars", "")},
    ),
    "a name that is also a word for a sample": (
        {f"launch-template/{name}.tfvars": SIZE for name in ("dev", "prod", "example")}
        | {"launch-template/main.tf": BY_WORKSPACE},
        {f"launch-template/{name}": (name, f"{name}.tfvars", "") for name in ("dev", "prod")},
    ),
    "what only looks like a backend": (
        {"app/main.tf.json": '{"terraform": {"cloud": {}}}', "modules/old/main.tf": f"/*\n{STATE}*/\n"}
        | {"modules/site/main.tf": 'locals {\n  route = jsonencode({ "backend": { "port": 80 } })\n}\n'},
        {"app": (None, "", "")},
    ),
    "files that add up": (
        {"envs/prod/main.tf": PLAIN, "envs/prod/dns.tfvars": "zone = 1", "envs/prod/sizes.tfvars": SIZE}
        | {"envs/prod/backend.hcl": "", "envs/prod/terraform.tfvars": "", "envs/prod/.terraform.lock.hcl": ""},
        {"envs/prod": (None, "dns.tfvars sizes.tfvars", "backend.hcl")},
    ),
    "named in the code": (
        {
            "main.tf": PLAIN
            + "locals {\n  sizes = { dev = 1, prod = 3 }\n  size = local.sizes[terraform.workspace]\n}\n"
        },
        {"dev": ("dev", "", ""), "prod": ("prod", "", "")},
    ),
    "named by a pipeline": (
        {
            "main.tf": BY_WORKSPACE,
            "Makefile": "terraform workspace select -or-create blue\nterraform workspace new $(W)",
        }
        | {".github/workflows/apply.yml": "env:\n  TF_WORKSPACE: green\n  OTHER: a\n"},
        {"blue": ("blue", "", ""), "green": ("green", "", "")},
    ),
    "named by Atlantis or a local state": (
        {"a/main.tf": PLAIN, "b/main.tf": PLAIN, "b/terraform.tfstate.d/red/terraform.tfstate": ""}
        | {"atlantis.yaml": "projects:\n- {dir: ./a, workspace: blue}\n- {dir: b}"},
        {"a/blue": ("blue", "", ""), "b/red": ("red", "", "")},
    ),
    "names with spaces": (
        {"my app/main.tf": PLAIN, "my app/env/dev eu.tfvars": SIZE, "my app/env/prod eu.tfvars": SIZE},
        {f"my app/{name}-eu": (f"{name}-eu", f"env/{name} eu.tfvars", "") for name in ("dev", "prod")},
    ),
    "root modules under modules": (
        {"modules/network/main.tf": STATE, "modules/logs/main.tf": PLAIN, "modules/network/examples/a/main.tf": STATE},
        {"modules/network": (None, "", "")},
    ),
    "a unit within a unit": (
        {"live/terragrunt.hcl": "", "live/vpc/terragrunt.hcl": UNIT, "live/vpc/peering/terragrunt.hcl": UNIT},
        {"live/vpc": (None, "", ""), "live/vpc/peering": (None, "", "")},
    ),
    "modules that leave their backend to Terragrunt": (
        {"catalog/vpc/main.tf": STATE, "catalog/db/main.tf": STATE, "bootstrap/main.tf": STATE}
        | {"live/vpc/terragrunt.hcl": 'terraform {\n  source = "../../catalog//vpc"\n}\n'}
        | {
            "live/db/terragrunt.hcl": UNIT,
            "common/db.hcl": 'terraform {\n  source = "${get_repo_root()}/catalog//db"\n}',
        },
        dict.fromkeys(("bootstrap", "live/db", "live/vpc"), (None, "", "")),
    ),
    "a file that git ignores": (
        {"main.tf": PLAIN, "secrets.tfvars": SIZE, ".gitignore": "secrets.tfvars"},
        {".": (None, "", "")},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout(here, layout):
    files, expected = LAYOUTS[layout]
    for name, text in files.items():
        here.write(name, text)
    succeeded(shell("git init -q", here.root, None))
    assert here.gate("init").exit == 0
    stacks = load_policy("policy.yml", (here.root / ".gate/policy.yml").read_bytes()).stacks
    assert {
        name: (stack.workspace, " ".join(stack.var_files), " ".join(stack.backend_config))
        for name, stack in stacks.items()
    } == expected


def test_it_asks_for_workspaces_that_nothing_names(here):
    here.write("app/main.tf", BY_WORKSPACE)
    assert "1. In the policy: app reads terraform.workspace, and nothing names" in here.gate("init").stdout


def test_it_names_the_files_that_it_gave_to_no_stack(here):
    for name in ("main.tf", "env/dev.tfvars", "env/dev.tfbackend", "env/prod.tfvars", "env/production.tfbackend"):
        here.write(name, SIZE)
    assert "no stack is given env/prod.tfvars," in here.gate("init").stdout


def test_it_says_what_it_guessed_and_what_it_lacks(here):
    here.write("main.tf", 'terraform {\n  backend "s3" {\n    encrypt = true\n  }\n}\n')
    for name in ("dev", "prod"):
        here.write(f"{name}.tfvars", SIZE)
    said = here.gate("init").stdout
    assert ("are a guess from its variable files" in said, "leaves its backend's settings out" in said) == (True, True)
