"""Counting the times when scans and pull requests take turns."""

import pytest

from tests.support.plans import plan, resource
from tests.support.scanned_estate import calm, group, logs
from tests.support.trail import retention


@pytest.fixture
def check(scan, run):
    scan.with_ledger()

    def check(made, *options, made_on=None):
        scan.here.write("envs/prod/plan.json", made | {"timestamp": f"{made_on or scan.day}T10:00:00Z"})
        return run(None, "envs/prod/plan.json", "--ledger=ledger", *options)

    return check


def counts(result):
    return {one["count"] for one in result.packet["recurrence"]["tallies"]}


def test_a_pull_request_that_does_not_refresh_ends_nothing_that_a_scan_saw(scan, check):
    for day in (5, 6, 7):
        result = scan.on(f"2026-01-0{day}")(prod=plan(logs(7)))
        check(plan(logs()))
    assert (result.only["kind"], counts(result)) == ("drift", {1})


@pytest.mark.parametrize("by_hand", [(), (22,)])
def test_an_echo_of_another_stack_does_not_recur(scan, check, by_hand):
    values = {"security_group_id": "sg-1", "ip_protocol": "tcp", "from_port": 443, "to_port": 443}
    sibling = resource("aws_vpc_security_group_ingress_rule.a", live=values | {"cidr_ipv4": "0.0.0.0/0"})
    for day in (5, 6, 7, 8):
        scan.on(f"2026-01-0{day}").here.write("alone/plan.json", plan(group(443, *by_hand)))
        assert scan.here.gate("check", "alone/plan.json", "--stack=envs/prod", "--ledger=ledger").exit == 3
        result = scan(prod=plan(group(443, *by_hand)), app=plan(sibling))
    assert ([one["kind"] for one in result.findings], counts(result)) == (["drift"] * len(by_hand), {1})


def test_one_pull_request_that_stays_open_does_not_merge_separate_changes(scan, check):
    for day, who, days in ((5, "operator", 7), (7, "on-call", 14), (9, "operator", 30)):
        scan.on(f"2026-01-0{day}").log(retention(2, who, days))
        check(plan(logs(days)), "--audit-log=trail")
        recurrences = scan(prod=plan(logs(days))).packet["recurrence"]["recurrences"]
        scan(prod=calm())
    assert [[time[:10] for time in one["times"]] for one in recurrences] == [["2026-01-05", "2026-01-07", "2026-01-09"]]


@pytest.mark.parametrize("scans_that_saw_it", [(5, 7, 9), (9,)])
def test_a_return_counts_whoever_sees_it_first(scan, check, scans_that_saw_it):
    for day in (5, 7, 9):
        scan.on(f"2026-01-0{day}")
        check(plan(logs(7)))
        if day in scans_that_saw_it:
            result = scan(prod=plan(logs(7)))
        scan.on(f"2026-01-{day + 1:02}")(prod=calm())
    assert [one["count"] for one in result.packet["recurrence"]["recurrences"]] == [3]


def test_an_old_plan_that_is_decided_again_after_the_fix_is_no_return(scan, check):
    scan.on("2026-01-05")(prod=plan(logs(7)))
    scan.on("2026-01-06")(prod=calm())
    assert check(plan(logs(7)), made_on="2026-01-05").only["history"]["came_back"] == 0
