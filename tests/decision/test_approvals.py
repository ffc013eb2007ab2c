"""Approval stories, the same on GitHub and GitLab, through the real client libraries."""

import json
import random

import pytest

from tests.support.approvals import opened, policy
from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import UNKNOWN, plan, recorded_case, resource
from tests.support.reasons import TOO_EARLY, assert_decided

DRIFTED = "port-opened-reverted"


def too_early(hub):
    again = "revoke the approval and approve again" if on_gitlab(hub) else "approve again"
    return f"given before these findings and changes were shown: {again}"


@both_forges
def test_an_approval_passes_and_is_recorded(run, hub):
    assert run(DRIFTED).exit == 3
    hub.review("reviewer", body="The incident is closed.")
    approved_at = hub.now
    result = run()
    assert result.exit == 0
    assert [one.state for one in hub.statuses] == ([] if on_gitlab(hub) else ["pending", "success"])
    assert [result.only[key] for key in ("status", "disposition", "decided_by")] == ["approved", "revert", ["reviewer"]]
    [approval] = result.report["record"]["approvals"]
    assert (approval["login"], approval["reason"]) == ("reviewer", "The incident is closed.")
    assert f"`reviewer` at {approved_at:%Y-%m-%d %H:%M:%S} UTC" in hub.comments[0].body
    assert run().exit == 0


@both_forges
def test_an_approval_from_before_the_comment_does_not_count(run, hub):
    hub.review("reviewer")
    assert run(DRIFTED).why_not == run().why_not == {"reviewer": too_early(hub)}
    assert too_early(hub) in hub.comments[0].body.partition("<details>")[0]


@pytest.mark.parametrize(
    ("login", "why_not"),
    [
        ("author", "the author cannot approve"),
        ("stranger", "has no write access"),
        ("helper[bot]", "only a person can approve"),
    ],
)
@both_forges
def test_who_cannot_approve(run, hub, login, why_not):
    hub.permissions["helper[bot]"] = "write"
    run(DRIFTED)
    hub.review(login)
    hub.review(None)
    result = run()
    assert (result.exit, result.why_not) == (3, {login: why_not})


@pytest.mark.parametrize(
    "commit", [{"by": "reviewer"}, {"committer": "reviewer"}, {"pusher": "reviewer", "linked": False}], ids=str
)
@both_forges
def test_whoever_added_a_commit_cannot_approve(run, hub, commit):
    hub.push({"a.txt": "a"}, **commit)
    run(DRIFTED)
    hub.review("reviewer")
    assert run().why_not["reviewer"] in (
        "added or rewrote a commit of this pull request",
        "a commit of this pull request bears their name",
    )


@both_forges
def test_merging_the_base_or_rebasing_keeps_an_approval(run, hub):
    run(DRIFTED)
    hub.review("reviewer")
    hub.merge_base("reviewer")
    assert_decided(run(), 0, approvers={"reviewer"})
    hub.rebase()
    assert_decided(run(), 0, approvers={"reviewer"})


def test_too_many_commits_to_list_is_cannot_check(run, hub):
    for _ in range(250):
        hub.push()
    run(DRIFTED)
    hub.review("reviewer")
    assert "cannot check who added commits" in run().why_not["reviewer"]


@both_forges
def test_only_a_standing_verdict_counts(run, hub):
    run(DRIFTED)
    hub.review("reviewer")
    hub.review("reviewer", "COMMENTED")
    hub.review("reviewer", "PENDING")
    assert run().exit == 0
    hub.review("reviewer", "CHANGES_REQUESTED")
    assert run().why_not == {"reviewer": "requested changes afterwards"}
    again = hub.review("reviewer")
    assert run().exit == 0
    hub.dismiss(again)
    assert run().why_not == {"reviewer": "it was revoked" if on_gitlab(hub) else "it was dismissed"}
    assert "approval needed" in hub.comments[0].body


@both_forges
def test_a_request_for_changes_ends_an_approval_by_comment(run, hub):
    hub.base_files[".gate/policy.yml"] = "version: 1\napprove_by_comment: reviewer"
    run(DRIFTED)
    hub.comment("reviewer", "gate approve: It is wanted.")
    assert run().exit == 0
    hub.review("reviewer", "CHANGES_REQUESTED")
    assert run().why_not == {"reviewer": "requested changes afterwards"}


@both_forges
def test_a_dismissal_while_the_gate_looks_people_up_is_seen(run, hub):
    run(DRIFTED)
    review = hub.review("reviewer")
    hub.before("GET", "/permission|/members/all", lambda: hub.dismiss(review))
    assert_decided(run(), 3, why_not={"reviewer": "it was revoked" if on_gitlab(hub) else "it was dismissed"})


@both_forges
def test_a_verdict_on_a_later_page_is_seen(run, hub):
    run(DRIFTED)
    hub.review("reviewer")
    for _ in range(110):
        hub.review("stranger", "COMMENTED", "A remark.")
    hub.review("reviewer", "CHANGES_REQUESTED")
    assert_decided(run(), 3, why_not={"reviewer": "requested changes afterwards"})


@both_forges
def test_new_drift_on_the_same_commit_drops_an_approval(run, hub):
    run(opened(22))
    hub.review("reviewer")
    assert run(opened(22, 23)).why_not == {"reviewer": too_early(hub)}


@both_forges
def test_another_planned_change_drops_an_approval(run, hub):
    run(opened(22, other=[resource("aws_sns_topic.a", planned={"name": "a"})]))
    hub.review("reviewer")
    result = run(opened(22, other=[resource("aws_sns_topic.a", planned={"name": "b"})]))
    assert_decided(result, 3, why_not={"reviewer": TOO_EARLY})


@both_forges
def test_findings_that_go_and_come_back_start_again(run, hub):
    run(opened(22))
    hub.review("reviewer")
    result = run(plan())
    assert (result.exit, result.findings) == (0, [])
    assert_decided(run(opened(22)), 3, why_not={"reviewer": TOO_EARLY})


@both_forges
def test_a_new_base_branch_drops_an_approval(run, hub):
    run(DRIFTED)
    hub.review("reviewer")
    hub.base = "release/1"
    assert_decided(run(), 3, why_not={"reviewer": TOO_EARLY})


@both_forges
def test_noise_and_order_keep_an_approval(run, hub):
    run("needle")
    hub.review("reviewer")
    made = recorded_case("needle") | {"timestamp": "2030-01-01T00:00:00Z"}
    made["resource_drift"] = [row for row in made["resource_drift"] if row["type"] != "aws_vpc"]
    for rows in ("resource_drift", "resource_changes"):
        random.Random(1).shuffle(made[rows])
    assert_decided(run(json.dumps(made, sort_keys=True).encode()), 0, approvers={"reviewer"})


@pytest.mark.parametrize(("volatile", "exit"), [("", 3), ("volatile: [{attribute: size}]", 0)])
@both_forges
def test_a_volatile_attribute_keeps_an_approval(run, hub, volatile, exit):
    hub.base_files[".gate/policy.yml"] = f"version: 1\n{volatile}"
    run(plan(resource("acme_pool.a", {"size": 1}, {"size": 2}, {"size": 1})))
    hub.review("reviewer")
    result = run(plan(resource("acme_pool.a", {"size": 1}, {"size": 3}, {"size": 1})))
    assert_decided(
        result, exit, approvers=set() if exit else {"reviewer"}, why_not={"reviewer": TOO_EARLY} if exit else None
    )


@pytest.mark.parametrize(
    ("values", "exit"),
    [({"name": "a", "id": UNKNOWN}, 0), ({"name": UNKNOWN}, 3), ({"password": "hunter2"}, 3)],
)
@both_forges
def test_with_a_masked_or_unknown_value_an_approval_covers_the_diff(run, hub, values, exit):
    code = {name: {"references": ["var.x"]} for name in ("name", "password")}
    hub.push({"values.txt": "one\n"})
    run(opened(22, other=[resource("acme_thing.a", planned=values, code=code)]))
    hub.review("reviewer")
    hub.rebase()
    assert_decided(run(), 0, approvers={"reviewer"})
    hub.push({"values.txt": "two\n"})
    assert_decided(
        run(), exit, approvers=set() if exit else {"reviewer"}, why_not={"reviewer": TOO_EARLY} if exit else None
    )


@both_forges
def test_counts_are_of_people(run, hub):
    policy(hub, "{users: [Reviewer, second-reviewer]}", "count: 2")
    run(DRIFTED)
    hub.review("reviewer")
    hub.review("reviewer")
    hub.review("admin")
    assert run().why_not == {"admin": "not one of them"}
    assert "1 more approval from" in hub.comments[0].body
    hub.review("second-reviewer")
    assert run().exit == 0


@both_forges
def test_a_reason_can_be_required(run, hub):
    policy(hub, "{permission: write}", "reason: true")
    run(DRIFTED)
    hub.review("reviewer", body=" ")
    assert "needs a reason" in run().why_not["reviewer"]
    hub.review("reviewer", body="Agreed in the incident review.")
    assert run().exit == 0


@pytest.mark.parametrize(("level", "exit"), [("triage", 3), ("write", 3), ("maintain", 0), ("admin", 0)])
@both_forges
def test_repository_permission(run, hub, level, exit):
    policy(hub, "{permission: maintain}")
    hub.permissions["reviewer"] = level
    run(DRIFTED)
    hub.review("reviewer")
    assert_decided(
        run(),
        exit,
        approvers=set() if exit else {"reviewer"},
        why_not={"reviewer": "has no maintain access"} if exit else None,
    )


@both_forges
def test_a_team_that_cannot_be_read_is_cannot_check(run, hub):
    policy(hub, "{teams: [acme/security]}")
    hub.teams["acme/security"] = {"reviewer": "active", "admin": "pending"}
    run(DRIFTED)
    assert "GATE_TEAM_TOKEN" in hub.comments[0].body
    hub.review("admin")
    assert run(GATE_TEAM_TOKEN=hub.TEAM_TOKEN).why_not == {"admin": "not one of them"}
    hub.review("reviewer")
    result = run()
    assert (result.exit, set(result.why_not.values())) == (3, {"cannot check whether they are in acme/security"})
    assert run(GATE_TEAM_TOKEN=hub.TEAM_TOKEN).exit == 0


@both_forges
def test_code_owners_come_from_the_base_branch(run, hub, here):
    policy(hub, "{codeowners: true}")
    code = 'resource "aws_security_group" "a" {\n}\n'
    hub.base_files |= {"CODEOWNERS": "* @admin\n/network.tf @reviewer @stranger\n", "network.tf": code}
    # The pull request moves the block to a file with another owner, and names a new one.
    hub.push({"network.tf": None, "main.tf": code, "CODEOWNERS": "* @second-reviewer\n"})
    run(opened(22), code=code)
    for login in ("admin", "second-reviewer", "stranger"):
        hub.review(login)
    result = run()
    assert (result.exit, result.why_not["stranger"]) == (3, "a code owner needs write access")
    hub.review("reviewer")
    assert run().exit == 0


@both_forges
def test_a_file_without_code_owners_goes_to_admins(run, hub):
    policy(hub, "{codeowners: true}")
    run(DRIFTED)
    hub.review("reviewer")
    assert_decided(run(), 3, why_not={"reviewer": "has no admin access"})
    hub.review("admin")
    assert_decided(run(), 0, approvers={"admin"})


@both_forges
def test_a_solo_maintainer_can_opt_in_to_approving_by_comment(run, hub):
    run(DRIFTED)
    comment = hub.comment("author", "gate approve: I closed the port.")
    assert run().exit == 3
    hub.base_files[".gate/policy.yml"] = "version: 1\napprove_by_comment: author"
    assert run().report["record"]["approvals"][0]["reason"] == "I closed the port."
    assert "Drift Gate: passed" in hub.comments[0].body
    hub.edit_comment(comment, "gate approve: Something else.", by="reviewer")
    assert run().exit == 3


@both_forges
def test_an_approval_of_kept_drift_lasts_fourteen_days(run, hub, at):
    run("port-opened-beside-rule")
    hub.review("reviewer")
    assert run().only["status"] == "approved"
    at("2026-01-20")
    assert "lasts 14 days" in run().why_not["reviewer"]


@both_forges
def test_a_code_owner_through_a_team_needs_write_access_too(run, hub):
    policy(hub, "{codeowners: true}")
    hub.base_files["CODEOWNERS"] = "* @acme/network\n"
    hub.invited[hub.REPOSITORY] = {"acme/network": "write"}
    hub.teams["acme/network"], hub.teams_readable = {"stranger": "active", "reviewer": "active"}, True
    run(DRIFTED)
    hub.review("stranger")
    assert run().why_not == {"stranger": "a code owner needs write access"}
    hub.review("reviewer")
    assert run().exit == 0


@both_forges
def test_renaming_a_block_keeps_its_code_owner(run, hub):
    policy(hub, "{codeowners: true}")
    hub.base_files |= {"CODEOWNERS": "* @admin\n/data.tf @reviewer\n", "data.tf": 'resource "aws_vpc" "old" {\n}\n'}
    hub.push({"data.tf": None, "main.tf": (code := 'resource "aws_vpc" "new" {\n}\n')})
    moved = {"actions": ["delete", "create"], "row": {"previous_address": 'aws_vpc.old["a.b"]'}}
    [requirement] = run(plan(resource("aws_vpc.new", live={"id": "a"}, **moved)), code=code).report["requirements"]
    assert requirement["approvers"]["owners"] == ["reviewer"]


@both_forges
def test_the_changes_that_need_approval_are_named(run, hub):
    hub.base_files[".gate/policy.yml"] = (
        "version: 1\nrules: [{name: a, when: {action: create}, require: {from: admins}}]"
    )
    run("untouched")
    assert "for the change to `aws_sns_topic.alerts`" in hub.comments[0].body.partition("<details>")[0]
