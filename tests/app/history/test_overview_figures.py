"""The figures, against values worked out by hand."""

from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from gate.model.record import Window
from tests.support.histories import PROD, Story, approved, drift, kept, moment, now_is, twelve_weeks

WEB = drift()
KEPT = drift(effect="keeps")


@pytest.fixture
def story():
    return Story()


def fates(story):
    return [one.fate for one in reversed(story.figures().cases)]


def open_kinds(story):
    return [one.kind for one in story.figures().open_items]


def test_twelve_weeks():
    found = twelve_weeks().figures()
    assert (found.weeks[0].monday, found.weeks[-1].monday) == (date(2026, 1, 5), date(2026, 3, 23))
    assert [one.escalated for one in found.weeks] == [2, 1, 0, 1, 2, 0, 1, 0, 2, 1, 2, 1]
    assert [one.passed for one in found.weeks] == [1, 2, 0, 1, 2, 0, 1, 1, 1, 0, 0, 0]
    assert [one.answered for one in found.weeks] == [0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0]
    # 1:10, 1:10, 2:10, 2:10, 3:10, 4:10, 6:00, 6:10, 7:10 and 9:10.
    assert (found.median_wait, found.waits, found.undecided) == (timedelta(hours=3, minutes=40), 10, 3)
    # batch[0] came back after 34 days.
    assert {one.latest.entry.resource: one.times for one in found.repeats} == {
        "aws_security_group.web": 3,
        "aws_instance.batch[2]": 2,
        "aws_instance.batch[1]": 1,
        "aws_instance.batch[3]": 1,
    }
    assert [(one.kind, one.since) for one in found.open_items] == [
        ("drift", moment("03-18 06:00")),
        ("absorbed", moment("03-06 09:00")),
        ("unmanaged", moment("03-23 06:00")),
    ]
    assert [one.stacks for one in found.open_applies] == [("envs/dns",)]
    assert [one.until for one in found.expiring] == [date(2026, 3, 30)]
    assert [one.outcome for one in found.exceptions] == ["overridden", "authorized"]


def test_drift_that_many_runs_see_is_one(story):
    story.scan("03-02", now_is(WEB, "reported"))
    for day, pull in (("03-09", 1), ("03-10", 1), ("03-17", 2)):
        story.decide(day, pull, WEB)
    found = story.figures(4)
    assert [(one.found, one.escalated) for one in found.weeks] == [(1, 1), (0, 0), (0, 0), (0, 0)]
    assert (found.repeats, found.median_wait, found.undecided) == ((), None, 1)


def test_weeks_turn_on_monday_and_older_drift_is_still_open(story):
    story.scan("03-15 23:59", WEB)
    story.scan("03-16 00:00", WEB, drift("aws_vpc.a"))
    story.scan("03-22 23:59", WEB, drift("aws_vpc.a"), drift("aws_vpc.b"))
    story.scan("03-31", WEB, drift("aws_vpc.a"), drift("aws_vpc.b"), drift("aws_vpc.from_a_fast_clock"))
    assert [one.found for one in story.figures(2).weeks] == [2, 1]
    assert len(story.figures(2).open_items) == 4


@pytest.mark.parametrize(("back", "repeats"), [("03-03", 1), ("03-03 00:01", 0)])
def test_a_repeat_is_within_30_days(story, back, repeats):
    story.scan("02-01", WEB)
    story.scan("02-02")
    story.scan(back, WEB)
    assert len(story.figures().repeats) == repeats


def test_what_a_pull_request_does_is_no_divergence(story):
    story.decide("03-02", 1, drift(kind="destroy", planned="delete"), drift(kind="change"))
    assert (sum(one.found for one in story.figures().weeks), fates(story), open_kinds(story)) == (0, ["unapplied"], [])


def test_drift_that_only_an_apply_saw_did_not_pass(story):
    story.apply("03-23", 1, now_is(WEB, "not_covered"), outcome="refused")
    found = story.figures()
    assert (found.weeks[-1].escalated, found.weeks[-1].passed, found.open_applies) == (1, 0, ())


def test_the_wait_ends_with_the_last_approver_of_the_first_decision(story):
    story.decide("03-02 09:00", 1, WEB)
    both = approved(WEB, "03-02 10:00").approvers + approved(WEB, "03-02 12:00", "second").approvers
    story.decide("03-03", 1, now_is(WEB, "approved", approvers=both))
    story.decide("03-05", 2, approved(WEB, "03-04"))
    assert (story.figures().median_wait, story.figures().waits) == (timedelta(hours=3), 1)


@pytest.mark.parametrize("how", ["revoked", "withdrawn"])
def test_a_decision_that_no_longer_stands_is_none(story, how):
    story.decide("03-02", 1, WEB)
    passed = story.decide("03-03", 1, approved(WEB, "03-03"))
    assert story.figures().waits == 1
    if how == "withdrawn":
        story.withdraw("03-04", passed)
    else:
        story.decide("03-04", 1, WEB)
    assert (story.figures().waits, story.figures().cases[0].decision) == (0, None)


def test_another_value_in_the_same_pull_request_has_a_date_of_its_own_and_no_decision(story):
    story.decide("03-02", 1, WEB)
    story.decide("03-03", 1, approved(WEB, "03-03"))
    story.decide("03-04", 1, drift(live="port 23 opened"))
    assert [(one.first_seen.day, bool(one.decision)) for one in story.figures().cases] == [(4, False), (2, True)]


def test_a_name_does_not_move_to_another_value(story):
    story.decide("03-02", 1, drift(by="someone"))
    story.decide("03-03", 1, WEB)
    assert story.figures().cases[0].entry.evidence.principal == "someone"
    story.decide("03-04", 1, drift(live="port 23 opened"))
    assert story.figures().cases[0].entry.evidence is None


def test_only_an_outcome_that_stands_reconciles(story):
    given = approved(WEB, "03-02")
    story.decide("03-02", 1, given)
    apply = story.apply("03-03", 1, given)
    assert fates(story) == ["open"]
    story.scan("03-04")
    assert (fates(story), story.figures().unconfirmed) == (["unconfirmed"], {apply.id})
    outcome = story.confirm("03-05", apply)
    assert (fates(story), story.figures().open_applies) == (["reconciled"], ())
    story.withdraw("03-06", outcome)
    assert (fates(story), story.figures().unconfirmed) == (["unconfirmed"], {apply.id})
    story.withdraw("03-07", apply)
    assert (fates(story), story.figures().open_applies) == (["gone"], ())


def test_an_apply_joins_the_episode_of_the_pull_request_that_covers_it(story):
    given = approved(WEB, "03-02")
    story.decide("03-02", 1, given)
    story.confirm("03-04", story.apply("03-03", 2, replace(given, basis_pull_request=1)))
    assert fates(story) == ["reconciled"]


def test_an_apply_that_did_not_reconcile_is_open_until_the_next(story):
    story.confirm("03-03", story.apply("03-02", 1, WEB), "not_reconciled")
    assert (fates(story), [one.not_reconciled for one in story.figures().open_applies]) == (["cleared"], [True])
    story.confirm("03-05", story.apply("03-04", 2))
    assert story.figures().open_applies == ()


def test_a_partial_plan_or_another_stack_closes_nothing(story):
    story.scan("03-02", WEB)
    story.scan("03-03", partial=True)
    story.scan("03-04", stacks=("envs/other",))
    assert open_kinds(story) == ["drift"]
    story.scan("03-05")
    assert (open_kinds(story), fates(story)) == ([], ["gone"])


def test_absorbed_drift_is_open_until_a_scan_or_apply_settles_it(story):
    story.confirm("03-03", story.apply("03-02", 1, KEPT, kept=(kept(KEPT),)), "absorbed", "absorbed")
    assert (open_kinds(story), fates(story)) == (["absorbed"], ["absorbed"])
    story.decide("03-04", 2, settled=(kept(KEPT).key,))
    assert open_kinds(story) == ["absorbed"]
    undone = drift(live="port 22 closed", effect="keeps")
    settled = {"settled": (kept(KEPT).key,)}
    story.confirm("03-06", story.apply("03-05", 2, undone, **settled), "absorbed", "absorbed", **settled)
    assert open_kinds(story) == []


@pytest.mark.parametrize(
    ("until", "expected"), [("03-25", (1, 0, 0)), ("03-26", (0, 1, 0)), ("04-02", (0, 1, 0)), ("04-03", (0, 0, 1))]
)
@pytest.mark.parametrize("applied", [False, True])
def test_an_acceptance_covers_its_last_day(story, until, expected, applied):
    given = approved(KEPT, "03-20", accepted_until=moment(until).date())
    story.decide("03-20", 1, given)
    if applied:
        story.confirm("03-21", story.apply("03-21", 1, given, kept=(kept(KEPT),)), "absorbed", "absorbed")
    found = story.figures()
    assert (len(found.open_items), len(found.expiring), len(found.accepted)) == expected


def test_absorbed_drift_that_a_scan_passes_over_is_accepted(story):
    story.confirm("03-03", story.apply("03-02", 1, KEPT, kept=(kept(KEPT),)), "absorbed", "absorbed")
    story.scan("03-04", partial=True)
    assert open_kinds(story) == ["absorbed"]
    story.scan("03-05")
    assert (open_kinds(story), fates(story), story.figures().timelines[0].gone) == ([], ["gone"], True)
    story.scan("03-06", replace(KEPT, kind="absorbed"))
    assert open_kinds(story) == ["absorbed"]


def test_a_withdrawn_acceptance_covers_nothing(story):
    given = approved(KEPT, "03-20", accepted_until=date(2026, 4, 1))
    story.decide("03-20", 1, given)
    acceptance = story.add("03-20", "acceptance", "accepted", given, stacks=())
    story.scan("03-21", now_is(given, "accepted", approvers=(), basis=acceptance.id))
    assert story.figures().expiring[0].step.entry.approvers == given.approvers
    story.withdraw("03-22", acceptance)
    assert (open_kinds(story), story.figures().expiring) == (["drift"], ())


@pytest.mark.parametrize(("end", "ended"), [("03-26 11:00", True), ("03-26 13:00", False)])
def test_an_authorization_by_cloud_id(story, end, ended):
    named = approved(drift("sg-1", kind="emergency", stack=""), "03-25", outcome="authorized")
    window = Window(moment("03-25"), moment(end))
    given = story.add("03-25", "authorization", "authorized", named, stacks=(), window=window)
    for time in ("03-25 01:00", "03-25 02:00", "03-25 03:00"):
        story.scan(time, now_is(WEB, "authorized", approvers=named.approvers, basis=given.id))
    found = story.figures()
    line = found.timelines[0]
    assert (line.stack, [(one.record.kind, one.repeated) for one in line.steps]) == (
        PROD,
        [("authorization", 0), ("scan", 2)],
    )
    assert (found.open_items[0].authorization_ended, found.waits) == (ended, 0)
