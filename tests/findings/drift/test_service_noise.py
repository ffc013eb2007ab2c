"""What a service writes is no change by hand, even when every plan tries to take it back."""

import json

import pytest

from tests.support.plans import plan, resource

ID = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop"


def taken_back(here, recorded, live, type="acme_thing", **options):
    return here.check(plan(resource(f"{type}.a", recorded, live, recorded, **options)))


def annotated(**annotations):
    return {"metadata": [{"annotations": annotations}]}


def documents(name, *sides):
    return [{name: json.dumps(side)} for side in sides]


@pytest.mark.parametrize(
    "sides",
    [
        ({"scope": ID}, {"scope": ID.lower()}),
        ({"records": ["10 mail.example.com."]}, {"records": ["10 mail.example.com"]}),
        documents("settings", {"fields": [{"name": "a"}]}, {"fields": [{"name": "a", "mode": "NULLABLE"}], "tags": []}),
        (annotated(), annotated(**{"example.com/sync-status": "ok"})),
        ({"tags": {}}, {"tags": {"hidden-link: /app": "x"}}),
    ],
)
def test_it_passes(here, sides):
    result = taken_back(here, *sides)
    assert (result.findings, result.exit) == ([], 0)


@pytest.mark.parametrize(
    "sides",
    [
        ({"scope": ID}, {"scope": ID + "2"}),
        ({"path": "/Data"}, {"path": "/data"}),
        documents("settings", {"fields": [{"name": "a"}]}, {"fields": [{"name": "a"}, {"name": "b"}]}),
        documents("settings", {"size": 1}, {"size": 2, "mode": "NULLABLE"}),
        documents("settings", {"size": 1}, {"size": 1, "target": "https://elsewhere.example/in"}),
        documents("settings", {"size": 1}, {"size": 1, "publicAccess": True}),
        documents("container_definitions", [{"name": "a"}], [{"name": "a", "privileged": True}]),
        documents("value", {"size": 1}, {"size": 1, "beta": True}),
        (annotated(**{"example.com/status": "ours"}), annotated(**{"example.com/status": "theirs"})),
        (annotated(), annotated(**{"example.com/snippet": "return 302"})),
    ],
)
def test_a_look_alike_is_drift(here, sides):
    assert ("drift", "acme_thing.a") in taken_back(here, *sides).kinds


def test_a_control_is_never_noise_on_that_ground(here):
    key = "service.kubernetes.io/azure-load-balancer-internal"
    sides = annotated(**{key: "true"}), annotated(**{key: "false"})
    assert here.check(plan(resource("kubernetes_service_v1.a", *sides, code={}))).only["severity"] == "high"


def test_it_counts_where_it_forces_a_replacement(here):
    options = {"actions": ["delete", "create"], "replace_paths": [["tags"]]}
    result = taken_back(here, {"tags": {}}, {"tags": {"hidden-link: /app": "x"}}, **options)
    assert result.kinds == [("destroy", "acme_thing.a"), ("drift", "acme_thing.a")]


@pytest.mark.parametrize(
    ("planned", "written", "decision"),
    [
        ({"purge_on_destroy": True}, True, "pass"),
        ({"poll_seconds": 30}, False, "pass"),
        ({"poll_seconds": 30}, True, "block"),
    ],
)
def test_an_import_may_set_what_exists_only_in_state(here, planned, written, decision):
    code = {name: {"constant_value": value} for name, value in planned.items() if written}
    live = {"id": "a"} | dict.fromkeys(planned)
    imported = resource("acme_thing.a", live=live, planned=live | planned, code=code, importing={"id": "a"})
    assert here.check(plan(imported)).report["decision"] == decision
