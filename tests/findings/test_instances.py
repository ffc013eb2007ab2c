"""Resources with the same values share the work of judging them, and each still gets its own answer."""

import json
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.plans import UNKNOWN, plan, resource, rule


def compact(made):
    """As Terraform writes it. Only then can the gate tell from the text that one row repeats another."""
    return json.dumps(made, separators=(",", ":")).encode()


def instances(first, second, swapped):
    pair = [second, first] if swapped else [first, second]
    return [resource(f"acme_thing.a[{index}]", **sides) for index, sides in enumerate(pair)]


def updates(*values):
    return [{"live": {"x": "old"}, "planned": {"x": value}, "code": {"x": {}}} for value in values]


@pytest.mark.parametrize("swapped", [False, True])
def test_true_is_not_taken_for_one(here, swapped):
    diffs = here.check(plan(*instances(*updates(True, 1), swapped))).report["diffs"]
    assert {line["new"] for diff in diffs for line in diff["lines"]} == {"true", "1"}


@pytest.mark.parametrize("swapped", [False, True])
def test_an_unknown_value_is_not_taken_for_its_text(here, swapped):
    changes = here.check(plan(*instances(*updates(UNKNOWN, "(known after apply)"), swapped))).report["changes"]
    assert [change["opaque"] for change in changes] == [not swapped, swapped]


@pytest.mark.parametrize("swapped", [False, True])
def test_a_mark_on_one_instance_hides_its_value_alone(here, swapped):
    same = {"live": {"x": False}, "planned": {"x": True}}
    diffs = here.check(plan(*instances(same | {"marks": {"x": True}}, same, swapped))).report["diffs"]
    is_shown = {diff["addresses"][0]: diff["lines"][0]["new"] == "true" for diff in diffs}
    assert is_shown == {"acme_thing.a[0]": swapped, "acme_thing.a[1]": not swapped}


@pytest.mark.parametrize("swapped", [False, True])
def test_a_value_is_a_secret_if_any_instance_calls_it_one(here, swapped):
    labelled = [{"live": {"name": name, "value": "canary-horse"}} for name in ("colour", "db_password")]
    copy = resource("acme_other.b", live={"x": "old"}, planned={"x": "canary-horse"})
    assert "canary-horse" not in here.check(plan(*instances(*labelled, swapped), copy)).everything


@pytest.mark.parametrize("beside", [{}, {"name": "a", "value": "b"}])
def test_a_secret_after_a_colon_in_another_resource_is_hidden(here, beside):
    holder = resource("acme_thing.a", live={"description": "password:Zq8vTn3Lw0pK", **beside})
    copy = resource("acme_other.b", live={"x": "old"}, planned={"x": "Zq8vTn3Lw0pK"})
    assert "Zq8vTn3Lw0pK" not in here.check(plan(holder, copy)).everything


def test_a_password_beside_a_pair_of_a_name_and_a_value_is_hidden(here):
    holder = resource("acme_thing.a", live={"name": "colour", "value": "red", "password": "horse-staple"})
    copy = resource("acme_other.b", live={"x": "old"}, planned={"x": "horse-staple"})
    assert "horse-staple" not in here.check(plan(holder, copy)).everything


def test_a_secret_is_found_in_any_of_many_instances(here):
    notes = {0: "password=Zq8vTn3Lw0pA", 100: "password=Zq8vTn3Lw0pB", 249: "password=Zq8vTn3Lw0pC"}
    holders = [resource(f"acme_thing.a[{index}]", live={"note": notes.get(index, f"n{index}")}) for index in range(250)]
    copy = resource("acme_other.b", live={}, planned={name: f"Zq8vTn3Lw0p{name.upper()}" for name in "abc"})
    assert "Zq8vTn3Lw0p" not in here.check(plan(*holders, copy)).everything


# Enough instances for the gate to have learnt their noise.
MANY = 120
UNTAGGED = {"id": "i-1", "size": 1, "disk": [{"size": 1}], "tags": None, "tags_all": {}}
USUAL = UNTAGGED, UNTAGGED | {"tags": {}}


@pytest.mark.parametrize(
    ("first", "second", "paths"),
    [
        (USUAL, [side | {"id": "i-2"} for side in USUAL], []),
        (USUAL, (UNTAGGED, UNTAGGED | {"tags": {}, "size": 2}), ["size"]),
        (USUAL, (UNTAGGED, UNTAGGED | {"tags": {"a": "b"}}), ["tags.a"]),
        # The first has this tag from its provider too, so it does not lose it.
        (
            ({"tags": {"a": "b"}, "tags_all": {"a": "b"}}, {"tags": {}, "tags_all": {"a": "b"}}),
            ({"tags": {"a": "b"}, "tags_all": {}}, {"tags": {}, "tags_all": {}}),
            ["tags.a"],
        ),
        (
            ({"size": None, "disk": [], "id": "a"}, {"size": 0, "disk": [], "id": "a"}),
            ({"size": None, "disk": [], "id": "a"}, {"size": 0, "disk": [{"size": 0, "on": True}], "id": "a"}),
            ["disk"],
        ),
        # The same text changes at the top, where it is computed, and in a block, where it is not.
        (
            ({"attachment_count": 1, "disk": [], "id": "a"}, {"attachment_count": 2, "disk": [], "id": "a"}),
            [{"attachment_count": n, "disk": [{"attachment_count": n, "x": 1}], "id": "a"} for n in (1, 2)],
            ["disk.attachment_count"],
        ),
        (
            ({"attachment_count": 1, "id": "a"}, {"attachment_count": 2, "id": "a"}),
            [{"disk": [{"attachment_count": n, "x": 1}], "id": "a"} for n in (1, 2)],
            ["disk.attachment_count"],
        ),
    ],
    ids=["repeat", "one more", "other value", "other copy", "new block", "same name inside", "only inside"],
)
def test_drift_is_taken_for_the_noise_before_it_only_if_it_is_all_the_same(here, first, second, paths):
    rows = [resource(f"aws_iam_policy.a[{index}]", *sides) for index, sides in enumerate([first] * MANY + [second])]
    result = here.check(compact(plan(*rows)))
    assert [attribute["path"] for finding in result.findings for attribute in finding["attributes"]] == paths
    assert all(finding["address"] == f"aws_iam_policy.a[{MANY}]" for finding in result.findings)


def test_repeated_noise_is_counted_each_time(here):
    rows = [resource(f"aws_iam_policy.a[{index}]", *USUAL) for index in range(MANY)]
    assert here.check(compact(plan(*rows))).noise == {"empty": MANY}


@pytest.mark.parametrize("swapped", [False, True])
def test_what_excuses_one_instance_does_not_excuse_the_next(here, swapped):
    sides = [({"principal": "a", "source_arn": arn}, {"principal": "*", "source_arn": arn}) for arn in ("arn:a", "")]
    rows = [resource(f"aws_lambda_permission.a[{index}]", *pair) for index, pair in enumerate(sides)]
    findings = here.check(compact(plan(*(rows[::-1] if swapped else rows)))).findings
    assert {finding["address"][-3:]: finding["severity"] for finding in findings} == {"[0]": "high", "[1]": "critical"}


CHOICES = {
    "tags": [None, {}, {"a": "b"}],
    "tags_all": [{}, {"a": "b"}],
    "ingress": [[], [rule(22, "0.0.0.0/0")], [rule(443, "10.0.0.0/8")]],
    "revoke_rules_on_delete": [None, False, True],
    "size": [0, False, 1, True],
    "description": [None, "", "(known after apply)"],
}
some_values = st.dictionaries(st.sampled_from(list(CHOICES)), st.integers(0, 4), max_size=2)


@st.composite
def alike_instances(draw):
    """Instances that have most values in common, as those of one block do."""
    common, drift, change = draw(some_values), draw(some_values), draw(some_values)
    rows = []
    for index in range(3):
        own = [draw(st.just({}) | some_values) for _ in range(3)]
        picks = common | own[0], common | own[0] | drift | own[1], common | own[0] | change | own[2]
        recorded, live, planned = (
            {name: values[picked.get(name, 0) % len(values)] for name, values in CHOICES.items()} for picked in picks
        )
        unknown = dict.fromkeys(draw(st.sampled_from([(), (), ("ingress",), ("description",)])), UNKNOWN)
        story = {
            "kept": {"recorded": recorded, "live": live},
            "updated": {"recorded": recorded, "live": live, "planned": planned | unknown},
            "created": {"planned": planned | unknown},
            "replaced": {
                "live": live,
                "planned": planned,
                "actions": ["delete", "create"],
                "replace_paths": [[draw(st.sampled_from(["description", "tags"]))]],
            },
        }[draw(st.sampled_from(["kept", "kept", "updated", "created", "replaced"]))]
        # A marked switch is no secret elsewhere, as a marked text would be.
        marks = draw(st.sampled_from([{}, {}, {"revoke_rules_on_delete": True}]))
        rows.append(resource(f"aws_security_group.a[{index}]", **story, marks=marks, code={"ingress": {}, "tags": {}}))
    return rows


def answers(report):
    found = [(item["address"], item) for item in (*report["findings"], *report["changes"])]
    found += [(address, diff | {"addresses": []}) for diff in report["diffs"] for address in diff["addresses"]]
    return Counter(json.dumps(answer) for answer in found) + Counter(report["stacks"][0]["noise"])


def assert_as_if_alone(here, rows, code=None):
    together = answers(here.check(compact(plan(*rows)), code=code).report)
    assert together == sum((answers(here.check(plan(row)).report) for row in rows), Counter())


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(alike_instances())
def test_each_instance_gets_the_answer_that_it_gets_alone(here, rows):
    assert_as_if_alone(here, rows)


REPLACE = {"actions": ["delete", "create"]}
RENAMED = {"live": {"name": "a", "path": "a"}, "planned": {"name": "b", "path": "b"}, **REPLACE}
SCALED = {"recorded": {"desired_capacity": 1}, "live": {"desired_capacity": 2}, "planned": {"desired_capacity": 1}}
UNSURE = {"live": {"permissions_boundary": "a"}, "planned": {"permissions_boundary": UNKNOWN}}


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    ("type", "first", "second"),
    [
        ("aws_iam_role", RENAMED | {"replace_paths": [["name"]]}, RENAMED | {"replace_paths": [["path"]]}),
        ("aws_autoscaling_group", SCALED, SCALED | REPLACE),
        ("aws_iam_policy", {"planned": {"name": "a"}}, {"planned": {"name": "a", "policy": UNKNOWN}}),
        ("aws_iam_role", UNSURE, UNSURE),
    ],
    ids=["what forces it", "action", "what is unknown", "what the code sets"],
)
def test_instances_with_the_same_values_are_told_apart_by_their_circumstances(here, type, first, second, swapped):
    expressions = {name: {} for name in ("name", "path", "policy", "desired_capacity", "permissions_boundary")}
    rows = [
        resource(f"{type}.a[{index}]", **sides, code=expressions, row={"index": index})
        for index, sides in enumerate([first, second])
    ]
    code = f"""resource "{type}" "a" {{
      count                = 2
      permissions_boundary = count.index == 0 ? null : data.external.other.result.arn
    }}"""
    assert_as_if_alone(here, rows[::-1] if swapped else rows, code)
