"""Everyday changes on Google Cloud among other people's calls, in the shapes of published records."""

import json

import pytest

from tests.support.other_clouds import attributions, drifted, named
from tests.support.published_records import ANA, BEN, deltas, entry, operation
from tests.support.trail import timed

UNCLEAR, NOBODY = "ambiguous", "unattributable"
WALL, BUCKET, SQL = "projects/acme/global/firewalls/ssh", "projects/_/buckets/logs", "projects/acme/instances/db"
MACHINE = "projects/acme/zones/us-central1-a/instances/app"
ROBOT = "deploy@acme.iam.gserviceaccount.com"
INSIDE, WORLD = {"sourceRanges": ["10.0.0.0/8"]}, {"sourceRanges": ["0.0.0.0/0"]}


def google(type, id, was, live, **own):
    return drifted(f"google_{type}", {"id": id, "name": id.rpartition("/")[2], "project": "acme"} | own, was, live)


def patch_wall(request, name=WALL, **options):
    return operation("compute", "v1.compute.firewalls.patch", name, request, **options)


def settings(*networks, backups=True):
    listed = [{"name": "", "value": network, "expiration_time": ""} for network in networks]
    blocks = {"ip_configuration": [{"ipv4_enabled": True, "authorized_networks": listed}]}
    return {"settings": [blocks | {"tier": "db-g1-small", "backup_configuration": [{"enabled": backups}]}]}


def patch_sql(fields, name=SQL, **options):
    request = {"project": options.get("project", "acme"), "instance": "db", "body": {"settings": fields}}
    return operation("cloudsql", "cloudsql.instances.update", name, request, **options)


def set_policy(bindings, *changes, name="projects/acme", **options):
    policy = {"bindings": [{"role": role, "members": members} for role, members in bindings.items()], "etag": "CANARY"}
    request = {"resource": name.partition("/")[2], "policy": policy}
    return entry("cloudresourcemanager", "SetIamPolicy", name, request, serviceData=deltas(*changes), **options)


def binding(was, live):
    own = {"id": "acme/roles/editor", "project": "acme", "role": "roles/editor", "condition": []}
    return drifted("google_project_iam_binding", own, {"members": was}, {"members": live})


def set_labels(labels, **options):
    request = {"labels": [{"key": key, "value": value} for key, value in labels.items()], "labelFingerprint": "CANARY"}
    return operation("compute", "v1.compute.instances.setLabels", MACHINE, request, **options)


TCP = {"allow": [{"protocol": "tcp", "ports": ["22"]}]}
WIDE = google("compute_firewall", WALL, {"source_ranges": ["10.0.0.0/8"]}, {"source_ranges": ["0.0.0.0/0"]}, **TCP)
OPEN_SQL = google("sql_database_instance", "db", settings(), settings("0.0.0.0/0"))
EVERYONE = {
    "ipConfiguration": {"authorizedNetworks": [{"value": "0.0.0.0/0", "kind": "sql#aclEntry"}], "ipv4Enabled": True}
}
OLD, NEW, THIRD = "group:ops@example.com", "user:eve@example.org", "user:max@example.org"
EDITORS, ADDED = {"roles/editor": [OLD, NEW]}, ("ADD", "roles/editor", NEW)
JOINED = binding([OLD], [OLD, NEW])
VIEWER = "roles/storage.objectViewer"
READERS = drifted(
    "google_storage_bucket_iam_binding",
    {"id": f"b/logs/{VIEWER}", "bucket": "b/logs", "role": VIEWER},
    {"members": [OLD]},
    {"members": [OLD, "allUsers"]},
)
SINK, CLUSTER = "projects/acme/sinks/audit", "projects/acme/locations/us-central1-a/clusters/main"
UPDATE_SINK = "google.logging.v2.ConfigServiceV2.UpdateSink"
SERVICE = "projects/acme/locations/us-central1/services/api"
RUN = google(
    "cloud_run_v2_service", SERVICE, {"ingress": "INGRESS_TRAFFIC_INTERNAL_ONLY"}, {"ingress": "INGRESS_TRAFFIC_ALL"}
)
OPEN_RUN = {"service": {"name": SERVICE, "ingress": "INGRESS_TRAFFIC_ALL"}}

GOOGLE = {
    "a firewall opened, among a denial and a read": (
        WIDE,
        patch_wall(WORLD, before=INSIDE)
        + patch_wall(WORLD, by=BEN, hour=7, ends=7)
        + entry("compute", "v1.compute.firewalls.get", WALL, {}, by=BEN, hour=9, log="data_access"),
        ANA,
    ),
    "a firewall's write that has not ended": (WIDE, patch_wall(WORLD, ends=None), NOBODY),
    "the same firewall in another project": (
        WIDE,
        patch_wall(WORLD, WALL.replace("acme", "acme-dev"), project="acme-dev"),
        NOBODY,
    ),
    "a write that found the firewall open": (
        WIDE,
        patch_wall(WORLD | {"priority": "900"}, by=BEN, before=WORLD | {"priority": "1000"}),
        NOBODY,
    ),
    "a port added": (
        google("compute_firewall", WALL, TCP, {"allow": [{"protocol": "tcp", "ports": ["22", "3389"]}]}),
        patch_wall({"alloweds": [{"IPProtocol": "tcp", "ports": ["22", "3389"]}]})
        + patch_wall({"description": "CANARY"}, by=BEN, hour=9),
        ANA,
    ),
    "a firewall deleted and made again, wider": (
        WIDE,
        operation("compute", "v1.compute.firewalls.delete", WALL, by=BEN, hour=7)
        + operation("compute", "beta.compute.firewalls.insert", WALL, WORLD | {"name": "ssh"}),
        ANA,
    ),
    "an impersonated service account": (
        WIDE,
        patch_wall(
            WORLD,
            authenticationInfo={
                "principalEmail": ROBOT,
                "serviceAccountDelegationInfo": [{"firstPartyPrincipal": {"principalEmail": BEN}}],
            },
        ),
        ROBOT,
    ),
    "a redacted caller": (WIDE, patch_wall(WORLD, authenticationInfo={"principalEmail": "a...a@ex...m"}), UNCLEAR),
    "an editor added, then the policy restated": (
        JOINED,
        set_policy(EDITORS, ADDED)
        + set_policy(EDITORS | {"roles/viewer": [THIRD]}, ("ADD", "roles/viewer", THIRD), by=BEN, hour=9),
        ANA,
    ),
    "only the policy restated": (
        JOINED,
        set_policy(EDITORS | {"roles/viewer": [NEW]}, ("ADD", "roles/viewer", NEW), by=BEN),
        NOBODY,
    ),
    "a policy saved with no change": (
        JOINED,
        entry(
            "cloudresourcemanager",
            "SetIamPolicy",
            "projects/acme",
            {"policy": {"bindings": [{"role": "roles/editor", "members": [OLD, NEW]}]}},
            by=BEN,
            serviceData={"policyDelta": {}},
        ),
        NOBODY,
    ),
    "the same grant under a condition": (
        JOINED,
        set_policy({}, (*ADDED, {"title": "a day", "expression": "true"}), by=BEN),
        NOBODY,
    ),
    "the same grant in another project": (
        JOINED,
        set_policy(EDITORS, ADDED, name="projects/acme-dev", project="acme-dev"),
        NOBODY,
    ),
    "the same grant on a service account": (
        JOINED,
        entry(
            "iam", "google.iam.admin.v1.SetIAMPolicy", "projects/-/serviceAccounts/1122", {}, serviceData=deltas(ADDED)
        ),
        NOBODY,
    ),
    "an editor each": (
        binding([OLD], [OLD, NEW, THIRD]),
        set_policy(EDITORS, ADDED)
        + set_policy({"roles/editor": [OLD, NEW, THIRD]}, ("ADD", "roles/editor", THIRD), by=BEN, hour=9),
        ANA,
        BEN,
    ),
    "a member removed": (
        drifted(
            "google_project_iam_member",
            {"id": f"acme/roles/editor/{NEW}", "project": "acme", "role": "roles/editor", "member": NEW},
            {},
            None,
        ),
        set_policy(EDITORS, ("REMOVE", "roles/viewer", NEW), by=BEN, hour=7)
        + set_policy({}, ("REMOVE", "roles/editor", NEW)),
        ANA,
    ),
    "a bucket made public, and one object": (
        READERS,
        entry("storage", "storage.setIamPermissions", BUCKET, serviceData=deltas(("ADD", VIEWER, "allUsers")))
        + entry(
            "storage",
            "storage.setIamPermissions",
            f"{BUCKET}/objects/a",
            by=BEN,
            hour=7,
            serviceData=deltas(("ADD", VIEWER, "allUsers")),
        ),
        ANA,
    ),
    "a bucket's update, which has no request": (
        google(
            "storage_bucket",
            "logs",
            {"public_access_prevention": "enforced"},
            {"public_access_prevention": "inherited"},
        ),
        entry("storage", "storage.buckets.update", BUCKET),
        UNCLEAR,
    ),
    "a log bucket of the same name deleted": (
        google("storage_bucket", "logs", {}, None),
        entry(
            "logging",
            "google.logging.v2.ConfigServiceV2.DeleteBucket",
            "projects/acme/locations/global/buckets/logs",
            {},
        ),
        NOBODY,
    ),
    "a database opened, and a certificate made": (
        OPEN_SQL,
        patch_sql(EVERYONE)
        + entry(
            "cloudsql",
            "cloudsql.sslCerts.create",
            "instances/db",
            {"body": {"commonName": "a"}},
            by=BEN,
            hour=9,
            response={"clientCert": {"certPrivateKey": "CANARY"}},
        ),
        ANA,
    ),
    "the same database in another project": (OPEN_SQL, patch_sql(EVERYONE, "instances/db", project="acme-dev"), NOBODY),
    "backups off, and insights off": (
        google("sql_database_instance", "db", settings(), settings(backups=False)),
        patch_sql({"insightsConfig": {"queryInsightsEnabled": False}}, by=BEN, hour=7)
        + patch_sql({"backupConfiguration": {"enabled": False}}),
        ANA,
    ),
    "a user deleted is not the instance deleted": (
        google("sql_database_instance", "db", {}, None),
        entry("cloudsql", "cloudsql.users.delete", SQL, {"instance": "db", "name": "app"}, by=BEN, hour=7)
        + operation("cloudsql", "cloudsql.instances.delete", SQL),
        ANA,
    ),
    "a label each": (
        google("compute_instance", MACHINE, {"labels": {"a": "0", "b": "0"}}, {"labels": {"a": "1", "b": "2"}}),
        set_labels({"a": "1", "b": "0"}) + set_labels({"a": "1", "b": "2"}, by=BEN, hour=9),
        ANA,
        BEN,
    ),
    "a machine resized between a stop and a start": (
        google("compute_instance", MACHINE, {"machine_type": "e2-small"}, {"machine_type": "n2-standard-4"}),
        operation("compute", "v1.compute.instances.stop", MACHINE, by=BEN, hour=7)
        + operation(
            "compute",
            "v1.compute.instances.setMachineType",
            MACHINE,
            {"machineType": "zones/us-central1-a/machineTypes/n2-standard-4"},
        )
        + operation("compute", "v1.compute.instances.start", MACHINE, by=BEN, hour=9),
        ANA,
    ),
    "an address taken from a machine is not the machine deleted": (
        google("compute_instance", MACHINE, {}, None),
        operation("compute", "v1.compute.instances.deleteAccessConfig", MACHINE, by=BEN),
        NOBODY,
    ),
    "a sink's field that the mask leaves out": (
        google("logging_project_sink", SINK, {"disabled": False}, {"disabled": True}),
        entry(
            "logging",
            UPDATE_SINK,
            SINK,
            {"sink": {"disabled": True, "filter": "CANARY"}, "updateMask": "filter"},
            by=BEN,
            hour=7,
        )
        + entry("logging", UPDATE_SINK, SINK, {"sink": {"disabled": True}, "updateMask": "disabled"}),
        ANA,
    ),
    "a call that only validates": (
        RUN,
        entry(
            "run",
            "google.cloud.run.v2.Services.UpdateService",
            SERVICE,
            OPEN_RUN | {"validateOnly": True},
            by=BEN,
            hour=7,
        )
        + entry("run", "google.cloud.run.v2.Services.UpdateService", SERVICE, OPEN_RUN),
        ANA,
    ),
    "a cluster deleted by its zone": (
        google("container_cluster", CLUSTER, {}, None, location="us-central1-a"),
        operation(
            "container", "google.container.v1.ClusterManager.DeleteCluster", CLUSTER.replace("locations", "zones")
        ),
        ANA,
    ),
    "a service account disabled by its number": (
        google(
            "service_account",
            f"projects/acme/serviceAccounts/{ROBOT}",
            {"disabled": False},
            {"disabled": True},
            email=ROBOT,
            unique_id="1122",
        ),
        entry("iam", "google.iam.admin.v1.DisableServiceAccount", "projects/-/serviceAccounts/1122", {}),
        ANA,
    ),
    "a secret deleted by the project's number": (
        google("secret_manager_secret", "projects/acme/secrets/key", {}, None, name="projects/4455/secrets/key"),
        entry(
            "secretmanager",
            "google.cloud.secretmanager.v1.SecretManagerService.DeleteSecret",
            "projects/4455/secrets/key",
            {},
        ),
        ANA,
    ),
    "a dataset shared": (
        google(
            "bigquery_dataset",
            "projects/acme/datasets/sales",
            {"access": []},
            {"access": [{"role": "READER", "user_by_email": "eve@example.org"}]},
            dataset_id="sales",
        ),
        entry(
            "bigquery",
            "google.iam.v1.IAMPolicy.SetIamPolicy",
            "projects/acme/datasets/sales",
            metadata={
                "datasetChange": {
                    "reason": "SET_IAM_POLICY",
                    "bindingDeltas": [{"action": "ADD", "role": "roles/bigquery.dataViewer", "member": NEW}],
                }
            },
        ),
        ANA,
    ),
    "a write that found the firewall closed again": (
        WIDE,
        patch_wall(WORLD, by=BEN, hour=7, before=INSIDE) + patch_wall(WORLD, before=INSIDE),
        ANA,
    ),
    "a log bucket of the same name in another project": (
        google(
            "logging_project_bucket_config",
            "projects/acme/locations/global/buckets/_Default",
            {"retention_days": 90},
            {"retention_days": 1},
        ),
        entry(
            "logging",
            "google.logging.v2.ConfigServiceV2.UpdateBucket",
            "projects/acme-dev/locations/global/buckets/_Default",
            {"bucket": {"retentionDays": 1}, "updateMask": "retentionDays"},
            by=BEN,
            hour=7,
            project="acme-dev",
        )
        + entry(
            "logging",
            "google.logging.v2.ConfigServiceV2.UpdateBucket",
            "projects/acme/locations/global/buckets/_Default",
            {"bucket": {"retentionDays": 1}, "updateMask": "retentionDays"},
        ),
        ANA,
    ),
    "another service's snapshot of the same name": (
        google("compute_snapshot", "projects/acme/global/snapshots/daily", {}, None),
        entry("pubsub", "google.pubsub.v1.Subscriber.DeleteSnapshot", "projects/acme/snapshots/daily", {}),
        NOBODY,
    ),
    "a call that only validates, in snake case": (
        RUN,
        entry("run", "google.cloud.run.v2.Services.UpdateService", SERVICE, OPEN_RUN | {"validate_only": True}),
        NOBODY,
    ),
    "a label with a setting's name": (
        RUN,
        entry(
            "run",
            "google.cloud.run.v2.Services.UpdateService",
            SERVICE,
            {"service": {"labels": {"ingress": "INGRESS_TRAFFIC_ALL"}}},
        ),
        NOBODY,
    ),
    "a machine of the same name in another zone": (
        google("compute_instance", MACHINE, {}, None),
        operation("compute", "v1.compute.instances.delete", MACHINE.replace("1-a", "1-b")),
        NOBODY,
    ),
    "deletion protection turned off": (
        google("compute_instance", MACHINE, {"deletion_protection": True}, {"deletion_protection": False}),
        operation("compute", "v1.compute.instances.setDeletionProtection", MACHINE, {"deletionProtection": False}),
        ANA,
    ),
    "a database's flag set": (
        google(
            "sql_database_instance",
            "db",
            *(
                {"settings": [{"database_flags": [{"name": "log_connections", "value": value}]}]}
                for value in ("on", "off")
            ),
        ),
        patch_sql(
            {
                "databaseFlags": [
                    {"name": "log_connections", "value": "on"},
                    {"name": "log_checkpoints", "value": "off"},
                ]
            },
            by=BEN,
            hour=7,
        )
        + patch_sql({"databaseFlags": [{"name": "log_connections", "value": "off"}]}),
        ANA,
    ),
    "a cluster's networks opened": (
        google(
            "container_cluster",
            CLUSTER,
            *(
                {"master_authorized_networks_config": [{"cidr_blocks": [{"cidr_block": block, "display_name": ""}]}]}
                for block in ("10.0.0.0/8", "0.0.0.0/0")
            ),
        ),
        operation(
            "container",
            "google.container.v1.ClusterManager.UpdateCluster",
            CLUSTER,
            {
                "update": {
                    "desiredMasterAuthorizedNetworksConfig": {
                        "enabled": True,
                        "cidrBlocks": [{"cidrBlock": "0.0.0.0/0"}],
                    }
                }
            },
        ),
        ANA,
    ),
    "a key of a service account deleted": (
        google("service_account_key", f"projects/acme/serviceAccounts/{ROBOT}/keys/ab12", {}, None),
        entry(
            "iam", "google.iam.admin.v1.DeleteServiceAccountKey", f"projects/-/serviceAccounts/{ROBOT}/keys/ab12", {}
        ),
        ANA,
    ),
    "a permission added to a role": (
        google(
            "project_iam_custom_role",
            "projects/acme/roles/ops",
            {"permissions": ["a.b.get"]},
            {"permissions": ["a.b.get", "iam.roles.update"]},
        ),
        entry(
            "iam",
            "google.iam.admin.v1.UpdateRole",
            "projects/acme/roles/ops",
            {
                "role": {"included_permissions": ["a.b.get", "iam.roles.update"]},
                "update_mask": {"paths": ["included_permissions"]},
            },
        ),
        ANA,
    ),
    "a dataset shared with somebody else": (
        google(
            "bigquery_dataset",
            "projects/acme/datasets/sales",
            {"access": []},
            {"access": [{"role": "READER", "user_by_email": "eve@example.org"}]},
        ),
        entry(
            "bigquery",
            "google.iam.v1.IAMPolicy.SetIamPolicy",
            "projects/acme/datasets/sales",
            metadata={
                "datasetChange": {
                    "bindingDeltas": [{"action": "ADD", "role": "roles/bigquery.dataViewer", "member": THIRD}]
                }
            },
        ),
        NOBODY,
    ),
}


@pytest.mark.parametrize("name", GOOGLE)
def test_only_those_who_made_a_change_are_named(here, name):
    changed, records, *wanted = GOOGLE[name]
    assert named(here, changed, records) == set(wanted)


def test_the_channel_names_a_federated_identity_behind_a_service_account(here):
    subject = "principal://iam.googleapis.com/projects/4455/locations/global/workloadIdentityPools/ci/subject/main"
    caller = {"principalEmail": ROBOT, "serviceAccountDelegationInfo": [{"principalSubject": subject}]}
    found = attributions(here, WIDE, patch_wall(WORLD, authenticationInfo=caller))
    assert {each["channel"] for each in found} == {f"impersonation by {subject}"}


@pytest.mark.parametrize(
    "damage", [lambda text: text[: text.rindex("CANARY") + 8], lambda text: text.replace('"CANARY"', "CANARY")]
)
def test_a_damaged_export_is_not_quoted(here, damage):
    here.write("log.json", damage(json.dumps(patch_wall(WORLD))))
    result = here.check(timed(WIDE), "--audit-log=log.json", policy="evidence: {require: [audit_log]}")
    assert (result.exit, "log.json" in result.everything, "CANARY" in result.everything) == (2, True, False)
