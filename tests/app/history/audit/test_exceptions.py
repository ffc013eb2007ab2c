"""The exceptions that the applies and the ledger's other records show."""

import re
from typing import get_args

import pytest

from gate.model.audit import ExceptionKind
from gate.render.audit.wording import KINDS
from tests.support.emergencies import POLICY
from tests.support.manual import page
from tests.support.quarter import audit, scan
from tests.support.stories import GROUP, created, deleted, existing, in_state, opened

FEBRUARY = ("--since=2026-02-01", "--until=2026-02-28")


def test_an_override_names_its_reason_and_who_started_the_job(team, hub):
    pull = team.merge(created("a"))
    hub.fail("GET", ".", 503, times=None)
    assert team.verify(created("a"), "--override=The forge is down, INC-9").exit == 0
    hub.faults.clear()
    team.confirm(existing("a"))
    [found] = audit(team).exceptions("override")
    assert '"The forge is down, INC-9"' in found["what"]
    assert (found["change"], found["who"]) == (str(pull.number), "The job was started by admin")
    assert found["settled"] == "The apply was confirmed."


def test_advisory_mode_shows_at_the_merge_and_at_the_apply(team):
    team.policy("mode: advisory")
    harmless, held = team.merge(created("a")), team.merge(deleted("b"))
    team.apply(deleted("b"), existing())
    found = audit(team)
    assert [found.row(pull)["decision"] for pull in (harmless, held)] == ["passed", "passed only by advisory mode"]
    assert [row["change"] for row in found.exceptions("advisory")] == [str(held.number)] * 2


def test_a_failed_apply_is_still_listed_once_a_later_one_has_settled_it(team):
    pull = team.merge(created("a"))
    team.apply(created("a"), created("a"))
    assert [row["open"] for row in audit(team).exceptions("failed_apply")] == ["yes"]
    team.apply(created("a"), existing("a"))
    found = audit(team)
    assert (found.row(pull)["outcome"], found.row(pull)["exceptions"]) == ("confirmed", "failed_apply")
    assert [row["open"] for row in found.exceptions("failed_apply")] == ["no"]


def test_an_apply_belongs_to_its_own_period_and_to_that_of_its_change(team):
    team.at("2026-01-31T23:00:00")
    team.merge(created("a"))
    team.at("2026-02-01T01:00:00")
    team.verify(created("a"))
    team.at("2026-04-01T00:00:00")
    months = [
        (f"--since=2026-0{month}-01", f"--until=2026-0{month}-{last}") for month, last in enumerate((31, 28, 31), 1)
    ]
    assert [audit(team, period=month).kinds for month in months] == [["no_outcome"], ["no_outcome"], []]


def test_a_withdrawn_outcome_confirms_nothing(team):
    pull = team.merge(created("a"))
    team.apply(created("a"), existing("a"))
    team.withdraw(team.records("outcome")[0])
    found = audit(team)
    assert (found.kinds, found.row(pull)["outcome"]) == (["no_outcome", "correction"], "no outcome")
    assert re.search("Apply confirmed .* This record was withdrawn", found.text(found.row(pull)["story"]))


def test_code_that_was_applied_and_never_merged(team, tmp_path):
    pull, _ = team.open(created("a"))
    job = pull.environment(tmp_path)
    team.verify(created("a"), env=job)
    team.confirm(existing("a"), env=job)
    assert audit(team).kinds == ["unmerged_apply"]
    pull.merge()
    found = audit(team)
    assert (found.kinds, found.row(pull)["outcome"]) == ([], "confirmed")


def test_an_author_who_may_approve_by_comment_is_a_self_approval(any_team):
    any_team.policy("approve_by_comment: [author]")
    pull, _ = any_team.open(deleted("a"))
    pull.comment("author", "gate approve: I am the only maintainer")
    assert any_team.check(None, pull).exit == 0
    pull.merge()
    found = audit(any_team)
    row = found.row(pull)
    assert (row["decision"], row["counted_approvers"], row["different_people"]) == ("passed", "author", "no")
    assert "that counted for a rule" in found.exceptions("self_approval")[0]["what"]


@pytest.mark.parametrize(
    ("then", "settled"),
    [
        ("nothing", "It was not renewed, and no run has found it fixed."),
        ("fixed late", "The plan of 2026-01-25 12:01 UTC was the first that no longer showed it."),
        ("fixed in time", None),
        ("renewed in time", None),
    ],
)
def test_an_acceptance_that_ran_out(team, then, settled):
    team.open(opened(22), "reviewer")
    team.at("2026-01-25T12:00:00" if then == "fixed late" else "2026-01-15T12:00:00")
    if then.startswith("fixed"):
        scan(team, in_state())
    elif then == "renewed in time":
        team.policy("approvers: {others: {users: [second-reviewer]}}\ndefault_approvers: others")
        team.open(opened(22), "second-reviewer")
    team.at("2026-01-27T12:00:00")
    found = audit(team).exceptions("expired_acceptance")
    assert [(row["time_utc"], row["who"], row["settled"]) for row in found] == (
        [("2026-01-20 00:00:00", "Accepted by reviewer", settled)] if settled else []
    )


def test_a_change_by_hand_is_in_each_period_in_which_it_was_live_and_names_nobody_without_an_event(team):
    scan(team, opened(22))
    team.at("2026-02-10T12:00:00")
    [found] = audit(team, period=FEBRUARY).exceptions("by_hand")
    assert (found["resource"], found["who"], found["open"]) == (GROUP, "Not known. No audit log was read.", "yes")
    assert "first seen before the period" in found["what"]
    scan(team, in_state())
    team.at("2026-04-01T12:00:00")
    [found] = audit(team, period=FEBRUARY).exceptions("by_hand")
    assert found["settled"].startswith("No person decided on it. Later plans no longer show it")
    assert audit(team, period=("--since=2026-03-01", "--until=2026-03-31")).kinds == []


def test_an_emergency_that_was_authorized_afterwards_and_ended_early(team):
    team.policy(POLICY)
    assert team.authorize("--after").exit == 0
    team.withdraw(team.records("authorization")[0])
    found = audit(team)
    [emergency] = found.exceptions("emergency")
    assert (found.kinds, emergency["who"], emergency["open"]) == (["emergency"], "Authorized by reviewer", "no")
    assert "authorized after it was made" in emergency["what"]
    assert emergency["settled"].startswith("No run saw a change that it covered. It was withdrawn")


def test_every_kind_has_its_words_and_its_line_in_the_manual():
    assert tuple(KINDS) == get_args(ExceptionKind)
    assert [kind for kind in KINDS if f"`{kind}`" not in page("audit.md")] == []


@pytest.mark.parametrize(
    ("after", "more", "outcome"), [(created("a"), ["failed_apply"], "failed"), (existing("a"), [], "no apply known")]
)
def test_an_override_whose_record_never_reached_the_ledger_is_listed(team, tmp_path, after, more, outcome):
    pull = team.merge(created("a"))
    waiting, away = f"--pending={tmp_path / 'lost'}", team.folder.with_name("away")
    team.folder.rename(away)
    assert team.verify(created("a"), waiting, "--override=The ledger is down.").exit == 0
    assert "The records wait" in team.confirm(after, waiting).stderr
    away.rename(team.folder)
    found = audit(team)
    assert (found.kinds, found.row(pull)["outcome"]) == (["override", *more, "unrecorded"], outcome)
    assert "override" in found.text(found.row(pull)["story"])


def test_a_refused_rerun_and_a_job_that_was_set_up_wrongly_change_no_row(team):
    pull = team.merge(deleted("a", beside="x"), "reviewer")
    assert team.verify(deleted("a", beside="x"), "--account=someone-else").exit == 3
    team.apply(deleted("a", beside="x"), existing("x"))
    assert team.verify(deleted("b", beside="x")).exit == 3
    found = audit(team)
    row = found.row(pull)
    assert (found.kinds, row["outcome"], row["counted_approvers"]) == ([], "confirmed", "reviewer")


def test_whoever_approved_at_the_apply_is_named_apart_from_the_approvers_of_the_merge(team):
    pull, _ = team.open(deleted("a", beside="x"))
    pull.merge()
    code = team.verify(deleted("a", beside="x")).report["code"]
    pull.comment("second-reviewer", f"gate approve {code}: it was empty")
    team.apply(deleted("a", beside="x"), existing("x"))
    found = audit(team)
    assert (found.row(pull)["approvers"], found.row(pull)["apply_approvers"]) == ("", "second-reviewer: it was empty")
    assert "second-reviewer approved what no decision covered" in found.exceptions("ungated")[0]["settled"]
    assert "second-reviewer (at the apply)" in found.text()
