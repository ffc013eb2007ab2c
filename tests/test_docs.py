"""The docs say what the product does."""

import json
import re
import textwrap

import pytest

from gate.catalog.schemas import INDEX
from gate.cli.apply import authorize_command, verify_command
from gate.cli.check import check_command
from gate.cli.status import status_command
from gate.evidence.aws.cloudtrail import files, lookup
from gate.evidence.aws.readers import READERS
from gate.model.terms import KINDS
from gate.policy.builtin import default_policy
from gate.policy.load import load_policy
from gate.policy.schema import PolicyFile, WhenEntry
from tests.estate.changes import CHANGES
from tests.support.action import ACTION
from tests.support.manual import PAGES, page
from tests.support.plans import ROOT


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", file.read_text()):
        target = file.parent / path if path else file
        assert target.exists(), path
        if anchor:
            assert anchor in [
                re.sub(r"[^\w-]", "", title.lower().replace(" ", "-"))
                for title in re.findall(r"#+ (.*)", target.read_text())
            ]


def test_the_tree_is_the_real_one():
    [tree] = re.findall(r"```text\n(.*?)```", page("architecture.md"), re.S)
    listed, above = set(), []
    for indent, name in re.findall(r"(?m)^( *)(\w+)/ *", tree):
        above[len(indent) // 2 :] = [name]
        listed.add("/".join(above))
    packages = {file.parent.relative_to(ROOT).as_posix() for file in (ROOT / "gate").rglob("__init__.py")}
    assert listed <= packages
    assert {package for package in packages - listed if package.count("/") < 3} == {
        "gate/forge/github",
        "gate/forge/gitlab",
        "gate/ledger/stores",
    }


def test_no_test_file_imports_another():
    files = (ROOT / "tests").rglob("*.py")
    assert [file.name for file in files if re.search(r"(?m)^from tests[\w.]*\.test_", file.read_text())] == []


def test_policies_in_the_docs_load():
    policies = [text for file in PAGES for text in re.findall(r"```yaml\n(version: 1.*?)```", file.read_text(), re.S)]
    assert len([load_policy("docs", text.encode()) for text in policies]) >= 2


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "policy.md",
            [*PolicyFile.model_fields, *WhenEntry.model_fields, *(one.name for one in default_policy().rules)],
        ),
        ("findings.md", KINDS),
        ("github.md", [*ACTION["inputs"], *ACTION["outputs"]]),
        ("cli.md", [option.opts[0] for option in check_command.params[1:]]),
        ("applying.md", [option.opts[0] for option in verify_command.params[1:]]),
        ("emergencies.md", [option.opts[0] for option in authorize_command.params[:-2]]),
        ("status.md", [option.opts[0] for option in status_command.params[4:]]),
    ],
)
def test_everything_is_documented(name, words):
    assert [word for word in words if f"`{word}" not in page(name)] == []


def test_the_least_iam_policy_is_what_the_code_calls():
    [text] = re.findall(r"```json\n(.*?)```", page("evidence.md"), re.S)
    allowed = {action for statement in json.loads(text)["Statement"] for action in statement["Action"]}
    called = {permission for reader in READERS.values() for permission in reader.permissions}
    assert allowed == {*called, lookup.PERMISSION, *files.PERMISSIONS, "sts:AssumeRole"}


def test_the_figures_are_current():
    real = sum(not change.harmless for change in CHANGES.values())
    assert f"| {real} of {real} |" in page("accuracy.md")
    for file in INDEX.iterdir():
        version = file.read_text().partition("\n")[0]
        assert f"{file.stem} {version}" in " ".join(page("catalog.md").split())


def test_the_policy_case_holds_for_the_policy_on_its_page(here):
    policy, cases = re.findall(r"```yaml\n(.*?)```", page("policy.md"), re.S)
    here.write(".gate/policy.yml", policy)
    here.write(".gate/tests.yml", cases)
    here.write(".gate/plans/port-opened.json", (ROOT / "examples/port-opened/plan.json").read_text())
    assert here.gate("policy", "test").stdout.endswith("1 passed, 0 failed\n")


def test_the_echoes_in_the_catalog_page_load():
    _, echoes = re.findall(r"```yaml\n(.*?)```", page("catalog.md"), re.S)
    policy = load_policy("docs", f"version: 1\ncatalog:\n{textwrap.indent(echoes, '  ')}".encode())
    assert set(policy.catalog) == {"aws_iam_role", "aws_s3_bucket"}
