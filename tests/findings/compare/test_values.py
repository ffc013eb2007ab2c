"""When two values are one, and where in an object a difference is placed."""

import pytest

from gate.findings.compare.values import alike, differing, identity, same
from tests.support.finding import report
from tests.support.plans import UNKNOWN, plan, resource


@pytest.mark.parametrize(
    ("one", "other", "equal"),
    [
        (None, [{"a": False, "b": []}], True),
        (None, [{"allow": []}], False),
        (None, [{"a": 0}, {"a": 0}], False),
        (1, 1.0, True),
        (1, 1.5, False),
        (1, "1", False),
        (["a", "b"], ["b", "a"], True),
        (["a"], ["a", "a"], False),
        ({"a": 1, "b": "", "c": [{"d": 0}]}, {"a": 1}, True),
        ({"a": 1}, {"b": 1}, False),
        ({"a": 1}, {"a": 2}, False),
        ('{"a": 1, "b": 2}', ' {"b":2,"a":1}', True),
        ("[1, 2]", "[1,2]", True),
        ("[1, 2]", "[2, 1]", False),
        ("{a", "{b", False),
    ],
)
def test_identity(one, other, equal):
    assert (identity(one) == identity(other)) == alike(one, other) == alike(other, one) == equal


def test_true_is_not_one():
    assert not same([True], [1])
    assert differing({"a": True, "b": 1, "c": 1, "d": None}, {"a": 1, "b": 1, "e": 1}) == {"a", "c", "e"}


def placed(*sides, policy=""):
    findings = report(plan(resource("acme_thing.a", *({"m": side} for side in sides))), policy=policy).findings
    return [one.summary for finding in findings if finding.kind == "drift" for one in finding.attributes]


@pytest.mark.parametrize(
    ("recorded", "live", "said"),
    [
        ([{"a": 1}], [{"a": 2}], ["m.a changed from 1 to 2"]),
        ([{"name": "x"}], [{"name": "y"}], ['m.name changed from "x" to "y"']),
        ([], [{"a": 1}], ["m: a=1 added"]),
        ([{"a": 1}], [], ["m: a=1 removed"]),
        ([{"a": 1}, {"a": 2}], [{"a": 1}, {"a": 3}], ["m: a=2 removed; a=3 added"]),
        ([{"id": 7, "a": 1}, {"id": 8}], [{"id": 8}, {"id": 7, "a": 2}], ['m["7"].a changed from 1 to 2']),
        ([{"name": "x", "a": 1}, {"name": "x"}], [{"name": "x"}] * 2, ["m: a=1 name=x removed; name=x added"]),
        ([{"name": "", "a": 1}, {"name": "x"}], [{"name": "", "a": 2}, {"name": "x"}], ["m: a=1 removed; a=2 added"]),
        ([{"a": 1}, {"encrypted": True}], [{"encrypted": False}, {"a": 1}], ["m[0].encrypted turned off"]),
        ([{"encrypted": True}], [], ["m.encrypted turned off"]),
        ([], [{"allow": []}], ["m: {} added"]),
        ({"a": 1}, ["a"], ["m changed from a=1 to [a]"]),
    ],
)
def test_a_difference_is_placed_as_deep_as_is_certain(recorded, live, said):
    assert placed(recorded, live) == placed(recorded, live, recorded) == said


def test_the_catalog_can_say_what_tells_blocks_apart():
    sides = ([{"zone": "x", "a": a}, {"zone": "y"}] for a in (1, 2))
    assert placed(*sides, policy="catalog: {acme_thing: {keys: {m: zone}}}") == ['m["x"].a changed from 1 to 2']


def test_another_order_is_drift_only_when_the_apply_puts_it_back():
    assert placed(["a", "b"], ["b", "a"]) == []
    assert placed(["a", "b"], ["b", "a"], ["a", "b"]) == ["m reordered"]


def test_default_tags_stay_when_their_merged_copy_is_not_known_yet():
    live = {"tags": {"own": "1"}, "tags_all": {"own": "1", "default": "1"}}
    made = plan(resource("acme_thing.a", live=live, planned={"tags": {}, "tags_all": UNKNOWN}, importing={}))
    assert [one.summary for one in report(made).findings] == ['tags.own removed (was "1")']


def test_a_default_tag_that_is_removed_by_hand_is_drift():
    made = plan(resource("acme_thing.a", {"tags": {}, "tags_all": {"a": "1"}}, {"tags": {}, "tags_all": {}}))
    assert [one.summary for one in report(made).findings] == ['tags.a removed (was "1")']


def test_the_fields_of_a_block_that_was_not_recorded_are_filled_in():
    assert placed(None, {"a": 1}) == []
    assert placed({}, {"a": 1}) == ["m.a set to 1"]


def test_an_attribute_that_became_null_is_drift():
    assert placed("a", None) == ['m removed (was "a")']


def test_a_block_removed_by_hand_is_placed_by_its_name():
    assert placed([{"name": "x"}, {"name": "y"}], [{"name": "y"}]) == ["m: name=x removed"]
