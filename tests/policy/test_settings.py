"""What is written in a policy file reaches the policy."""

from datetime import timedelta

import pytest

from gate.model.errors import GateError
from gate.model.policy import Emergency, Group, LedgerSettings, SafeEntry, Selector, StackSettings
from gate.policy.accepted import load_acceptances
from gate.policy.builtin import ADMINS, GROUPS, repair_policy
from gate.policy.expression import CelExpression
from gate.policy.load import load_policy

LEADS = Group("leads", users=("lead",))
POLICY = b"""
version: 1
owner: platform
approvers: {leads: {users: lead}}
default_approvers: leads
environments: {production: '**'}
stacks: {./app/: [modules/**], ./bare: }
max_plan_age: 90m
evidence: {require: audit_log}
inventory: {regions: eu-west-1}
ledger: {store: records, retention_days: 7}
emergency: {from: leads, max_window: 2h}
volatile: [{attribute: a, type: b, address: c}]
safe: [{name: grow, allow: increase, attribute: a, type: b, address: c, up_to: 5, per_day: 2}]
"""
SELECTOR = Selector("a", "b", "c")


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("owner", "platform"),
        ("groups", GROUPS | {"leads": LEADS}),
        ("default_approvers", LEADS),
        ("stacks", {"app": StackSettings("app", paths=("modules/**",)), "bare": StackSettings("bare")}),
        ("max_plan_age", timedelta(minutes=90)),
        ("ledger", LedgerSettings("records", 7)),
        ("emergency", Emergency(LEADS, timedelta(hours=2))),
        ("volatile", (SELECTOR,)),
        ("safe", (SafeEntry(name="grow", allow="increase", selector=SELECTOR, up_to=5, per_day=2),)),
        ("uses_values", True),
    ],
)
def test_a_setting_is_kept(setting, value):
    assert getattr(load_policy("policy.yml", POLICY), setting) == value


def test_the_sources_and_regions_are_kept():
    policy = load_policy("policy.yml", POLICY)
    assert (policy.evidence.require, policy.inventory.regions) == (("audit_log",), ("eu-west-1",))


def test_only_admins_approve_a_repair():
    policy = repair_policy()
    assert {rule.require.group for rule in policy.rules if rule.require} == {policy.default_approvers} == {ADMINS}
    assert policy.groups == GROUPS


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (b"accepted: []", r"^accepted.yml:1: `version: 1` is missing"),
        (b"version: 1\n\tb: c", r"^accepted.yml:2: .* Indent with plain spaces"),
        (b"[]", r"^accepted.yml:1: the file should be keys with values"),
    ],
)
def test_a_mistake_names_its_file_and_line(text, said):
    with pytest.raises(GateError, match=said):
        load_acceptances("accepted.yml", text)


def test_an_expression_says_what_is_wrong_with_it():
    with pytest.raises(ValueError, match=r"not valid CEL \(.+\)\. Correct it"):
        CelExpression("item.type ==", "policy.yml:3")
    with pytest.raises(GateError, match=r"^policy.yml:3: the expression failed on a: (?!None)\w"):
        CelExpression("item.address + 1 == 2", "policy.yml:3")({"address": "a"})
