"""The third time is a finding, with a guardrail that can be pasted."""

import json

import hcl2
import pytest

from gate.catalog.cloudtrail import audit_catalog
from gate.catalog.iam_actions import iam_action
from tests.support.plans import plan, resource
from tests.support.scanned_estate import (
    AUTOMATION,
    LOGS_ARN,
    PATCHER,
    calm,
    changed,
    group,
    logs,
    opening,
    patching,
    queue,
    server,
)
from tests.support.trail import ACCOUNT, event, retention

DEPLOYER = f"arn:aws:iam::{ACCOUNT}:role/deployer"


@pytest.fixture(autouse=True)
def _ledger(scan):
    scan.with_ledger()


def thrice(scan, made, *options, by=None, days=("01-05", "01-12", "01-19")):
    """It drifts on each of the days, and is back as it should be in between."""
    for number, day in enumerate(days):
        scan.on(f"2026-{day}")
        if number:
            scan(prod=calm())
        if by and by[number]:
            scan.log(by[number])
        result = scan(*options, prod=made)
    return result


def repeats(result):
    return result.packet["recurrence"]["recurrences"]


def statements(result):
    [one] = repeats(result)
    assert one["guardrail"]["kind"] == "deny"
    return json.loads(one["guardrail"]["text"])["Statement"]


def test_unfixed_drift_is_one_time_however_many_scans_see_it(scan):
    for day in range(10, 17):
        result = scan.on(f"2026-01-{day}")(prod=plan(logs(7)))
    tally = {"week": "2026-W02", "stack": "envs/prod", "address": "aws_cloudwatch_log_group.app", "count": 1}
    assert result.packet["recurrence"] == {
        "recurrences": [],
        "tallies": [tally | {"rule": "drift-on-target"}, tally | {"rule": "serious-drift"}],
    }


def test_two_unfixed_changes_to_one_list_are_one_time_however_many_scans_see_them(scan):
    scan.log(opening(22), opening(3389, "on-call"))
    for day in range(5, 9):
        result = scan.on(f"2026-01-0{day}")(prod=plan(group(22, 3389)))
    assert [one["attribution"]["status"] for one in result.findings[0]["attributes"]] == ["attributed"] * 2
    assert (repeats(result), {one["count"] for one in result.packet["recurrence"]["tallies"]}) == ([], {1})


def test_to_undo_drift_bit_by_bit_is_no_new_drift(scan):
    for ports in ((22, 23, 24), (22, 23), (22,)):
        result = scan(prod=plan(group(*ports)))
    assert repeats(result) == []


@pytest.mark.parametrize("ports", [(22, 8080, 8090), (8090, 8080, 22)])
def test_each_time_names_only_who_made_that_change(scan, ports):
    for number, by in enumerate(("operator", "on-call", None)):
        scan.on(f"2026-01-0{5 + number}").log(*([opening(ports[number], by)] if by else []))
        result = scan(prod=plan(group(*ports[: number + 1])))
    [one] = repeats(result)
    assert one["principals"] == {f"arn:aws:iam::{ACCOUNT}:user/{name}": 1 for name in ("operator", "on-call")}
    assert (one["count"], one["unattributed"]) == (3, 1)


def test_one_event_is_not_held_against_its_maker_again(scan):
    [one] = repeats(thrice(scan, plan(logs(7)), by=[retention(2), None, None]))
    assert (one["principals"], one["unattributed"]) == ({f"arn:aws:iam::{ACCOUNT}:user/operator": 1}, 2)


def test_all_who_changed_a_list_in_one_time_are_named_and_a_claim_is_marked(scan):
    for port in (8010, 8020, 8030):
        scan.log(opening(port), opening(port + 5, PATCHER))
        result = scan(prod=plan(group(port, port + 5)))
    [one] = repeats(result)
    assert (one["principals"], one["unattributed"]) == (
        {f"arn:aws:iam::{ACCOUNT}:user/operator": 3, PATCHER["arn"]: 3},
        0,
    )
    assert "nightly` (3 times; session name as claimed)" in result.files["drift-recurrence-findings.md"]


def test_the_third_time_is_a_finding_with_its_evidence_and_a_deny_statement(scan):
    by = [retention(2), retention(2, "on-call"), retention(2, "on-call")]
    scan.policy("evidence: {window_days: 3}")
    result = thrice(scan, plan(logs(7)), f"--pipeline-role={DEPLOYER}", by=by)
    assert [kind for kind, _ in result.kinds] == ["drift", "recurrence"]
    [one] = repeats(result)
    assert (one["setting"], one["count"], one["window_start"][:10]) == ("retention_in_days", 3, "2025-12-20")
    assert one["principals"] == {f"arn:aws:iam::{ACCOUNT}:user/on-call": 2, f"arn:aws:iam::{ACCOUNT}:user/operator": 1}
    assert one["records"] == [record.id for record in scan.records()[::2]]
    assert [item.kind for item in scan.records()[-1].items] == ["drift", "recurrence", "change"]
    assert statements(result) == [
        {
            "Effect": "Deny",
            "Action": ["logs:PutRetentionPolicy"],
            "Resource": [LOGS_ARN, f"{LOGS_ARN}:*"],
            "Condition": {"ArnNotLike": {"aws:PrincipalArn": [DEPLOYER]}},
        }
    ]


def test_it_outlasts_the_drift_and_ends_with_the_window(scan):
    [one] = repeats(thrice(scan, plan(logs(7))))
    assert (one["principals"], one["unattributed"], one["lapses_on"]) == ({}, 3, "2026-02-04")
    result = scan.on("2026-02-03")(prod=calm())
    assert (result.exit, result.only["kind"], result.only["status"]) == (3, "recurrence", "reported")
    assert scan(prod=plan(queue())).exit == 0
    assert scan.on("2026-02-05")(prod=calm()).exit == 0


@pytest.mark.parametrize("days", [("01-05", "01-12"), ("01-05", "01-25", "02-05")])
def test_twice_in_the_window_is_none(scan, days):
    assert repeats(thrice(scan, plan(logs(7)), days=days)) == []


def test_three_settings_of_one_resource_are_no_repeat(scan):
    for key in "abc":
        result = scan(prod=plan(server("now", key)))
    assert repeats(result) == []


def test_a_stack_that_could_not_be_read_does_not_end_its_drift(scan):
    for made in [plan(logs(7)), b""] * 2 + [plan(logs(7))]:
        result = scan(prod=made, test=calm())
    assert repeats(result) == []
    assert [one["stack"] for one in scan(test=calm()).packet["loose_ends"]] == ["envs/prod"]


def test_drift_that_was_only_reported_is_noted_when_its_stack_is_left_out(scan):
    tagged = resource("aws_instance.web", {"tags": {"Team": "a"}}, {"tags": {"Team": "b"}}, code={})
    assert scan(prod=plan(tagged), test=calm()).exit == 0
    assert "last saw drift in envs/prod" in scan(test=calm()).packet["notices"][0]
    scan.policy("stacks: {envs/test: []}")
    assert scan(test=calm()).packet["notices"] == []


def test_what_checks_saw_counts_too(scan):
    for made in (plan(logs(7)), calm(), plan(logs(14)), calm(), plan(logs(7))):
        scan.here.check(made, "--stack=envs/prod", "--ledger=ledger")
    assert repeats(scan(prod=calm()))[0]["count"] == 3


def test_it_goes_through_the_policy_and_belongs_to_the_owner_of_the_drift(scan):
    rules = "rules:\n- {name: logs, when: {kind: drift}, require: {from: writers}, owner: security}\n"
    scan.policy(f"owner: platform\n{rules}")
    assert repeats(thrice(scan, plan(logs(7))))[0]["owner"] == "security"
    scan.policy(rules + "- {name: again, when: {kind: recurrence}, block: Fix the process., owner: lead}")
    result = scan(prod=calm())
    assert (result.exit, result.only["owner"]) == (1, "lead")


@pytest.mark.parametrize("key", ["PatchedAt", 'a.b: "*"'])
def test_the_suppression_for_automation_loads_and_ends_both_findings(scan, key):
    scan.policy(AUTOMATION)
    made = plan(server("now", key, 'aws_instance.web["*"]'))
    [one] = repeats(thrice(scan, made, by=[patching("now", key) for _ in range(3)]))
    assert one["guardrail"]["kind"] == "suppress"
    scan.policy(AUTOMATION + one["guardrail"]["text"])
    assert scan(prod=made).exit == 0
    assert scan(prod=plan(server("now", key, 'aws_instance.web["other"]'))).exit == 3


def test_one_change_by_a_person_rules_out_a_suppression(scan):
    scan.policy("evidence: {automation: [patcher], window_days: 3}")
    by = [patching("now"), patching("now", by="operator"), patching("now")]
    assert statements(thrice(scan, plan(server("now")), by=by))[0]["Action"] == ["ec2:CreateTags"]


def test_a_control_is_never_suppressed_and_its_maker_is_not_exempt(scan):
    scan.policy(AUTOMATION)
    [statement] = statements(thrice(scan, plan(logs(7)), by=[retention(2, PATCHER) for _ in range(3)]))
    assert statement["Condition"] == {"ArnNotLike": {"aws:PrincipalArn": ["arn:*:iam::*:role/deployer"]}}


@pytest.mark.parametrize("how", ["codified", "accepted"])
def test_a_setting_that_people_keep_becomes_a_variable(scan, how):
    thrice(scan, plan(queue(60)), days=("01-05", "01-06"))
    made = plan(queue(90, 90))
    if how == "accepted":
        [drift] = [one for one in scan(prod=made).findings if one["kind"] == "drift"]
        scan.here.gate("accept", drift["id"], "--owner=platform", "--reason=A long job.", "--until=2026-02-01")
    else:
        scan.here.write("code/main.tf", 'resource "aws_sqs_queue" "jobs" { visibility_timeout_seconds = 90 }')
        scan.options += ["--source=code", "--stack=envs/prod"]
    [one] = repeats(scan(prod=made))
    assert one["guardrail"]["kind"] == "variable"
    assert "jobs_visibility_timeout_seconds" in str(hcl2.loads(one["guardrail"]["text"])["variable"])


def test_the_action_is_iams_and_the_resource_is_the_bucket(scan):
    block = {"bucket": "assets", "region": "us-east-1", "block_public_acls": True}
    bucket = resource("aws_s3_bucket.a", live={"id": "assets", "arn": "arn:aws:s3:::assets"})
    other = resource("aws_sns_topic.a", live={"name": "assets", "arn": f"arn:aws:sns:us-east-1:{ACCOUNT}:assets"})
    made = plan(resource("aws_s3_bucket_public_access_block.a", block, None, block), bucket, other)
    by = [event("s3", "DeleteBucketPublicAccessBlock", 2, bucketName="assets") for _ in range(3)]
    result = thrice(scan, made, by=by)
    [statement] = statements(result)
    assert (statement["Action"], statement["Resource"]) == (["s3:PutBucketPublicAccessBlock"], ["arn:aws:s3:::assets"])
    assert repeats(result)[0]["unattributed"] == 0


@pytest.mark.parametrize(("policy", "marks"), [("hide_values: true", None), ("", {"arn": True})])
def test_an_arn_that_may_not_be_shown_is_not(scan, policy, marks):
    scan.policy(policy)
    result = thrice(scan, plan(logs(7, marks=marks)))
    [statement] = statements(result)
    assert statement["Action"] == ["logs:DeleteRetentionPolicy", "logs:PutRetentionPolicy"]
    assert LOGS_ARN not in result.everything
    assert "put it in place of" in result.files["drift-recurrence-findings.md"]


def test_no_statement_is_made_up_for_another_cloud(scan):
    [one] = repeats(thrice(scan, plan(changed("google_compute_disk.a", {}, {"size": 1}, {"size": 2}))))
    assert one["guardrail"]["text"] is None


@pytest.mark.parametrize(
    ("type", "name", "action"),
    [
        ("aws_s3_bucket", "DeleteBucketEncryption", "s3:PutEncryptionConfiguration"),
        ("aws_lambda_function", "UpdateFunctionConfiguration20150331v2", "lambda:UpdateFunctionConfiguration"),
        ("aws_cloudwatch_metric_alarm", "DeleteAlarms", "cloudwatch:DeleteAlarms"),
        ("aws_lb", "ModifyLoadBalancerAttributes", "elasticloadbalancing:ModifyLoadBalancerAttributes"),
        ("aws_api_gateway_stage", "UpdateStage", "apigateway:PATCH"),
        ("aws_appautoscaling_policy", "PutScalingPolicy", "application-autoscaling:PutScalingPolicy"),
    ],
)
def test_an_events_name_is_not_always_the_action(type, name, action):
    audited = audit_catalog().types[type]
    assert {iam_action(audited.service, one) for one in audited.writes if one.event == name} == {action}


def test_without_a_ledger_it_cannot_be_counted(scan):
    scan.options.clear()
    result = scan(prod=plan(logs(7)))
    assert result.packet["recurrence"] is None
    assert "cannot be counted" in result.files["drift-recurrence-findings.md"]


def test_a_value_that_is_put_back_and_set_again_between_scans_recurs(scan):
    for day in (5, 6, 7):
        scan.on(f"2026-01-0{day}").log(retention(1, "on-call", 365), retention(2))
        result = scan(prod=plan(logs(7)))
    assert [(one["count"], one["principals"]) for one in repeats(result)] == [
        (3, {f"arn:aws:iam::{ACCOUNT}:user/operator": 3})
    ]


def test_a_refresh_only_plan_keeps_a_recurrence_of_what_is_in_its_state(scan):
    thrice(scan, plan(logs(7)))
    refresh_only = {key: part for key, part in calm().items() if key != "resource_changes"}
    assert statements(scan(prod=refresh_only))[0]["Resource"][0].startswith(LOGS_ARN)
