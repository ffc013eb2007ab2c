"""What is remembered of drift that an apply keeps, and when it is found again."""

import pytest

from tests.support.finding import NOW, block, ignoring, only, report
from tests.support.masking import SECRET, with_variable
from tests.support.plans import SAME, plan, resource, rule

THING = "acme_thing.a"
PASSWORD = {"password": "old-secret"}, {"password": "new-secret"}


def kept(recorded, live, address=THING, **options):
    return plan(resource(address, recorded, live, code={}, **options))


def in_state(live, address=THING, **options):
    return kept(SAME, live, address, **options)


@pytest.mark.parametrize(
    ("recorded", "live", "baseline"),
    [
        ({"a": 1, "b": 1}, {"a": 2, "b": 1}, {"a": 1}),
        ({"a": 1, "b": 1}, {"b": 1}, {"a": 1}),
        ({"a": 1}, {"a": 1, "b": 1}, {"b": None}),
        ({"a": 1}, {"a": 1, "b": {"c": 1}}, {"b": None}),
        ({"public": None}, {"public": True}, {"public": None}),
        ({"a": 1, "filled_in": None}, {"a": 2, "filled_in": 1}, {"a": 1, "filled_in": None}),
        ([{"a": {"b": 1}}], [{"a": {"b": 1, "c": 1}}], [{"a": {"c": None}}]),
        ([{"a": 1, "b": 1}], [{"a": 2, "b": 1}], [{"a": 1}]),
        ([{"a": {"b": 1, "c": 1}}], [{"a": {"b": 2, "c": 1}}], [{"a": {"b": 1}}]),
        ([{"a": 1}], [], [{"a": 1}]),
        ([], [{"a": 1}], []),
        ([{"a": 1}, {"a": 2}], [{"a": 1}], {"(some entries)": [{"a": 2}]}),
        (["a"], ["b"], {"(some entries)": ["a"]}),
    ],
)
def test_only_what_differs_is_stored_and_is_enough_to_find_it_again(recorded, live, baseline):
    applied = kept({"m": recorded}, {"m": live})
    assert [one.baseline for one in report(applied).kept] == [{"m": baseline}]
    assert only(in_state({"m": live}), applied).attributes == only(applied).attributes
    assert report(in_state({"m": recorded}), applied).findings == ()


@pytest.mark.parametrize("before", [None, {}, {"a": "1"}])
@pytest.mark.parametrize("value", ["2", ""])
def test_a_tag_added_by_hand_is_found_again(before, value):
    recorded, live = ({"tags": tags, "tags_all": tags or {}} for tags in (before, (before or {}) | {"b": value}))
    assert only(in_state(live), kept(recorded, live)).summary == f'tags.b set to "{value}"'


@pytest.mark.parametrize("sides", [(SECRET, "b"), ("a", SECRET)], ids=["recorded", "live"])
@pytest.mark.parametrize("shape", [str, lambda text: [text], lambda text: {"password": text}])
def test_a_secret_on_either_side_is_not_stored(sides, shape):
    [one] = report(with_variable(resource(THING, *({"m": shape(side)} for side in sides), code={}))).kept
    assert (one.baseline, one.differences, one.hidden) == ({}, (), ("m",))


@pytest.mark.parametrize("sides", [({"password": "x"}, {"a": "1"}), ({"a": "1"}, {"a": "2", "password": "x"})])
def test_a_map_that_holds_a_password_on_one_side_is_not_stored(sides):
    [one] = report(kept(*({"m": side} for side in sides))).kept
    assert (one.baseline, one.hidden) == ({}, ("m",))


@pytest.mark.parametrize(
    ("code", "expressions", "found"),
    [
        (block("password = var.x"), None, []),
        (block(), {}, ["absorbed"]),
        (ignoring("[password]"), None, ["absorbed"]),
        (ignoring("[size]"), None, []),
    ],
    ids=["declared", "undeclared", "ignored", "another is ignored"],
)
def test_a_hidden_value_ends_when_the_code_takes_it_over(here, code, expressions, found):
    now = plan(resource(THING, live=PASSWORD[1], code=expressions))
    assert [one.kind for one in report(now, kept(*PASSWORD), code=code).findings] == found


def test_a_hidden_value_ends_when_the_plan_changes_it():
    result = report(plan(resource(THING, live=PASSWORD[1], planned=PASSWORD[0])), kept(*PASSWORD))
    assert (result.findings, len(result.settled)) == ((), 1)


def test_a_hidden_value_is_shown_as_hidden_and_can_be_accepted():
    finding = only(in_state(PASSWORD[1]), kept(*PASSWORD))
    [one] = finding.attributes
    assert (one.path, one.recorded, one.live, one.planned) == ("password", *["(hidden)"] * 3)
    assert (finding.summary, finding.severity) == ("password changed (value hidden)", "medium")
    assert (finding.effect, finding.opaque, finding.can_be_accepted) == ("keeps", True, True)


def test_a_hidden_value_gets_another_id_with_each_apply_that_absorbs_one():
    once, twice = (only(in_state(PASSWORD[1]), *[kept(*PASSWORD)] * times) for times in (1, 2))
    assert once.id != twice.id
    assert once.absorbed_since == twice.absorbed_since


def test_drift_that_has_ended_does_not_end_later_drift_of_the_same_object():
    first, second = kept({"a": 1, "b": 1}, {"a": 2, "b": 1}), kept({"a": 2, "b": 1}, {"a": 2, "b": 2})
    result = report(in_state({"a": 1, "b": 2}), first, second)
    assert [one.summary for one in result.findings] == ["b changed from 1 to 2"]
    assert result.settled == (report(first).kept[0].key,)
    assert result.findings[0].absorbs == ((only(second).id,),)


def test_each_live_value_has_an_id_of_its_own():
    assert len({only(in_state({"a": value}), kept({"a": 1}, {"a": value})).id for value in (2, 3)}) == 2


@pytest.mark.parametrize(("complete", "settled"), [(True, 1), (False, 0)])
def test_only_a_complete_plan_shows_that_an_object_is_gone(complete, settled):
    assert len(report(plan(complete=complete), kept({"a": 1}, {"a": 2})).settled) == settled


@pytest.mark.parametrize(("address", "line"), [(f"{THING}[0]", 1), (f'module.m["x"].{THING}', None)])
def test_a_plan_with_no_row_for_the_object_still_finds_its_own_block(here, address, line):
    now = in_state({"a": 2}, address) | {"resource_changes": []}
    finding = only(now, kept({"a": 1}, {"a": 2}, address), code=block())
    assert (finding.address, finding.location and finding.location.line) == (address, line)


def test_a_change_beside_it_does_not_make_it_a_target():
    now = in_state({"a": 2, "b": 1}, planned={"a": 2, "b": 2})
    assert only(now, kept({"a": 1}, {"a": 2})).traits == ()


def test_a_block_that_is_named_a_password_is_not_stored():
    sides = ({"m": [{"name": "DB_PASSWORD", "value": value}]} for value in ("old-secret", "new-secret"))
    [one] = report(kept(*sides)).kept
    assert (one.baseline, one.hidden) == ({}, ("m",))


def test_hidden_and_shown_parts_are_one_finding_with_the_worst_first():
    recorded, live = (side | {"tags": {"a": tag}} for side, tag in zip(PASSWORD, "12", strict=True))
    finding = only(in_state(live), kept(recorded, live))
    assert ([one.path for one in finding.attributes], finding.severity) == (["password", "tags.a"], "medium")
    assert finding.absorbed_since == NOW.replace(day=1)


def test_an_apply_that_takes_it_back_makes_it_a_target():
    finding = only(in_state({"a": 2}, planned={"a": 1}), kept({"a": 1}, {"a": 2}))
    assert (finding.effect, finding.traits) == ("reverts", ("target",))


def test_a_resource_that_is_one_rule_is_found_again():
    address = "aws_security_group_rule.a"
    recorded, live = rule(22, "10.0.0.0/8"), rule(22, "0.0.0.0/0")
    assert only(in_state(live, address), kept(recorded, live, address)).severity == "critical"


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    ("live", "planned", "still_there"),
    [("ax", "ax", True), ("xa", "xa", True), ("a", "xa", True), ("ox", "ox", False), ("o", "ox", False)],
)
def test_drift_in_an_only_block_outlasts_a_second_block(named, nested, live, planned, still_there):
    def blocks(letters):
        sizes = {"o": 1, "a": 2, "x": 5}
        found = [{"size": sizes[one], "name": named and ("second" if one == "x" else "first")} for one in letters]
        return {"m": [{"inner": found}] if nested else found}

    later = report(in_state(blocks(live), planned=blocks(planned)), kept(blocks("o"), blocks("a")))
    found = [(one.attributes[0].recorded, one.attributes[0].live) for one in later.findings if one.kind == "absorbed"]
    assert found == ([(1, 2)] if still_there else [])
