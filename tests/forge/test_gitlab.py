"""What is particular to GitLab. The approval stories in tests/decision run against it too."""

import pytest

from tests.simulators import gitlab_payloads
from tests.support.forges import gitlab_only
from tests.support.reasons import TOO_EARLY, assert_decided, assert_error

pytestmark = gitlab_only

DRIFTED = "port-opened-reverted"


@pytest.mark.parametrize("event", ["detached", "merged_result"])
def test_one_note_that_links_the_job_to_retry(run, hub, tmp_path, event):
    pipeline = hub.environment(tmp_path, event)
    hub.review("reviewer")
    assert run(DRIFTED, env=pipeline).report["record"]["commit"] == hub.head
    assert f"[retry the job]({pipeline['CI_JOB_URL']})" in hub.comments[0].body
    assert "revoke the approval and approve again" in hub.comments[0].body
    hub.review("reviewer")
    assert run(env=pipeline, CI_JOB_ID=pipeline["CI_JOB_ID"] + "0").exit == 0
    assert (len(hub.comments), hub.statuses) == (1, [])


def test_an_older_server_gives_the_time_in_a_system_note(run, hub):
    hub.approved_at_supported = False
    hub.review("reviewer")
    run(DRIFTED)
    hub.comment("reviewer", "approved this merge request")
    assert_decided(run(), 3, why_not={"reviewer": TOO_EARLY})
    hub.review("reviewer")
    assert_decided(run(), 0, approvers={"reviewer"})


def test_the_reason_is_the_approvers_own_note_about_these_findings(run, hub):
    hub.base_files[".gate/policy.yml"] = (
        "version: 1\nrules: [{name: serious-drift, require: {from: writers, reason: true}}]"
    )
    hub.comment("reviewer", "An early remark.")
    run(DRIFTED)
    hub.review("reviewer")
    assert "add a note" in run().why_not["reviewer"]
    hub.edit_comment(hub.comment("reviewer", "No."), "Yes.", by="admin")
    assert run().exit == 3
    hub.comment("reviewer", "The incident is over.")
    assert run().report["record"]["approvals"][0]["reason"] == "The incident is over."


def test_a_service_account_cannot_approve(run, hub):
    hub.bots.add("reviewer")
    run(DRIFTED)
    hub.review("reviewer")
    assert run().why_not == {"reviewer": "only a person can approve"}


def owned_by(hub, codeowners):
    hub.teams_readable = True
    hub.base_files |= {"CODEOWNERS": codeowners, ".gate/policy.yml": "version: 1\ndefault_approvers: codeowners"}


def test_subgroups_top_level_groups_and_roles(run, hub):
    hub.teams |= {"acme/platform/network": {"reviewer": "active"}, "audit": {"admin": "active"}}
    hub.invited[hub.REPOSITORY] = {"acme/platform/network": "write", "audit": "write"}
    owned_by(hub, "[A]\n* @acme/platform/network\n[B]\n* @audit\n[C]\n* @@owner\n")
    run("table-destroyed")
    assert "a direct member with the Owner role" in hub.comments[0].body
    hub.review("reviewer")
    assert [one["met"] for one in run().report["requirements"]] == [True, False, False]
    hub.review("admin")
    assert run().exit == 0


@pytest.mark.parametrize("crowd", [0, 101])
def test_a_role_stands_for_the_direct_members_who_have_exactly_that_role(run, hub, crowd):
    hub.permissions |= {f"a{number}": "read" for number in range(crowd)} | {"raised": "read"}
    hub.teams["acme"] = {"inherits": "active", "raised": "active"}
    owned_by(hub, "* @@developer")
    run("table-destroyed")
    others = ("admin", "inherits", "raised")
    for login in others:
        hub.review(login)
    why_not = "a code owner must be a direct member of the project, with exactly the role Developer"
    assert_decided(run(), 3, why_not=dict.fromkeys(others, why_not))
    hub.review("reviewer")
    assert run().exit == 0


@pytest.mark.parametrize(
    ("owner", "member_of", "invited", "exit"),
    [
        ("acme", "acme", {}, 0),
        ("Acme/Data", "acme/data", {"acme/infra": {"acme/data": "write"}}, 0),
        ("acme/data", "acme/data", {"acme": {"acme/data": "maintain"}}, 0),
        ("acme/data", "acme", {"acme/infra": {"acme/data": "write"}}, 3),
        ("acme/data", "acme/data", {}, 3),
        ("acme/data", "acme/data", {"acme/infra": {"acme/data": "read"}}, 3),
        ("acme/data/eu", "acme/data/eu", {"acme/infra": {"acme/data": "write"}}, 3),
    ],
)
def test_a_group_stands_for_its_direct_members_if_it_holds_the_project_or_is_invited(
    run, hub, owner, member_of, invited, exit
):
    hub.teams |= {"acme/data": {}, member_of: {f"a{number}": "active" for number in range(101)}}
    hub.teams[member_of]["reviewer"], hub.invited = "active", invited
    owned_by(hub, f"* @{owner}")
    hub.teams_readable = False
    run("table-destroyed", GATE_TEAM_TOKEN=hub.TEAM_TOKEN)
    hub.review("reviewer")
    result = run(GATE_TEAM_TOKEN=hub.TEAM_TOKEN)
    assert (result.exit, "only of its direct members" in result.why_not.get("reviewer", "")) == (exit, exit == 3)


def test_a_team_of_the_policy_still_takes_in_inherited_members(run, hub):
    hub.teams |= {"acme/data": {}, "acme": {"reviewer": "active"}}
    owned_by(hub, "* @admin")
    hub.base_files[".gate/policy.yml"] = (
        "version: 1\napprovers: {data: {teams: acme/data, codeowners: true}}\ndefault_approvers: data"
    )
    run("table-destroyed")
    hub.review("reviewer")
    assert run().exit == 0


@pytest.mark.parametrize(("case", "exit"), [(DRIFTED, 3), ("import-replaces", 1), ("untouched", 0)])
def test_with_only_the_job_token_it_says_which_token_it_needs(run, hub, case, exit):
    run(case)
    hub.review("reviewer")
    result = run(GITLAB_TOKEN="")
    assert result.exit == exit
    assert "Set GITLAB_TOKEN to an access token with the api scope" in result.stderr


def test_with_only_the_job_token_the_policy_still_comes_from_the_target(run, hub, here):
    hub.base_files[".gate/policy.yml"] = "version: 1\n"
    hub.push({".gate/policy.yml": "version: 1\nmode: advisory\n"})
    result = run("untouched", GITLAB_TOKEN="")
    assert (result.exit, result.only["kind"]) == (3, "policy_change")


def test_a_project_that_cannot_be_seen_is_not_one_without_a_policy(run, hub):
    hub.fail("GET", "/raw", 404, times=None)
    assert_error(run("untouched"), "GitLab answered 404")


def test_a_token_that_only_reads(run, hub):
    hub.writable.clear()
    result = run(DRIFTED)
    assert (result.exit, hub.comments) == (3, [])
    assert "the token lacks the api scope" in result.stderr


def test_a_withheld_diff_ties_an_approval_to_the_commit(run, hub):
    hub.push({".gate/policy.yml": "version: 1\n"})
    hub.too_large.add(".gate/policy.yml")
    run("untouched")
    hub.review("reviewer")
    hub.push({".gate/policy.yml": "version: 1\nmode: advisory\n"})
    assert_decided(run(), 3, unmet={"policy-change"}, why_not={"reviewer": TOO_EARLY})


@pytest.mark.parametrize("fault", [502, "drop", "drop-after"])
def test_a_passing_fault_makes_no_second_note(run, hub, fault):
    hub.fail("POST", "/notes", fault)
    assert (run(DRIFTED).exit, len(hub.comments)) == (3, 1)


def test_an_emoji_is_no_edit(run, hub):
    run(DRIFTED)
    hub.review("reviewer", body="The incident is over.")
    for note in hub.comments:
        note.updated_at = hub.advance(1)
    assert run().report["record"]["approvals"][0]["reason"] == "The incident is over."


def test_an_internal_note_is_never_quoted(run, hub, monkeypatch):
    public = gitlab_payloads.note
    monkeypatch.setattr(gitlab_payloads, "note", lambda *a: public(*a) | {"internal": "CANARY" in a[-1].body})
    run(DRIFTED)
    hub.review("reviewer", body="CANARY")
    result = run()
    assert (result.exit, "CANARY" in result.everything) == (0, False)
