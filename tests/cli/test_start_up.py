import re
import subprocess
import sys

from tests.support.plans import CASES, ROOT

SLOW_TO_IMPORT = {
    "boto3",
    "botocore",
    "github",
    "gitlab",
    "requests",
    "cryptography",
    "pydantic",
    "cel",
    "hcl2",
    "jinja2",
}


def test_a_plain_check_imports_nothing_slow(here):
    here.write("plan.json", (CASES / "port-opened-reverted/plan.json").read_bytes())
    command = [sys.executable, "-X", "importtime", "-m", "gate", "check", "plan.json"]
    done = subprocess.run(command, env={"PYTHONPATH": str(ROOT)}, capture_output=True, text=True, check=False)
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert done.returncode == 3, done.stderr
    assert "msgspec" in imported
    assert not imported & SLOW_TO_IMPORT
