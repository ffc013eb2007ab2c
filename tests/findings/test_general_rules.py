"""Controls that no catalog entry lists, on a provider that the gate has never heard of."""

import pytest

from tests.support.plans import UNKNOWN, plan, resource

# Each is a safe value and the weaker one.
CONTROLS = {
    "a protective name": ({"encryption_at_rest": True}, {"encryption_at_rest": False}),
    "an exposing name": ({"anonymous_pull": False}, {"anonymous_pull": True}),
    "no": ({"no_public_ip": True}, {"no_public_ip": False}),
    "disable": ({"disable_audit_logs": False}, {"disable_audit_logs": True}),
    "disabled, last": ({"local_auth_disabled": True}, {"local_auth_disabled": False}),
    "non": ({"enable_non_ssl_port": False}, {"enable_non_ssl_port": True}),
    "skip": ({"insecure_skip_tls_verify": False}, {"insecure_skip_tls_verify": True}),
    "block": ({"block_public_access": True}, {"block_public_access": False}),
    "named by its block": ({"waf": [{"status": "Enabled"}]}, {"waf": [{"status": "Disabled"}]}),
    "a switch in a protective block": ({"logging": [{"reads": True}]}, {"logging": [{"reads": False}]}),
    "camel case in a document": ({"spec": '{"requireTLS": true}'}, {"spec": '{"requireTLS": false}'}),
    "Enabled is the weak one": ({"public_network": "Disabled"}, {"public_network": "Enabled"}),
    "Deny and Off": ({"intel_mode": "Deny"}, {"intel_mode": "Off"}),
    "Deny and Alert": ({"threat_mode": "Deny"}, {"threat_mode": "Alert"}),
    "Private and Public": ({"endpoint_type": "PRIVATE"}, {"endpoint_type": "PUBLIC"}),
    "required and optional": ({"mfa": "required"}, {"mfa": "optional"}),
    "no authorization": ({"authorization_type": "JWT"}, {"authorization_type": "NONE"}),
    "plain text": ({"protocol": "HTTPS"}, {"protocol": "HTTP"}),
    "TLS versions": ({"min_tls": "1.2"}, {"min_tls": "1.0"}),
    "TLS policies": ({"ssl_policy": "Policy-TLS13-1-2-2021-06"}, {"ssl_policy": "Policy-2016-08"}),
    "an old protocol in a list": ({"ssl_protocols": ["TLSv1.2"]}, {"ssl_protocols": ["TLSv1", "TLSv1.2"]}),
    "a wildcard": ({"allowed_origins": ["https://a.example"]}, {"allowed_origins": ["*"]}),
    "the internet": ({"allowed_ips": ["203.0.113.0/24"]}, {"allowed_ips": ["0.0.0.0/0"]}),
    "the last address": ({"authorized_ips": ["203.0.113.0/24"]}, {"authorized_ips": []}),
    "a key": ({"kms_key_name": "k"}, {"kms_key_name": None}),
    "a block": ({"encryption": [{"key": "k"}]}, {"encryption": []}),
    "a kind of log": ({"enabled_logs": ["audit", "error"]}, {"enabled_logs": ["error"]}),
    "a retention": ({"retention": "P90D"}, {"retention": "P7D"}),
    "a rotation": ({"rotation_period": "7776000s"}, {"rotation_period": "8760h"}),
    "a named setting": (
        {"flag": [{"name": "force_ssl", "value": "1"}]},
        {"flag": [{"name": "force_ssl", "value": "0"}]},
    ),
}
ROUTINE = {
    "a size": ({"size": "small"}, {"size": "large"}),
    "another key": ({"kms_key_name": "a"}, {"kms_key_name": "b"}),
    "a name that sounds private": ({"subnet_name": "private"}, {"subnet_name": "public"}),
    "a public key": ({"public_key": None}, {"public_key": "ssh-ed25519 A"}),
    "a log level": ({"log_level": "INFO"}, {"log_level": "DEBUG"}),
    "a window": ({"backup_window": "01:00-02:00"}, {"backup_window": None}),
    "a schedule that is paused": ({"state": "ENABLED"}, {"state": "DISABLED"}),
    "a variable": ({"variables": {"AUDIT_LOG": "on"}}, {"variables": {"AUDIT_LOG": "off"}}),
    "a tag": ({"tags": {"public": "false"}}, {"tags": {"public": "true"}}),
    "a default route": ({"destination_cidr": "10.0.0.0/8"}, {"destination_cidr": "0.0.0.0/0"}),
    "a deny list": ({"denied_ips": ["203.0.113.0/24"]}, {"denied_ips": ["0.0.0.0/0"]}),
    "a certificate that is renewed": ({"certificate_arn": "a"}, {"certificate_arn": UNKNOWN}),
    "a whole disk": ({"disk": [{"name": "a", "encrypted": True}]}, {"disk": []}),
    "a health check": ({"health_check": [{"protocol": "HTTPS"}]}, {"health_check": [{"protocol": "HTTP"}]}),
    "a word that only sounds open": ({"concurrency_policy": "Forbid"}, {"concurrency_policy": "Allow"}),
    "a column": ({"schema": '[{"name": "a", "mode": "REQUIRED"}]'}, {"schema": '[{"name": "a", "mode": "NULLABLE"}]'}),
    "a step of a workflow": ({"steps": '{"Validate": {"End": true}, "a": 1}'}, {"steps": '{"a": 1}'}),
    "any header": ({"allowed_headers": ["Accept"]}, {"allowed_headers": ["*"]}),
    "a container's variable": tuple(
        {"container_definitions": f'[{{"name": "a", "environment": [{{"name": "TLS", "value": "{on}"}}]}}]'}
        for on in ("true", "false")
    ),
    "a first health check": ({"check": []}, {"check": [{"protocol": "HTTP"}]}),
}


def stops(here, old, new, type="acme_thing"):
    return here.check(plan(resource(f"{type}.a", live={"id": "a"} | old, planned={"id": "a"} | new))).exit == 3


@pytest.mark.parametrize("name", CONTROLS)
def test_a_control_has_a_direction(here, name):
    safe, weak = CONTROLS[name]
    assert stops(here, safe, weak)
    assert not stops(here, weak, safe)
    assert here.check(plan(resource("acme_thing.a", safe, weak, code={}))).only["severity"] in ("high", "critical")


@pytest.mark.parametrize("name", ROUTINE)
def test_a_routine_change_passes(here, name):
    assert not stops(here, *ROUTINE[name])


def test_a_type_names_its_one_switch(here):
    assert stops(here, {"enabled": True}, {"enabled": False}, "acme_encryption_by_default")
    assert not stops(here, {"enabled": True}, {"enabled": False}, "acme_schedule")


def test_a_path_means_what_it_means_on_the_providers_other_types(here):
    sides = {"vpc_security_group_ids": ["sg-1"]}, {"vpc_security_group_ids": ["sg-1", "sg-2"]}
    assert stops(here, *sides, "aws_service_of_next_year")
    assert not stops(here, *sides, "acme_thing")


def test_a_description_speaks_for_a_name_that_says_nothing(here):
    sides = {"temporary_hold": True}, {"temporary_hold": False}
    assert stops(here, *sides, "google_storage_bucket_object")
    assert not stops(here, *sides, "google_other_object")


@pytest.mark.parametrize(
    ("type", "name", "wide", "narrow"),
    [
        ("google_project_iam_binding", "role", "roles/owner", "roles/logging.viewer"),
        ("google_project_iam_binding", "role", "roles/storage.admin", "roles/storage.objectViewer"),
        ("google_project_iam_binding", "members", ["allUsers"], ["group:a@acme.example"]),
        ("azurerm_role_assignment", "role_definition_name", "Contributor", "Reader"),
        (
            "aws_s3_bucket_cors_configuration",
            "cors_rule",
            [{"allowed_origins": ["*"]}],
            [{"allowed_origins": ["a.example"]}],
        ),
    ],
)
def test_a_narrower_grant_in_place_of_a_wide_one_is_no_weakening(here, type, name, wide, narrow):
    assert not stops(here, {name: wide}, {name: narrow}, type)
    assert stops(here, {name: narrow}, {name: wide}, type)


def test_a_suppression_still_hides_what_is_only_guessed_to_be_a_control_and_is_not_weakened(here):
    policy = "suppress:\n- {type: acme_thing, attribute: tracing, owner: ops, reason: Toggled., until: 2099-01-01}\n"
    tightened, weakened = (
        resource("acme_thing.a", {"tracing": was}, {"tracing": not was}, code={}) for was in (False, True)
    )
    assert here.check(plan(tightened), policy=policy).findings == []
    assert here.check(plan(weakened), policy=policy).exit == 3


def site(*rules):
    blocks = [
        {"ip_address": address, "action": action, "priority": place} for place, (action, address) in enumerate(rules)
    ]
    return {"site_config": [{"ip_restriction": blocks}]}


OFFICE, VISITOR = "203.0.113.0/24", "203.0.113.7/32"


@pytest.mark.parametrize(
    ("safe", "weak"),
    [
        (site(("Allow", OFFICE)), site()),
        (site(("Allow", VISITOR)), site(("Allow", OFFICE))),
        (site(("Deny", OFFICE)), site(("Deny", VISITOR))),
        (site(("Deny", VISITOR), ("Allow", OFFICE)), site(("Allow", OFFICE), ("Deny", VISITOR))),
    ],
)
def test_an_allow_list_has_a_direction(here, safe, weak):
    assert stops(here, safe, weak, "azurerm_linux_web_app")
    assert not stops(here, weak, safe, "azurerm_linux_web_app")


def test_a_first_list_of_authorized_networks_is_a_tightening(here):
    open, closed = (
        {"master_authorized_networks_config": blocks} for blocks in ([], [{"cidr_blocks": [{"cidr_block": OFFICE}]}])
    )
    assert not stops(here, open, closed, "google_container_cluster")
    assert stops(here, closed, open, "google_container_cluster")
