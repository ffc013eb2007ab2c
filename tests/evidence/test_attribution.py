import gzip
import json

import pytest

from tests.support.forges import both_forges
from tests.support.plans import document, rule
from tests.support.trail import ACCOUNT, drifted, event, retention, shortened, timed, user


@pytest.fixture
def audit(here):
    def audit(made, *records, policy=None):
        here.write("trail.json", {"Records": list(records)})
        result = here.check(made, "--audit-log", "trail.json", policy=policy)
        assert "CANARY" not in result.everything
        return result

    return audit


def maker(item):
    found = item["attribution"]
    return found["principal"].rpartition("/")[2] if found["status"] == "attributed" else found["status"]


def test_the_comment_shows_principal_time_event_and_channel(audit):
    record = retention(8)
    page = audit(shortened(), record).files["markdown"]
    assert f"by a person, `arn:aws:iam::{ACCOUNT}:user/operator`" in page.partition("### Details")[0]
    assert (
        f"at 2026-01-05 08:00:00 UTC, with `PutRetentionPolicy` (event `{record['eventID']}`), channel `CLI`; "
        "the channel is the caller's own claim."
    ) in page


@pytest.mark.parametrize(
    "decoy",
    [
        retention(8) | {"errorCode": "AccessDenied"},
        retention(8) | {"responseElements": {"_return": False}},
        retention(8) | {"readOnly": True},
        retention(8) | {"recipientAccountId": "210987654321"},
        retention(8) | {"awsRegion": "eu-west-1"},
        retention(8) | {"eventSource": "other.amazonaws.com"},
        retention(8) | {"eventTime": None},
        retention(8) | {"eventTime": "0001-01-01T00:00:00+05:00", "bytes": 2**70},
        retention(8) | {"requestParameters": None},
        retention(8, group="/app-old"),
        retention(8, group="/APP"),
        retention(8, days=365),
        retention(11),
        event("logs", "TagLogGroup", 8, logGroupName="/app", tags={"retentionInDays": "7"}),
    ],
)
def test_what_never_attributes(audit, decoy):
    found = audit(shortened(), decoy).only["attribution"]
    assert (found["status"], found["principal"]) == ("unattributable", None)
    assert "Searched 1 trail file" in found["reason"]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([retention(5, "first"), retention(6, "second", 365), retention(7, "third")], "third"),
        ([retention(5, "first"), retention(6, "first")], "first"),
        ([retention(5, "first"), retention(6, "second")], "first"),
        ([retention(5, "first"), retention(5, "second")], "ambiguous"),
        ([retention(5, "first"), retention(6, "second", 365)], "unattributable"),
        ([retention(5, "first"), retention(5, "second", 365)], "unattributable"),
    ],
)
def test_the_order_of_events_decides(audit, records, expected):
    assert maker(audit(shortened(), *records).only) == maker(audit(shortened(), *records[::-1]).only) == expected


def test_ambiguous_lists_all_and_blames_none(audit):
    result = audit(shortened(), retention(5, "first"), retention(5, "second"))
    found = result.only["attribution"]
    assert (found["principal"], sorted(one["principal"] for one in found["candidates"])) == (
        None,
        [user("first")["arn"], user("second")["arn"]],
    )
    assert "user/" not in result.files["markdown"].partition("### Details")[0]


def opening(hour, by, port, name="AuthorizeSecurityGroupIngress"):
    ranges = {"ipRanges": {"items": [{"cidrIp": "0.0.0.0/0"}]}, "groups": {}}
    permission = {"ipProtocol": "tcp", "fromPort": port, "toPort": port, **ranges}
    return event("ec2", name, hour, by, groupId="sg-1", ipPermissions={"items": [permission]})


def test_each_attribute_and_each_entry_has_its_own_maker(audit, here):
    live = {"ingress": [rule(port, "0.0.0.0/0") for port in (22, 23, 24)], "tags": {"Team": "x"}}
    made = timed(drifted("aws_security_group.a", {"id": "sg-1"}, {"ingress": [], "tags": {}}, live))
    resources = {"items": [{"resourceId": "sg-0"}, {"resourceId": "sg-1"}]}
    tagging = event(
        "ec2", "CreateTags", 9, "tagger", resourcesSet=resources, tagSet={"items": [{"key": "Team", "value": "x"}]}
    )
    closed = opening(4, "closer", 24, "RevokeSecurityGroupIngress")
    finding = audit(
        made, opening(1, "first", 22), opening(2, "second", 23), opening(3, "third", 24), closed, tagging
    ).only
    assert [(one["live"], maker(one)) for one in finding["attributes"]] == [
        (["tcp 22 from 0.0.0.0/0"], "first"),
        (["tcp 23 from 0.0.0.0/0"], "second"),
        (["tcp 24 from 0.0.0.0/0"], "unattributable"),
        ("x", "tagger"),
    ]
    without = here.check(made).only
    assert (maker(finding), finding["id"], finding["digest"]) == ("first", without["id"], without["digest"])


def test_a_later_policy_that_keeps_a_grant_does_not_take_the_blame_for_it(audit):
    def trust(*accounts):
        return document({"Action": "sts:AssumeRole", "Principal": {"AWS": "1"}}, *({"Action": a} for a in accounts))

    made = timed(
        drifted("aws_iam_role.a", {"name": "app"}, *({"assume_role_policy": t} for t in (trust(), trust("x", "y"))))
    )
    records = [
        event("iam", "UpdateAssumeRolePolicy", hour, by, roleName="app", policyDocument=text)
        for hour, by, text in ((1, "first", trust("x")), (2, "second", trust("x", "y")))
    ]
    assert {one["live"][0]: maker(one) for one in audit(made, *records).only["attributes"]} == {
        "Allow x": "first",
        "Allow y": "second",
    }


def test_a_deleted_object_and_a_bucket_whose_account_the_stack_gives(audit):
    block = drifted("aws_s3_bucket_public_access_block.a", {"bucket": "b", "arn": None}, {"id": "b"}, None)
    deletion = event("s3", "DeleteBucketPublicAccessBlock", 8, bucketName="b")
    assert "does not say which account" in audit(timed(block), deletion).only["attribution"]["reason"]
    assert maker(audit(timed(block, drifted("aws_vpc.a", {}, {"id": "a"}, {"id": "a"})), deletion).only) == "operator"


def test_alike_findings_by_different_people_are_not_grouped(audit):
    sides = {"retention_in_days": 365}, {"retention_in_days": 7}
    made = timed(*(drifted(f"aws_cloudwatch_log_group.{name}", {"name": name}, *sides) for name in "ab"))
    assert (
        "alike"
        not in audit(made, retention(1, "first", group="a"), retention(1, "second", group="b")).files["markdown"]
    )


def session(role, name, path=""):
    context = {"sessionIssuer": {"arn": f"arn:aws:iam::{ACCOUNT}:role/{path}{role}"}}
    return {
        "type": "AssumedRole",
        "arn": f"arn:aws:sts::{ACCOUNT}:assumed-role/{role}/{name}",
        "sessionContext": context,
    }


@pytest.mark.parametrize(
    ("identity", "actor"),
    [
        (user("operator"), "person"),
        (session("Admin", "deploy-prod"), "person"),
        (session("deploy-prod", "operator"), "automation"),
        (user("ci"), "automation"),
        (session("AWSServiceRoleForConfig", "config", "aws-service-role/config.amazonaws.com/"), "provider"),
        (session("AWSServiceRoleForMe", "operator"), "person"),
        ({"type": "AWSService", "invokedBy": "config.amazonaws.com"}, "provider"),
        ({"type": "AWSAccount", "accountId": "210987654321"}, "unknown"),
    ],
)
def test_people_automation_and_the_provider_are_told_apart(audit, identity, actor):
    policy = (
        "evidence: {automation: [deploy-*, 'arn:aws:iam::*:user/ci']}\n"
        "rules: [{name: by-hand, when: {attribution: [person, unattributable]}, block: Use the pipeline.}]"
    )
    result = audit(shortened(), retention(8, identity), policy=policy)
    assert (result.only["attribution"]["actor"], result.exit) == (actor, 1 if actor in ("person", "unknown") else 3)
    assert ("session name" in result.files["markdown"]) == (identity["type"] == "AssumedRole")


def test_a_rule_on_unattributable_drift_holds_without_a_log(here):
    policy = "rules: [{name: a, when: {attribution: unattributable}, block: Nobody owns this.}]"
    result = here.check(shortened(), policy=policy)
    assert result.exit == 1
    assert "Nobody owns this." in result.files["text"]


def test_three_sources_that_disagree_are_all_kept(audit):
    drift, conflict = audit(shortened(), retention(5, "first"), retention(6, "second", 30)).findings
    assert (maker(drift), conflict["kind"], conflict["status"]) == (
        "unattributable",
        "source_conflict",
        "needs_approval",
    )
    assert conflict["summary"] == "retention_in_days is 365 in the state, 7 live and 30 in the audit log"
    hidden = audit(shortened(), retention(6, days=1827), policy="hide_values: true")
    assert (len(hidden.findings), "1827" in hidden.files["markdown"].partition("<details>")[0]) == (2, False)


@both_forges
def test_a_ticket_is_intent_and_never_attributes(run, here, hub, tmp_path):
    here.write("trail.json", {"Records": []})
    pull = hub.open_pull(title="Restore UTF-8 logs after OPS-123")
    result = run(shortened(), "--audit-log", "trail.json", env=pull.environment(tmp_path))
    assert (maker(result.only), result.report["tickets"]) == ("unattributable", ["OPS-123"])
    assert "no evidence of who: `OPS-123`" in pull.comments[0].body


FOLDER = f"trail/AWSLogs/{ACCOUNT}/CloudTrail/us-east-1/2026/01/05"


def test_a_folder_of_trail_files_gzipped_or_not(here):
    record = json.dumps({"Records": [retention(8)]}, indent=2).encode()
    here.write(f"{FOLDER}/a.json.gz", gzip.compress(record))
    here.write(f"{FOLDER}/delivered-twice.json", record)
    here.write(f"{FOLDER}/unpacked.json.gz", b'{"Records":[]}')
    here.write(f"{FOLDER.replace('CloudTrail', 'CloudTrail-Digest')}/a.json.gz", b"a digest")
    here.write(f"{FOLDER.replace('us-east-1', 'eu-west-1')}/a.json.gz", b"another region")
    assert maker(here.check(shortened(), "--audit-log", "trail").only) == "operator"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (gzip.compress(b'{"Records":[{"a":"CANARY"}]}', mtime=0)[:-12], "cut short"),
        (b'{"Records":[{"a":"CANARY', "cut short"),
        (b'{"Events":["CANARY"]}', "only some fields"),
        (b"", "is empty"),
    ],
)
def test_a_file_that_cannot_be_read_makes_the_log_unreachable(here, content, said):
    here.write(f"{FOLDER}/a.json", {"Records": [retention(8)]})
    here.write(f"{FOLDER}/b.json.gz", content)
    result = here.check(shortened(), "--audit-log", "trail")
    assert (result.exit, maker(result.drift), "CANARY" in result.everything) == (3, "unreachable", False)
    assert said in result.files["markdown"].partition("### Details")[0]


def test_a_required_source_must_be_given_and_read(here):
    policy = "evidence: {require: audit_log}"
    assert "Give --audit-log" in here.check(shortened(), policy=policy).stderr
    assert "which does not exist" in here.check(None, "--audit-log", "trail.json").stderr
    here.write("trail.json", {"Records": []})
    assert here.check(None, "--audit-log", "trail.json", "--output=json=report.json").exit == 3
    assert here.gate("decide", "report.json").exit == 3
    here.write(".gate/policy.yml", "version: 1\nevidence: {require: [audit_log, live]}")
    assert "Give --live" in here.gate("decide", "report.json").stderr


def test_a_value_is_read_from_the_element_that_names_it(audit):
    def modified(hour, by, protection, http2):
        pairs = {"deletion_protection.enabled": protection, "routing.http2.enabled": http2}
        listed = [{"key": key, "value": value} for key, value in pairs.items()]
        return event(
            "elasticloadbalancing", "ModifyLoadBalancerAttributes", hour, by, loadBalancerArn=arn, attributes=listed
        )

    arn = f"arn:aws:elasticloadbalancing:us-east-1:{ACCOUNT}:loadbalancer/app/a"
    sides = ({"enable_deletion_protection": on} for on in (True, False))
    made = timed(drifted("aws_lb.a", {"arn": arn, "id": arn}, *sides))
    assert (
        maker(audit(made, modified(1, "first", "true", "false"), modified(2, "second", "false", "true")).only)
        == "second"
    )


def test_a_function_is_not_deleted_by_deleting_a_version(audit):
    made = timed(drifted("aws_lambda_function.a", {"function_name": "f"}, {"id": "f"}, None))
    version = event("lambda", "DeleteFunction20150331", 2, "first", functionName="f", qualifier="3")
    whole = event("lambda", "DeleteFunction20150331", 1, "second", functionName="f")
    assert maker(audit(made, version, whole).only) == "second"


def test_a_bucket_policy_and_an_acl_entry(audit):
    public = document({"Action": "s3:GetObject", "Resource": "*", "Principal": "*"})
    bucket = drifted("aws_s3_bucket_policy.a", {"bucket": "b", "id": "b"}, {"policy": document()}, {"policy": public})
    entry = {
        "rule_no": 90,
        "action": "allow",
        "protocol": "6",
        "from_port": 22,
        "to_port": 22,
        "cidr_block": "0.0.0.0/0",
    }
    acl = drifted("aws_network_acl.a", {"id": "acl-1"}, {"ingress": []}, {"ingress": [entry]})
    request = {
        "networkAclId": "acl-1",
        "ruleNumber": 90,
        "ruleAction": "allow",
        "aclProtocol": "6",
        "cidrBlock": "0.0.0.0/0",
    }
    records = [
        event("s3", "PutBucketPolicy", 1, "first", bucketName="b", bucketPolicy=json.loads(public)),
        event("ec2", "CreateNetworkAclEntry", 1, "second", **request, egress=False, portRange={"from": 22, "to": 22}),
        event("ec2", "CreateNetworkAclEntry", 2, "third", **request, egress=True, portRange={"from": 22, "to": 22}),
    ]
    assert [maker(one) for one in audit(timed(bucket, acl), *records).findings] == ["first", "second"]


def test_a_deletion_that_was_undone_names_nobody(audit):
    made = timed(drifted("aws_s3_bucket_public_access_block.a", {"bucket": "b"}, {"id": "b"}, None))
    first, back, second = (
        event("s3", f"{verb}BucketPublicAccessBlock", hour, by, bucketName="b")
        for hour, verb, by in ((1, "Delete", "first"), (2, "Put", "pipeline"), (3, "Delete", "second"))
    )
    assert (maker(audit(made, first, back).only), maker(audit(made, first, back, second).only)) == (
        "unattributable",
        "second",
    )


def test_a_route_is_matched_by_its_destination_and_target(audit):
    out = {"cidr_block": "0.0.0.0/0", "gateway_id": "igw-1", "nat_gateway_id": ""}
    made = timed(drifted("aws_route_table.a", {"id": "rtb-1"}, {"route": []}, {"route": [out]}))
    records = [
        event("ec2", name, hour, by, routeTableId="rtb-1", destinationCidrBlock=cidr, gatewayId="igw-1")
        for name, hour, by, cidr in (
            ("CreateRoute", 1, "first", "0.0.0.0/0"),
            ("DeleteRoute", 2, "second", "10.9.0.0/16"),
            ("CreateRoute", 3, "third", "10.8.0.0/16"),
        )
    ]
    assert maker(audit(made, *records).only) == "first"


def test_a_number_that_the_request_does_not_hold_is_not_its_doing(audit):
    sides = ({"rule": [{"id": "r", "expiration": [{"days": days}]}]} for days in (30, 1))
    made = timed(drifted("aws_s3_bucket_lifecycle_configuration.a", {"bucket": "b"}, *sides))

    def put(days):
        return event(
            "s3",
            "PutBucketLifecycle",
            1,
            bucketName="b",
            LifecycleConfiguration={"Rule": {"Expiration": {"Days": days}}},
        )

    assert (maker(audit(made, put(365)).only), maker(audit(made, put(1)).only)) == ("unattributable", "operator")


def test_a_later_event_without_a_value_is_a_candidate_too(audit):
    arn, wide = f"arn:aws:iam::{ACCOUNT}:policy/a", document({"Action": "s3:*", "Resource": "*"})
    made = timed(drifted("aws_iam_policy.a", {"arn": arn, "id": arn}, {"policy": document()}, {"policy": wide}))
    created = event("iam", "CreatePolicyVersion", 1, "first", policyArn=arn, policyDocument=wide, setAsDefault=True)
    switched = event("iam", "SetDefaultPolicyVersion", 2, "second", policyArn=arn, versionId="v2")
    assert (maker(audit(made, created).only), maker(audit(made, created, switched).only)) == ("first", "ambiguous")


def test_a_call_that_replaces_all_tags_removes_those_it_leaves_out(audit):
    made = timed(drifted("aws_s3_bucket.a", {"bucket": "b"}, {"tags": {"A": "1", "B": "2"}}, {"tags": {"A": "1"}}))
    put = event("s3", "PutBucketTagging", 2, bucketName="b", Tagging={"TagSet": {"Tag": {"Key": "A", "Value": "1"}}})
    assert maker(audit(made, put).only) == "operator"


def test_modifying_a_rule_explains_both_entries_and_restating_one_explains_nothing(audit):
    def modified(hour, by, cidr):
        new = {"SecurityGroupRule": {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIpv4": cidr}}
        return event(
            "ec2",
            "ModifySecurityGroupRules",
            hour,
            by,
            ModifySecurityGroupRulesRequest={"GroupId": "sg-1", "SecurityGroupRule": new},
        )

    def makers(recorded, *records):
        made = timed(
            drifted("aws_security_group.a", {"id": "sg-1"}, {"ingress": recorded}, {"ingress": [rule(22, "0.0.0.0/0")]})
        )
        return [maker(one) for one in audit(made, *records).only["attributes"]]

    private, opened = [rule(22, "10.0.0.0/8")], modified(1, "first", "0.0.0.0/0")
    assert makers(private, opened) == ["first"]
    assert makers([], opened) == makers(private, opened, modified(2, "first", "10.0.0.0/8")) == ["unattributable"]


def test_a_standalone_rule_revoked_by_its_traffic(audit):
    values = {
        "security_group_id": "sg-1",
        "ip_protocol": "tcp",
        "from_port": 22,
        "to_port": 22,
        "cidr_ipv4": "0.0.0.0/0",
    }
    made = timed(drifted("aws_vpc_security_group_ingress_rule.a", {"security_group_rule_id": "sgr-1"}, values, None))
    ours, other = (opening(1, by, port, "RevokeSecurityGroupIngress") for by, port in (("first", 22), ("second", 23)))
    assert maker(audit(made, ours, other).only) == "first"
    unknown = {"unknownIpPermissionSet": ours["requestParameters"]["ipPermissions"]}
    assert maker(audit(made, ours | {"responseElements": unknown}).only) == "unattributable"


def test_the_window_holds_for_files_too(audit):
    old = retention(8) | {"eventTime": "2025-06-01T00:00:00Z"}
    assert maker(audit(shortened(), old).only) == "operator"
    assert maker(audit(shortened(), old, policy="evidence: {window_days: 7}").only) == "unattributable"


def test_days_before_the_window_are_not_called_searched(audit):
    def reason(*records):
        return audit(shortened(), *records, policy="evidence: {window_days: 7}").only["attribution"]["reason"]

    old = retention(8) | {"eventTime": "2025-06-01T00:00:00Z"}
    assert reason(old).endswith("with no event since 2025-12-29.")
    assert reason(old, retention(8, group="/other")).endswith("with events from 2025-12-29 to 2026-01-05.")


def test_a_required_log_must_exist_even_without_drift(here):
    result = here.check(timed(), "--audit-log", "missing", policy="evidence: {require: audit_log}")
    assert result.exit == 2
    assert "missing, which does not exist" in result.stderr


def test_a_plan_without_a_usable_time_is_judged_but_not_held_to_an_age(here, run, hub):
    blanked = timed() | {"timestamp": "TIMESTAMP"}
    assert run(blanked).exit == 0
    hub.base_files[".gate/policy.yml"] = "version: 1\nmax_plan_age: 1h"
    assert "has no timestamp" in run().stderr


def test_an_event_that_only_adds_explains_no_removal(audit):
    made = timed(drifted("aws_network_acl.a", {"id": "acl-1"}, {"subnet_ids": ["s-1"]}, {"subnet_ids": ["s-2"]}))
    made["configuration"]["root_module"]["resources"][0]["expressions"]["subnet_ids"] = {"constant_value": ["s-1"]}
    moved = event("ec2", "ReplaceNetworkAclAssociation", 1, networkAclId="acl-1", associationId="aclassoc-1")
    assert {one["summary"]: maker(one) for one in audit(made, moved).only["attributes"]} == {
        "subnet_ids: s-2 added": "ambiguous",
        "subnet_ids: s-1 removed": "unattributable",
    }


def test_a_resource_that_holds_only_an_arn_is_named_by_its_end(audit):
    named = {"access_point_arn": f"arn:aws:s3:us-east-1:{ACCOUNT}:accesspoint/data"}
    sides = {"policy": document()}, {"policy": document({"Action": "s3:*"})}
    made = timed(drifted("aws_s3control_access_point_policy.a", named, *sides))
    ours, other = (
        event("s3", "PutAccessPointPolicy", 1, by, name=name, policy=sides[1]["policy"])
        for by, name in (("a", "data"), ("b", "metadata"))
    )
    assert maker(audit(made, ours, other).only) == "a"


@pytest.mark.parametrize("key", ["team", 'a "b"] \\ é'])
def test_an_event_is_about_the_block_that_it_names(audit, key):
    def tags(value):
        return {"tag": [{"key": key, "value": value}, {"key": "other", "value": "new"}]}

    def tagging(by, key):
        return event("autoscaling", "CreateOrUpdateTags", 8, by, tags=[{"resourceId": "a", "key": key, "value": "new"}])

    made = timed(drifted("aws_autoscaling_group.a", {"name": "a"}, tags("old"), tags("new")))
    assert maker(audit(made, tagging("first", key), tagging("second", "other")).only) == "first"


def test_two_people_on_one_resource_are_both_in_the_table_and_the_issue(audit, scan):
    live = {"ingress": [rule(port, "0.0.0.0/0") for port in (22, 23)]}
    made = timed(drifted("aws_security_group.a", {"id": "sg-1"}, {"ingress": []}, live))
    records = opening(1, "first", 22), opening(2, "second", 23)
    both = f"`{user('first')['arn']}`; other changes by `{user('second')['arn']}`"
    assert both in audit(made, *records).files["markdown"].partition("### Details")[0]
    scan.log(*records)
    assert both in scan(prod=made, format="markdown").stdout


def test_a_number_is_the_same_in_any_spelling(audit):
    def alarm(threshold):
        return event("monitoring", "PutMetricAlarm", 8, alarmName="cpu", threshold=threshold)

    made = timed(drifted("aws_cloudwatch_metric_alarm.a", {"alarm_name": "cpu"}, {"threshold": 80}, {"threshold": 50}))
    assert maker(audit(made, alarm(50.0)).only) == maker(audit(made, alarm("5E1")).only) == "operator"
    assert "60.5 in the audit log" in audit(made, alarm(60.5)).files["markdown"]


def test_an_event_that_nothing_explains_is_a_candidate_and_names_nobody(audit):
    unknown = event("logs", "ApplyTemplate", 7, "other", logGroupName="/app", templateName="cheap")
    result = audit(shortened(), unknown)
    found = result.only["attribution"]
    assert (found["status"], found["no_event"], len(found["candidates"])) == ("ambiguous", False, 1)
    assert "Nobody is named, as no event shows the live value" in result.files["markdown"]
    assert maker(audit(shortened(), unknown, retention(8)).only) == "ambiguous"
    assert maker(audit(shortened(), unknown, retention(8, days=365), retention(9)).only) == "operator"


def test_a_hidden_value_names_nobody(audit):
    made = timed(drifted("aws_ssm_parameter.a", {"name": "/a"}, {"value": "CANARY-1"}, {"value": "CANARY-2"}))
    put = event("ssm", "PutParameter", 8, name="/a", value="HIDDEN_DUE_TO_SECURITY_REASONS")
    assert maker(audit(made, put).only) == "ambiguous"


def test_a_group_is_found_by_its_name_unless_the_response_has_another_id(audit):
    own = {"id": "sg-0a1b2c3d4e", "name": "web"}
    made = timed(drifted("aws_security_group.a", own, {"ingress": []}, {"ingress": [rule(22, "0.0.0.0/0")]}))
    flat = {"ipPermissions": {}, "ipProtocol": "tcp", "fromPort": 22, "toPort": 22, "cidrIp": "0.0.0.0/0"}
    opened = event("ec2", "AuthorizeSecurityGroupIngress", 1, groupName="web", **flat)
    closed = event("ec2", "RevokeSecurityGroupIngress", 2, groupName="web", **flat)
    elsewhere = opened | {"responseElements": {"securityGroupRuleSet": {"items": [{"groupId": "sg-9f8e7d6c5b"}]}}}
    assert maker(audit(made, opened).only) == "operator"
    assert maker(audit(made, opened, closed).only) == maker(audit(made, elsewhere).only) == "unattributable"


def test_a_rule_revoked_by_an_id_that_the_response_does_not_explain(audit):
    made = timed(
        drifted("aws_security_group.a", {"id": "sg-1"}, {"ingress": [rule(22, "10.0.0.0/8")]}, {"ingress": []})
    )
    ids = {"items": [{"securityGroupRuleId": "sgr-1"}]}
    revoked = event("ec2", "RevokeSecurityGroupIngress", 1, groupId="sg-1", securityGroupRuleIds=ids)
    assert maker(audit(made, revoked).only) == "ambiguous"


def test_a_record_that_is_deleted_and_created_in_one_batch_is_not_gone(audit):
    def change(action, address):
        record_set = {"name": "a.example.", "type": "A", "resourceRecords": [{"value": address}]}
        return {"action": action, "resourceRecordSet": record_set}

    own, recorded = {"zone_id": "Z1", "name": "a.example", "type": "A"}, {"records": ["192.0.2.1"]}
    batch = {"changes": [change("DELETE", "192.0.2.1"), change("CREATE", "192.0.2.2")]}
    swapped = event("route53", "ChangeResourceRecordSets", 1, hostedZoneId="Z1", changeBatch=batch)
    changed, gone, weighted = (
        timed(drifted("aws_route53_record.a", own | extra, recorded, live))
        for extra, live in (
            ({}, {"records": ["192.0.2.2"]}),
            ({}, None),
            ({"set_identifier": "b"}, {"records": ["192.0.2.2"]}),
        )
    )
    assert maker(audit(changed, swapped).only) == "operator"
    assert maker(audit(gone, swapped).only) == maker(audit(weighted, swapped).only) == "unattributable"


def test_each_statement_of_a_queue_policy_has_its_own_maker(audit):
    def statement(sid, principal):
        return {"Sid": sid, "Action": "SQS:SendMessage", "Resource": "q", "Principal": {"AWS": principal}}

    partner, public = statement("partner", "arn:aws:iam::444455556666:root"), statement("all", "*")
    made = timed(
        drifted("aws_sqs_queue.a", {"url": "u"}, {"policy": document()}, {"policy": document(partner, public)})
    )
    granted = event(
        "sqs",
        "AddPermission",
        2,
        queueUrl="u",
        label="partner",
        aWSAccountIds=["444455556666"],
        actions=["SendMessage"],
    )
    assert [maker(each) for each in audit(made, granted).only["attributes"]] == ["unattributable", "operator"]
