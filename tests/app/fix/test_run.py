"""The command's errors, and that a write is all or nothing."""

import errno

import pytest

from gate.app import workspace
from tests.support.fixing import LOGS, fix, retention
from tests.support.plans import plan

CODE = {f"{name}.tf": f'resource "{LOGS}" "{name}" {{\n  retention_in_days = 30\n}}\n' for name in "ab"}
PLAN = plan(retention(f"{LOGS}.a"), retention(f"{LOGS}.b"))


@pytest.mark.parametrize(
    ("files", "options", "reason"),
    [
        (CODE, ["--only", "aws_vpc.main"], "no finding of this plan has the id or the address 'aws_vpc.main'"),
        (CODE, ["--var-file", "missing.tfvars"], "missing.tfvars does not exist"),
        (CODE | {"terraform.tfvars": 'a = "CANARY'}, [], "terraform.tfvars cannot be read"),
        ({}, [], "--source"),
    ],
)
def test_an_error_changes_nothing(here, files, options, reason):
    fixed = fix(here, PLAN, files, *options)
    assert (fixed.exit, fixed.files) == (2, {})
    assert reason in fixed.said
    assert "CANARY" not in fixed.said


def test_only_fixes_what_it_names(here):
    assert list(fix(here, PLAN, CODE, "--only", f"{LOGS}.b").files) == ["b.tf"]


def test_the_code_can_be_elsewhere(here):
    fixed = fix(here, PLAN, {f"envs/prod/{name}": text for name, text in CODE.items()}, "--source=envs/prod")
    assert sorted(fixed.files) == ["envs/prod/a.tf", "envs/prod/b.tf"]
    assert "+++ b/envs/prod/a.tf" in fixed.diff


def test_some_are_fixed_and_the_rest_are_left(here):
    fixed = fix(here, PLAN, CODE | {"b.tf": CODE["b.tf"].replace("30", "pow(30, local.a)")})
    assert (fixed.exit, list(fixed.files)) == (3, ["a.tf"])
    assert f"Left for a person: {LOGS}.b" in fixed.said


def test_a_write_keeps_links_and_modes(here):
    here.write("kept/a.txt", CODE["a.tf"])
    (here.root / "kept/a.txt").chmod(0o640)
    (here.root / "a.tf").symlink_to("kept/a.txt")
    assert fix(here, plan(retention()), {}).exit == 0
    assert (here.root / "a.tf").is_symlink()
    assert (here.root / "kept/a.txt").read_text() == CODE["a.tf"].replace("30", "7")
    assert (here.root / "kept/a.txt").stat().st_mode & 0o777 == 0o640


def test_a_failed_write_puts_the_other_files_back(here, monkeypatch):
    def full_disk(file, data, *, append):
        if file.name == "b.tf":
            raise OSError(errno.ENOSPC, "No space left on device")
        file.write_bytes(data)

    for name, content in (CODE | {"plan.json": PLAN}).items():
        here.write(name, content)
    monkeypatch.setattr(workspace, "write_whole", full_disk)
    result = here.gate("fix", "plan.json", "--write")
    assert result.exit == 2
    assert "b.tf cannot be written" in result.stderr
    assert {name: (here.root / name).read_text() for name in CODE} == CODE
