"""JSON and YAML in a string compare by path, and only their secret parts are hidden."""

import json

import pytest

from tests.support.plans import plan, resource

SECRET = "CANARY-7f3a"
WEB = {"name": "web", "image": "shop/web:1", "user": "1000", "environment": [{"name": "DB_PASSWORD", "value": SECRET}]}
POD = "kind: Pod\nspec:\n  containers:\n    - name: web\n      image: %s\n      securityContext: {%s}\n"


def revised(here, **changes):
    old, new = ({"container_definitions": json.dumps([one])} for one in (WEB, WEB | changes))
    replaced = {"actions": ["delete", "create"], "replace_paths": [["container_definitions"]]}
    return here.check(plan(resource("aws_ecs_task_definition.a", live=old, planned=new, **replaced)))


def drifted(here, old, new, type="acme_thing", name="settings", **options):
    return here.check(plan(resource(f"{type}.a", {name: old}, {name: new}, **options)))


def test_an_image_bump_shows_the_two_images_and_passes(here):
    result = revised(here, image="shop/web:2")
    assert result.exit == 0
    assert (
        "| `container_definitions.image` forces replacement | `shop/web:1` | `shop/web:2` |" in result.files["markdown"]
    )
    assert SECRET not in result.everything


@pytest.mark.parametrize(
    ("changes", "severity"),
    [
        ({"privileged": True}, "critical"),
        ({"user": "0"}, "high"),
        ({"user": "root:app"}, "high"),
        ({"user": None}, "high"),
        ({"linuxParameters": {"capabilities": {"add": ["SYS_ADMIN"]}}}, "critical"),
        ({"linuxParameters": {"capabilities": {"add": ["NET_ADMIN"]}}}, "high"),
        ({"user": "1001"}, None),
        ({"privileged": False, "readonlyRootFilesystem": True}, None),
    ],
)
def test_a_container_that_gains_rights_is_a_weakening(here, changes, severity):
    found = [one["severity"] for one in revised(here, **changes).findings if one["kind"] == "weakens"]
    assert found == [severity] * bool(severity)


@pytest.mark.parametrize(
    "changes",
    [
        {"environment": [{"name": "DB_PASSWORD", "value": f"{SECRET}-new"}]},
        {"environment": [{"name": "UPSTREAM", "value": "CANARY-other"}]},
        {"command": ["serve", "-p", "CANARY-other"]},
        {"logConfiguration": {"options": {"splunk-url": "CANARY-other"}}},
    ],
)
def test_what_may_be_secret_in_a_container_is_hidden_beside_what_is_not(here, changes):
    result = revised(here, image="shop/web:2", **changes)
    assert ("shop/web:2" in result.files["markdown"], "CANARY" in result.everything) == (True, False)


def test_the_words_of_a_container_are_no_secrets_elsewhere(here):
    definitions = ({"container_definitions": json.dumps([WEB | {"image": one}])} for one in ("ENABLED-1", "DISABLED"))
    rule = resource("aws_cloudwatch_event_rule.a", {"state": "ENABLED"}, {"state": "DISABLED"})
    result = here.check(plan(resource("aws_ecs_task_definition.a", *definitions), rule))
    assert result.findings[0]["summary"] == 'state changed from "ENABLED" to "DISABLED"'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{"pool": {"size": 1}, "password": "CANARY"}', '{"pool": {"size": 2}, "password": "CANARY"}'),
        ("pool:\n  size: 1\npassword: CANARY\n", "pool:\n  size: 2\npassword: CANARY\n"),
    ],
)
def test_a_document_with_a_secret_still_shows_what_differs(here, old, new):
    result = drifted(here, old, new)
    assert (result.only["summary"], "CANARY" in result.everything) == ("settings.pool.size changed from 1 to 2", False)


def test_yaml_that_is_only_laid_out_differently_is_noise(here):
    assert drifted(here, "a: 1\nb: [x]\n", "b:\n  - x  # the same\na: 1\n").noise == {"equivalent": 1}
    assert drifted(here, "#cloud-config\na: 1\n", "#!/bin/sh\na: 1\n").only["kind"] == "drift"


@pytest.mark.parametrize(
    ("context", "severity"), [("privileged: true", "critical"), ("runAsUser: 0", "high"), ("", "medium")]
)
def test_a_manifest_in_yaml(here, context, severity):
    assert drifted(here, POD % ("web:1", ""), POD % ("web:2", context)).only["severity"] == severity


def test_a_charts_values_show_only_what_is_surely_no_secret(here):
    values = ([f"image:\n  tag: v{n}\nreplicas: {n}\nhook: CANARY{n}\ntokens:\n  CANARY{n}: admin\n"] for n in (1, 2))
    result = drifted(here, *values, type="helm_release", name="values")
    assert result.only["summary"] == (
        'values.hook changed (value hidden); values.image.tag changed from "v1" to "v2"; '
        "values.replicas changed from 1 to 2; values.tokens changed (value hidden)"
    )
    assert "CANARY" not in result.everything


@pytest.mark.parametrize("options", [{"marks": {"settings": True}}, {"name": "secret_string"}])
def test_a_document_that_is_itself_a_secret_shows_no_path(here, options):
    result = drifted(here, '{"CANARY": 1}', '{"CANARY": 2}', **options)
    assert (result.only["attributes"][0]["parts"], "CANARY" in result.everything) == ([], False)


def test_yaml_with_aliases_is_compared_whole(here):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(30))
    assert drifted(here, f"l0: &l0 a\n{levels}", f"l0: &l0 b\n{levels}").only["attributes"][0]["parts"] == []


def test_an_acceptance_and_an_approval_are_of_the_whole_document(here):
    """The id and digest are those that the gate gave before it looked inside documents."""
    finding = drifted(here, '{"size": 1}', '{"size": 2}').only
    assert (finding["id"], finding["digest"][:16]) == ("86933bc3c075-220b10d78196a0b5", "1ec77ca9a13e4fe9")
