"""A trail in S3, through real boto3."""

import gzip
import json
import os
from contextlib import ExitStack
from datetime import date, timedelta

import pytest

from tests.simulators.cloudtrail import TrailBucket
from tests.support.lab import offline_environment
from tests.support.plans import document, rule
from tests.support.trail import ACCOUNT, drifted, event, retention, shortened, timed

PLANNED = date(2026, 1, 5)


def key(age, account=ACCOUNT, service="CloudTrail", region="us-east-1"):
    return f"logs/AWSLogs/o-abc123/{account}/{service}/{region}/{PLANNED - timedelta(age):%Y/%m/%d}/a.json.gz"


def file(age, *records):
    dated = [record | {"eventTime": f"{PLANNED - timedelta(age)}T08:00:00Z"} for record in records]
    return gzip.compress(json.dumps({"Records": dated}).encode())


def days(events):
    return {key(age): file(age, *events.get(age, ())) for age in range(100)}


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    monkeypatch.setattr("gate.evidence.aws.cloudtrail.files._ALWAYS_READ", 0)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with ExitStack() as stack:

        def start(objects):
            server = stack.enter_context(TrailBucket(objects))
            for name, value in offline_environment(tmp_path, server.url).items():
                monkeypatch.setenv(name, value)
            return server

        yield start


def answer(here, made=None, address="s3://trail"):
    return here.check(made or shortened(), "--audit-log", address).drift["attribution"]


@pytest.fixture
def slow_trail(monkeypatch):
    monkeypatch.setattr("gate.evidence.aws.cloudtrail.files._PATIENCE", 0)


@pytest.mark.usefixtures("slow_trail")
def test_only_our_days_are_read_newest_first_and_no_further_than_needed(here, bucket):
    others = [key(1, account="210987654321"), key(1, region="eu-west-1"), key(1, service="Config"), "access/log-1"]
    server = bucket(days({6: [retention(8)]}) | dict.fromkeys([*others, key(1, service="CloudTrail-Digest")], b"x"))
    assert answer(here)["principal"].endswith("/operator")
    assert server.fetched == [key(age) for age in range(14)]


def test_a_value_that_was_set_again_much_later_is_followed_back_to_who_made_it(here, bucket):
    bucket(days({2: [retention(8, "second")], 60: [retention(8, "first")]}))
    assert answer(here)["principal"].endswith("/first")


@pytest.mark.usefixtures("slow_trail")
def test_a_search_that_stops_without_proof_says_so(here, bucket):
    bucket(days({6: [retention(8)]}))
    assert "stopped at 2025-12-23" in here.check(shortened(), "--audit-log", "s3://trail").files["markdown"]


def test_a_call_that_cannot_be_a_repeat_ends_the_search(here, bucket):
    ports = {"ipProtocol": "tcp", "fromPort": 22, "toPort": 22, "cidrIp": "0.0.0.0/0"}
    server = bucket(days({6: [event("ec2", "AuthorizeSecurityGroupIngress", 8, groupId="sg-1", **ports)]}))
    opened = drifted("aws_security_group.a", {"id": "sg-1"}, {"ingress": []}, {"ingress": [rule(22, "0.0.0.0/0")]})
    result = here.check(timed(opened), "--audit-log", "s3://trail")
    assert (result.drift["attribution"]["principal"].rpartition("/")[2], len(server.fetched)) == ("operator", 7)
    assert "stopped at" not in result.everything


@pytest.mark.usefixtures("bucket", "slow_trail")
def test_files_on_disk_are_all_read(here, tmp_path):
    for name, content in days({2: [retention(8, "second")], 99: [retention(8, "first")]}).items():
        (path := tmp_path / "trail" / name).parent.mkdir(parents=True)
        path.write_bytes(content)
    assert answer(here, address=str(tmp_path / "trail"))["principal"].endswith("/first")


@pytest.mark.parametrize("prefix", ["logs", "logs/AWSLogs/", f"logs/AWSLogs/o-abc123/{ACCOUNT}/CloudTrail", key(6)])
def test_any_prefix_above_the_files_will_do(here, bucket, prefix):
    bucket({key(6): file(6, retention(8))})
    assert answer(here, address=f"s3://trail/{prefix}")["status"] == "attributed"


def test_no_event_is_said_only_after_the_whole_window(here, bucket):
    server = bucket(days({95: [retention(8)]}))
    assert (answer(here)["no_event"], len(server.fetched)) == (True, 91)


def tagging(by, **tags):
    listed = [{"Key": name, "Value": value} for name, value in tags.items()]
    return event("s3", "PutBucketTagging", 8, by, bucketName="b", Tagging={"TagSet": {"Tag": listed}})


def retagged(**live):
    return timed(drifted("aws_s3_bucket.a", {"bucket": "b"}, {"tags": {"a": "old", "kept": "x"}}, {"tags": live}))


@pytest.mark.parametrize(
    ("live", "later"),
    [
        pytest.param({"b": "x"}, {2: {"b": "x"}}, id="another tag was added"),
        pytest.param({}, {2: {"ignored": "x"}}, id="the provider ignores that tag"),
        pytest.param({}, {2: {}, 3: {"kept": "y"}}, id="another tag was changed and changed back"),
    ],
)
@pytest.mark.usefixtures("slow_trail")
def test_a_value_that_was_sent_along_is_followed_back_to_who_made_it(here, bucket, live, later):
    tags = {"a": "new", "kept": "x"}
    bucket(
        days(
            {age: [tagging("second", **tags | more)] for age, more in later.items()} | {60: [tagging("first", **tags)]}
        )
    )
    attributes = here.check(retagged(**tags | live), "--audit-log", "s3://trail").drift["attributes"]
    assert next(each for each in attributes if each["path"] == "tags.a")["attribution"]["principal"].endswith("/first")


@pytest.mark.usefixtures("slow_trail")
def test_a_whole_tag_list_or_policy_with_one_change_ends_the_search(here, bucket):
    old, new = (document({"Principal": {"AWS": name}, "Action": "s3:GetObject"}) for name in (ACCOUNT, "*"))
    opened = event("s3", "PutBucketPolicy", 8, bucketName="b", bucketPolicy=json.loads(new))
    server = bucket(days({6: [tagging("operator", a="new", kept="x"), opened]}))
    policy = timed(drifted("aws_s3_bucket_policy.a", {"bucket": "b"}, {"policy": old}, {"policy": new}))
    assert [answer(here, made)["status"] for made in (retagged(a="new", kept="x"), policy)] == ["attributed"] * 2
    assert len(server.fetched) == 2 * 14


def test_a_damaged_old_file_leaves_what_was_already_answered(here, bucket):
    bucket(days({1: [retention(8, group="a")]}) | {key(40): b"{"})
    sides = {"retention_in_days": 365}, {"retention_in_days": 7}
    made = timed(*(drifted(f"aws_cloudwatch_log_group.{name}", {"name": name}, *sides) for name in "ab"))
    found = [each for each in here.check(made, "--audit-log", "s3://trail").findings if each["kind"] == "drift"]
    assert [each["attribution"]["status"] for each in found] == ["attributed", "unreachable"]


@pytest.mark.parametrize(("partition", "region"), [("aws-us-gov", "us-gov-west-1"), ("aws-cn", "cn-north-1")])
def test_iam_in_govcloud_and_china(here, bucket, partition, region):
    record = event("iam", "UpdateRole", 8, roleName="a", maxSessionDuration=7200) | {"awsRegion": region}
    server = bucket({key(1, region=region): file(1, record)})
    own = {"name": "a", "arn": f"arn:{partition}:iam::{ACCOUNT}:role/a"}
    made = timed(drifted("aws_iam_role.a", own, {"max_session_duration": 3600}, {"max_session_duration": 7200}))
    assert (answer(here, made)["status"], server.signed_for) == ("attributed", {region})
