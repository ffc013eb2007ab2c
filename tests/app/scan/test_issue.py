"""The tracking issue, on both forges."""

import pytest

from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import plan, resource
from tests.support.scanned_estate import calm, logs, server

pytestmark = both_forges


@pytest.fixture
def nightly(scan, hub, tmp_path):
    def nightly(*arguments, **stacks):
        return scan(*arguments, env=hub.schedule_environment(tmp_path), **stacks)

    return nightly


def shown(hub):
    return [(one.state, one.title) for one in hub.issues]


def test_one_issue_is_kept_and_only_a_full_look_closes_it(scan, hub, nightly):
    scan.with_ledger().policy("stacks: {envs/prod: [], envs/test: []}")
    assert (nightly(prod=calm(), test=calm()).exit, hub.issues) == (0, [])
    assert nightly(prod=plan(logs(7)), test=calm()).exit == 3
    assert shown(hub) == [("open", "Drift scan: 1 item open")]
    assert scan.records()[-1].id in hub.issues[0].body
    assert nightly(prod=calm()).exit == 2
    assert shown(hub) == [("open", "Drift scan: 1 source not read")]
    assert nightly("--audit-log=nowhere", prod=calm(), test=calm()).exit == 2
    assert hub.issues[0].state == "open"
    assert nightly(prod=calm(), test=calm()).exit == 0
    assert shown(hub) == [("closed", "Drift scan: nothing is open")]
    assert "unmanaged resources were not looked for" in hub.issues[0].body
    assert nightly(prod="import-replaces", test=calm()).exit == 1
    assert [one.state for one in hub.issues] == ["open"]


def test_a_stack_that_is_left_out_keeps_it_open_until_the_policy_retires_the_stack(scan, hub, nightly):
    scan.with_ledger().policy("rules: [{name: a, when: {kind: drift}, require: {from: writers}, owner: reviewer}]")
    nightly(prod=calm(), test=plan(logs(7)))
    for options in ((), ("--expect=envs/prod",)):
        scan.on("2026-01-06")
        result = nightly(*options, prod=calm())
        [end] = result.packet["loose_ends"]
        assert (result.exit, end["kind"], end["stack"]) == (3, "not_rechecked", "envs/test")
        assert (end["record"], result.packet["halt_reasons"]) == (scan.records()[0].id, ["unreachable_source"])
        assert (hub.issues[0].state, hub.issues[0].assignees) == ("open", ["reviewer"])
        assert "The scan of 2026-01-05 left 1 item open in this stack" in hub.issues[0].body
    scan.policy("stacks: {envs/prod: []}")
    result = nightly(prod=calm())
    assert (result.exit, hub.issues[0].state, "there lapsed" in hub.issues[0].body) == (0, "closed", True)
    assert result.packet["notices"] == ["The policy does not list envs/test, so 1 open item there lapsed."]
    assert nightly(prod=calm()).packet["notices"] == []


@pytest.mark.parametrize(
    ("short", "said"),
    [
        (b"", "cannot be judged: it is empty"),
        (plan(complete=False), "The state of envs/test is empty"),
        (plan(server(), complete=False), "The plan of envs/test is partial"),
    ],
    ids=["broken", "empty", "partial"],
)
def test_only_a_full_plan_ends_what_a_scan_left_open(scan, hub, nightly, short, said):
    scan.with_ledger()
    nightly(prod=calm(), test=plan(logs(7)))
    scans = [nightly(prod=calm(), **more) for more in ({"test": short}, {}, {"test": calm()}, {})]
    assert [result.exit for result in scans] == [2, 3, 0, 0]
    assert said in scans[0].stderr
    assert [[end["kind"] for end in result.packet["loose_ends"]] for result in scans[1:]] == [["not_rechecked"], [], []]


def test_a_scan_without_the_inventory_does_not_close_what_one_with_it_found(scan, hub, nightly, aws, faults, only):
    only("aws_sns_topic")
    arn = aws("sns").create_topic(Name="by-hand")["TopicArn"]
    scan.with_ledger()
    assert [nightly(*options, prod=calm()).exit for options in (["--inventory=aws"], [], [])] == [3, 3, 3]
    assert "found 1 unmanaged resource in 123456789012 us-east-1" in hub.issues[0].body
    aws("sns").delete_topic(TopicArn=arn)
    assert [nightly(*options, prod=calm()).exit for options in ([], ["--inventory=aws"], [])] == [3, 0, 0]
    assert hub.issues[0].state == "closed"


@pytest.mark.parametrize(
    ("policy", "assigned"),
    [
        ("owner: platform\napprovers: {platform: {users: [reviewer]}}", ["reviewer"]),
        ("owner: platform\napprovers: {platform: {teams: [acme/platform]}}", ["admin"]),
        ("owner: '@reviewer'", ["reviewer"]),
        ("owner: acme/platform", ["admin"]),
        (
            "owner: admin\nrules: [{name: a, when: {kind: drift}, require: {from: writers}, owner: reviewer}]",
            ["reviewer"],
        ),
        ("owner: The platform team", []),
        ("", []),
    ],
)
def test_it_is_assigned_to_the_owners_that_the_policy_names(scan, hub, nightly, policy, assigned):
    hub.teams["acme/platform"], hub.teams_readable, hub.permissions["writers"] = {"admin": "active"}, True, "write"
    scan.policy(policy)
    result = nightly(prod=plan(logs(7)))
    assert hub.issues[0].assignees == assigned
    assert ("names nobody to assign" in result.stderr) == (not assigned)


def test_an_owner_who_cannot_be_assigned_is_reported(scan, hub, nightly):
    hub.teams["acme/hidden"] = {"admin": "active"}
    scan.policy("owner: platform\napprovers: {platform: {users: [stranger], teams: [acme/hidden]}}")
    result = nightly(prod=plan(logs(7)))
    assert "Not assigned: stranger." in result.stderr
    assert "The members of acme/hidden cannot be read" in result.stderr


def test_a_pull_request_or_another_branch_neither_publishes_nor_records(scan, hub, tmp_path):
    scan.with_ledger()
    branch = hub.open_pull(changes={"file": "text"}).branch
    for environment in (hub.environment, lambda folder: hub.dispatch_environment(folder, branch=branch)):
        result = scan(env=environment(tmp_path), format="text", prod=plan(logs(7)))
        assert (result.exit, hub.issues, scan.records()) == (3, [], [])
        assert "The tracking issue was left alone" in result.stdout
    scan(env=hub.dispatch_environment(tmp_path), prod=plan(logs(7)))
    assert (len(hub.issues), len(scan.records())) == (1, 1)


def test_a_desk_and_no_publish_ask_the_forge_nothing(scan, hub, nightly, tmp_path):
    marks = ("GITHUB_ACTIONS", "GITLAB_CI")
    desk = {name: text for name, text in hub.schedule_environment(tmp_path).items() if name not in marks}
    assert scan(env=desk, prod=plan(logs(7))).exit == nightly("--no-publish", prod=plan(logs(7))).exit == 3
    assert hub.requests == []


def test_what_could_not_be_recorded_is_not_published(hub, nightly):
    assert (nightly("--ledger=nowhere", prod=plan(logs(7))).exit, hub.issues) == (2, [])


def test_a_token_that_cannot_write_is_an_error_after_the_record_and_the_files(scan, hub, nightly):
    hub.writable = set()
    scan.with_ledger()
    result = nightly(prod=plan(logs(7)))
    assert (result.exit, result.only["kind"], len(scan.records())) == (2, "drift", 1)
    assert ("the api scope" if on_gitlab(hub) else "issues: write") in result.stderr
    assert "## Forge" in result.files["drift-connector-diagnostic.md"]


def test_a_job_without_a_token_is_told_so(scan, hub, tmp_path):
    environment = {name: text for name, text in hub.schedule_environment(tmp_path).items() if "TOKEN" not in name}
    result = scan(env=environment, prod=calm())
    assert (result.exit, [one["source"] for one in result.packet["unread"]]) == (2, ["forge"])


def test_an_approval_decides_only_while_it_stands(scan, hub, run, nightly):
    scan.with_ledger()
    options = ["envs/prod/plan.json", "--ledger=ledger"]
    scan.here.use_case("port-opened-beside-rule", "envs/prod")
    run(None, *options)
    hub.review("reviewer", body="Reason: the bastion needs it.")
    assert run(None, *options).exit == 0
    result = nightly(prod="port-opened-beside-rule")
    assert (result.exit, result.packet["reconciliation"][0]["decided"]) == (0, True)
    hub.review("reviewer", "CHANGES_REQUESTED")
    result = nightly(prod="port-opened-beside-rule")
    assert (result.exit, result.packet["reconciliation"][0]["decided"]) == (3, False)


def test_a_long_list_is_cut_to_fit(hub, nightly):
    many = [server("€" * 300, address=f'aws_instance.web["{"€" * 300}{number}"]') for number in range(120)]
    assert nightly(prod=plan(*many)).exit == 3
    assert " more.\n" in hub.issues[0].body
    assert len(hub.issues[0].body.encode()) < (200_000 if on_gitlab(hub) else 65_536)


def test_a_value_that_only_the_inventory_decodes_costs_no_other_stack(scan, hub, nightly, faults, only):
    only("aws_sns_topic")
    broken = plan(logs())
    broken["resource_changes"][0]["change"]["before"] = 1
    result = nightly("--inventory=aws", prod=broken, test=plan(logs(7)))
    assert (result.exit, result.only["stack"], hub.issues[0].state) == (2, "envs/test", "open")
    assert "The plan of envs/prod has a malformed value" in result.stderr
    assert "There is no plan for envs/prod" in result.packet["inventory"]["withheld"]


def test_nothing_is_unmanaged_while_a_stack_with_something_open_is_left_out(scan, nightly, aws, faults, only):
    only("aws_s3_bucket")
    aws("s3").create_bucket(Bucket="declared")
    scan.with_ledger()
    test = plan(logs(7), resource("aws_s3_bucket.declared", live={"id": "declared"}))
    assert nightly("--inventory=aws", prod=calm(), test=test).only["kind"] == "drift"
    result = nightly("--inventory=aws", prod=calm())
    assert (result.exit, result.findings) == (3, [])
    assert "There is no plan for envs/test" in result.packet["inventory"]["withheld"]
