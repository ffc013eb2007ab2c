"""`gate doctor` catches each step that `gate init` leaves to a person, and what holds on both forges."""

import os

import pytest

from tests.support.forges import both_forges, gitlab_only, on_gitlab
from tests.support.pipelines import shell, succeeded
from tests.support.records import OURS
from tests.support.set_ups import EVERYTHING, OnGitHub, OnGitLab

POLICY = ".gate/policy.yml"
CAUGHT_BY = {
    "plan_role": ["GATE_PLAN_AWS_ROLE is not set"],
    "apply_role": ["GATE_APPLY_AWS_ROLE is not set"],
    "environments": ["no environment drift-gate.", "no environment drift-gate-apply."],
    "token": ["GITLAB_TOKEN is not set"],
    "give_key": ["GATE_SIGNING_KEY does not reach"],
    "protect_ledger": ["the branch gate-ledger"],
    "allow_variables": ["Minimum role to use pipeline variables"],
    "merge": ["runs the gate on", "There is no .gate/policy.yml"],
    "schedule": ["No active schedule"],
    "allowlist": ["Job token permissions"],
    "code_owners": ["`/.gate/ @TEAM`, `/.github/ @TEAM`", "Require review from Code Owners"],
    "require": ["can be merged"],
}


@pytest.mark.parametrize(
    ("hub", "step"), [(kind.FORGE, step) for kind in (OnGitHub, OnGitLab) for step in kind.STEPS], indirect=["hub"]
)
def test_a_step_that_is_left_out(set_up, hub, step):
    words = ["The branch gate-ledger"] if step == "protect_ledger" and on_gitlab(hub) else CAUGHT_BY[step]
    set_up.init(*EVERYTHING, without=step).assert_fails(*words)


@both_forges
def test_the_first_set_up_with_all_its_steps_is_well(set_up):
    assert set_up.init().run("--repo=acme/infra").exit_code == 0


@both_forges
def test_what_it_says(set_up, request):
    said = set_up.init(*EVERYTHING, without="require").run("--repo=acme/infra").stdout
    snapshot = request.path.with_name(f"doctor-{set_up.FORGE}.txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(said)
    assert said == snapshot.read_text()


@both_forges
def test_a_placeholder_that_is_left(set_up, hub):
    set_up.ORIGIN = set_up.ORIGIN.replace("acme", "GROUP" if on_gitlab(hub) else "OWNER")
    set_up.init().assert_fails("still has the placeholder", *["GitLab cannot read the pipeline"] * on_gitlab(hub))


@both_forges
def test_files_that_are_not_merged_yet_are_read_from_their_branch(set_up, hub):
    set_up.init()
    files = dict(hub.base_files)
    hub.base_files.clear()
    hub.push(files)
    assert [set_up.run("--repo=acme/infra", *ref).exit_code for ref in ([], ["--ref=feature"])] == [1, 0]


@both_forges
def test_working_alone(set_up, hub):
    hub.permissions = {"admin": "admin"}
    set_up.init().assert_fails("approve_by_comment")
    set_up.add_to_policy("approve_by_comment: [admin]\n")
    set_up.assert_fails()


@both_forges
def test_nobody_is_on_call(set_up, hub):
    set_up.init("--emergency")
    assert any("emergency change: admin." in text for text in set_up.checks("ok"))
    hub.permissions["admin"] = "write"
    assert any("Nobody is in oncall" in text for text in set_up.checks("failed"))


@both_forges
def test_a_ledger_that_is_not_started_or_is_damaged(set_up, here):
    set_up.init("--ledger")
    edit = (
        "git clone -qb gate-ledger origin copy && cd copy && echo > head.json && git -c user.name=a -c user.email=a@b"
    )
    succeeded(shell(f"{edit} commit -qam edit && git push -q", here.root.parent, None))
    set_up.assert_fails("gate ledger verify")
    succeeded(shell("rm -rf origin && git init -q --bare origin", here.root.parent, None))
    set_up.assert_fails("gate ledger init")
    succeeded(shell("rm -rf origin", here.root.parent, None))
    set_up.assert_fails()
    assert any("the ledger's records, because cannot read" in text for text in set_up.checks("unchecked"))


@gitlab_only
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"value": OURS.private}, "none of the keys"),
        ({"value": "a"}, "not an unencrypted"),
        ({"protected": True}, "protected"),
    ],
)
def test_a_key_that_will_not_do(set_up, change, words):
    set_up.init("--ledger").settings.variables["GATE_SIGNING_KEY"] |= change
    set_up.assert_fails(words)


def test_a_key_that_github_hides_is_known_by_what_it_signs(set_up, run):
    set_up.init("--ledger")
    [unknown] = set_up.checks("unchecked")
    assert "that GATE_SIGNING_KEY is the policy's key" in unknown
    assert "Error" not in run("untouched", GATE_SIGNING_KEY=set_up.key).stderr
    assert set_up.run("--repo=acme/infra").exit_code == 0


@both_forges
def test_advisory_mode_and_a_broken_policy(set_up):
    set_up.init().add_to_policy("mode: advisory\n")
    set_up.assert_fails("advisory mode")
    set_up.add_to_policy("modes: 1\n")
    set_up.assert_fails("The policy has a mistake")
    assert any("the teams and people" in text for text in set_up.checks("unchecked"))


@both_forges
def test_teams_and_people(set_up, hub):
    hub.teams, hub.teams_readable = {"acme/data": {"reviewer": "active"}, "acme/empty": {}}, True
    set_up.init().add_to_policy(
        "approvers:\n  data: {teams: [acme/data]}\n  others: {teams: [acme/empty, acme/gone], users: [Admin, left]}\n"
        "rules: [{name: two, when: {action: [delete]}, require: {from: data, count: 2}}]\n"
    )
    expected = [
        "acme/empty has no members",
        "acme/gone that",
        "left is named",
        "data has 1 member, and a rule asks for 2",
    ]
    set_up.assert_fails(*expected, *["gh secret set GATE_TEAM_TOKEN"] * (not on_gitlab(hub)))
    hub.teams_readable = False
    if on_gitlab(hub):
        assert any("cannot read the members of acme/data" in text for text in set_up.checks("failed"))
    else:
        assert any("the team acme/data, because" in text for text in set_up.checks("unchecked"))


@both_forges
def test_a_token_that_sees_little_passes_and_fails_nothing_that_it_cannot_see(set_up):
    settings = set_up.init(*EVERYTHING).settings
    settings.is_admin, settings.role = False, 30
    set_up.assert_fails()
    unknown = "\n".join(set_up.checks("unchecked"))
    assert all(f"Could not check {what}, because" in unknown for what in ("the variable GATE_PLAN_AWS_ROLE", "the key"))


@both_forges
def test_no_failed_call_reads_as_a_pass(set_up, hub):
    assert set_up.init().run("--repo=acme/infra").exit_code == 0
    for path in dict.fromkeys(path for _, path in list(hub.requests)):
        hub.fail("GET", f"^{path}$", 400, times=None)
        assert set_up.run("--repo=acme/infra").exit_code in (2, 3), path
        hub.faults.clear()


@both_forges
def test_the_repository_is_the_checkouts_origin(set_up, here, monkeypatch):
    set_up.init()
    succeeded(shell("git remote set-url origin git@git.example:acme/infra.git", here.root, None))
    assert set_up.run().exit_code == 0
    with monkeypatch.context() as patched:
        patched.setattr("gate.forge.calls.ForgeApi.get", lambda *_, **__: pytest.fail("a server was asked"))
        unnamed = set_up.run(GITHUB_API_URL=None, CI_SERVER_URL=None)
    assert (unnamed.exit_code, "origin is on git.example" in unnamed.stderr) == (2, True)
    unknown = set_up.run("--repo=acme/other")
    assert (unknown.exit_code, "cannot read acme/other" in unknown.stderr) == (2, True)


def test_without_a_checkout_the_ledger_is_sought_on_the_apis_server(set_up, here, hub, monkeypatch):
    asked = []
    set_up.init("--ledger")
    succeeded(shell("git remote remove origin", here.root, None))

    def refs(scratch, *names):
        asked.append(scratch._remote.url)
        return [None] * len(names)

    monkeypatch.setattr("gate.ledger.stores.git_scratch.Scratch.refs", refs)
    set_up.assert_fails("There is no ledger")
    assert set(asked) == {f"{hub.url}/acme/infra.git"}
