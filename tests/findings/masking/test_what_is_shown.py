"""Secrets stay out of paths, ids and digests too, and what is shown of a collection is right."""

import json

import pytest

from tests.support.finding import only, report
from tests.support.masking import SECRET, published, with_variable
from tests.support.plans import UNKNOWN, plan, resource, rule


def paths(result):
    return [one["path"] for one in result.only["attributes"]]


def test_a_secret_key_beside_others_is_not_in_a_path(here):
    made = with_variable(resource("acme_thing.a", {"m": {SECRET: "1", "a": "1"}}, {"m": {SECRET: "2", "a": "1"}}))
    result = here.check(made)
    assert (paths(result), "CANARY" in result.everything) == (["m"], False)


def test_a_secret_name_of_a_block_is_not_in_a_path(here):
    old, new = ({"m": [{"name": SECRET, "size": size}, {"name": "other", "size": 1}]} for size in (1, 2))
    assert "CANARY" not in here.check(with_variable(resource("acme_thing.a", old, new))).everything


def test_a_name_that_is_marked_but_too_short_to_search_for_is_not_in_a_path(here):
    old, new = ({"m": [{"name": "other", "size": 1}, {"name": "pin", "size": size}]} for size in (1, 2))
    assert paths(here.check(plan(resource("acme_thing.a", old, new, marks={"m": [{}, {"size": True}]})))) == ["m"]


@pytest.mark.parametrize(
    ("marks", "path"),
    [
        ({"m": {"inner": {"key": True}}}, "m.inner.key"),
        ({"m": {"inner": True}}, "m.inner"),
        ({"m": True}, "m"),
        (True, "m"),
    ],
)
def test_a_path_stops_at_the_mark(here, marks, path):
    old, new = ({"m": {"inner": {"key": value}}} for value in (1, 2))
    assert paths(here.check(plan(resource("acme_thing.a", old, new, marks=marks)))) == [path]


def test_the_outer_of_two_marks_decides(here):
    made = plan(resource("acme_thing.a", *({"m": {"inner": {"key": one}}} for one in (1, 2)), marks={"m": True}))
    made["resource_drift"][0]["change"]["after_sensitive"] = {"m": {"inner": True}}
    assert paths(here.check(made)) == ["m"]


def test_an_id_that_holds_a_secret_is_left_out(here):
    old, new = ({"id": f"zone/{SECRET}", "arn": "shown", "size": size} for size in (1, 2))
    result = here.check(with_variable(resource("acme_thing.a", old, new)))
    assert (result.only["cloud_ids"], "CANARY" in result.everything) == (["shown"], False)


def test_a_marked_value_that_cannot_be_searched_for_is_not_remembered(here):
    result = here.check(plan(resource("aws_ssm_parameter.a", {"version": 1}, {"version": 2}, marks={"version": True})))
    other = here.check(plan(resource("aws_ssm_parameter.a", {"version": 1}, {"version": 3}, marks={"version": True})))
    assert published(result) == published(other)


def test_a_marked_revision_is_in_no_id(here):
    def made(version):
        sides = {"value": "old-secret", "version": 1}, {"value": "new-secret", "version": version}
        return plan(resource("aws_ssm_parameter.a", *sides, marks={"value": True, "version": True}))

    assert published(here.check(made(2))) == published(here.check(made(3)))


def test_under_hide_values_nothing_depends_on_an_import_id(here):
    def made(id):
        return plan(resource("acme_thing.a", live={"id": id}, importing={"id": id}))

    assert published(here.check(made("one"), policy="hide_values: true")) == published(here.check(made("two")))


@pytest.mark.parametrize(("type", "same"), [("acme_pool", True), ("acme_other", False)])
def test_an_attribute_is_volatile_only_on_the_type_named(here, type, same):
    policy = f"volatile: [{{attribute: size, type: {type}}}]"
    made = (plan(resource("acme_pool.a", {"size": 1}, {"size": size}, {"size": 1})) for size in (2, 3))
    one, other = (here.check(one, policy=policy).only["digest"] for one in made)
    assert (one == other) == same


@pytest.mark.parametrize(
    ("planned", "shown"),
    [({"ingress": UNKNOWN}, "(known after apply)"), (None, None)],
    ids=["not known yet", "deleted"],
)
def test_what_is_planned_for_a_collection_that_drifted(here, planned, shown):
    made = plan(resource("aws_security_group.a", {"ingress": []}, {"ingress": [rule(22, "10.0.0.0/8")]}, planned))
    [drift] = [one for one in here.check(made).findings if one["kind"] == "drift"]
    assert drift["attributes"][0]["planned"] == shown


def test_a_secret_too_short_to_search_for_hides_its_own_entry_only(here):
    thing = resource("acme_thing.a", {"users": ["old"]}, {"users": ["old", "a:b", {"pin": "q7z"}]})
    result = here.check(with_variable(thing, value="q7z"))
    assert ("q7z" in result.everything, "a:b" in result.only["summary"]) == (False, True)


def test_a_copy_of_a_password_within_a_map_is_hidden(here):
    old, new = ({"settings": {"password": SECRET}, "note": note} for note in ("a", f"it is {SECRET}"))
    result = here.check(plan(resource("acme_thing.a", old, new)))
    assert (result.only["attributes"][0]["hidden"], "CANARY" in result.everything) == (True, False)


def test_under_hide_values_the_ledger_is_given_no_value(here):
    here.gate("ledger", "init", "--ledger=ledger")
    made = plan(resource("acme_thing.a", {"size": "CANARY"}, {"size": "b"}, code={}))
    result = here.check(made, "--ledger=ledger", policy="hide_values: true")
    assert (result.report["kept"][0]["hidden"], "CANARY" in result.everything) == (["size"], False)


@pytest.mark.parametrize("label", ["name", "key", "Name", "Key"])
def test_a_value_that_its_neighbour_names_a_password_is_hidden(here, label):
    old, new = ({"m": json.dumps([{label: "DB_PASSWORD", "value": value}])} for value in ("a", SECRET))
    assert "CANARY" not in here.check(plan(resource("acme_thing.a", old, new))).everything


@pytest.mark.parametrize("label", ["name", "key"])
def test_all_within_a_block_that_is_named_a_password_is_hidden(here, label):
    old, new = ({"m": [{label: "DB_PASSWORD", "value": {"text": value}}]} for value in ("a", SECRET))
    assert "CANARY" not in here.check(plan(resource("acme_thing.a", old, new))).everything


@pytest.mark.parametrize("side", range(3), ids=["recorded", "live", "planned"])
@pytest.mark.parametrize("shape", [lambda text: {"password": text}, lambda text: {"users": [{"password": text}]}])
def test_a_copy_of_a_password_from_any_side_is_hidden(here, side, shape):
    sides = [shape(SECRET if place == side else "another-one") for place in range(3)]
    copy = resource("acme_note.a", {"text": "a"}, {"text": f"it is {SECRET}"})
    assert "CANARY" not in here.check(plan(resource("acme_thing.a", *sides), copy)).everything


def test_a_word_in_an_environment_is_no_secret_elsewhere(here):
    old, new = ({"environment": [{"variables": {"STAGE": "production"}}], "note": n} for n in ("a", "production"))
    assert "production" in here.check(plan(resource("aws_lambda_function.a", old, new))).only["summary"]


@pytest.mark.parametrize("sides", [(True, False), ("", UNKNOWN)])
def test_a_switch_or_nothing_is_no_secret_whatever_its_name(sides):
    made = plan(resource("acme_thing.a", live={"password": sides[0]}, planned={"password": sides[1]}, importing={}))
    made["configuration"]["root_module"]["resources"][0]["expressions"] = {"password": {}}
    assert not only(made).attributes[0].hidden


@pytest.mark.parametrize("planned", [[SECRET], ["a", SECRET], None], ids=["overwrites", "keeps", "destroys"])
def test_a_secret_that_the_apply_adds_to_a_list_is_hidden(here, planned):
    thing = resource("acme_thing.a", {"m": []}, {"m": ["a"]}, planned and {"m": planned})
    assert "CANARY" not in here.check(with_variable(thing)).everything


def test_a_list_that_is_replaced_by_text_is_hidden_whole(here):
    thing = resource("acme_thing.a", {"m": "a"}, {"m": "b"}, {"m": [SECRET]})
    assert "CANARY" not in here.check(with_variable(thing)).everything


@pytest.mark.parametrize(
    ("planned", "shown"),
    [
        (["a", "b"], [("reverts", ["a"], ["c"], ["a"])]),
        (["b", "c"], [("keeps", ["a"], ["c"], ["c"])]),
        (["b", "d"], [("reverts", [], ["c"], []), ("keeps", ["a"], [], [])]),
        (None, [("destroys", ["a"], ["c"], None)]),
    ],
)
def test_a_collection_shows_only_the_entries_that_differ(planned, shown):
    made = plan(resource("acme_thing.a", {"m": ["a", "b"]}, {"m": ["b", "c"]}, planned and {"m": planned}))
    [drift] = [one for one in report(made).findings if one.kind == "drift"]
    assert [(one.effect, one.recorded, one.live, one.planned) for one in drift.attributes] == shown


def test_a_replacement_shows_what_the_new_collection_holds_in_their_place():
    sides = ({"m": entries} for entries in (["a", "b", "c"], ["c"], ["b", "c", "d"]))
    found = report(plan(resource("acme_thing.a", *sides, actions=["delete", "create"]))).findings
    assert [one.attributes[0].planned for one in found if one.kind == "drift"] == [["b", "d"]]


def test_a_mark_on_the_merged_copy_hides_the_tag(here):
    sides = ({"tags": {"a": value}, "tags_all": {"a": value}} for value in ("p1", "q2"))
    assert here.check(plan(resource("acme_thing.a", *sides, marks={"tags_all": {"a": True}}))).only["opaque"]


def test_a_replacement_does_not_show_the_secret_that_it_adds_to_a_list(here):
    thing = resource("acme_thing.a", {"m": []}, {"m": ["a"]}, {"m": [SECRET]}, actions=["delete", "create"])
    assert "CANARY" not in here.check(with_variable(thing)).everything


def test_a_marked_id_is_left_out_however_short():
    old, new = ({"id": "q7", "arn": "shown", "size": size} for size in (1, 2))
    assert only(plan(resource("acme_thing.a", old, new, marks={"id": True}))).cloud_ids == ("shown",)
