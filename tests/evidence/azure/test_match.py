"""Everyday changes on Azure among other people's calls, in the shapes of published records."""

import json

import pytest

from tests.support.other_clouds import GROUP, SUBSCRIPTION, attributions, drifted, named
from tests.support.published_records import ANA, BEN, activity, analytics, exported, graph
from tests.support.trail import timed

UNCLEAR, NOBODY = "ambiguous", "unattributable"
ARM = f"{GROUP}/providers/Microsoft."
NSG, STORE = f"{ARM}Network/networkSecurityGroups/web", f"{ARM}Storage/storageAccounts/data"
VAULT, SERVER, VM = f"{ARM}KeyVault/vaults/keys", f"{ARM}Sql/servers/db", f"{ARM}Compute/virtualMachines/app"
RULE_WRITE, STORE_WRITE = "Network/networkSecurityGroups/securityRules/write", "Storage/storageAccounts/write"
SLOW = "Started Accepted Succeeded"
TENANT, APP, OTHER_APP = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "abc")


def azure(type, id, was, live, **own):
    return drifted(f"azurerm_{type}", {"id": id, "name": id.rpartition("/")[2]} | own, was, live)


def rule(name, port, source="*", priority=100):
    return {
        **{"name": name, "priority": priority, "direction": "Inbound", "access": "Allow", "protocol": "Tcp"},
        **{"source_port_range": "*", "destination_port_range": port, "description": ""},
        **{"source_address_prefix": source, "destination_address_prefix": "*"},
        **{f"{end}_{what}": [] for end in ("source", "destination") for what in ("port_ranges", "address_prefixes")},
        **{f"{end}_application_security_group_ids": [] for end in ("source", "destination")},
    }


def rule_body(name, port, source="*", priority=100):
    fields = {"priority": priority, "direction": "Inbound", "access": "Allow", "protocol": "TCP"}
    fields |= {"sourcePortRange": "*", "destinationPortRange": port, "sourceAddressPrefix": source}
    fields |= {"destinationAddressPrefix": "*", "sourcePortRanges": [], "destinationPortRanges": []}
    return {"name": name, "id": f"{NSG}/securityRules/{name}", "properties": fields}


def put_rule(*fields, group=NSG, **options):
    return activity(f"{group}/securityRules/{fields[0]}", RULE_WRITE, rule_body(*fields), **{"steps": SLOW} | options)


def put_group(*rules, **options):
    body = {"location": "westeurope", "properties": {"securityRules": [rule_body(*each) for each in rules]}}
    return activity(NSG, "Network/networkSecurityGroups/write", body, steps=SLOW, **options)


def nsg(was, live):
    return azure("network_security_group", NSG, *({"security_rule": [rule(*r) for r in side]} for side in (was, live)))


def store(name, was, live):
    return azure("storage_account", STORE, {name: was}, {name: live}, account_tier="Standard")


def put_store(fields, path=STORE, **options):
    return activity(path, STORE_WRITE, {"properties": fields}, **options)


def acls(action, *addresses):
    return [{"default_action": action, "bypass": ["AzureServices"], "ip_rules": list(addresses)}]


def put_acls(action, *addresses, **options):
    rules = [{"value": address, "action": "Allow"} for address in addresses]
    fields = {"bypass": "AzureServices", "virtualNetworkRules": [], "ipRules": rules, "defaultAction": action}
    return put_store({"networkAcls": fields}, **options)


def access(who, *secrets):
    empty = {f"{kind}_permissions": [] for kind in ("key", "certificate", "storage")}
    return {"tenant_id": TENANT, "object_id": who, "application_id": "", "secret_permissions": list(secrets)} | empty


def put_access(verb, who, *secrets, **options):
    policy = {"tenantId": TENANT, "objectId": who, "permissions": {"secrets": list(secrets)}}
    body = {"properties": {"accessPolicies": [policy]}}
    return activity(f"{VAULT}/accessPolicies/{verb}", "KeyVault/vaults/accessPolicies/write", body, **options)


def put_tags(tags, verb="Merge", **options):
    body = {"operation": verb, "properties": {"tags": tags}}
    return activity(f"{STORE}/providers/Microsoft.Resources/tags/default", "Resources/tags/write", body, **options)


WEB, SSH, RDP = ("web", "443"), ("ssh", "22", "*", 110), ("rdp", "3389", "*", 120)
OPENED, PUBLIC = nsg([WEB], [WEB, SSH]), store("allow_nested_items_to_be_public", False, True)
MAKE_PUBLIC = {"allowBlobPublicAccess": True}
GRANT = f"{ARM}Authorization/roleAssignments/{APP}"
ASSIGNMENT = azure("role_assignment", GRANT, {}, None, scope=GROUP, principal_id=APP, role_definition_name="Reader")
POLICIES = azure("key_vault", VAULT, {"access_policy": []}, {"access_policy": [access(APP, "Get", "List")]})
RESIZED = azure("linux_virtual_machine", VM, {"size": "Standard_B1s"}, {"size": "Standard_D4s_v3"})
BIGGER = {"properties": {"hardwareProfile": {"vmSize": "Standard_D4s_v3"}}}
VM_WRITE = "Compute/virtualMachines/write"

AZURE = {
    "a rule added, beside a failed try": (
        OPENED,
        put_rule(*SSH) + put_rule(*SSH, by=BEN, hour=7, steps="Started Failed"),
        ANA,
    ),
    "a rule that was accepted and then failed": (OPENED, put_rule(*SSH, steps="Started Accepted Failed"), NOBODY),
    "a rule that was only accepted": (OPENED, put_rule(*SSH, steps="Started Accepted"), NOBODY),
    "a rule each": (nsg([WEB], [WEB, SSH, RDP]), put_rule(*SSH) + put_rule(*RDP, by=BEN, hour=9), ANA, BEN),
    "a rule, and the whole group restated": (OPENED, put_rule(*SSH) + put_group(WEB, SSH, by=BEN, hour=9), ANA),
    "a rule added narrow and then widened": (
        OPENED,
        put_rule("ssh", "22", "10.0.0.0/8", 110, by=BEN, hour=7) + put_rule(*SSH),
        ANA,
    ),
    "the same rule in another group": (OPENED, put_rule(*SSH, group=NSG.replace("/prod/", "/prod2/")), NOBODY),
    "the same rule in another subscription": (OPENED, put_rule(*SSH, group=NSG.replace(SUBSCRIPTION, APP)), NOBODY),
    "a rule deleted": (
        nsg([WEB, SSH], [WEB]),
        put_rule(*SSH, by=BEN, hour=7)
        + activity(f"{NSG}/securityRules/ssh", RULE_WRITE.replace("write", "delete"), steps=SLOW),
        ANA,
    ),
    "a rule of its own, left out of the group": (
        azure("network_security_rule", f"{NSG}/securityRules/ssh", rule(*SSH), None),
        put_group(WEB, SSH, by=BEN, hour=7) + put_group(WEB),
        ANA,
    ),
    "a rule whose value is only in the response": (
        OPENED,
        activity(f"{NSG}/securityRules/ssh", RULE_WRITE, steps=SLOW, response=rule_body(*SSH)),
        UNCLEAR,
    ),
    "a response that shows what somebody else did": (
        RESIZED,
        activity(VM, VM_WRITE, {"tags": {"team": "a"}}, by=BEN, steps=SLOW, response=BIGGER),
        NOBODY,
    ),
    "public blobs, among reads, keys and tags": (
        PUBLIC,
        put_store(MAKE_PUBLIC)
        + activity(STORE, "Storage/storageAccounts/listKeys/action", by=BEN, hour=9)
        + put_tags({"team": "a"}, by=BEN, hour=9)
        + put_store(MAKE_PUBLIC, f"{STORE}2", by=BEN, hour=7),
        ANA,
    ),
    "public blobs, and a policy's audit": (
        PUBLIC,
        put_store(MAKE_PUBLIC, by=APP)
        + activity(STORE, "Authorization/policies/audit/action", by=BEN, hour=9, category={"value": "Policy"}),
        APP,
    ),
    "a template that was only validated": (
        PUBLIC,
        activity(
            f"{ARM}Resources/deployments/main", "Resources/deployments/validate/action", {"properties": MAKE_PUBLIC}
        ),
        NOBODY,
    ),
    "on, off and on again": (
        PUBLIC,
        put_store(MAKE_PUBLIC, by=BEN, hour=6)
        + put_store({"allowBlobPublicAccess": False}, by=BEN, hour=7)
        + put_store(MAKE_PUBLIC),
        ANA,
    ),
    "a write without its body, then the value restated": (
        PUBLIC,
        activity(STORE, STORE_WRITE, hour=7) + put_store(MAKE_PUBLIC | {"minimumTlsVersion": "TLS1_2"}, by=BEN),
        UNCLEAR,
    ),
    "shared keys": (store("shared_access_key_enabled", False, True), put_store({"allowSharedKeyAccess": True}), ANA),
    "plain HTTP": (
        store("https_traffic_only_enabled", True, False),
        put_store({"supportsHttpsTrafficOnly": False}),
        ANA,
    ),
    "the firewall opened, then saved again": (
        store("network_rules", acls("Deny"), acls("Allow")),
        put_acls("Allow") + put_acls("Allow", by=BEN, hour=9),
        ANA,
    ),
    "an address each": (
        store("network_rules", acls("Deny"), acls("Deny", "203.0.113.4", "203.0.113.9")),
        put_acls("Deny", "203.0.113.4") + put_acls("Deny", "203.0.113.4", "203.0.113.9", by=BEN, hour=9),
        ANA,
        BEN,
    ),
    "network rules as a resource of their own": (
        azure("storage_account_network_rules", STORE, *acls("Deny"), *acls("Allow"), storage_account_id=STORE),
        put_acls("Allow"),
        ANA,
    ),
    "versioning, on the blob service": (
        store("blob_properties", [{"versioning_enabled": True}], [{"versioning_enabled": False}]),
        activity(
            f"{STORE}/blobServices/default",
            "Storage/storageAccounts/blobServices/write",
            {"properties": {"isVersioningEnabled": False}},
        ),
        ANA,
    ),
    "a container made public": (
        azure(
            "storage_container",
            f"{STORE}/blobServices/default/containers/logs",
            {"container_access_type": "private"},
            {"container_access_type": "blob"},
        ),
        activity(
            f"{STORE}/blobServices/default/containers/logs",
            "Storage/storageAccounts/blobServices/containers/write",
            {"properties": {"publicAccess": "Blob"}},
        )
        + put_store(MAKE_PUBLIC, by=BEN, hour=7),
        ANA,
    ),
    "a tag each": (
        store("tags", {}, {"a": "1", "b": "2"}),
        put_tags({"a": "1"}) + put_tags({"b": "2"}, by=BEN, hour=9),
        ANA,
        BEN,
    ),
    "a tag deleted by its value": (store("tags", {"a": "1"}, {}), put_tags({"a": "1"}, "Delete"), ANA),
    "masked tags": (store("tags", {"a": "1"}, {"a": "2"}), put_tags("******"), UNCLEAR),
    "a role assignment deleted": (
        ASSIGNMENT,
        activity(GRANT, "Authorization/roleAssignments/delete")
        + activity(GRANT.replace(APP, OTHER_APP), "Authorization/roleAssignments/delete", by=BEN, hour=7),
        ANA,
    ),
    "a role assignment deleted twice": (
        ASSIGNMENT,
        activity(GRANT, "Authorization/roleAssignments/delete")
        + activity(GRANT, "Authorization/roleAssignments/delete", by=BEN, hour=9, subStatus={"value": "NoContent"}),
        ANA,
    ),
    "a deletion of what was already gone": (
        ASSIGNMENT,
        activity(GRANT, "Authorization/roleAssignments/delete", by=BEN, subStatus={"value": "NoContent"}),
        UNCLEAR,
    ),
    "an access policy added": (
        POLICIES,
        put_access("add", APP, "get", "list") + put_access("add", OTHER_APP, "get", "list", by=BEN, hour=7),
        ANA,
    ),
    "an access policy removed is not one added": (POLICIES, put_access("remove", APP, "get", "list", by=BEN), NOBODY),
    "an access policy of its own, removed": (
        azure("key_vault_access_policy", f"{VAULT}/objectId/{APP}", access(APP, "Get"), None, key_vault_id=VAULT),
        put_access("add", OTHER_APP, "get", by=BEN, hour=7) + put_access("remove", APP, "get"),
        ANA,
    ),
    "a vault deleted, then purged": (
        azure("key_vault", VAULT, {}, None),
        activity(VAULT, "KeyVault/vaults/delete")
        + activity(
            f"/subscriptions/{SUBSCRIPTION}/providers/Microsoft.KeyVault/locations/westeurope/deletedVaults/keys",
            "KeyVault/locations/deletedVaults/purge/action",
            by=BEN,
            hour=9,
        ),
        ANA,
    ),
    "a server's auditing turned off": (
        azure(
            "mssql_server_extended_auditing_policy",
            f"{SERVER}/extendedAuditingSettings/Default",
            {"enabled": True},
            {"enabled": False},
            server_id=SERVER,
        ),
        activity(
            f"{SERVER}/auditingSettings/default",
            "Sql/servers/auditingSettings/write",
            {"properties": {"state": "Disabled"}},
            steps=SLOW,
        ),
        ANA,
    ),
    "a server opened, with a password in the body": (
        azure(
            "mssql_server", SERVER, {"public_network_access_enabled": False}, {"public_network_access_enabled": True}
        ),
        activity(
            SERVER,
            "Sql/servers/write",
            {"properties": {"publicNetworkAccess": "Enabled", "administratorLoginPassword": "CANARY"}},
            steps=SLOW,
        ),
        ANA,
    ),
    "a diagnostic setting deleted": (
        azure("monitor_diagnostic_setting", f"{VAULT}|audit", {}, None, name="audit", target_resource_id=VAULT),
        activity(
            f"{VAULT}/providers/microsoft.insights/diagnosticSettings/audit", "Insights/diagnosticSettings/delete"
        ),
        ANA,
    ),
    "a machine moved to another group": (
        azure("linux_virtual_machine", VM, {}, None),
        activity(
            GROUP,
            "Resources/subscriptions/resourceGroups/moveResources/action",
            {"resources": [VM], "targetResourceGroup": f"{GROUP}2"},
            steps=SLOW,
        ),
        ANA,
    ),
    "a move that was only validated, and another's move": (
        azure("linux_virtual_machine", VM, {}, None),
        activity(GROUP, "Resources/subscriptions/resourceGroups/validateMoveResources/action", {"resources": [VM]})
        + activity(GROUP, "Resources/subscriptions/resourceGroups/moveResources/action", {"resources": [f"{VM}2"]}),
        NOBODY,
    ),
    "the group restated after a rule's write without an end": (
        OPENED,
        put_group(WEB, by=APP, hour=5) + put_rule(*SSH, steps="Started Accepted") + put_group(WEB, SSH, by=BEN, hour=9),
        UNCLEAR,
    ),
    "a server's administrator replaced": (
        azure(
            "mssql_server",
            SERVER,
            *(
                {"azuread_administrator": [{"login_username": login, "object_id": id}]}
                for login, id in (("dba", APP), ("eve", OTHER_APP))
            ),
            administrator_login="sa",
        ),
        activity(
            f"{SERVER}/administrators/ActiveDirectory",
            "Sql/servers/administrators/write",
            {"properties": {"login": "eve", "sid": OTHER_APP}},
        ),
        ANA,
    ),
    "a database's encryption turned off": (
        azure(
            "mssql_database",
            f"{SERVER}/databases/app",
            {"transparent_data_encryption_enabled": True},
            {"transparent_data_encryption_enabled": False},
        ),
        activity(
            f"{SERVER}/databases/app/transparentDataEncryption/current",
            "Sql/servers/databases/transparentDataEncryption/write",
            {"properties": {"state": "Disabled"}},
        ),
        ANA,
    ),
    "a vault's firewall opened": (
        azure("key_vault", VAULT, {"network_acls": acls("Deny")}, {"network_acls": acls("Allow")}),
        activity(
            VAULT,
            "KeyVault/vaults/write",
            {
                "location": "westeurope",
                "properties": {
                    "tenantId": TENANT,
                    "sku": {"name": "standard"},
                    "networkAcls": {"defaultAction": "Allow", "bypass": "AzureServices"},
                },
            },
        ),
        ANA,
    ),
    "a permission added to an access policy": (
        azure(
            "key_vault",
            VAULT,
            {"access_policy": [access(APP, "Get")]},
            {"access_policy": [access(APP, "Get", "Purge")]},
        ),
        put_access("add", OTHER_APP, "purge", by=BEN, hour=7) + put_access("add", APP, "purge"),
        ANA,
    ),
    "a permission taken from an access policy": (
        azure(
            "key_vault", VAULT, {"access_policy": [access(APP, "Get", "List")]}, {"access_policy": [access(APP, "Get")]}
        ),
        put_access("remove", OTHER_APP, "list", by=BEN, hour=7) + put_access("remove", APP, "list"),
        ANA,
    ),
    "soft deletion of containers is not that of blobs": (
        store(
            "blob_properties",
            *(
                [{"delete_retention_policy": [{"days": days}], "container_delete_retention_policy": []}]
                for days in (30, 1)
            ),
        ),
        activity(
            f"{STORE}/blobServices/default",
            "Storage/storageAccounts/blobServices/write",
            {"properties": {"containerDeleteRetentionPolicy": {"days": 1}}},
            by=BEN,
            hour=7,
        )
        + activity(
            f"{STORE}/fileServices/default",
            "Storage/storageAccounts/fileServices/write",
            {"properties": {"shareDeleteRetentionPolicy": {"days": 1}}},
            by=BEN,
            hour=7,
        )
        + activity(
            f"{STORE}/blobServices/default",
            "Storage/storageAccounts/blobServices/write",
            {"properties": {"deleteRetentionPolicy": {"enabled": True, "days": 1}}},
        ),
        ANA,
    ),
    "a group's tag is not its resource's": (
        store("tags", {"a": "1"}, {"a": "2"}),
        activity(
            f"{GROUP}/providers/Microsoft.Resources/tags/default",
            "Resources/tags/write",
            {"operation": "Merge", "properties": {"tags": {"a": "2"}}},
        ),
        NOBODY,
    ),
    "a database's tag is not its server's": (
        azure("mssql_server", SERVER, {"tags": {"a": "1"}}, {"tags": {"a": "2"}}),
        activity(f"{SERVER}/databases/app", "Sql/servers/databases/write", {"tags": {"a": "2"}}),
        NOBODY,
    ),
    "a slot's setting is not its site's": (
        azure("linux_web_app", f"{ARM}Web/sites/shop", {"https_only": True}, {"https_only": False}),
        activity(f"{ARM}Web/sites/shop/slots/test", "Web/sites/slots/write", {"properties": {"httpsOnly": False}}),
        NOBODY,
    ),
    "a tag with a setting's name": (
        PUBLIC,
        activity(STORE, STORE_WRITE, {"tags": {"allowBlobPublicAccess": "true"}}),
        NOBODY,
    ),
    "a subnet taken from its group": (
        azure(
            "subnet_network_security_group_association",
            f"{ARM}Network/virtualNetworks/net/subnets/a",
            {},
            None,
            subnet_id=f"{ARM}Network/virtualNetworks/net/subnets/a",
            network_security_group_id=NSG,
        ),
        activity(
            f"{ARM}Network/virtualNetworks/net/subnets/a",
            "Network/virtualNetworks/subnets/write",
            {"properties": {"addressPrefix": "10.0.0.0/24"}},
            steps=SLOW,
        ),
        ANA,
    ),
    "a lock removed": (
        azure("management_lock", f"{STORE}/providers/Microsoft.Authorization/locks/keep", {}, None, scope=STORE),
        activity(f"{STORE}/providers/Microsoft.Authorization/locks/keep", "Authorization/locks/delete"),
        ANA,
    ),
}
CHANGED = {"properties.allowBlobPublicAccess": ("False", "True")}
RULE_ROWS = {
    f"properties.securityRules[1].properties.{name}": (None, str(value))
    for name, value in rule_body(*SSH)["properties"].items()
    if value
}
GRAPH = {
    "a change, and a write that restates it": (
        PUBLIC,
        graph(STORE, CHANGED) + put_store(MAKE_PUBLIC, by=BEN, hour=9),
        ANA,
    ),
    "a write whose recorded change is about something else": (
        PUBLIC,
        put_store(MAKE_PUBLIC | {"minimumTlsVersion": "TLS1_2"}, by=BEN, correlation=TENANT)
        + graph(STORE, {"properties.minimumTlsVersion": ("TLS1_0", "TLS1_2")}, by=BEN, correlation=TENANT),
        UNCLEAR,
    ),
    "a change without a name": (PUBLIC, graph(STORE, CHANGED, by="Unspecified"), UNCLEAR),
    "a change without a name, and its call": (
        PUBLIC,
        graph(STORE, CHANGED, by="Unspecified", correlation=TENANT) + activity(STORE, STORE_WRITE, correlation=TENANT),
        ANA,
    ),
    "a rule inserted": (OPENED, graph(NSG, RULE_ROWS | {"properties.securityRules[1].name": (None, "ssh")}), ANA),
    "another rule widened": (
        nsg([WEB, ("ssh", "22", "10.0.0.0/8", 110)], [WEB, SSH]),
        graph(NSG, {'properties.securityRules["web"].properties.sourceAddressPrefix': ("10.0.0.0/8", "*")}, by=BEN),
        NOBODY,
    ),
}


@pytest.mark.parametrize("name", AZURE | GRAPH)
def test_only_those_who_made_a_change_are_named(here, name):
    changed, records, *wanted = (AZURE | GRAPH)[name]
    assert named(here, changed, records) == set(wanted)


@pytest.mark.parametrize("form", [exported, analytics])
@pytest.mark.parametrize(
    "name", ["a rule added, beside a failed try", "a rule that was accepted and then failed", "a tag each"]
)
def test_azures_other_forms_give_the_same_answer(here, name, form):
    changed, records, *wanted = AZURE[name]
    assert named(here, changed, form(records)) == set(wanted)


@pytest.mark.parametrize("form", [list, exported, analytics])
def test_a_deletion_that_found_nothing_is_known_in_each_form(here, form):
    records = activity(GRANT, "Authorization/roleAssignments/delete")
    records[0]["properties"]["statusCode"] = "NoContent"
    assert named(here, ASSIGNMENT, form(records)) == {UNCLEAR}


def test_a_write_is_not_named_for_what_was_made_before_the_window(here):
    older = json.loads(json.dumps(put_rule(*SSH)).replace("2026-01-05", "2025-12-01"))
    calls = older, put_group(WEB, SSH, by=BEN)
    assert {each["status"] for each in attributions(here, OPENED, *calls, policy="evidence: {window_days: 7}")} == {
        NOBODY
    }


@pytest.mark.parametrize(
    ("records", "wanted"),
    [
        (put_group(WEB, SSH), (UNCLEAR, None, False)),
        (put_group(WEB, by=BEN, hour=7) + put_group(WEB, SSH), ("attributed", ANA, False)),
        (put_rule(*RDP), (NOBODY, None, False)),
    ],
)
def test_in_an_export_that_is_cut_short_a_whole_write_needs_the_value_before_it(here, records, wanted):
    here.write("log.json", {"value": records, "nextLink": "CANARY"})
    [finding] = (each for each in here.check(timed(OPENED), "--audit-log=log.json").findings if each["kind"] == "drift")
    assert tuple(map(finding["attribution"].get, ("status", "principal", "no_event"))) == wanted


@pytest.mark.parametrize(
    "damage", [lambda text: text[: text.rindex("CANARY") + 8], lambda text: text.replace('"CANARY"', "CANARY")]
)
def test_a_damaged_export_is_not_quoted(here, damage):
    here.write("log.json", damage(json.dumps(put_rule(*SSH))))
    result = here.check(timed(OPENED), "--audit-log=log.json", policy="evidence: {require: [audit_log]}")
    assert (result.exit, "log.json" in result.everything, "CANARY" in result.everything) == (2, True, False)
