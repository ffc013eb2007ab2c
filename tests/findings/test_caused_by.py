"""When another object's drift is the cause of a planned change."""

import pytest

from gate.findings.caused_by import MOST_ALIKE
from tests.support.finding import report
from tests.support.plans import UNKNOWN, plan, resource

NET = "acme_net.a"
DIRECT, INDIRECT = {"references": [f"{NET}.zone"]}, {"references": ["local.zone"]}


def story(expression, live="x", planned="y", *, net=("x", "y", "y"), used=("zone",), module="", policy="", **options):
    source = resource(module + NET, *({"zone": zone} for zone in net))
    sides = {"live": {"zone": live}, "planned": {"zone": planned}}
    disk = resource(f"{module}acme_disk.a", **sides, code={"zone": expression}, **options)
    relevant = [{"resource": module + NET, "attribute": list(used)}]
    return report(plan(source, disk, relevant_attributes=relevant), policy=policy)


@pytest.mark.parametrize(
    ("arguments", "options", "caused"),
    [
        ((DIRECT, "in x", "in y"), {}, True),
        ((DIRECT, "in x", "in y"), {"module": "module.m."}, True),
        (([{"inner": DIRECT}], "in x", "in y"), {}, True),
        ((DIRECT,), {"used": ()}, True),
        ((DIRECT,), {"used": ("size",)}, False),
        ((DIRECT,), {"net": ("x", "y", "x")}, False),
        ((DIRECT,), {"net": ("x", "y", "z")}, False),
        ((DIRECT, "x", "x"), {"actions": ["delete", "create"]}, False),
        ((INDIRECT,), {}, True),
        ((INDIRECT, ["w", "x"], ["w", "y"]), {}, True),
        ((INDIRECT, "x", "z"), {}, False),
        ((INDIRECT, "w", "y"), {}, False),
        ((INDIRECT, "x", UNKNOWN), {}, False),
        ((INDIRECT, [{"a": "x"}], [{"a": "y"}]), {}, False),
        (({"constant_value": ["y"]},), {}, False),
    ],
)
def test_a_change_is_caused_by_drift_only_where_the_drifted_value_reaches_it(arguments, options, caused):
    assert bool(story(*arguments, **options).changes[0].caused_by) == caused


def test_a_reference_to_a_whole_resource_takes_in_its_instances():
    source = resource(f"{NET}[0]", {"zone": "x"}, {"zone": "y"})
    disk = resource("acme_disk.a", live={"zone": "x"}, planned={"zone": "y"})
    result = report(plan(source, disk, relevant_attributes=[{"resource": NET, "attribute": []}]))
    assert result.changes[0].caused_by == (f"{NET}[0]",)


FORCED = {"actions": ["delete", "create"], "replace_paths": [["zone"]]}


@pytest.mark.parametrize(
    ("options", "severity"),
    [
        ({}, "medium"),
        (FORCED, "critical"),
        (FORCED | {"policy": "catalog: {acme_disk: {holds_nothing: true}}"}, "medium"),
    ],
)
def test_the_drift_is_a_target_and_critical_if_it_costs_data(options, severity):
    [drift] = [one for one in story(DIRECT, **options).findings if one.kind == "drift"]
    assert (drift.severity, drift.traits, drift.affects) == (severity, ("target",), ("acme_disk.a",))


def test_many_resources_behind_one_value_are_all_marked_and_name_few_of_each_other():
    count = 3 * MOST_ALIKE
    sources = [resource(f"{NET}[{n}]", {"zone": "x"}, {"zone": "y"}) for n in range(count)]
    sides = {"live": {"zone": "x"}, "planned": {"zone": "y"}}
    disks = [resource(f"acme_disk.a[{n}]", **sides) for n in range(count)]
    last = resource("acme_disk.z", **sides, actions=["delete", "create"], replace_paths=[["zone"]])
    found = report(plan(*sources, *disks, last, relevant_attributes=[{"resource": NET, "attribute": ["zone"]}]))
    drift = [finding for finding in found.findings if finding.kind == "drift"]
    assert [(finding.severity, len(finding.affects)) for finding in drift] == [("critical", MOST_ALIKE)] * count
    assert [len(change.caused_by) for change in found.changes] == [MOST_ALIKE] * (count + 1)
