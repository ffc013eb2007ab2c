"""What the providers' schemas tell: the shipped ones, and one that comes with a plan."""

import json

import pytest

from tests.support.plans import plan, resource


def by_hand(type, recorded, live, **options):
    return plan(resource(f"{type}.a", recorded, live, **{"code": {}} | options))


def schema(**attributes):
    types = {
        "acme_thing": {"block": {"attributes": attributes}},
        "aws_athena_database": {"block": {"attributes": attributes}},
    }
    return {"format_version": "1.0", "provider_schemas": {"example.com/acme/acme": {"resource_schemas": types}}}


@pytest.mark.parametrize(
    ("type", "recorded", "live"),
    [
        ("aws_glue_registry", {"arn": "a"}, {"arn": "b"}),
        ("google_compute_instance", {"cpu_platform": "Haswell"}, {"cpu_platform": "Cascade Lake"}),
        ("google_compute_disk", {"effective_labels": {}}, {"effective_labels": {"owner": "a"}}),
        ("aws_ami_copy", *({"ebs_block_device": [{"iops": n}, {"iops": n + 1}]} for n in (1, 5))),
    ],
)
def test_a_read_only_value_that_moves_is_noise(here, type, recorded, live):
    assert here.check(by_hand(type, recorded, live)).findings == []
    assert here.check(by_hand("acme_thing", recorded, live)).only["kind"] == "drift"


def test_a_read_only_control_is_no_noise(here):
    lifted = by_hand("azurerm_storage_container", {"has_legal_hold": True}, {"has_legal_hold": False})
    assert here.check(lifted).only["severity"] == "high"


@pytest.mark.parametrize(("was", "found"), [(False, ["critical"]), (True, [])])
def test_a_read_only_switch_that_opens_is_no_noise(here, was, found):
    moved = by_hand("aws_docdb_cluster_instance", {"publicly_accessible": was}, {"publicly_accessible": not was})
    assert [one["severity"] for one in here.check(moved).findings] == found


def test_a_default_label_that_the_apply_puts_back_is_drift(here):
    recorded, live = ({"terraform_labels": {"team": team}} for team in ("shop", "other"))
    assert here.check(by_hand("google_compute_disk", recorded, live, planned=recorded)).only["effect"] == "reverts"


def test_a_sensitive_path_is_hidden_without_its_mark(here):
    sides = [{"notes": text} for text in ("CANARY-old", "CANARY-new")]
    assert "CANARY" in here.check(by_hand("acme_thing", *sides)).everything
    assert "CANARY" not in here.check(by_hand("aws_directory_service_shared_directory", *sides)).everything


def test_an_added_schema_covers_another_provider(here):
    here.write(
        "plan.schema.json",
        schema(load={"type": "number", "computed": True}, pin={"type": "string", "optional": True, "sensitive": True}),
    )
    result = here.check(by_hand("acme_thing", {"load": 1, "pin": "CANARY1"}, {"load": 2, "pin": "CANARY2"}))
    assert [one["summary"] for one in result.only["attributes"]] == ["pin changed (value hidden)"]
    assert "CANARY" not in result.everything


@pytest.mark.parametrize("type", ["acme_thing", "aws_athena_database"])
def test_an_added_schema_cannot_make_noise_of_a_weakening(here, type):
    here.write("plan.schema.json", schema(encrypted={"type": "bool", "computed": True}))
    assert here.check(by_hand(type, {"encrypted": True}, {"encrypted": False})).only["severity"] == "high"


@pytest.mark.parametrize("given", ["stack", "stack/*.json"])
def test_a_schema_is_not_taken_for_a_plan(here, given):
    here.write("stack/plan.json", plan(resource("acme_thing.a", {"load": 1}, {"load": 2}, code={})))
    here.write("stack/plan.schema.json", schema(load={"type": "number", "computed": True}))
    result = here.check(None, given)
    assert ([one["name"] for one in result.report["stacks"]], result.findings) == (["stack"], [])


@pytest.mark.parametrize("content", ["", "Error: no providers", json.dumps(schema(load=[]))])
def test_a_broken_schema_is_an_error(here, content):
    here.write("plan.schema.json", content)
    result = here.check(by_hand("acme_thing", {"load": 1}, {"load": 2}))
    assert result.exit == 2
    assert "terraform providers schema -json" in result.stderr


def test_the_blocks_of_a_list_are_paired_in_their_order(here):
    def behaviors(*pairs):
        return {"ordered_cache_behavior": [{"max_ttl": ttl, "viewer_protocol_policy": policy} for ttl, policy in pairs]}

    live, planned = behaviors((1, "https-only"), (2, "allow-all")), behaviors((4, "https-only"), (3, "allow-all"))
    assert here.check(plan(resource("aws_cloudfront_distribution.a", live=live, planned=planned))).findings == []
