"""Real boto3, against moto and a simulator of LookupEvents."""

import gzip
import json
import re
import time

import pytest

from gate.catalog.cloudtrail import audit_catalog
from tests.support.lab import OTHER_ACCOUNT
from tests.support.plans import CASES, plan, resource, rule
from tests.support.trail import ACCOUNT, drifted, event, retention, shortened, timed


def look_up(here, made, policy=None):
    result = here.check(made, "--audit-log", "cloudtrail", policy=policy)
    assert "CANARY" not in result.everything
    return result


def test_pages_are_read_within_the_limit_and_throttling_is_retried(here, cloudtrail):
    cloudtrail.records = [retention(1), *(retention(2, group=f"/other/{n}") for n in range(120))]
    result = look_up(here, shortened())
    pages = [call for call in cloudtrail.calls if call["event"] == "PutRetentionPolicy"]
    assert (result.drift["attribution"]["status"], len(pages), cloudtrail.throttled) == ("attributed", 3, 0)
    assert re.search(r"CloudTrail 1 of \d+: PutRetentionPolicy", result.stderr)
    cloudtrail.errors = ["ThrottlingException"]
    assert look_up(here, shortened()).drift["attribution"]["status"] == "attributed"


def test_no_event_gives_the_window(here, cloudtrail):
    assert "history from 2025-10-07 to the plan" in look_up(here, shortened()).drift["attribution"]["reason"]


@pytest.mark.parametrize(("code", "said"), [("AccessDeniedException", "denied"), ("ThrottlingException", "throttled")])
def test_denied_or_throttled_is_unreachable(here, cloudtrail, monkeypatch, code, said):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    cloudtrail.always = code
    result = look_up(here, shortened())
    assert (result.exit, result.drift["attribution"]["status"]) == (3, "unreachable")
    assert f"look up PutRetentionPolicy in {ACCOUNT} us-east-1, which was {said}" in result.files["text"]
    assert "cloudtrail:LookupEvents" in result.files["markdown"].partition("### Details")[0]
    required = look_up(here, None, "evidence: {require: audit_log}")
    assert required.exit == 2
    assert "the policy requires the source audit_log" in required.stderr


def test_the_worst_finding_goes_first_within_the_budget(here, cloudtrail):
    cloudtrail.records = [retention(1), *(retention(2) | {"eventName": "CreateTags"} for _ in range(2000))]
    tagged = drifted("aws_security_group.a", {"id": "sg-1"}, {"tags": {"a": "1"}}, {"tags": {"a": "2"}})
    made = shortened()
    for rows in ("resource_drift", "resource_changes"):
        made[rows].insert(0, timed(tagged)[rows][0])
    found = look_up(here, made, "evidence: {time_budget: 10}").findings
    worst, minor = (one["attribution"] for one in found if one["kind"] == "drift")
    assert (worst["status"], minor["status"], "cut short" in minor["reason"]) == ("attributed", "unreachable", True)


def test_a_global_service_is_looked_up_in_us_east_1(here, cloudtrail):
    sides = {"max_session_duration": 3600}, {"max_session_duration": 7200}
    look_up(here, timed(drifted("aws_iam_role.a", {"name": "a", "region": "eu-west-1"}, *sides)))
    look_up(here, shortened(region="eu-west-1"))
    assert {call["event"]: call["place"][1] for call in cloudtrail.calls}.items() >= {
        "UpdateRole": "us-east-1",
        "PutRetentionPolicy": "eu-west-1",
        "DeleteRetentionPolicy": "eu-west-1",
    }.items()


def test_an_unknown_event_makes_the_answer_ambiguous_as_it_does_in_a_file(here, cloudtrail):
    cloudtrail.records = [event("logs", "PutIndexPolicy", 1, logGroupIdentifier="/app", policyDocument="{}")]
    assert look_up(here, shortened()).drift["attribution"]["status"] == "ambiguous"
    cloudtrail.records.append(retention(0, "release"))
    assert look_up(here, shortened()).drift["attribution"]["status"] == "ambiguous"


def test_another_account_needs_its_role(here, cloudtrail):
    cloudtrail.records = [retention(1) | {"recipientAccountId": OTHER_ACCOUNT}]
    made = json.dumps(shortened()).replace(ACCOUNT, OTHER_ACCOUNT).encode()
    assert "Give it a role under evidence.roles" in look_up(here, made).drift["attribution"]["reason"]
    policy = f"evidence: {{roles: {{{OTHER_ACCOUNT}: 'arn:aws:iam::{OTHER_ACCOUNT}:role/gate'}}}}"
    assert look_up(here, made, policy).drift["attribution"]["status"] == "attributed"


DRIFT = {
    "aws_security_group": ({"ingress": []}, {"ingress": [rule(22, "0.0.0.0/0")]}),
    "aws_cloudwatch_log_group": ({"retention_in_days": 30}, {"retention_in_days": 1}),
    "aws_iam_role": ({"managed_policy_arns": []}, {"managed_policy_arns": ["arn:a"]}),
    "aws_s3_bucket_public_access_block": ({"block_public_acls": True}, {"block_public_acls": False}),
    "aws_kms_key": ({"enable_key_rotation": True}, {"enable_key_rotation": False}),
    "aws_cloudtrail": ({"enable_logging": True}, {"enable_logging": False}),
    "aws_db_instance": ({"publicly_accessible": False}, {"publicly_accessible": True}),
    "aws_dynamodb_table": ({"deletion_protection_enabled": True}, {"deletion_protection_enabled": False}),
    "aws_ecr_repository": ({"image_tag_mutability": "IMMUTABLE"}, {"image_tag_mutability": "MUTABLE"}),
    "aws_vpc": ({"tags": {"a": "1"}}, {"tags": {"a": "2"}}),
}


def test_two_hundred_resources_of_ten_types_share_their_queries(here, cloudtrail):
    assert DRIFT.keys() <= audit_catalog().types.keys()
    made = timed(*(drifted(f"{type}.n{n}", {"id": str(n)}, *sides) for type, sides in DRIFT.items() for n in range(20)))
    findings = look_up(here, made).findings
    assert (len(findings), {one["attribution"]["reason"][:8] for one in findings}) == (200, {"No event"})
    # The number grows a little as botocore learns of new operations.
    assert (len(cloudtrail.calls) < 80, cloudtrail.throttled) == (True, 0)


def test_trail_files_under_an_s3_prefix(here, lab, cloudtrail):
    assert "NoSuchBucket" in here.check(shortened(), "--audit-log", "s3://trail/a").drift["attribution"]["reason"]
    s3 = lab.client("s3")
    s3.create_bucket(Bucket="trail")
    key = f"a/AWSLogs/o-1/{ACCOUNT}/CloudTrail/us-east-1/2026/01/05/a.json.gz"
    s3.put_object(Bucket="trail", Key=key, Body=gzip.compress(json.dumps({"Records": [retention(8)]}).encode()))
    s3.put_object(Bucket="trail", Key=key.replace("2026", "2020"), Body=b"outside the window")
    assert here.check(None, "--audit-log", "s3://trail/a").drift["attribution"]["reason"] is None


def test_a_live_read_finds_what_the_plan_does_not_show(here, lab, cloudtrail):
    logs = lab.client("logs")
    logs.create_log_group(logGroupName="/app")
    logs.put_retention_policy(logGroupName="/app", retentionInDays=365)
    view = {
        "name": "/app",
        "retention_in_days": 365,
        "region": "us-east-1",
        "arn": f"arn:aws:logs:us-east-1:{ACCOUNT}:a",
    }
    target = resource("aws_cloudwatch_log_group.a", live=view, planned=view | {"tags": {"a": "b"}})
    made = timed(target, resource("aws_vpc.a", live={"id": "a"}, planned={"id": "a", "tags": {"a": "b"}}))
    result = here.check(made, "--live", "aws")
    assert (result.exit, "The live read does not cover aws_vpc" in result.files["text"]) == (0, True)
    logs.put_retention_policy(logGroupName="/app", retentionInDays=7)
    result = here.check(None, "--live", "aws")
    assert (result.exit, result.only["kind"], result.only["summary"]) == (
        1,
        "stale_plan",
        "retention_in_days lowered from 365 to 7",
    )
    cloudtrail.records = [retention(11, days=30)]
    assert here.check(None, "--live", "aws", "--audit-log", "cloudtrail").findings[1]["kind"] == "source_conflict"
    logs.delete_log_group(logGroupName="/app")
    assert here.check(None, "--live", "aws").only["summary"] == "deleted outside Terraform"
    # In another account the same name is another object, or none.
    elsewhere = json.dumps(made).replace(ACCOUNT, OTHER_ACCOUNT).encode()
    result = here.check(elsewhere, "--live", "aws")
    assert (result.exit, "The live state was not read" in result.stderr) == (2, True)


def refresh_only(*resources, timestamp="2026-01-05T11:00:00Z"):
    return plan(*resources, timestamp=timestamp) | {"resource_changes": []}


def test_a_newer_plan_of_any_provider(here):
    view = {"size": 1, "etag": "a", "key": "CANARY-1", "list": None}
    made = timed(resource("acme_thing.a", live=view))
    here.write("live.json", refresh_only(resource("acme_thing.a", view, view | {"etag": "b", "list": []})))
    assert here.check(made, "--live", "live.json").exit == 0
    changed = resource("acme_thing.a", view, view | {"size": 2, "key": "CANARY-2"}, marks={"key": True})
    here.write("live.json", refresh_only(changed))
    result = here.check(made, "--live", "live.json")
    assert (result.exit, [one["live"] for one in result.only["attributes"]]) == (1, ["(hidden)", 2])
    assert "CANARY" not in result.everything
    assert "Plan again" in result.files["markdown"].partition("### Details")[0]


@pytest.mark.parametrize(
    ("live", "said"),
    [
        (
            refresh_only(resource("acme_thing.a", live={"id": "a"}), timestamp="2026-01-05T09:00:00Z"),
            "older than the plan",
        ),
        (refresh_only(resource("acme_thing.b", live={"id": "a"})), "another stack"),
        (timed(resource("acme_thing.a", live={"id": "a"})), "not a refresh-only plan"),
        (b"", "empty"),
    ],
)
def test_a_live_file_that_proves_nothing_is_refused(here, live, said):
    here.write("live.json", live)
    assert said in here.check(timed(resource("acme_thing.a", live={"id": "a"})), "--live", "live.json").stderr


@pytest.mark.tools
def test_a_port_opened_after_planning_and_one_hidden_by_refresh_false(here, lab, cloudtrail):
    code = (CASES / "port-opened-beside-rule/main.tf").read_text()
    stack = lab.quick_stack(here.root)
    stack.write("main.tf", code)
    stack.apply()
    stack.write("main.tf", code.replace('name   = "db"', 'name   = "db"\n  tags = { Team = "data" }'))
    ec2 = lab.client("ec2")
    [group] = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["db"]}])["SecurityGroups"]

    def judged(*options):
        return [(one["kind"], one["summary"]) for one in here.check(None, *options).findings]

    stack.plan()
    assert judged("--live", "aws") == []
    ec2.authorize_security_group_ingress(
        GroupId=group["GroupId"], IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0"
    )
    stale = [("stale_plan", "ingress: tcp 22 from 0.0.0.0/0 added")]
    assert (judged(), judged("--live", "aws")) == ([], stale)

    hidden = stack.plan("-refresh=false").read_bytes()
    stack.plan("-refresh-only").rename(here.root / "live.json")
    here.write("plan.json", hidden)
    assert (judged(), judged("--live", "aws"), judged("--live", "live.json")) == ([], stale, stale)


def test_a_live_file_that_lacks_resources_is_an_error(here):
    one, other = (resource(f"acme_thing.{name}", live={"id": name}) for name in "ab")
    here.write("live.json", refresh_only(one))
    assert "lacks 1 of the plan's resources" in here.check(timed(one, other), "--live", "live.json").stderr


def test_what_refresh_false_hid_is_attributed(here):
    view = {"name": "/app", "retention_in_days": 365, "arn": f"arn:aws:logs:us-east-1:{ACCOUNT}:a"}
    here.write("live.json", refresh_only(resource("aws_cloudwatch_log_group.a", view, view | {"retention_in_days": 7})))
    made = timed(resource("aws_cloudwatch_log_group.a", live=view))
    for hour, status in ((8, "attributed"), (11, "unattributable")):
        here.write("trail.json", {"Records": [retention(hour)]})
        finding = here.check(made, "--live", "live.json", "--audit-log", "trail.json").only
        assert (finding["kind"], finding["attribution"]["status"]) == ("stale_plan", status)
