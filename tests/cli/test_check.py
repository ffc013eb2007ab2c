import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.plans import CASES


def test_standard_output_holds_only_the_format(here):
    here.use_case("needle")
    result = here.gate("check", "plan.json", "--format", "markdown", "--output", "markdown=out/comment.md")
    assert (result.exit, result.stderr) == (3, "")
    assert result.stdout == (here.root / "out/comment.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--output", "yaml=a"], "FORMAT=FILE"),
        (["--output", "json=plan.json/a"], "cannot be written"),
        (["--output", "json=plan.json"], "would overwrite"),
        (["--source", ".git"], "holds no .tf files"),
        (["--stack", "a", "other.json"], "describe one plan"),
    ],
)
def test_bad_options_exit_2(here, arguments, said):
    here.use_case("untouched")
    result = here.gate("check", "plan.json", *arguments)
    assert result.exit == 2
    assert "Error:" in result.stderr
    assert said in result.stderr


def test_the_stack_is_the_sources_path_in_the_repository(here, monkeypatch):
    here.use_case("table-destroyed", "envs/prod")
    here.write(".gate/policy.yml", "version: 1\nowner: platform")
    (here.root / "envs/prod/plan.json").rename(here.root / "plan.json")
    monkeypatch.chdir(here.root / "envs")
    finding = here.check(None, "../plan.json", "--source", "prod").only
    assert (finding["stack"], finding["owner"]) == ("envs/prod", "platform")


def test_a_bug_is_exit_2_and_quotes_nothing(here, monkeypatch):
    monkeypatch.setattr("gate.app.check.inputs.examine_plans", lambda *arguments, **options: {}["CANARY"])
    here.use_case("untouched")
    with pytest.raises(AssertionError, match="KeyError at test_check") as caught:
        here.check()
    assert "CANARY" not in str(caught.value)


def test_a_quiet_check_loads_no_heavy_library(here):
    command = [sys.executable, "-X", "importtime", "-c", "from gate.cli.main import main; main()"]
    done = subprocess.run([*command, "check", CASES / "untouched/plan.json"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "msgspec" in loaded) == (0, True)
    assert loaded.isdisjoint({"github", "pydantic", "hcl2", "cryptography", "requests"})


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_no_block():
    command = [sys.executable, "-m", "gate", "check", CASES / "untouched/plan.json"]
    reader, writer = os.pipe()
    os.close(reader)
    with Path("/dev/full").open("w") as full, os.fdopen(writer, "w") as unread:
        results = [subprocess.run(command, stdout=one, stderr=subprocess.PIPE, text=True) for one in (full, unread)]
    assert [(one.returncode, one.stderr[:48]) for one in results] == [
        (2, "Error: standard output cannot be written: No spa"),
        (0, ""),
    ]
