"""An approval is bound to a digest and an acceptance to an id, so whatever differs must differ in those."""

import json

import pytest

from gate.findings.policy_change import policy_changes
from gate.findings.stale import as_stale, find_stale
from gate.model.review import Diff, changed_file
from gate.plan.read import read_plan
from gate.policy.builtin import default_policy
from tests.support.finding import NOW, ignoring, only, report
from tests.support.plans import UNKNOWN, plan, resource

THING = "acme_thing.a"
VAULT = "catalog: {acme_thing: {controls: {sealed: {judge: 'on'}, locked: {judge: 'on'}}}}"


def distinct(values):
    values = list(values)
    return len(set(values)) == len(values) > 1 and None not in values


def change(live=1, planned=2, address=THING, name="size", **options):
    return plan(resource(address, live={name: live}, planned={name: planned}, **options))


def drift(recorded=1, live=2, planned=1, address=THING, name="size", **options):
    return plan(resource(address, *({name: value} for value in (recorded, live, planned)), **options))


def test_each_planned_change_has_its_own_digest():
    plans = [
        change(),
        change(live=3),
        change(planned=3),
        change(name="depth"),
        change(address="acme_thing.b"),
        change(actions=["delete", "create"]),
        change(actions=["create", "delete"]),
        change(row={"previous_address": "acme_thing.b"}),
        change(importing={"id": "one"}),
        change(importing={"id": "two"}),
        *(plan(resource(THING, live={"size": 1}, planned=None, row={"deposed": key})) for key in "ab"),
        *(plan(action_invocations=[{"address": f"action.acme_run.{name}"}]) for name in "ab"),
    ]
    reports = [report(made, stack=stack) for made in plans for stack in ("one", "two")]
    assert distinct(one.changes[0].digest for one in reports)
    assert distinct(one.stacks[0].plan_digest for one in reports)


def test_each_finding_has_its_own_digest():
    plans = [
        drift(),
        drift(recorded=3, planned=3),
        drift(live=3),
        drift(planned=3),
        drift(planned=2, code={}),
        drift(name="depth"),
        drift(address="acme_thing.b"),
        plan(resource(THING, {"size": 1}, None, {"size": 1})),
        plan(resource(THING, live={"size": 1}, planned=None)),
        change(actions=["delete", "create"]),
        change(actions=["delete", "create"], row={"action_reason": "replace_because_tainted"}),
    ]
    reports = [report(made, stack=stack) for made in plans for stack in ("one", "two")]
    assert distinct(one.findings[0].digest for one in reports)
    assert distinct(one.stacks[0].plan_digest for one in reports)
    assert distinct(as_stale(one.findings[0]).digest for one in reports)


def test_an_id_follows_the_live_value_and_nothing_that_the_code_can_change():
    plans = [
        drift(),
        drift(live=3),
        drift(name="depth"),
        drift(address="acme_thing.b"),
        drift(["a", "b"], ["b"], ["b"]),
        drift(["a", "b"], ["a"], ["a"]),
        plan(resource(THING, {"size": 1}, None, {"size": 1})),
    ]
    assert distinct(only(made, stack=stack).id for made in plans for stack in ("one", "two"))
    assert only(drift()).id == only(drift(planned=3)).id == only(drift(recorded=3, planned=3)).id


def test_two_kinds_on_one_object_have_two_ids():
    made = change(True, False, name="sealed", actions=["delete", "create"])
    assert distinct(one.id for one in report(made, policy=VAULT).findings)


def test_a_stale_plan_has_an_id_for_each_object_and_cannot_be_accepted():
    found = [as_stale(only(drift(address=f"acme_thing.{name}"), stack=stack)) for name in "ab" for stack in "cd"]
    assert distinct(one.id for one in found)
    stale = found[0]
    assert (stale.kind, stale.acceptable, stale.effect) == ("stale_plan", False, None)
    assert [(one.recorded, one.live, one.planned, one.effect) for one in stale.attributes] == [(1, 2, None, None)]
    assert as_stale(stale) == stale


def test_each_ignored_control_and_what_it_hides_is_accepted_by_itself(here):
    def risky(names, recorded=True):
        sides = ({"sealed": value, "locked": True} for value in (recorded, True))
        found = report(plan(resource(THING, *sides)), policy=VAULT, code=ignoring(names)).findings
        return next(one for one in found if one.kind == "risky_suppression")

    found = [risky("[sealed]"), risky("[locked]"), risky("[sealed, locked]"), risky("[sealed]", recorded=False)]
    assert distinct(one.id for one in found)
    assert distinct(one.digest for one in found)
    assert found[3].digest != risky("[sealed, locked]", recorded=False).digest


def edited(path, content, complete=True, head="a"):
    diff = Diff((changed_file(path, None, content, None),), complete)
    [finding] = policy_changes(diff, "gate.yml", head, {})
    return finding


def test_each_edit_of_the_gate_has_its_own_digest():
    found = [edited(path, content) for path in (".gate/policy.yml", "gate.yml") for content in ("a", "b", None)]
    found += [edited("main.tf", "a", complete=False, head=head) for head in "ab"]
    assert distinct(one.digest for one in found)
    assert len({one.id for one in found}) == 3
    assert {(one.severity, one.traits, one.stack, one.type) for one in found} == {("high", (), "", "")}
    assert all(one.owned_file == one.address for one in found)
    assert [one.summary for one in found[:3]] == ["edited", "edited", "deleted"]
    assert [one.location and one.location.line for one in found] == [1, 1, None, 1, 1, None, None, None]


@pytest.mark.parametrize(
    ("made", "opaque"),
    [
        (change(), False),
        (change(planned=UNKNOWN, code={"size": {}}), True),
        (change(marks={"size": True}), True),
        (plan(action_invocations=[{"address": "action.acme_run.a"}]), True),
    ],
    ids=["plain", "unknown", "hidden", "invocation"],
)
def test_a_change_says_when_its_digest_does_not_tell_all(made, opaque):
    assert report(made).changes[0].opaque is opaque


def test_a_hidden_value_can_be_accepted_only_where_a_revision_stands_for_it():
    def hidden(type, version):
        sides = ({"value": "old-secret", "version": 1}, {"value": "new-secret", "version": version})
        return only(plan(resource(f"{type}.a", *sides, code={}, marks={"value": True})))

    one, other = hidden("aws_ssm_parameter", 2), hidden("aws_ssm_parameter", 3)
    assert (one.acceptable, one.opaque, one.id == other.id, one.digest == other.digest) == (True, True, False, False)
    assert not hidden("acme_thing", 1).acceptable


def test_a_value_that_changed_since_the_plan_makes_it_stale():
    staleness = read_plan(json.dumps(drift(planned=2)).encode())
    [one] = find_stale("app", staleness, default_policy(), NOW.date())
    assert (one.finding.kind, one.finding.stack, one.finding.summary) == (
        "stale_plan",
        "app",
        "size changed from 1 to 2",
    )


@pytest.mark.parametrize("name", "ab")
def test_one_unknown_value_among_known_ones_is_enough(name):
    made = plan(resource(THING, planned={"a": 1, "b": 1} | {name: UNKNOWN}, code={"a": {}, "b": {}}))
    assert report(made).changes[0].opaque


def test_a_revision_does_not_move_the_id_of_a_value_that_is_shown():
    def shown(version):
        return only(plan(resource("aws_ssm_parameter.a", *({"tier": tier, "version": version} for tier in "ab"))))

    assert shown(1).id == shown(2).id


@pytest.mark.parametrize("value", [["a", UNKNOWN], ["a", {"b": UNKNOWN, "c": 1}]], ids=["in a list", "in a map"])
def test_a_digest_does_not_tell_all_of_a_value_that_is_partly_unknown(here, value):
    [change] = here.check(plan(resource("acme_thing.a", planned={"items": value}))).report["changes"]
    assert change["opaque"]
