"""What the weekly reader sees. To rewrite the snapshots, run this with UPDATE_SNAPSHOTS=1, and read the difference."""

import json
import re

import pytest

from gate.cli.scan import scan_command
from gate.model.scan import HALT_REASONS
from gate.render.scan.documents import DOCUMENTS
from tests.support.hostile_text import outside_code
from tests.support.plans import ROOT, plan, resource
from tests.support.scanned_estate import AUTOMATION, calm, changed, group, logs, patching, queue, server
from tests.support.snapshots import assert_snapshot
from tests.support.trail import ACCOUNT, event, retention

POLICY = """
owner: platform
approvers: {platform: {users: [admin]}, security: {users: [reviewer]}}
evidence: {automation: [patcher, deployer], window_days: 3}
rules: [{name: controls, when: {kind: drift, min_severity: high}, require: {from: security}, owner: security}]
suppress: [{attribute: tags.CostCentre, owner: finance, reason: Written by the billing job.}]
inventory: {managed_elsewhere: [{type: aws_s3_bucket, id: backups-*, owner: data, reason: In the data team's stacks.}]}
"""
HOSTILE = "@everyone #1 | <img src=x> [a](http://example.com)\n/close\n``` \x1b[31m ##[error] **b"


def month(scan, *options, env=None):
    """Weekly scans of two stacks, of which one was missed."""
    scan.with_ledger().policy(POLICY)
    role = {"id": "app", "name": "app", "arn": f"arn:aws:iam::{ACCOUNT}:role/app"}
    attached = {"id": "app-read", "role": "app", "policy_arn": "arn:aws:iam::aws:policy/ReadOnlyAccess"}
    table = {"name": "orders", "arn": f"arn:aws:dynamodb:us-east-1:{ACCOUNT}:table/orders"}
    others = [
        changed("aws_iam_role.app", role, {"description": "App"}, {"description": "The app"}),
        resource(
            "aws_iam_role_policy_attachment.read",
            attached,
            None,
            attached,
            code={"role": {"references": ["aws_iam_role.app.name", "aws_iam_role.app"]}},
        ),
    ]
    weeks = {"2025-12-08": 14, "2025-12-15": 30, "2025-12-22": 60, "2026-01-05": 7}
    for day, days in weeks.items():
        scan.on(day).log(retention(2, days=days), patching(day))
        last = day == "2026-01-05"
        if last:
            scan.log(event("iam", "DetachRolePolicy", 4, "on-call", roleName="app", policyArn=attached["policy_arn"]))
        stacks = {
            "prod": plan(logs(days), group(22), server(day), *(others if last else [])),
            "test": plan(
                queue(60, 60), resource("aws_dynamodb_table.orders", live=table, planned=None if last else table)
            ),
        }
        result = scan("--every=7d", *(options if last else []), env=env if last else None, **stacks)
        if day == "2025-12-08":
            [id] = [one["id"] for one in result.findings if one["type"] == "aws_sqs_queue"]
            scan.here.gate("accept", id, "--owner=platform", "--reason=The import job is slow.", "--until=2026-01-31")
    return result


def steady(text, scan):
    text = text.replace(str(scan.here.root), "CHECKOUT")
    return re.sub(r"\b[0-9a-f]{64}\b", "DIGEST", re.sub(r"http://127.0.0.1:\d+", "FORGE", text))


def shape(value, path=""):
    """Every field's path."""
    if isinstance(value, list):
        return {one for item in value for one in shape(item, path)}
    fields = value.items() if isinstance(value, dict) else ()
    return {path, *(one for key, item in fields for one in shape(item, f"{path}.{key}"))}


@pytest.fixture
def by_hand(aws, faults, only):
    only("aws_s3_bucket", "aws_sqs_queue", "aws_sns_topic")
    aws("sqs").create_queue(QueueName="jobs")
    aws("sns").create_topic(Name="by-hand")
    aws("s3").create_bucket(Bucket="backups-1")
    return faults


def test_a_month_of_drift(scan, by_hand):
    result = month(scan, "--inventory=aws", "--format=markdown")
    assert result.exit == 3
    for name, text in {**result.files, "issue.md": result.stdout}.items():
        if name.endswith(".md"):
            assert_snapshot(f"scan/{name}", steady(text, scan))
    released = json.loads((ROOT / "tests/samples/packet-v1.json").read_text())
    assert result.packet["schema_version"] == released["schema_version"] == 1
    assert shape(released) <= shape(result.packet)
    assert "CANARY" not in result.everything
    assert scan.here.gate("ledger", "verify", "--ledger=ledger").exit == 0


def test_what_could_not_be_read(scan, by_hand):
    by_hand.replies["sns:ListTopics"] = [
        (403, "<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>")
    ]
    result = scan("--inventory=aws", "--audit-log=trail", format="text", prod=plan(logs(7)), test=b"")
    assert_snapshot("scan/drift-connector-diagnostic.md", result.files["drift-connector-diagnostic.md"])
    assert_snapshot("scan/incomplete.txt", result.stdout + result.stderr)


def test_an_inventory_that_listed_nothing_calls_nothing_clean(scan, by_hand, only):
    only("aws_sns_topic")
    by_hand.replies["sns:ListTopics"] = [(403, "")]
    assert "not known what is unmanaged" in scan("--inventory=aws", prod=calm()).files["drift-import-plan.md"]


def test_without_every_plan_nothing_is_unmanaged(scan, by_hand):
    assert scan("--inventory=aws", prod=calm()).exit == 3
    for result in (scan("--inventory=aws", prod=calm(), test=b""), scan("--inventory=aws", "--expect=b", prod=calm())):
        assert (result.exit, result.findings, result.packet["inventory"]["adoptions"]) == (2, [], [])
        assert "import {" not in result.everything


def test_what_would_go_to_a_new_stack_needs_no_environment(scan, by_hand):
    scan.policy(
        "environments: {test: [envs/*], production: [live]}\n"
        f"inventory: {{accounts: ['{ACCOUNT}'], regions: [us-east-1]}}\n"
        "safe: [{name: tags, allow: revert, attribute: tags, per_day: 5}]"
    )
    elsewhere = resource("aws_sns_topic.a", live={"arn": "arn:aws:sns:us-east-1:210987654321:a"})
    result = scan("--inventory=aws", prod=plan(elsewhere))
    assert result.exit == 3, result.stderr
    assert (result.exit, {one["stack"] for one in result.findings}) == (3, {""})
    assert "Goes to a new stack" in result.files["drift-import-plan.md"]


def test_hostile_text_stays_text_in_every_file(scan):
    scan.with_ledger().policy(AUTOMATION)
    address = f"aws_instance.web[{json.dumps(HOSTILE)}]"
    for number in range(3):
        by = {"type": "IAMUser", "arn": HOSTILE}
        scan.on(f"2026-01-0{5 + number}").log(patching(f"{HOSTILE}{number}", HOSTILE, by))
        made = plan(server(f"{HOSTILE}{number}", HOSTILE, address))
        result = scan("--expect=@everyone <b>", format="markdown", prod=made, test="hostile-tag")
    assert set(result.files) == set(DOCUMENTS)
    assert [list(one["principals"]) for one in result.packet["recurrence"]["recurrences"]] == [[HOSTILE]]
    for name, text in {**result.files, "issue.md": result.stdout}.items():
        assert not re.search(r"\x1b|##\[|^\s*/", text, re.MULTILINE), name
        assert name == "packet.json" or not re.search("[@#*`|]|<img|<a |<b>", outside_code(text)), name


def test_the_manual_names_every_file_option_field_and_reason(scan):
    manual = (ROOT / "docs/scanning.md").read_text()
    names = [*DOCUMENTS, *HALT_REASONS, *scan(prod=calm()).packet, *(one.opts[0] for one in scan_command.params[1:])]
    assert [name for name in names if f"`{name}" not in manual] == []
