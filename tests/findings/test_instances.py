"""Resources with the same values share the work of judging them, and each still gets its own answer."""

import pytest

from tests.support.plans import UNKNOWN, plan, resource


def instances(first, second, swapped):
    pair = [second, first] if swapped else [first, second]
    return [resource(f"acme_thing.a[{index}]", **given) for index, given in enumerate(pair)]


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
