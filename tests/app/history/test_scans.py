"""What the page makes of real scans, and of what they did not look at."""

import pytest

from gate.model.record import Scope
from tests.support.histories import Story, drift
from tests.support.plans import plan
from tests.support.scanned_estate import calm, group, logs
from tests.support.trail import retention

DENIED = (403, "<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>")
LIST = "--inventory=aws"


@pytest.fixture
def scans(scan):
    return scan.with_ledger()


@pytest.fixture
def page(report, scans):
    return lambda day=None: report(trust=None, day=day or scans.day)


@pytest.fixture
def topic(aws, faults, only):
    only("aws_sns_topic")
    arn = aws("sns").create_topic(Name="by-hand")["TopicArn"]
    yield lambda: aws("sns").delete_topic(TopicArn=arn)
    aws("sns").delete_topic(TopicArn=arn)


def test_an_unmanaged_resource_is_open_until_a_scan_lists_its_place_in_full(scans, page, topic, faults):
    def stays_open(*options, **more):
        scans(*options, prod=calm(), **more)
        shown = page()
        assert "Open 1 item 0 drifted · 0 absorbed · 1 unmanaged" in shown.text()
        assert "No longer seen" not in shown.text()
        return shown.text("open")

    assert "Not looked at" not in stays_open(LIST)
    assert "Passed without a person0" in page().text("weeks")
    assert "records no inventory" in stays_open()
    assert "could not read all that it should: the plan of envs/test." in stays_open(LIST, test=b"")
    faults.replies["sns:ListTopics"] = [DENIED]
    assert "could not read all that it should: the inventory." in stays_open(LIST)
    del faults.replies["sns:ListTopics"]
    assert "No later scan listed its place in full." in stays_open()
    scans.policy("inventory: {regions: [eu-west-1]}")
    scans(LIST, prod=calm())
    assert "Left out: 1 item in a stack, account or region" in page().text("open")
    assert ("No longer scanned" in page().text("history"), "No longer seen" in page().text()) == (True, False)
    listed = [one.inventory and one.inventory.complete for one in scans.records()]
    assert listed == [True, None, False, False, None, True]
    scans.policy("")
    topic()
    scans(LIST, prod=calm())
    assert "Open Nothing 0 drifted · 0 absorbed · 0 unmanaged" in page().text()


def test_another_proposed_stack_makes_no_other_resource_and_one_that_is_made_again_is_a_repeat(scans, page, topic, aws):
    stacks = [scans(LIST, **{name: calm()}).only["stack"] for name in ("prod", "test")]
    assert stacks == ["envs/prod", "envs/test"]
    assert ("Found1" in page().text("weeks"), "Open 1 item " in page().text()) == (True, True)
    topic()
    scans(LIST, prod=calm())
    aws("sns").create_topic(Name="by-hand")
    scans.on("2026-01-07")(LIST, prod=calm())
    assert "Found2" in page().text("weeks")
    assert "1 time" in page().text("repeats")
    assert "2026-01-05" not in page().text("open")


def test_two_resources_at_one_proposed_address_are_two():
    story = Story()
    for day, id in (("03-20", "first"), ("03-21", "second")):
        story.scan(day, drift("aws_vpc.web", "reported", kind="unmanaged", id=id, values=()))
    assert [one.latest.entry.resource for one in story.figures().open_items] == ["aws_vpc.web", "aws_vpc.web_second"]


def test_what_was_never_listed_is_not_called_none(scans, page):
    scans(prod=calm())
    assert "0 absorbed · unmanaged not known" in page().text()


def test_a_schedule_that_stopped_is_no_all_clear(scans, page):
    for day in range(5, 9):
        scans.on(f"2026-01-0{day}")(prod=calm())
    assert "Open Nothing" in page("2026-01-09").text()
    assert "Open None recorded" in page("2026-01-12").text()
    assert "A scan is overdue" in page("2026-01-12").text("open")


def test_what_else_a_scan_leaves_open_is_open(scans, page):
    for made in (plan(logs(7)), plan(logs(14)), plan(logs(30)), calm()):
        scans(prod=made, test="import-replaces")
    assert "Open 2 items" in page().text()
    assert ("drifted 3 times" in page().text("open"), "Blocked" in page().text("open")) == (True, True)
    scans.on("2026-02-10")(prod=calm(), test=b"")
    assert "Open 1 item" in page().text()
    scans(prod=calm(), test=calm())
    assert "Open Nothing" in page().text()


def test_a_stack_is_open_until_the_policy_retires_it_and_again_once_it_is_seen(scans, page):
    scans(prod=calm(), test=plan(logs(7)))
    scans(prod=calm())
    assert "Open 1 item" in page().text()
    scans.policy("stacks: {envs/prod: []}")
    scans(prod=calm())
    assert ("Open Nothing" in page().text(), "Left out: 1 item" in page().text("open")) == (True, True)
    scans(prod=calm(), test=plan(logs(7)))
    assert ("Open 1 item" in page().text(), "Left out: 1 item" in page().text()) == (True, False)


def test_an_unlisted_stack_that_is_still_scanned_is_not_retired(scans, page):
    scans.policy("stacks: {envs/prod: []}")
    id = scans(prod=calm(), test=plan(group(22))).only["id"]
    scans.here.gate("accept", id, "--owner=platform", "--reason=A bastion.", "--until=2026-01-10")
    for day in (6, 7):
        assert scans.on(f"2026-01-0{day}")(prod=calm(), test=plan(group(22))).exit == 0
    assert ("No longer scanned" in page().text(), "A bastion." in page().text("expiring")) == (False, True)


def test_a_stack_that_no_scan_ever_read_is_not_retired():
    story = Story()
    story.decide("03-20", 1, drift("aws_vpc.web", "reported"))
    story.scan("03-21", stacks=["other"], scope=Scope(("other",)), number=9)
    assert (len(story.figures().open_items), story.figures().retired) == (1, 0)


def test_nightly_scans_that_name_nobody_are_one_step(scans, page):
    for day in range(5, 9):
        scans.on(f"2026-01-0{day}").log(retention(2, group="/other"))
        scans(prod=plan(logs(7)))
    assert "3 later runs said the same" in page().text("timelines")


def test_a_week_with_no_run_has_no_figure(scans, page):
    scans(prod=calm())
    assert "2026-01-050000 2026-01-12No run" in page("2026-01-12").text("weeks")


def test_a_run_without_the_audit_log_takes_no_name_away(scans, page):
    scans.log(retention(2))
    scans(prod=plan(logs(7)))
    scans.options.remove("--audit-log=trail")
    scans(prod=plan(logs(7)))
    assert "user/operator" in page().text("history")
