"""Suppressions and acceptances: decisions with owners."""

import re
import shlex

import pytest

from tests.support.acceptances import ACCEPTED, ENTRY, ID, SECURITY, accept, kept
from tests.support.forges import both_forges
from tests.support.plans import ROOT, plan, resource
from tests.support.reasons import TOO_EARLY, assert_decided


def test_the_comments_line_accepts_the_finding(here):
    [line] = re.findall(r"^gate accept .*", here.check(kept(22)).files["markdown"], re.MULTILINE)
    assert "needs a real owner" in here.gate(*shlex.split(line)[1:]).stderr
    assert here.gate(*shlex.split(line.replace("OWNER", "platform").replace("REASON", "Vendor"))[1:]).exit == 0
    result = here.check()
    assert (result.exit, result.only["status"], result.only["owner"]) == (0, "accepted", "platform")


def test_an_acceptance_covers_one_live_value_that_the_apply_leaves_alone(here):
    accept(here, here.check(kept(22)).only["id"])
    other = here.check(kept(22, 23))
    assert other.exit == 3
    assert "is for another live value" in other.files["text"]
    assert here.check(kept(22, planned={"ingress": []})).exit == 3


def test_an_acceptance_warns_and_then_reopens(here, at):
    accept(here, here.check(kept(22)).only["id"], "1 Feb 2026")
    assert here.check().report["notices"] == []
    at("2026-02-01")
    result = here.check()
    assert result.exit == 0
    assert "ends on 2026-02-01" in result.files["markdown"]
    at("2026-02-02")
    result = here.check()
    assert result.exit == 3
    assert "open again" in result.files["markdown"]
    accept(here, result.only["id"], "2026-03-01")
    assert here.check().exit == 0


def test_a_block_wins_over_an_acceptance(here):
    accept(here, here.check(kept(22)).only["id"])
    result = here.check(policy="rules: [{name: never, when: {kind: drift}, block: No.}]")
    assert_decided(result, 1, blocks={"never"}, statuses={"drift": "blocked"})


def test_a_hidden_value_is_accepted_only_by_its_revision(here):
    def changed(type, secret, version):
        sides = {"value": "old-secret", "version": 1}, {"value": secret, "version": version}
        return plan(resource(f"{type}.a", *sides, marks={"value": True}))

    policy = "rules: [{name: any, when: {kind: drift}, require: {from: writers}}]"
    accept(here, here.check(changed("aws_ssm_parameter", "CANARY-1", 2), policy=policy).only["id"])
    assert "CANARY" not in (here.root / ACCEPTED).read_text()
    assert here.check().exit == 0
    assert here.check(changed("aws_ssm_parameter", "CANARY-2", 3)).exit == 3
    accept(here, here.check(changed("acme_secret", "CANARY-1", 1)).only["id"])
    assert here.check().exit == 3


@both_forges
def test_one_added_in_a_pull_request_needs_the_findings_approvers(run, hub, here):
    hub.base_files[".gate/policy.yml"] = SECURITY
    accept(here, run(kept(22)).only["id"])
    hub.push({ACCEPTED: (here.root / ACCEPTED).read_text()})
    run()
    hub.review("reviewer")
    assert run().exit == 3
    # Nor can it slip in where the plan does not show the finding.
    run(plan())
    hub.review("reviewer")
    assert run().exit == 3
    run(kept(22))
    hub.review("admin")
    result = run()
    assert (result.exit, result.findings[0]["status"], result.findings[0]["decided_by"]) == (0, "accepted", ["admin"])


@both_forges
def test_one_on_the_base_branch_needs_nobody(run, hub, here):
    accept(here, run(kept(22)).only["id"])
    hub.base_files[ACCEPTED] = (here.root / ACCEPTED).read_text()
    assert run().exit == 0
    hub.push({ACCEPTED: hub.base_files[ACCEPTED].replace("2026-02-01", "2099-01-01")})
    assert run().findings[0]["status"] == "needs_approval"


@pytest.mark.parametrize(
    "text",
    [
        "version: 1\n# Ours\n",
        "accepted: []\nversion: 1\n# Ours",
        f"version: 1\r\n# Ours\r\naccepted:\r\n- {{{ENTRY}}}\r\n",
    ],
)
def test_accept_keeps_the_files_comments(here, text):
    here.write(ACCEPTED, text)
    assert accept(here, here.check(kept(22)).only["id"]).exit == 0
    assert "# Ours" in (here.root / ACCEPTED).read_text()
    assert here.check().only["acceptance"]["reason"] == 'Vendor: "fix" #1 is due'


def test_accept_leaves_a_file_that_it_cannot_extend(here):
    here.write(ACCEPTED, text := f"{{version: 1, accepted: [{{{ENTRY}}}]}}")
    assert "Add this to it" in accept(here, ID).stderr
    assert (here.root / ACCEPTED).read_text() == text


@pytest.mark.parametrize(
    ("id", "until", "said"), [("abc", "2027-01-01", "not the id"), (ID, "2020-01-01", "past"), (ID, "1/2/2027", "YYYY")]
)
def test_accept_refuses_bad_input(here, id, until, said):
    assert said in accept(here, id, until).stderr
    assert not (here.root / ACCEPTED).exists()


def test_a_stored_acceptance_of_format_1_still_applies(here):
    here.write(ACCEPTED, (ROOT / "tests/samples/accepted-v1.yml").read_text())
    assert here.check("port-opened-beside-rule").only["status"] == "accepted"


def suppress(attribute, more=""):
    return f"suppress: [{{type: 'aws_*', attribute: {attribute}, owner: platform, reason: The patch job.{more}}}]"


def test_a_suppression_is_listed_with_what_it_hid(here):
    result = here.check("hostile-tag", policy=suppress("tags.Team"))
    assert (result.findings, result.report["suppressions"][0]["hid"]) == ([], ["aws_security_group.web"])
    assert "hid drift on `aws_security_group.web`" in result.files["markdown"]


@pytest.mark.parametrize(
    ("policy", "said"),
    [(suppress("tags.Other"), "may be unused"), (suppress("tags", ", until: 2026-01-04"), "has expired")],
)
def test_an_unused_or_expired_suppression_is_pointed_out(here, policy, said):
    result = here.check("hostile-tag", policy=policy)
    assert result.only["kind"] == "drift"
    assert said in result.files["markdown"]


@pytest.mark.parametrize("attribute", ["ingress", "'*'"])
def test_a_suppression_never_hides_a_control(here, attribute):
    result = here.check(kept(22), policy=suppress(attribute))
    assert [(one["kind"], one["status"]) for one in result.findings] == [
        ("drift", "needs_approval"),
        ("risky_suppression", "needs_approval"),
        ("risky_suppression", "reported"),
    ]


@both_forges
def test_adding_a_suppression_of_a_control_needs_approval(run, hub):
    hub.push({".gate/policy.yml": "version: 1\n" + suppress("ingress")})
    assert {one["kind"]: one["traits"] for one in run(plan()).findings} == {
        "policy_change": [],
        "risky_suppression": ["added"],
    }


@both_forges
def test_approving_a_finding_is_not_approving_a_later_acceptance(run, hub, here):
    hub.base_files[".gate/policy.yml"] = SECURITY
    accept(here, run(kept(22)).only["id"], "2099-01-01")
    hub.review("admin")
    hub.push({ACCEPTED: (here.root / ACCEPTED).read_text()})
    run()
    hub.review("reviewer")
    assert_decided(run(), 3, unmet={"security-drift"}, why_not={"admin": TOO_EARLY})


def test_an_unseen_acceptance_needs_rules_that_name_an_action_too(run, hub, here):
    hub.base_files[".gate/policy.yml"] = SECURITY.replace("min_severity: high", "action: update")
    accept(here, ID)
    hub.push({ACCEPTED: (here.root / ACCEPTED).read_text()})
    assert "security-drift" in run(plan()).report["record"]["rules_applied"]


def test_accepting_one_ignored_attribute_does_not_accept_the_next(here):
    def ignoring(what):
        code = f'resource "aws_cloudwatch_log_group" "a" {{\n  lifecycle {{\n    ignore_changes = {what}\n  }}\n}}\n'
        return here.check(plan(resource("aws_cloudwatch_log_group.a", live={"retention_in_days": 1})), code=code).only

    accept(here, ignoring("[retention_in_days]")["id"])
    assert (ignoring("[retention_in_days]")["status"], ignoring("all")["status"]) == ("accepted", "reported")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_accept_writes_as_the_file_is_written(here, newline):
    here.write(ACCEPTED, before := f"version: 1\naccepted:\n- {{{ENTRY}}}\n".replace("\n", newline))
    here.gate("accept", ID, "--owner=réseau", "--reason=b", "--until=2026-02-01")
    added = f'- id: {ID}\n  owner: "réseau"\n  reason: "b"\n  until: 2026-02-01\n'.replace("\n", newline)
    assert (here.root / ACCEPTED).read_bytes().decode() == before + added
