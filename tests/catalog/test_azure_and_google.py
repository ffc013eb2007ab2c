"""What the catalog adds for Azure and Google, in both directions, through the real gate."""

import pytest

from tests.support.plans import plan, resource

SERIOUS = ("high", "critical")
OFFICE, DESK, ELSEWHERE = "203.0.113.0/24", "203.0.113.0/28", "198.51.100.0/24"


def at(path, value):
    for name in reversed(path.split(".")[1:]):
        value = [{name: value}]
    return {"id": "a", path.partition(".")[0]: value}


def flag(name, value):
    return [{"name": name, "value": value}]


def ranges(*addresses):
    return [{"cidr_block": one, "display_name": ""} for one in addresses]


def site_rule(action, address):
    return {"name": address[:3], "action": action, "ip_address": address, "priority": int(address[:3]), "headers": []}


def armor(priority, action, preview=False):
    match = [{"config": [{"src_ip_ranges": [OFFICE]}]}]
    return {"priority": priority, "action": action, "preview": preview, "match": match}


SQL, FLAGS = "google_sql_database_instance", "settings.database_flags"
GKE, NETWORKS = "google_container_cluster", "master_authorized_networks_config"
APP, RULES = "azurerm_linux_web_app", "site_config.ip_restriction"
ARMOR, MACHINE = "google_compute_security_policy", "google_compute_instance"
ALLOWED = site_rule("Allow", OFFICE)

# A type, a path, the safe value and the unsafe one.
CONTROLS = [
    ("azurerm_api_management", "security.frontend_tls10_enabled", False, True),
    ("azurerm_api_management_backend", "url", "https://example.com", "http://example.com"),
    ("azurerm_key_vault_key", "key_type", "RSA-HSM", "RSA"),
    ("azurerm_mssql_database", "long_term_retention_policy.monthly_retention", "P1Y", "P1M"),
    ("azurerm_mssql_database_extended_auditing_policy", "retention_in_days", 0, 6),
    ("azurerm_mssql_server_security_alert_policy", "disabled_alerts", [], ["Sql_Injection"]),
    ("azurerm_storage_account", "blob_properties.delete_retention_policy.permanent_delete_enabled", False, True),
    (APP, RULES, [site_rule("Allow", DESK)], [ALLOWED]),
    (APP, RULES, [ALLOWED], [ALLOWED, site_rule("Allow", ELSEWHERE)]),
    (APP, RULES, [ALLOWED, site_rule("Deny", ELSEWHERE)], [ALLOWED]),
    (GKE, f"{NETWORKS}.cidr_blocks", ranges(DESK), ranges(OFFICE)),
    (GKE, f"{NETWORKS}.cidr_blocks", ranges(OFFICE), ranges(OFFICE, ELSEWHERE)),
    (GKE, "rbac_binding_config.enable_insecure_binding_system_authenticated", False, True),
    (ARMOR, "rule", [armor(1, "deny(403)")], [armor(1, "deny(403)", preview=True)]),
    (ARMOR, "rule", [armor(1, "deny(403)"), armor(9, "allow")], [armor(9, "allow")]),
    (ARMOR, "rule", [armor(9, "deny(403)")], [armor(1, "allow"), armor(9, "deny(403)")]),
    ("google_org_policy_policy", "spec.rules.enforce", "TRUE", "FALSE"),
    ("google_org_policy_policy", "spec.rules.values.allowed_values", ["in:eu"], ["in:eu", "in:us"]),
    ("google_folder_organization_policy", "list_policy.deny.values", ["a", "b"], ["a"]),
    ("google_kms_crypto_key", "rotation_period", "7776000s", "31536000s"),
    ("google_kms_crypto_key", "rotation_period", "7776000s", ""),
    ("google_spanner_database", "version_retention_period", "7d", "1h"),
    (SQL, FLAGS, [], flag("local_infile", "on")),
    (SQL, FLAGS, flag("cross db ownership chaining", "off"), flag("cross db ownership chaining", "on")),
    (SQL, FLAGS, flag("cloudsql.enable_pgaudit", "on"), []),
    (MACHINE, "metadata", {"enable-oslogin": "TRUE"}, {"enable-oslogin": "FALSE"}),
    (MACHINE, "metadata", {"serial-port-enable": "0"}, {"serial-port-enable": "1"}),
    (MACHINE, "metadata", {}, {"ssh-keys": "eve:ssh-ed25519 AAAA"}),
    ("google_compute_project_metadata", "metadata", {}, {"startup-script": "true"}),
    ("google_spanner_database_iam_binding", "members", ["group:a@example.com"], ["group:a@example.com", "allUsers"]),
]


def stops(result):
    return any(one["status"] != "reported" for one in result.findings)


@pytest.mark.parametrize(("type", "path", "safe", "unsafe"), CONTROLS)
def test_a_control_has_a_direction(here, type, path, safe, unsafe):
    address, safe, unsafe = f"{type}.a", at(path, safe), at(path, unsafe)
    assert here.check(plan(resource(address, safe, unsafe, safe))).only["severity"] in SERIOUS
    assert stops(here.check(plan(resource(address, live=safe, planned=unsafe))))
    assert not stops(here.check(plan(resource(address, live=unsafe, planned=safe))))


@pytest.mark.parametrize(
    ("type", "path", "value"),
    [
        (GKE, NETWORKS, [{"cidr_blocks": ranges(OFFICE), "gcp_public_cidrs_access_enabled": True}]),
        (APP, RULES, [ALLOWED]),
        (
            "azurerm_container_app",
            "ingress.ip_security_restriction",
            [{"name": "a", "action": "Allow", "ip_address_range": "203.0.113.0/24"}],
        ),
        ("google_org_policy_policy", "spec.rules.values.allowed_values", ["in:eu"]),
    ],
)
def test_an_allow_list_is_missed_when_it_goes(here, type, path, value):
    assert stops(here.check(plan(resource(f"{type}.a", live=at(path, value), planned=at(path, [])))))


@pytest.mark.parametrize(
    ("type", "path"),
    [
        ("azurerm_automation_runbook", "content"),
        ("google_cloud_run_v2_service", "template.containers.image"),
        ("google_cloudfunctions2_function", "build_config.source.storage_source.object"),
        ("google_workflows_workflow", "source_contents"),
    ],
)
def test_code_is_high_only_when_it_is_replaced_by_hand(here, type, path):
    address, old, new = f"{type}.a", at(path, "one"), at(path, "two")
    assert here.check(plan(resource(address, old, new, old))).only["severity"] == "high"
    assert not stops(here.check(plan(resource(address, live=old, planned=new))))


def test_a_script_in_metadata_is_not_shown(here):
    old, new = (at("metadata", {"startup-script": text}) for text in ("true", "login hunter2"))
    assert "hunter2" not in here.check(plan(resource(f"{MACHINE}.a", old, new, old))).everything


@pytest.mark.parametrize(
    ("type", "path", "old", "new"),
    [
        ("azurerm_key_vault_secret", "version", "1a", "2b"),
        ("google_kms_crypto_key", "primary.state", "ENABLED", "DESTROY_SCHEDULED"),
        ("google_project_iam_custom_role", "deleted", False, True),
    ],
)
def test_a_trace_is_no_noise(here, type, path, old, new):
    assert here.check(plan(resource(f"{type}.a", at(path, old), at(path, new), code={}))).only["kind"] == "drift"


@pytest.mark.parametrize(
    ("type", "path", "administers", "ordinary"),
    [
        (
            "azurerm_role_definition",
            "permissions.actions",
            "Microsoft.Authorization/*",
            "Microsoft.Authorization/*/read",
        ),
        ("google_project_iam_custom_role", "permissions", "resourcemanager.projects.setIamPolicy", "run.jobs.get"),
    ],
)
def test_a_new_role_that_can_grant_roles_is_critical(here, type, path, administers, ordinary):
    assert here.check(plan(resource(f"{type}.a", planned=at(path, [administers])))).only["severity"] == "critical"
    assert not stops(here.check(plan(resource(f"{type}.a", planned=at(path, [ordinary])))))


def test_a_grant_stops_only_on_an_object_that_exists(here):
    values = {"database": "orders", "role": "roles/spanner.databaseUser", "member": "group:a@example.com"}
    grant = resource("google_spanner_database_iam_member.a", planned=values)
    assert stops(here.check(plan(grant)))
    assert not stops(here.check(plan(grant, resource("google_spanner_database.a", planned={"name": "orders"}))))
