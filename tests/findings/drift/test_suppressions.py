"""What a policy's suppression hides, and what is said of it."""

from datetime import date

import pytest

from gate.catalog.catalog import Catalog
from gate.findings.drift.suppressions import risky_suppressions
from gate.policy.load import load_policy
from tests.support.acceptances import kept
from tests.support.finding import CONTROLS, report
from tests.support.plans import plan, resource


def suppress(fields):
    return f"suppress: [{{reason: why, {fields}}}]"


@pytest.mark.parametrize(("until", "hid"), [(date(2026, 1, 5), ("acme_thing.a",)), (date(2026, 1, 4), ())])
def test_it_hides_its_own_attribute_until_its_last_day(until, hid):
    made = plan(resource("acme_thing.a", {"a": 1, "b": 1}, {"a": 2, "b": 2}, code={}))
    result = report(made, policy=suppress(f"attribute: a, owner: ops, until: {until}"))
    assert [one.path for one in result.findings[0].attributes] == (["b"] if hid else ["a", "b"])
    [use] = result.suppressions
    assert (use.owner, use.reason, use.until, use.expired, use.hid) == ("ops", "why", until, not hid, hid)


def test_it_does_not_hide_drift_that_forces_a_replacement():
    replaced = {"actions": ["delete", "create"], "replace_paths": [["a"]]}
    made = plan(resource("acme_thing.a", {"a": 1}, {"a": 2}, {"a": 1}, **replaced))
    assert "drift" in [one.kind for one in report(made, policy=suppress("attribute: a, owner: ops")).findings]


def risky(fields, added=True, type="aws_security_group"):
    policy = load_policy("policy.yml", f"version: 1\n{suppress(fields)}".encode())
    return list(risky_suppressions(policy.suppressions, [type], Catalog({}), added=added))


@pytest.mark.parametrize(("added", "severity", "traits"), [(True, "high", ("added",)), (False, "low", ())])
def test_one_that_covers_a_control_is_a_finding(added, severity, traits):
    [one] = risky("attribute: ingress, type: aws_*, owner: ops", added)
    assert (one.severity, one.traits, one.type, one.stack, one.owned_file) == (
        severity,
        traits,
        "aws_*",
        "",
        "policy.yml",
    )
    assert one.summary == "the suppression covers aws_security_group.ingress"
    assert risky("attribute: ingress, type: acme_*, owner: ops") == risky("attribute: tags, owner: ops") == []


def test_only_three_controls_are_named():
    [one] = risky("attribute: '*', owner: ops", type="aws_security_group_rule")
    assert (one.summary.count("aws_"), one.summary.endswith(" and more")) == (3, True)


def test_another_owner_or_end_needs_another_approval():
    entries = ("owner: a", "owner: b", "owner: a, until: 2027-01-01")
    assert len({risky(f"attribute: ingress, {fields}")[0].digest for fields in entries}) == 3


@pytest.mark.parametrize("name", ["tags", "tags_all"])
def test_a_tag_can_be_named_by_either_copy(name):
    made = plan(resource("acme_thing.a", *({"tags": {"a": value}, "tags_all": {"a": value}} for value in "12")))
    assert report(made, policy=suppress(f"attribute: {name}.a, owner: ops")).findings == ()


def test_a_suppression_hides_no_control_however_slight_its_drift(here):
    made = plan(resource("acme_vault.a", {"sealed": True}, {"sealed": False}, code={}))
    result = here.check(made, policy=CONTROLS + "suppress: [{attribute: sealed, owner: a, reason: b}]")
    assert ("drift", "acme_vault.a") in result.kinds


def test_each_suppression_of_a_control_is_its_own_finding(run, hub):
    entries = ", ".join(f"{{attribute: {name}, owner: a, reason: b}}" for name in ("ingress", "egress"))
    hub.push({".gate/policy.yml": f"version: 1\nsuppress: [{entries}]"})
    one, other = (one for one in run(plan()).findings if one["kind"] == "risky_suppression")
    assert (one["severity"], one["id"] == other["id"], one["digest"] == other["digest"]) == ("high", False, False)


def test_a_risky_suppression_points_at_its_own_line(here):
    entries = "".join(
        f"- {{type: aws_security_group, attribute: {one}, owner: a, reason: b}}\n" for one in ("tags", "ingress")
    )
    findings = here.check(kept(22), policy=f"suppress:\n{entries}").findings
    assert 4 in [one["location"]["line"] for one in findings if one["location"]]
