"""The weight, traits and words of each kind of finding."""

import pytest

from gate.findings.find import Extras
from tests.support.finding import block, ignoring, only, report
from tests.support.plans import UNKNOWN, document, plan, resource, rule

THING = "acme_thing.a"
REPLACE = {"actions": ["delete", "create"]}
FORCED = REPLACE | {"replace_paths": [["zone"]]}
ZONES = {"live": {"zone": "a", "size": 1}, "planned": {"zone": "b", "size": 2}}
CATALOG = """catalog:
  acme_thing: {controls: {sealed: {judge: 'on'}, lock.mode: {judge: pinned}}}
  acme_setting: {holds_nothing: true}
  acme_alarm: {holds_nothing: true, watches: true}
  acme_guard: {holds_nothing: true, guard: critical, attaches_to: {thing: acme_thing}}
  acme_grant:
    holds_nothing: true
    attaches_to: {thing: acme_thing}
    controls: {users: {judge: grants}, sealed: {judge: 'on'}, days: {judge: higher}, tries: {judge: lower},
               copies: {judge: higher, default: 3}}
"""


def found(*resources, top=(), **options):
    findings = report(plan(*resources, **dict(top)), policy=CATALOG, **options).findings
    return {one.kind: one for one in findings}


@pytest.mark.parametrize(
    ("options", "summary"),
    [
        (REPLACE, "replaced"),
        (FORCED, 'replaced because zone changed from "a" to "b"'),
        (REPLACE | {"replace_paths": [["x"], ["y", 0]]}, "replaced because of x, y"),
        (REPLACE | {"row": {"action_reason": "replace_because_tainted"}}, "replaced because it is tainted"),
        ({"actions": ["create", "forget"]}, "replaced, and the old object is left unmanaged"),
    ],
)
def test_why_it_is_replaced(options, summary):
    destroy = found(resource(THING, **ZONES, **options))["destroy"]
    assert (destroy.summary, destroy.severity, destroy.traits) == (summary, "high", ("holds_data", "target"))


def test_deposed_objects_are_named_in_order():
    deposed = [resource(THING, live={"a": 1}, planned=None, row={"deposed": key}) for key in "yx"]
    said = "deposed object x deleted; deposed object y deleted"
    assert found(*deposed, resource(THING, live={"a": 1}, planned=None))["destroy"].summary == f"deleted; {said}"
    alone = found(*deposed)["destroy"]
    assert (alone.summary, alone.severity) == (said, "high")


@pytest.mark.parametrize(
    ("base", "options", "probable"),
    [
        (block(name="b"), FORCED, True),
        (block(), FORCED, False),
        (block(name="b"), FORCED | {"row": {"previous_address": "acme_thing.c"}}, False),
        (block(name="b"), {"planned": None}, False),
    ],
    ids=["new block", "old block", "moved", "deleted"],
)
def test_a_new_block_that_replaces_was_probably_imported(here, base, options, probable):
    destroy = found(resource(THING, **ZONES | options), code=block(), base=base)["destroy"]
    assert ("probable_import" in destroy.traits, destroy.severity == "critical") == (probable, probable)
    assert destroy.summary.startswith("probably imported on the command line, and replaced because") == probable


@pytest.mark.parametrize(
    ("options", "kind", "severity", "summary"),
    [
        (FORCED, "import_replace", "critical", 'zone is "a" live and "b" in the code'),
        (FORCED | {"marks": {"zone": True}}, "import_replace", "critical", "zone differs between live and the code"),
        (REPLACE, "import_replace", "critical", "the import is replaced"),
        ({"planned": None}, "import_replace", "critical", "the import is deleted"),
        ({}, "import_change", "high", "size changed from 1 to 2 (and 1 more)"),
        ({"live": {"tags": {"a": "1"}}, "planned": {"tags": {}}}, "import_change", "low", 'tags.a removed (was "1")'),
    ],
)
def test_an_import_that_does_not_fit(options, kind, severity, summary):
    finding = only(plan(resource(THING, **ZONES | options, importing={"id": "a"})))
    assert (finding.kind, finding.severity, finding.summary.removesuffix(" (value hidden)")) == (
        kind,
        severity,
        summary,
    )
    assert ("cosmetic" in finding.traits, finding.acceptable, finding.cloud_ids) == (severity == "low", False, ())


def test_an_import_that_replaces_is_not_also_a_weakening():
    sides = {"live": {"sealed": True}, "planned": {"sealed": False}, "importing": {"id": "a"}}
    assert list(found(resource(THING, **sides, **REPLACE))) == ["import_replace"]
    assert sorted(found(resource(THING, **sides))) == ["import_change", "weakens"]


DENIAL = {"policy": document({"Effect": "Deny", "Action": "*", "Resource": "*"})}


@pytest.mark.parametrize(
    ("type", "values", "severity"),
    [
        ("acme_thing", {"id": "a"}, "high"),
        ("acme_setting", {"id": "a"}, "medium"),
        ("acme_setting", {"id": "a"} | DENIAL, "high"),
        ("acme_alarm", {"id": "a"}, "high"),
        ("acme_guard", {"id": "a"}, "critical"),
    ],
)
def test_the_weight_of_an_object_deleted_by_hand(type, values, severity):
    orphan = found(resource(f"{type}.a", values, None, values))["orphaned"]
    assert (orphan.severity, orphan.effect, orphan.cloud_ids) == (severity, "recreates", ("a",))


@pytest.mark.parametrize(
    ("complete", "declared", "effect"), [(True, True, "codifies"), (False, True, "keeps"), (False, False, "codifies")]
)
def test_a_missing_object_that_a_partial_plan_leaves_out_stays_missing(complete, declared, effect):
    other = resource("acme_thing.b", live={"id": "b"})
    top = {"resource_changes": [other["change"]], "complete": complete} | ({} if declared else {"configuration": {}})
    assert found(resource(THING, {"id": "a"}, None, {"id": "a"}), other, top=top)["orphaned"].effect == effect


def test_an_object_made_anew_is_compared_with_what_was_recorded():
    assert "weakens" in found(resource(THING, {"sealed": True}, None, {"sealed": False}))
    assert "weakens" not in found(resource(THING, {"sealed": False}, None, {"sealed": False}))


@pytest.mark.parametrize(("thing", "lost"), [("a", False), (UNKNOWN, False), ("b", True)])
def test_a_guard_is_lost_only_when_it_moves_for_certain(thing, lost):
    weaker = found(resource("acme_guard.a", live={"thing": "a"}, planned={"thing": thing}, **REPLACE)).get("weakens")
    assert (weaker and (weaker.severity, weaker.summary)) == (
        ("critical", "this protection is removed") if lost else None
    )


@pytest.mark.parametrize("field", ["name", "id", "arn", "bucket", "identifier", "function_name"])
@pytest.mark.parametrize("parent", ["new", "updated", "made anew"])
def test_a_grant_is_harmless_only_on_something_new(field, parent):
    old, new = {field: "a"}, {field: "a", "size": 1}
    sides = {"new": {}, "updated": {"live": old}, "made anew": {"recorded": old}}[parent]
    grant = resource("acme_grant.a", planned={"thing": "a", "users": ["b"]})
    assert ("weakens" in found(resource(THING, **sides, planned=new), grant)) == (parent != "new")


@pytest.mark.parametrize(("values", "weaker"), [({"tries": 9}, False), ({"days": 1}, False), ({"copies": 2}, True)])
def test_a_first_number_is_weak_only_against_a_known_default(values, weaker):
    assert ("weakens" in found(resource("acme_grant.a", planned={"thing": "old"} | values))) == weaker


def test_a_setting_that_moves_may_still_turn_something_off():
    sides = {"live": {"thing": "a", "sealed": True}, "planned": {"thing": "b", "sealed": False}}
    assert found(resource("acme_grant.a", **sides, **REPLACE))["weakens"].summary == "sealed turned off"


def test_a_weakening_is_not_lost_beside_drift():
    sides = ({"sealed": sealed, "size": size} for sealed, size in ((True, 1), (True, 2), (False, 3)))
    assert found(resource(THING, *sides))["weakens"].summary == "sealed turned off"


def test_only_the_entry_that_the_code_adds_is_its_weakening():
    sides = ({"thing": "a", "users": users} for users in ([], ["by hand"], ["by hand", "by code"]))
    assert found(resource("acme_grant.a", *sides))["weakens"].summary == "users: by code added"


@pytest.mark.parametrize(("type", "kinds"), [("acme_thing", ["destroy", "drift"]), ("acme_setting", ["drift"])])
def test_replacing_to_undo_drift_destroys_only_what_holds_something(type, kinds):
    findings = found(resource(f"{type}.a", {"zone": "a"}, {"zone": "b"}, {"zone": "a"}, **FORCED))
    assert {kind: one.severity for kind, one in findings.items()} == dict.fromkeys(kinds, "critical")


@pytest.mark.parametrize(
    ("now", "before", "traits"),
    [
        ("[sealed]", ignoring("[sealed]"), ()),
        ("[sealed]", ignoring("all"), ()),
        ("[sealed]", ignoring("[size]"), ("added",)),
        ("[sealed]", block(name="b"), ("added",)),
        ("all", ignoring("[sealed]"), ("added",)),
        ("[lock]", ignoring("[lock[0].mode]"), ("added",)),
        ("[lock[0].mode]", ignoring("[lock]"), ()),
        ("[sealed, lock]", ignoring("[sealed]"), ("added",)),
    ],
)
def test_ignoring_a_control_is_serious_when_the_pull_request_adds_it(here, now, before, traits):
    risky = found(resource(THING, live={"sealed": True}), code=ignoring(now), base=before)["risky_suppression"]
    assert (risky.traits, risky.severity) == (traits, "high" if traits else "low")


def test_what_ignore_changes_hides_is_named(here):
    drifted = resource(THING, {"sealed": True, "size": 1}, {"sealed": False, "size": 2})
    risky = found(drifted, code=ignoring("[sealed, size, lock[0].mode]"))["risky_suppression"]
    assert risky.summary == "ignore_changes covers sealed, lock.mode, which hides: sealed turned off"
    assert (risky.traits, risky.severity, risky.effect) == (("hides_drift",), "high", None)


@pytest.mark.parametrize(
    ("type", "name", "values", "risky"),
    [
        ("acme_thing", "size", {"live": {"size": 1}}, False),
        ("acme_thing", "sealed", {"live": {"sealed": True}, "planned": None}, False),
        ("acme_other", "encrypted", {"live": {"encrypted": True}}, True),
        ("acme_other", "encrypted", {"planned": {"encrypted": True}}, True),
        ("aws_security_group_rule", "cidr_blocks", {"live": rule(22, "10.0.0.0/8")}, True),
    ],
)
def test_only_a_control_that_stays_is_risky_to_ignore(here, type, name, values, risky):
    assert (
        "risky_suppression" in found(resource(f"{type}.a", **values), code=ignoring(f"[{name}]", type=type))
    ) == risky


def test_an_object_is_known_by_its_own_ids_and_its_parents():
    old, new = ({"id": "a", "arn": "a", "self_link": 1, "thing": "b", "size": size} for size in (1, 2))
    assert found(resource("acme_grant.a", old, new))["drift"].cloud_ids == ("a", "b")


@pytest.mark.parametrize("options", [{}, REPLACE])
def test_a_change_carries_its_values_only_when_they_are_asked_for(options):
    made = plan(resource(THING, **ZONES, **options))
    reports = [report(made, extras=Extras(update_values=shown)) for shown in (False, True)]
    assert [len(found.changes[0].attributes) for found in reports] == [0, 2]


def test_the_base_branch_says_whose_file_it_is(here):
    policy = "rules: [{name: a, when: {}, require: {from: codeowners}}]"
    result = report(plan(resource(THING, **ZONES, **REPLACE)), policy=policy, code="", base=block())
    assert [one.owned_file for one in (*result.findings, *result.changes)] == ["main.tf", "main.tf"]


def test_drift_on_an_import_is_matched_by_that_action():
    assert found(resource(THING, {"a": 1}, {"a": 2}, importing={"id": "a"}))["drift"].action == "import"


@pytest.mark.parametrize("action", ["update", "replace"])
def test_a_dynamic_block_that_is_not_known_yet_can_weaken(here, action):
    sides = {"live": {"ingress": []}, "planned": {"ingress": UNKNOWN}, "code": {"name": {}}}
    group = resource("aws_security_group.a", **sides, **(REPLACE if action == "replace" else {}))
    code = block('dynamic "ingress" {\nfor_each = var.x\n}', type="aws_security_group")
    assert found(group, code=code)["weakens"].summary.endswith("read var.x at main.tf:3")
    assert "weakens" not in found(group, code=block(type="aws_security_group"))


def test_without_the_configuration_an_unknown_control_is_the_updates_own():
    thing = resource(THING, live={"sealed": True}, planned={"sealed": UNKNOWN})
    assert "weakens" in found(thing, top={"configuration": {}})


def test_a_peer_that_the_code_computes_is_new_access():
    sides = {
        side: rule(22) | {"cidr_blocks": peers} for side, peers in (("live", ["10.0.0.0/8"]), ("planned", UNKNOWN))
    }
    assert "weakens" in found(resource("aws_security_group_rule.a", **sides, code={"cidr_blocks": {}}))
    assert "weakens" not in found(resource("aws_security_group_rule.a", **sides, code={"type": {}}))


def test_drift_that_the_provider_will_compute_again_is_no_weakening():
    sides = ({"thing": "a", "days": days} for days in (1, 2, UNKNOWN))
    assert list(found(resource("acme_grant.a", *sides, code={"thing": {}}))) == ["drift"]


def test_a_grant_that_is_moved_back_to_its_parent_is_new_there():
    sides = ({"thing": thing, "users": ["a"]} for thing in "aba")
    assert found(resource("acme_grant.a", *sides))["weakens"].summary == "users: a added"


def test_forgetting_an_object_does_not_codify_its_drift():
    thing = resource(THING, {"a": 1}, {"a": 2}, actions=["forget"], code={"a": {"constant_value": 2}})
    assert found(thing)["drift"].effect == "keeps"


def test_a_nested_control_that_the_code_computes_can_weaken():
    sides = {"live": {"lock": [{"mode": "a"}]}, "planned": {"lock": [{"mode": UNKNOWN}]}}
    assert "weakens" in found(resource(THING, **sides, code={"lock": [{"mode": {"references": ["var.x"]}}]}, **REPLACE))


def test_a_value_that_was_filled_in_is_drift_when_it_forces_a_replacement():
    assert (
        found(resource(THING, {"zone": None}, {"zone": "a"}, {"zone": None}, **FORCED))["drift"].severity == "critical"
    )


def test_drift_belongs_to_the_current_object_and_not_to_a_deposed_one():
    deposed = resource(THING, live={"a": 0}, planned=None, row={"deposed": "x"})
    assert found(deposed, resource(THING, {"a": 1}, {"a": 2}, {"a": 1}))["drift"].effect == "reverts"
