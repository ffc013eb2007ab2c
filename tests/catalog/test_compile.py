import subprocess
import sys

from gate.catalog.compile import compiled_files
from gate.catalog.load import COMPILED
from tests.support.plans import CASES


def test_the_compiled_catalog_is_what_the_yaml_says():
    shipped = {file: file.read_bytes() for file in COMPILED.rglob("*.json")}
    assert shipped == compiled_files(), "Run `make catalog`."


def test_a_check_without_a_policy_parses_no_yaml(tmp_path):
    plan = CASES / "port-opened-reverted" / "plan.json"
    command = [sys.executable, "-X", "importtime", "-m", "gate", "check", plan]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "aws_security_group" in done.stdout
    assert "gate.catalog.load" in imported
    assert "yaml" not in imported
