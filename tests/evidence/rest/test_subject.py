"""Who is named on Azure and Google Cloud when several calls bear on one change."""

import pytest

from tests.support.other_clouds import (
    ACCOUNT_ID,
    attributions,
    azure_call,
    azure_change,
    drifted,
    firewall,
    google_call,
    named,
    set_ranges,
    set_tls,
    storage_account,
)

ANA, BO, CY = (f"{name}@example.com" for name in ("ana", "bo", "cy"))
WRITE = "Microsoft.Storage/storageAccounts/write"
LOWERED = {"properties.minimumTlsVersion": ("TLS1_2", "TLS1_0")}
both = pytest.mark.parametrize(
    ("changed", "call", "recorded"), [(storage_account(), set_tls, "TLS1_2"), (firewall(), set_ranges, "10.0.0.0/8")]
)


@both
def test_a_later_call_that_restates_the_value_is_not_the_maker(here, changed, call, recorded):
    assert named(here, changed, call(hour=3), call(hour=4, by=BO)) == {ANA}


@both
def test_a_change_that_was_undone_is_its_second_makers(here, changed, call, recorded):
    assert named(here, changed, call(hour=3), call(recorded, 4, BO), call(hour=5, by=CY)) == {CY}


@both
def test_a_failed_call_and_one_after_the_plan_name_nobody(here, changed, call, recorded):
    assert named(here, changed, call(ends="Failed"), call(hour=11)) == {"unattributable"}


@both
def test_an_unfinished_call_names_nobody_and_is_not_called_no_event(here, changed, call, recorded):
    for found in attributions(here, changed, call(ends=None)):
        assert (found["status"], found["no_event"]) == ("unattributable", False)
        assert "not shown to have finished" in found["reason"]


@both
def test_the_policy_says_who_is_automation(here, changed, call, recorded):
    found = attributions(here, changed, call(by="deploy@example.com"), policy="evidence: {automation: ['deploy@*']}")
    assert {each["actor"] for each in found} == {"automation"}


@both
def test_a_value_that_the_request_alone_has_reaches_no_output(here, changed, call, recorded):
    assert named(here, changed, call("CANARY")) == {"unattributable"}


def test_a_whole_write_after_an_unfinished_one_may_only_restate_it(here):
    whole = azure_call(ACCOUNT_ID, WRITE, {"location": "x", "properties": {"minimumTlsVersion": "TLS1_0"}}, 5, BO)
    assert named(here, storage_account(), set_tls(hour=3, ends="Accepted"), whole) == {"ambiguous"}


def test_a_whole_write_without_the_field_may_have_undone_the_change(here):
    whole = azure_call(ACCOUNT_ID, WRITE, {"location": "x", "kind": "StorageV2"}, 4, BO)
    assert named(here, storage_account(), set_tls(hour=3), whole) == {ANA}
    assert named(here, storage_account(), set_tls(hour=3), whole, set_tls(hour=5, by=CY)) == {"ambiguous"}


def test_a_write_of_only_tags_does_not_clear_a_switch(here):
    changed = drifted("azurerm_storage_account", {"id": ACCOUNT_ID}, {"sftp_enabled": True}, {"sftp_enabled": False})
    assert named(here, changed, azure_call(ACCOUNT_ID, WRITE, {"location": "x", "tags": {}})) == {"unattributable"}


def test_one_correlation_id_can_span_a_call_that_failed_and_one_that_did_not(here):
    calls = set_tls(hour=3, ends="Failed", correlation="run"), set_tls("TLS1_1", 4, correlation="run")
    assert named(here, storage_account(), *calls) == {"unattributable"}


def test_a_recorded_change_rules_out_the_calls_before_it(here):
    assert named(here, storage_account(), set_tls(hour=3), azure_change(ACCOUNT_ID, LOWERED, 5, BO)) == {BO}


def test_a_change_by_system_names_nobody(here):
    assert named(here, storage_account(), azure_change(ACCOUNT_ID, LOWERED, by="System")) == {"ambiguous"}


def test_a_service_principal_is_one_principal_in_both_of_azures_logs(here):
    calls = (
        set_tls(by="object-id", correlation="one"),
        azure_change(ACCOUNT_ID, LOWERED, by="app-id", correlation="one"),
    )
    assert named(here, storage_account(), *calls) == {"object-id"}


def test_a_redacted_address_names_nobody(here):
    assert named(here, firewall(), set_ranges(by="a...a@ex...m")) == {"ambiguous"}


def test_two_people_who_each_changed_a_field_of_one_rule_are_both_candidates(here):
    own = {"id": "projects/acme/global/firewalls/ssh"}
    sides = (
        {"source_ranges": [source], "allow": [{"protocol": "tcp", "ports": [port]}]}
        for source, port in (("10.0.0.0/8", "443"), ("0.0.0.0/0", "22"))
    )
    ports = google_call(
        "compute",
        "v1.compute.firewalls.patch",
        own["id"],
        {"alloweds": [{"IPProtocol": "tcp", "ports": ["22"]}]},
        9,
        BO,
    )
    assert named(here, drifted("google_compute_firewall", own, *sides), set_ranges(), ports) == {"ambiguous"}


def test_each_member_of_a_binding_is_its_own_granters(here):
    own = {"id": "acme/roles/owner", "project": "acme", "role": "roles/owner"}
    changed = drifted("google_project_iam_binding", own, {"members": []}, {"members": ["user:x", "user:y"]})

    def grant(member, by):
        delta = {"policyDelta": {"bindingDeltas": [{"action": "ADD", "role": "roles/owner", "member": member}]}}
        return google_call("cloudresourcemanager", "SetIamPolicy", "projects/acme", None, by=by, serviceData=delta)

    assert named(here, changed, grant("user:x", ANA), grant("user:y", BO), grant("user:yy", CY)) == {ANA, BO}
