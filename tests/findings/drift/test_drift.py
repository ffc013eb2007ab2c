import pytest

from tests.support.plans import UNKNOWN, plan, resource, rule
from tests.support.reasons import assert_decided

LOGS = "aws_cloudwatch_log_group.a"
OWNER_GRANT = {"id": "1", "permissions": ["FULL_CONTROL"], "type": "CanonicalUser", "uri": ""}
CODE = 'resource "aws_cloudwatch_log_group" "a" {\n}\n'


def days(number):
    return {"retention_in_days": number}


@pytest.mark.parametrize(
    ("options", "effect"),
    [
        ({"planned": days(365)}, "reverts"),
        ({"planned": days(400)}, "overwrites"),
        ({"planned": days(UNKNOWN)}, "overwrites"),
        ({}, "codifies"),
        ({"code": {"name": {"constant_value": "a"}}}, "keeps"),
        ({"code": {"retention_in_days": {"constant_value": None}}}, "keeps"),
        ({"planned": None, "actions": ["forget"]}, "keeps"),
        ({"planned": None}, "destroys"),
        ({"planned": days(365), "actions": ["create", "delete"]}, "destroys"),
    ],
)
def test_effect(here, options, effect):
    result = here.check(plan(resource(LOGS, days(365), days(7), **options)), code=CODE)
    [drift] = [one for one in result.findings if one["kind"] == "drift"]
    assert (drift["effect"], drift["severity"]) == (effect, "high")


def test_the_three_values_are_reported(here):
    [attribute] = here.check("retention-overwritten").only["attributes"]
    assert [attribute[key] for key in ("path", "recorded", "live", "planned")] == ["retention_in_days", 365, 7, 400]
    assert attribute["attribution"]["status"] == "not_checked"


@pytest.mark.parametrize(
    ("type", "recorded", "live", "noise"),
    [
        ("acme_thing", {"a": None}, {"a": []}, "empty"),
        ("acme_thing", {"a": None}, {"a": 0}, "empty"),
        ("acme_thing", {"a": []}, {"a": [{"enabled": False, "name": ""}]}, "empty"),
        ("acme_thing", {"a": ["x", "y"]}, {"a": ["y", "x"]}, "reordered"),
        ("acme_thing", {"a": [{"n": 1}, {"n": 2}]}, {"a": [{"n": 2}, {"n": 1}]}, "reordered"),
        ("acme_thing", {"a": '{"x": 1, "y": 2}'}, {"a": '{"y":2,"x":1}'}, "equivalent"),
        ("acme_thing", {"a": None}, {"a": "new-default"}, "filled_in"),
        ("acme_thing", {"encrypted": None}, {"encrypted": True}, "filled_in"),
        ("aws_s3_bucket", {"grant": []}, {"grant": [OWNER_GRANT]}, "empty"),
        ("acme_thing", {"etag": "1"}, {"etag": "2"}, "computed"),
        ("aws_autoscaling_group", {"desired_capacity": 1}, {"desired_capacity": 2}, "autoscaled"),
    ],
)
def test_noise_is_counted_by_class(here, type, recorded, live, noise):
    result = here.check(plan(resource(f"{type}.a", recorded, live)))
    assert (result.findings, result.noise) == ([], {noise: 1})


@pytest.mark.parametrize(
    ("recorded", "live", "severity", "summary"),
    [
        ({"size": 1}, {"size": 2}, "medium", "size changed from 1 to 2"),
        ({"size": 1}, {"size": True}, "medium", "size changed from 1 to true"),
        ({"size": 2**70}, {"size": 2**70 + 1}, "medium", f"size changed from {2**70} to {2**70 + 1}"),
        ({"a": None}, {"a": "x"}, "medium", 'a set to "x"'),
        ({"args": ["x", "y"]}, {"args": ["y", "x"]}, "medium", "args reordered"),
        ({"cors": []}, {"cors": [{"origin": "*"}]}, "high", "cors.origin: * added"),
        ({"allow": []}, {"allow": [{"headers": []}]}, "medium", "allow: {} added"),
        ({"etag": "1"}, {"etag": "2"}, "medium", 'etag changed from "1" to "2"'),
        ({"description": "a"}, {"description": "b"}, "low", 'description changed from "a" to "b"'),
        ({"tags": {"a.b": "1"}}, {"tags": {}}, "low", 'tags["a.b"] removed (was "1")'),
        ({"storage_encrypted": True}, {"storage_encrypted": False}, "high", "storage_encrypted turned off"),
        ({"storage_encrypted": False}, {"storage_encrypted": True}, "medium", "storage_encrypted turned on"),
        ({"public_access": None}, {"public_access": True}, "high", "public_access turned on"),
        ({"logging": [{"enabled": True}]}, {"logging": []}, "high", "logging.enabled turned off"),
        ({"log_retention": 30}, {"log_retention": 1}, "high", "log_retention lowered from 30 to 1"),
        ({"min_tls_version": "1.2"}, {"min_tls_version": "1.0"}, "high", 'min_tls_version changed from "1.2" to "1.0"'),
        ({"allowed_ips": []}, {"allowed_ips": ["::/0"]}, "critical", "allowed_ips: ::/0 added"),
        (
            {"disk": [{"name": "a", "encrypted": True}, {"name": "b", "encrypted": False}]},
            {"disk": [{"name": "b", "encrypted": False}, {"name": "a", "encrypted": False}]},
            "high",
            'disk["a"].encrypted turned off',
        ),
    ],
)
def test_a_type_outside_the_catalog_is_judged_by_its_names(here, recorded, live, severity, summary):
    finding = here.check(plan(resource("acme_thing.a", recorded, live, recorded))).only
    assert (finding["severity"], finding["summary"], finding["effect"]) == (severity, summary, "reverts")


def test_keeping_logs_for_ever_is_no_shortening(here):
    assert here.check(plan(resource(LOGS, days(30), days(0)))).only["severity"] == "medium"
    assert here.check(plan(resource(LOGS, days(0), days(30)))).only["summary"].endswith("lowered from no limit to 30")


def test_minor_drift_needs_approval_only_on_a_target(here):
    drift = {"size": 1, "n": 1}, {"size": 2, "n": 1}
    assert_decided(here.check(plan(resource("acme_thing.a", *drift))), 0, statuses={"drift": "reported"})
    result = here.check(plan(resource("acme_thing.a", *drift, {"size": 2, "n": 2})))
    assert_decided(result, 3, unmet={"drift-on-target"})


def test_a_finding_takes_the_effect_of_its_worst_attribute(here):
    recorded, live = days(365) | {"tags": {"a": "1"}}, days(7) | {"tags": {"a": "2"}}
    finding = here.check(plan(resource(LOGS, recorded, live, live | {"tags": {"a": "1"}}))).only
    assert [(one["severity"], one["effect"]) for one in finding["attributes"]] == [
        ("high", "keeps"),
        ("low", "reverts"),
    ]
    assert finding["effect"] == "keeps"


def test_each_entry_of_a_collection_has_its_own_effect(here):
    ssh, rdp = rule(22, "0.0.0.0/0"), rule(3389, "0.0.0.0/0")
    made = plan(resource("aws_security_group.a", {"ingress": []}, {"ingress": [ssh, rdp]}, {"ingress": [ssh]}))
    finding = here.check(made, code='resource "aws_security_group" "a" {\n  ingress {\n  }\n}\n').only
    assert {one["effect"]: one["live"] for one in finding["attributes"]} == {
        "reverts": ["tcp 3389 from 0.0.0.0/0"],
        "codifies": ["tcp 22 from 0.0.0.0/0"],
    }
    assert finding["effect"] == "reverts"


def test_reverting_an_emergency_fix_is_serious_and_one_finding(here):
    exposed = {"ingress": [rule(22, "0.0.0.0/0")]}
    result = here.check(plan(resource("aws_security_group.a", exposed, {"ingress": []}, exposed)))
    assert (result.only["severity"], result.only["effect"]) == ("high", "reverts")
    assert "was the safer one" in result.files["markdown"]


def test_a_default_tag_is_one_attribute(here):
    recorded, live = {"tags": {}, "tags_all": {"K": "a"}}, {"tags": {"K": "b"}, "tags_all": {"K": "b"}}
    assert here.check(plan(resource("aws_vpc.a", recorded, live, recorded))).only["summary"] == (
        'tags.K changed from "a" to "b"'
    )


def test_a_missing_object_that_the_code_drops_too(here):
    made = plan(resource("aws_flow_log.a", {"id": "fl-1"}, None, {}), resource("aws_vpc.b", live={"id": "b"}))
    del made["resource_changes"][0]
    finding = here.check(made).only
    assert (finding["kind"], finding["effect"], finding["status"]) == ("orphaned", "codifies", "needs_approval")


def test_a_replacement_forced_by_drift_is_critical(here):
    replaced = resource(
        "acme_disk.a",
        {"zone": "a"},
        {"zone": "b"},
        {"zone": "a"},
        actions=["delete", "create"],
        replace_paths=[["zone"]],
    )
    assert [(one["kind"], one["severity"]) for one in here.check(plan(replaced)).findings] == [
        ("destroy", "critical"),
        ("drift", "critical"),
    ]


@pytest.mark.parametrize("reference", ["acme_net.a.zone", "local.zone"])
def test_a_change_caused_upstream_is_named(here, reference):
    network = resource("acme_net.a", {"zone": "zone-a"}, {"zone": "zone-b"}, code={})
    replace = {"actions": ["delete", "create"], "replace_paths": [["zone"]]}
    moved = {"live": {"zone": "zone-a"}, "planned": {"zone": "zone-b"}}
    disk = resource("acme_disk.a", **moved, **replace, code={"zone": {"references": [reference]}})
    by_choice = resource("acme_disk.b", **moved, code={"zone": {"constant_value": "zone-b"}})
    relevant = [{"resource": "acme_net.a", "attribute": ["zone"]}]
    result = here.check(plan(network, disk, by_choice, relevant_attributes=relevant))
    destroy, drift = result.findings
    assert (destroy["severity"], destroy["caused_by"], drift["affects"]) == (
        "critical",
        ["acme_net.a"],
        ["acme_disk.a"],
    )
    assert [one["caused_by"] for one in result.report["changes"]] == [["acme_net.a"], []]
    assert "Caused by drift on `acme_net.a`" in result.files["markdown"]
    assert [one["severity"] for one in here.check(plan(network, disk)).findings] == ["high", "medium"]


def test_an_object_made_anew_explains_its_dependants(here):
    network = resource("acme_net.a", {"id": "net-1"}, None, {"id": UNKNOWN})
    code = {"net": {"references": ["module.net.id"]}}
    disk = resource("acme_disk.a", live={"net": "net-1"}, planned={"net": UNKNOWN}, code=code)
    result = here.check(plan(network, disk, relevant_attributes=[{"resource": "acme_net.a", "attribute": ["id"]}]))
    assert result.only["affects"] == ["acme_disk.a"]


@pytest.mark.parametrize(
    ("type", "recorded", "live", "quiet", "loud"),
    [
        (
            "aws_sqs_queue",
            {"sqs_managed_sse_enabled": True},
            {"sqs_managed_sse_enabled": False},
            {"kms_master_key_id": "a"},
            {},
        ),
        ("aws_vpc", {"tags": {"A": "1"}}, {"tags": {}}, {"tags_all": {"A": "1"}}, {"tags_all": {}}),
        ("aws_security_group_rule", {"to_port": 0}, {"to_port": 22}, rule(0, "::/0", protocol="-1"), rule(0, "::/0")),
    ],
)
def test_the_same_difference_is_noise_on_one_object_and_drift_on_the_next(here, type, recorded, live, quiet, loud):
    objects = [
        resource(f"{type}.{name}", rest | recorded, rest | live)
        for name, rest in (("a", quiet), ("b", loud), ("c", quiet))
    ]
    assert here.check(plan(*objects)).kinds == [("drift", f"{type}.b")]


@pytest.mark.parametrize("port", [443, 443.0, "443"])
def test_a_port_is_read_however_its_number_is_written(here, port):
    web = rule(443, "0.0.0.0/0") | {"from_port": port, "to_port": port}
    made = resource("aws_security_group.a", {"ingress": [web]}, {"ingress": [web, rule(22, "0.0.0.0/0")]})
    assert here.check(plan(made)).drift["severity"] == "critical"
