"""Changes that are only just enough to need a person."""

import pytest

from tests.support.iam_statements import READ, ROOT, compare, when
from tests.support.plans import UNKNOWN, plan, resource

CONTROLS = "catalog: {acme_vault: {controls: {sealed: {judge: 'on'}, public: {judge: 'off'}}}}\n"
ISSUER = {"Federated": "arn:aws:iam::123456789012:oidc-provider/token.actions.githubusercontent.com"}
SUBJECT = {"StringEquals": {"issuer:aud": "sts.amazonaws.com", "issuer:sub": "repo:acme/estate"}}


def test_an_import_with_no_changes_is_still_a_planned_change(here):
    made = plan(resource("acme_thing.a", live={"id": "a"}, importing={"id": "a"}))
    result = here.check(made, policy="rules: [{name: a, when: {action: import}, require: {from: writers}}]")
    assert (result.exit, [one["opaque"] for one in result.report["changes"]]) == (3, [False])


def test_a_suppression_hides_no_control_however_slight_its_drift(here):
    made = plan(resource("acme_vault.a", {"sealed": True}, {"sealed": False}, code={}))
    result = here.check(made, policy=CONTROLS + "suppress: [{attribute: sealed, owner: a, reason: b}]")
    assert ("drift", "acme_vault.a") in result.kinds


def test_each_suppression_of_a_control_is_its_own_finding(run, hub):
    entries = ", ".join(f"{{attribute: {name}, owner: a, reason: b}}" for name in ("ingress", "egress"))
    hub.push({".gate/policy.yml": f"version: 1\nsuppress: [{entries}]"})
    one, other = (one for one in run(plan()).findings if one["kind"] == "risky_suppression")
    assert (one["severity"], one["id"] == other["id"], one["digest"] == other["digest"]) == ("high", False, False)


def test_a_control_that_was_unset_and_is_now_weaker_is_no_noise(here):
    made = plan(resource("acme_vault.a", {"public": None}, {"public": True}, code={}))
    assert here.check(made, policy=CONTROLS).exit == 3


@pytest.mark.parametrize(("sealed", "exit"), [(True, 3), (False, 0)])
def test_a_value_not_known_yet_can_weaken_only_a_control_that_is_on(here, sealed, exit):
    made = plan(resource("acme_vault.a", live={"sealed": sealed}, planned={"sealed": UNKNOWN}, code={"sealed": {}}))
    assert here.check(made, policy=CONTROLS).exit == exit


@pytest.mark.parametrize("value", [["a", UNKNOWN], ["a", {"b": UNKNOWN, "c": 1}]], ids=["in a list", "in a map"])
def test_a_digest_does_not_tell_all_of_a_value_that_is_partly_unknown(here, value):
    [change] = here.check(plan(resource("acme_thing.a", planned={"items": value}))).report["changes"]
    assert change["opaque"]


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        ([], {"Action": "*", "NotResource": "arn:aws:s3:::data"}, "critical"),
        ([], READ | {"NotPrincipal": {"AWS": ROOT}}, "critical"),
        ([], when("NumericGreaterThan", "s3:TlsVersion", "1.1") | {"Principal": "*"}, "critical"),
        ([], READ | {"Principal": ISSUER, "Condition": SUBJECT}, "high"),
        ([], when("StringEquals", "issuer:aud", "ours") | {"Principal": "*"}, "critical"),
        ([when("StringEquals", "aws:username", "a*")], when("StringEquals", "aws:username", "ab"), "high"),
    ],
)
def test_new_access(old, new, severity):
    assert [weight for phrase, weight in compare(old, [new]).items() if phrase.endswith("added")] == [severity]
