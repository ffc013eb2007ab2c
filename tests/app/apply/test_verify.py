"""Before the apply."""

import re
import shutil

import pytest

from gate.app.ledger.open import required_ledger
from gate.app.ledger.records import new_record
from gate.app.run_context import RunContext
from gate.ledger.errors import UnreachableLedgerError
from tests.support.forges import both_forges
from tests.support.plans import UNKNOWN, plan, recorded_case, resource
from tests.support.reasons import assert_decided
from tests.support.snapshots import assert_snapshot
from tests.support.stories import closing, created, deleted, existing, half_created, in_state, opened

pytestmark = both_forges

SECURITY = """
approvers: {security: {users: [second-reviewer, admin]}}
rules: [{name: tables, when: {kind: destroy}, require: {from: security, reason: true}}]
"""


def outcomes(result):
    return {(one["kind"], one["resource"].partition(".")[2]): one["outcome"] for one in result.report["items"]}


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_fresh_plan_of_the_same_changes_passes(any_team, method):
    pull = any_team.merge(deleted("a", "b"), "reviewer", method=method)
    result = any_team.verify(deleted("b", "a") | {"timestamp": "2026-01-05T09:30:00Z"})
    assert result.exit == 0
    destroy = result.report["items"][0]
    assert (destroy["basis_pull_request"], destroy["approvers"][0]["login"]) == (pull.number, "reviewer")


def test_a_plan_whose_items_have_vanished_passes(any_team):
    any_team.merge(deleted("a", "b"), "reviewer")
    assert_decided(any_team.verify(deleted("b")), 0, statuses={"destroy": "approved"})
    result = any_team.verify(plan())
    assert (result.exit, result.report["items"]) == (0, [])


def test_it_says_what_differs(team, hub):
    team.merge(closing(22), "reviewer")
    result = team.verify(closing(3389), format="text")
    assert result.exit == 3
    assert [one.outcome for one in team.records("apply")] == ["refused"]
    if hub.__class__.__name__ == "GitHub":
        assert_snapshot("verify.txt", re.sub(r"\b[0-9A-Z]{26}\b|[0-9a-f]{64}", "…", result.stdout))


def test_an_item_that_no_rule_is_about_needs_a_decision_too(any_team):
    any_team.merge(created("a"))
    result = any_team.verify(created("a", "b"))
    assert (result.exit, outcomes(result)) == (3, {("change", "a"): "covered", ("change", "b"): "not_covered"})


def test_another_stack_is_not_covered(any_team):
    any_team.merge(created("a"))
    assert_decided(any_team.verify(created("a"), "--stack=other"), 3, unmet={"not-covered"})


def test_a_pull_request_that_did_not_pass_covers_nothing(any_team):
    pull, _ = any_team.open(deleted("a"))
    pull.merge()
    result = any_team.verify(deleted("a"))
    assert result.exit == 3
    assert "covers nothing: its gate did not pass" in result.stdout


def test_an_approval_that_was_taken_back_after_the_merge(any_team):
    pull = any_team.merge(deleted("a"), "reviewer")
    pull.dismiss(pull.reviews[0].id)
    result = any_team.verify(deleted("a"))
    assert result.exit == 3
    assert "the approval by reviewer no longer stands" in result.stdout


def test_a_comment_that_claims_a_pass_does_not_stand_in_for_an_approval(any_team, hub):
    any_team.policy("rules: [{name: destroy, report: true}]")
    any_team.merge(deleted("a"))
    any_team.policy(SECURITY)
    result = any_team.verify(deleted("a"))
    assert result.exit == 3
    assert "its approvals do not meet the policy" in result.stdout


def test_an_approver_who_has_lost_the_right(any_team, hub):
    any_team.merge(deleted("a"), "reviewer")
    hub.permissions["reviewer"] = "read"
    assert_decided(any_team.verify(deleted("a")), 3, unmet={"destroy"}, notice="its approvals do not meet the policy")


def test_those_merged_since_the_last_apply_count_and_earlier_ones_do_not(any_team):
    any_team.merge(deleted("old"), "reviewer")
    result = any_team.apply(deleted("old"), plan())
    assert (result.exit, result.report["outcome"]) == (0, "reconciled")
    any_team.merge(created("a"))
    any_team.merge(created("b"), method="squash")
    assert_decided(any_team.verify(created("a", "b")), 0, statuses={"change": "covered"})
    # The job may be run again.
    assert_decided(any_team.verify(created("a", "b")), 0, statuses={"change": "covered"})
    assert_decided(any_team.verify(deleted("old")), 3, unmet={"destroy", "not-covered"}, relies_on=set())


def test_what_a_failed_apply_left_is_still_covered(team):
    team.merge(created("a", "b"))
    assert team.apply(created("a", "b"), half_created("a", "b")).exit == 1
    team.merge(created("c"))
    assert outcomes(team.verify(created("a", "b", "c"))) == {
        ("change", "a"): "not_covered",
        ("change", "b"): "covered",
        ("change", "c"): "covered",
    }


def test_an_older_job_that_is_run_again_draws_on_nothing_earlier(team, hub, tmp_path):
    team.merge(deleted("old"), "reviewer")
    team.merge(created("a"))
    older = hub.push_environment(tmp_path)
    team.merge(created("b"))
    team.apply(created("a", "b"), existing("a", "b"))
    again = team.verify(deleted("old", beside=("a", "b")), env=older)
    assert_decided(again, 3, unmet={"destroy", "not-covered"}, relies_on=set())


def test_a_direct_push_may_have_changed_a_value_that_is_not_shown(any_team, hub):
    def made(**other):
        return plan(
            resource("aws_sns_topic.a", planned={"name": "a", **other}, code={key: {} for key in ("name", *other)})
        )

    any_team.merge(made(display_name=UNKNOWN))
    any_team.merge(created("a"))
    hub.push_to_base({"main.tf": "changed"})
    assert any_team.verify(made(display_name=UNKNOWN), format="text").stdout.count("No pull request goes with") == 1
    assert any_team.verify(made()).exit == 0


def test_a_pass_for_another_branch_covers_nothing(any_team, hub, tmp_path):
    any_team.merge(created("a"))
    assert_decided(any_team.verify(created("a"), "--branch=release"), 3, unmet={"not-covered"})


def test_before_the_merge(any_team, hub, tmp_path):
    pull, _ = any_team.open(deleted("a"))
    assert_decided(any_team.verify(deleted("a"), env=pull.environment(tmp_path)), 3, notice="its gate did not pass")
    pull.review("reviewer")
    any_team.check(deleted("a"), pull)
    environment = pull.environment(tmp_path)
    assert_decided(any_team.verify(deleted("a"), env=environment), 0, statuses={"destroy": "approved"})
    assert_decided(any_team.verify(deleted("a"), f"--pr={pull.number}"), 0, statuses={"destroy": "approved"})
    pull.push({"more": "text"})
    assert_decided(any_team.verify(deleted("a"), env=environment), 3, notice="this job is for another commit")


def test_what_only_the_base_branch_showed_makes_no_difference(any_team, hub):
    code = 'resource "aws_security_group" "web" {\n  lifecycle {\n    ignore_changes = [ingress]\n  }\n}\n'
    any_team.here.write("main.tf", code)
    pull = hub.open_pull(changes={"main.tf": code})
    assert any_team.check(in_state(), pull).findings[0]["traits"] == ["added"]
    pull.review("reviewer")
    any_team.check(None, pull)
    pull.merge()
    assert any_team.verify(in_state()).exit == 0


def test_the_ledger_has_the_items_that_the_comment_had_no_room_for(team, monkeypatch):
    monkeypatch.setattr("gate.decision.summary._PACKED_BYTES", 100_000)
    team.merge(created("a", "b"))
    assert_decided(team.verify(created("a")), 0, statuses={"change": "covered"})
    team.ledger = []
    assert_decided(team.verify(created("a")), 3, unmet={"not-covered"})
    assert_decided(team.verify(created("a", "b")), 0, statuses={"change": "covered"})


def test_the_rest_is_approved_by_comment(any_team, hub):
    any_team.policy(SECURITY)
    pull = any_team.merge(created("a"))
    code = any_team.verify(deleted("b")).report["code"]
    for login, text in [
        ("author", f"gate approve {code}: mine"),
        ("reviewer", f"gate approve {code}: not security"),
        ("admin", f"gate approve {code}"),
        ("second-reviewer", "gate approve: no code"),
        ("second-reviewer", f"gate approve {'0' * 20}: another code"),
    ]:
        pull.comment(login, text)
    refused = any_team.verify(deleted("b"), format="text")
    assert refused.exit == 3
    assert "author, the author cannot approve" in refused.stdout
    pull.comment("second-reviewer", f"gate approve {code}: The table is empty")
    result = any_team.verify(deleted("b"))
    assert result.exit == 0
    assert {(one["login"], one["reason"]) for one in result.report["items"][0]["approvers"]} >= {
        ("second-reviewer", "The table is empty")
    }
    assert any_team.verify(deleted("b", "c")).exit == 3


def test_a_code_is_no_approval_of_an_open_pull_request(team, hub):
    team.policy("approve_by_comment: [author]")
    team.check(deleted("a"))
    hub.comment("author", f"gate approve {'0' * 20}: something else")
    assert_decided(team.check(None), 3, unmet={"destroy"}, approvers=set())


def test_kept_drift_that_is_approved_by_comment_is_accepted(team):
    pull = team.merge(in_state())
    pull.comment("reviewer", f"gate approve {team.verify(opened(22)).report['code']}: Reason: known")
    assert team.apply(opened(22), in_state(22)).report["outcome"] == "absorbed"
    assert team.open(in_state(22))[1].only["status"] == "accepted"


def test_the_intent_is_recorded_and_open(team):
    pull = team.merge(deleted("a"), "reviewer")
    team.verify(deleted("a"))
    [intent], decision = team.records("apply"), team.records("decision")[-1]
    assert (intent.outcome, intent.pull_request, intent.items[0].basis) == ("intended", pull.number, decision.id)
    assert (intent.job.default_branch_code, decision.job.default_branch_code) == (True, False)
    assert "is open: gate confirm has not run" in team.open(plan())[1].files["markdown"]


def down(hub):
    for method in ("GET", "POST"):
        hub.fail(method, ".", 503, times=None)


def test_an_outage_of_the_forge(team, hub):
    team.merge(created("a"))
    down(hub)
    stopped = team.verify(deleted("b"))
    assert (stopped.exit, "--override" in stopped.stderr) == (2, True)
    assert team.verify(deleted("b"), "--override= ").exit == 2
    assert team.verify(recorded_case("import-replaces"), "--override=Please").exit == 1
    result = team.verify(deleted("b"), "--override=Payments are down", format="text")
    assert (result.exit, "BY OVERRIDE" in result.stdout) == (0, True)
    intent = team.records("apply")[-1]
    assert (intent.outcome, intent.reason, intent.job.started_by) == ("overridden", "Payments are down", "admin")
    assert {one.outcome for one in intent.items} == {"overridden"}
    assert "503" in intent.outage or "no usable answer" in intent.outage


def test_the_override_lifts_nothing_while_the_forge_answers(team):
    team.merge(created("a"))
    result = team.verify(deleted("b"), "--override=Please")
    assert (result.exit, result.report["override"]) == (3, None)
    assert team.verify(created("a"), "--override=Please").exit == 0
    assert team.records("apply")[-1].outcome == "intended"


def test_nor_does_it_when_the_ledger_fails_half_way(team, monkeypatch):
    def fail(*arguments):
        raise UnreachableLedgerError("the store gave no answer")

    team.merge(created("a"))
    monkeypatch.setattr("gate.ledger.chain.Chain.expect", fail)
    refused = team.verify(deleted("b"), "--override=Please")
    assert (refused.exit, refused.report["override"]) == (3, None)
    passed = team.verify(created("a"), "--override=Please")
    assert (passed.exit, passed.report["override"]) == (0, "Please")


@pytest.mark.parametrize("back_in_time", [True, False])
def test_an_outage_of_the_ledger_is_recorded_afterwards(team, tmp_path, back_in_time):
    team.merge(created("a"))
    away = shutil.move(team.folder, tmp_path / "away")
    assert team.verify(created("a")).exit == 2
    assert team.verify(created("b"), "--override=S3 is down").exit == 3
    assert team.verify(created("a"), "--override=S3 is down").exit == 0
    if not back_in_time:
        stopped = team.confirm(existing("a"))
        assert (stopped.exit, "gate ledger catch-up" in stopped.stderr) == (2, True)
    shutil.move(away, team.folder)
    done = team.confirm(existing("a")) if back_in_time else team.here.gate("ledger", "catch-up", *team.ledger)
    assert done.exit == 0
    intent, outcome = team.records()[-2:]
    assert (intent.outcome, intent.reason, intent.recorded_at is not None) == ("overridden", "S3 is down", True)
    assert (outcome.outcome, outcome.refers_to) == ("reconciled", intent.id)
    assert team.here.gate("ledger", "catch-up", *team.ledger).exit == 2
    assert team.here.gate("ledger", "verify", *team.ledger).exit == 0


def test_without_a_ledger_an_override_goes_to_the_pull_request(team, hub):
    team.ledger = []
    pull = team.merge(created("a"))
    down(hub)
    assert team.verify(created("a"), "--override=@everyone <b>now</b>").exit == 0
    assert "the override is not yet on record" in team.confirm(existing("a")).stderr
    hub.faults.clear()
    assert team.confirm(existing("a")).exit == 0
    [note] = [one.body for one in pull.comments if "by override" in one.body]
    assert "Reason: `@everyone <b>now</b>`" in note


def test_an_unsigned_comment_covers_nothing_where_keys_are_known(any_team, signing_key):
    any_team.merge(created("a"))
    any_team.variables = {"GATE_SIGNING_KEY": signing_key}
    result = any_team.verify(created("a"))
    assert_decided(result, 3, unmet={"not-covered"}, notice="its comment was edited or is not signed")


def test_a_job_without_the_key_leaves_the_signature_on_the_comment(team, hub, signing_key):
    team.ledger, team.variables = [], {"GATE_SIGNING_KEY": signing_key}
    pull = team.merge(created("a"))
    team.variables, signed = {}, pull.comments[0].body
    assert "could not be noted" in team.verify(created("a")).stdout
    assert pull.comments[0].body.splitlines()[0] == signed.splitlines()[0]


def test_advisory_mode_reports_but_stops_only_an_import_that_replaces(team):
    team.policy("mode: advisory")
    team.merge(created("a"))
    result = team.verify(deleted("b"))
    assert (result.exit, result.report["enforced_decision"]) == (0, "needs_approval")
    assert team.verify(recorded_case("import-replaces")).exit == 1


@pytest.mark.parametrize("mistake", ["--commit=nope", "--pr=999", "no token", "a rewound ledger"])
def test_what_is_no_outage_is_not_overridden(team, mistake):
    team.merge(created("a"))
    if mistake == "no token":
        team.variables = dict.fromkeys(("GITHUB_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN"), "")
    if mistake == "a rewound ledger":
        max(team.folder.glob("records/*/*.json")).unlink()
    result = team.verify(created("a"), "--override=Please", *[mistake] * mistake.startswith("--"))
    assert (result.exit, "--override" in result.stderr) == (2, False)


def test_an_approval_of_kept_drift_is_weighed_again(any_team):
    policy = "approvers: {security: {users: [%s]}}\nrules: [{name: a, when: {kind: drift}, require: {from: security}}]"
    any_team.policy(policy % "reviewer")
    pull = any_team.merge(opened(22), "reviewer")
    assert_decided(any_team.verify(opened(22)), 0, unmet=set(), relies_on={pull.number})
    any_team.policy(policy % "admin")
    assert_decided(any_team.verify(opened(22)), 3, statuses={"drift": "not_covered"}, relies_on=set())


def test_an_approval_by_code_ends_with_its_comment(team):
    pull = team.merge(created("a"))
    pull.review("reviewer")
    pull.comment("reviewer", f"gate approve {team.verify(opened(22)).report['code']}: known")
    assert_decided(team.verify(opened(22)), 0, approvers={"reviewer"})
    pull.comments.pop()
    assert_decided(team.verify(opened(22)), 3, unmet={"serious-drift"}, approvers=set())


def test_a_later_pull_request_may_have_changed_an_approved_value_that_is_not_shown(any_team):
    sides = {"live": {"password": "old"}, "planned": {"password": "new"}, "marks": {"password": True}}
    made = plan(resource("aws_db_instance.a", **sides))
    any_team.policy("rules: [{name: updates, when: {action: update}, require: {from: writers}}]")
    any_team.merge(made, "reviewer")
    any_team.merge(plan())
    result = any_team.verify(made)
    assert_decided(result, 3, unmet={"updates"}, notice="a later pull request planned this stack without it")


def test_an_apply_of_a_direct_push_uses_earlier_decisions_up(any_team, hub):
    any_team.merge(deleted("a"), "reviewer")
    hub.push_to_base({"notes": "text"})
    any_team.apply(deleted("a"), plan())
    any_team.merge(created("b"))
    assert_decided(any_team.verify(deleted("a")), 3, unmet={"destroy", "not-covered"}, relies_on=set())


def test_a_stack_that_the_merge_left_alone(any_team):
    any_team.merge(created("a"))
    any_team.here.write(
        "b/main.tf", 'resource "aws_security_group" "web" {\n lifecycle {\n ignore_changes = all\n }\n}\n'
    )
    result = any_team.verify(in_state(), "--source=b")
    assert (result.exit, result.report["items"][0]["kind"]) == (0, "risky_suppression")


def test_a_second_copy_of_the_waiting_records_is_stored_once(team, tmp_path):
    team.merge(created("a"))
    away, pending = shutil.move(team.folder, tmp_path / "away"), tmp_path / "pending"
    team.verify(created("a"), "--override=S3 is down", f"--pending={pending}")
    team.confirm(existing("a"), f"--pending={pending}")
    shutil.move(away, team.folder)
    for folder in (shutil.copytree(pending, tmp_path / "copy"), pending):
        assert team.here.gate("ledger", "catch-up", *team.ledger, f"--pending={folder}").exit == 0
        chain = required_ledger(str(team.folder), None, RunContext({})).chain()
        for _ in range(100):
            chain.append(new_record("scan", "clear", RunContext({})))
    assert (len(team.records("apply")), len(team.records("outcome"))) == (1, 1)
