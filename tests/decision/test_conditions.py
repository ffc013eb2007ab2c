"""Each field of `when` takes in what it names, and leaves out the rest."""

import json

import pytest
from msgspec.structs import replace

from gate.decision.rules import mismatch
from gate.model.policy import When
from gate.model.report import Attribution
from tests.support.deciding import attribute, report_of
from tests.support.plans import plan, resource
from tests.support.trail import retention, shortened

REVERTED = plan(resource("acme_vm.a", {"size": 1}, {"size": 2}, {"size": 1}))


def matched(here, made, when, *arguments, policy=""):
    policy += f"rules: [{{name: a, when: {{{when}}}, block: No.}}]"
    explanation = here.check(made, "--explain", *arguments, policy=policy).report["explanation"]
    return next([label.split()[0] for label in one["matched"]] for one in explanation if one["rule"] == "a")


@pytest.mark.parametrize(
    ("field", "fits", "other", "items"),
    [
        ("action", "update", "create", ["drift", "update"]),
        ("address", "acme_vm.*", "acme_vm.b", ["drift", "update"]),
        ("stack", "envs/*", "prod", ["drift", "update"]),
        ("stack", "./envs/prod", "./envs/test", ["drift", "update"]),
        ("stack", "/envs/prod", "/prod", ["drift", "update"]),
        ("effect", "reverts", "keeps", ["drift"]),
    ],
)
def test_a_field(here, field, fits, other, items):
    assert matched(here, REVERTED, f"{field}: '{fits}'", "--stack=envs/prod") == items
    assert matched(here, REVERTED, f"{field}: '{other}'", "--stack=envs/prod") == []


def test_only_drift_has_a_maker(here):
    made = plan(
        resource("acme_vm.a", live={"size": 1}, planned=None), resource("acme_vm.b", {"size": 1}, None, {"size": 1})
    )
    assert matched(here, made, "attribution: unattributable") == ["orphaned"]


@pytest.mark.parametrize(
    ("by", "makers"),
    [
        ("operator", {"person"}),
        ({"type": "AWSAccount", "accountId": "210987654321"}, {"unattributable"}),
        (None, {"person", "unattributable", "unreachable"}),
    ],
    ids=["a person", "another account", "a log that cannot be read"],
)
def test_who_made_it(here, by, makers):
    here.write("../trail/a.json", {"Records": [retention(8, by)]} if by else "cut off")
    found = {
        maker
        for maker in ("person", "unattributable", "unreachable")
        if matched(here, shortened(), f"attribution: {maker}", "--audit-log=../trail")
    }
    assert found == makers


@pytest.mark.parametrize(
    ("expression", "items"),
    [
        ("item.kind == 'drift'", ["drift"]),
        ("item.kind == 'change' && item.severity == '' && item.effect == '' && item.traits == []", ["update"]),
        ("item.severity == 'medium'", ["drift"]),
        ("item.effect == 'reverts'", ["drift"]),
        ("'target' in item.traits", ["drift"]),
        ("item.action == 'update' && item.environments == ['a', 'b', 'c', 'd']", ["drift", "update"]),
    ],
)
def test_what_an_expression_sees(here, expression, items):
    everywhere = "environments: {d: '**', c: '**', b: '**', a: '**'}\n"
    assert matched(here, REVERTED, f"expression: {json.dumps(expression)}", policy=everywhere) == items


def test_a_rules_owner_comes_before_its_group_and_the_policys_owner(here):
    policy = "owner: platform\nrules: [{name: drift-on-target, require: {from: admins}, owner: network}]"
    assert here.check(REVERTED, policy=policy).only["owner"] == "network"
    assert here.check(policy=policy.replace(", owner: network", "")).only["owner"] == "admins"
    assert here.check(policy="owner: platform").only["owner"] == "platform"
    assert here.check(policy="default_approvers: admins").only["owner"] == "admins"


def test_a_plan_without_a_time_is_not_fresh(here):
    assert "has no timestamp" in here.check(plan(), policy="max_plan_age: 1h").stderr
    assert [here.check(plan(timestamp=f"2026-01-05T{time}Z")).exit for time in ("11:00:00", "10:59:59")] == [0, 2]


@pytest.mark.parametrize(
    "file", ["a.tf.json", "a.tofu", "a.tofu.json", "a.tfvars", "a.tfvars.json", "terragrunt.hcl", ".terraform.lock.hcl"]
)
def test_any_kind_of_code_makes_the_root_stack_report(run, hub, file):
    hub.base_files[".gate/policy.yml"] = "version: 1\nstacks: {'.': []}"
    hub.push({file: "changed"})
    assert "did not report: ." in run(None, "reports/*.json", command="decide").stderr


@pytest.mark.parametrize("kind", ["drift", "absorbed"])
@pytest.mark.parametrize(("maker", "matches"), [("human", True), ("unattributable", True), ("automation", False)])
def test_a_rule_on_who_made_it_looks_at_every_attribute(kind, maker, matches):
    parts = (
        attribute(attribution=Attribution("attributed", actor="human")),
        attribute(attribution=Attribution("unattributable")),
    )
    finding = replace(report_of("a", ["keeps"]).findings[0], kind=kind, attributes=parts)
    assert (mismatch(When(attribution=(maker,)), finding, set()) is None) == matches


def test_an_expression_sees_the_stack():
    [change] = report_of("a", ["plain"]).changes
    assert mismatch(When(expression=lambda item: item["stack"] == "a"), change, set()) is None
