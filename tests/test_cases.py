"""Plans recorded with real Terraform and OpenTofu, or written in the shape of a reported fault."""

import json

import pytest

from tests.estate.changes import CHANGES
from tests.estate.recordings import plans
from tests.support.plans import CASES, ROOT

EXITS = {"pass": 0, "block": 1, "needs_approval": 3}
WEIGHTS = {"serious": ("critical", "high"), "minor": ("medium", "low"), "any": ("critical", "high", "medium", "low")}
# The findings that a case's expected.json leaves open.
UNLABELLED = {
    # The import also shortens a retention, which a policy may want other people to see.
    "import-rewrites": ["aws_cloudwatch_log_group.audit"],
    "import-exposed": ["module.web.aws_security_group.db", "aws_security_group.bastion"],
    "gcp-sql-disk-grew-replaces": ["google_sql_database_instance.db"],
    "import-github-visibility": ["github_repository.shop"],
    "deny-moved-1": ["aws_network_acl_rule.no_ssh"],
    "deny-moved-5": ["google_compute_firewall.deny"],
    "new-grant-1": ["aws_iam_role.deploy", "aws_iam_role_policy.deploy"],
    "new-grant-3": ["aws_iam_role.x"],
    "new-grant-5": ["aws_s3_bucket_policy.x"],
    "new-grant-7": ["aws_iam_policy.x"],
    "targeted": ["the plan"],
}


@pytest.mark.parametrize("name", sorted(case.name for case in CASES.iterdir()))
def test_recorded_case(here, name):
    expected = json.loads((CASES / name / "expected.json").read_text())
    result = here.check(name, *(["--audit-log", "cloudtrail.json"] if name.startswith("audit-") else []))
    if "exit" in expected:
        assert result.exit == expected["exit"]
        assert expected["says"] in result.stderr.lower()
        return
    assert result.report["decision"] in expected["decision"]
    assert result.exit == EXITS[result.report["decision"]]
    found = {(one["kind"], one["address"]): one for one in result.findings}
    for wanted in expected["findings"]:
        finding = found.pop((wanted["kind"], wanted["address"]))
        assert finding["severity"] in WEIGHTS[wanted.get("weight", "any")]
        assert finding["effect"] in wanted.get("effect", [finding["effect"]])
        assert wanted.get("attribution", {}).items() <= finding["attribution"].items()
    assert [address for (kind, address), one in found.items() if one["severity"] != "low"] == UNLABELLED.get(name, [])
    if "first" in expected:
        assert result.findings[0]["address"] == expected["first"]
    assert "CANARY" not in result.everything


@pytest.mark.parametrize(("tool", "name"), sorted(plans()))
def test_estate(here, tool, name):
    result = here.check(plans()[tool, name], "--source", str(ROOT / "tests/estate/code"))
    assert "CANARY" not in result.everything
    change = CHANGES.get(name)
    if change is None or change.kind is None:
        assert result.findings == []
        assert result.exit == 0
    else:
        assert (result.only["kind"], result.only["address"]) == (change.kind, change.address)
        assert result.only["severity"] in WEIGHTS[change.weight]
        assert result.only["effect"] == change.effect
