"""A built wheel and a git URL both give a gate that works away from the checkout."""

import json
import os
import shutil
import site
import sys

import pytest

from tests.support.lab import TOOLS
from tests.support.pipelines import CODE, COMMIT, package_index, shell, succeeded
from tests.support.plans import ROOT

pytestmark = pytest.mark.tools

INSTALLS = {
    "wheel": "python -m pip wheel -q --no-deps -w ../dist ../code && python -m pip install -qI --no-deps ../dist/*.whl",
    "git": "python -m pip install -qI --no-deps git+file://$(dirname $PWD)/code",
}


@pytest.mark.parametrize("way", INSTALLS)
def test_the_main_jobs_run_outside_the_checkout(here, hub, tmp_path, way):
    for name in ("gate", "policies"):
        shutil.copytree(ROOT / name, tmp_path / "code" / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / "code")
    succeeded(shell(f"git init -q && git add . && {COMMIT}", tmp_path / "code", os.environ))
    succeeded(shell(f"{sys.executable} -m venv --without-pip {tmp_path}/python", tmp_path, os.environ))
    # The dependencies and pip are borrowed. A folder on the path brings no .pth file, so the checkout stays out.
    [packages] = tmp_path.glob("python/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
    environment = {name: text for name, text in environment.items() if not name.startswith("PIP_")}
    environment |= package_index(tmp_path / "index", TOOLS.glob("wheels/*"))
    environment |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_COMPILE": "0"}
    environment["PATH"] = f"{tmp_path}/python/bin:{os.environ['PATH']}"
    before = shell("python -c 'import gate.cli'", here.root, environment)
    assert (before.returncode, "No module named 'gate" in before.stderr) == (1, True)
    succeeded(shell(INSTALLS[way], here.root, environment))
    shutil.rmtree(tmp_path / "code")

    def gate(arguments, **variables):
        return shell(f"{tmp_path}/python/bin/gate {arguments}", here.root, environment | variables)

    here.write("envs/prod/main.tf", CODE)
    for arguments in ("init", "policy validate", f"policy test {packages}/gate/policies/*.tests.yml"):
        succeeded(gate(arguments))
    succeeded(gate("ledger init --ledger ../ledger"))
    here.use_case("audit-among-decoys", "envs/prod")
    done = gate(
        "check envs/prod/plan.json --audit-log envs/prod/cloudtrail.json --ledger ../ledger --format json",
        **hub.environment(tmp_path),
    )
    assert (done.returncode, json.loads(done.stdout)["findings"][0]["attribution"]["status"]) == (3, "attributed")
    assert "approval needed" in hub.comments[0].body
    succeeded(gate("report --ledger ../ledger --out page.html"))
    assert "aws_" in (here.root / "page.html").read_text()
    assert list(packages.glob("drift_gate-*/licenses/LICENSE"))
