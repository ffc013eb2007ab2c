import re

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from gate.forge.github.history import GitHubHistory
from gate.model.review import PullRequest
from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import ROOT, plan, resource
from tests.support.reasons import assert_decided

DRIFTED = "port-opened-reverted"


def new_key():
    key = ec.generate_private_key(ec.SECP256R1())
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()


def writes(hub):
    return [call for call in hub.requests if call[0] != "GET" and "graphql" not in call[1]]


@pytest.mark.parametrize(
    ("case", "state", "decision", "level"),
    [(DRIFTED, "pending", "needs_approval", "warning"), ("import-replaces", "failure", "block", "error")],
)
def test_one_run_publishes_everything(run, hub, case, state, decision, level):
    result = run(case)
    [comment], [status] = hub.comments, hub.statuses
    assert (status.sha, status.context, status.state) == (hub.head, "gate", state)
    assert f"issuecomment-{comment.id}" in status.target_url
    assert comment.body.partition("\n")[2] == result.files["summary"]
    assert f"decision={decision}\n" in result.files["outputs"]
    assert re.search(rf"^::{level} title=.*,file=main.tf,line=\d+::aws_", result.stderr, re.MULTILINE)
    record = result.report["record"]
    assert (record["commit"], record["account"]) == (hub.head, "github-actions[bot]")
    for fact in (record["id"], hub.head, record["policy"]["digest"], record["plan_digests"]["."], record["account"]):
        assert fact in comment.body.partition("Decision record")[2]


@pytest.mark.parametrize("account", ["github-actions[bot]", "machine-user"])
def test_the_comment_is_edited_in_place(run, hub, account):
    hub.token_login = account
    for _ in range(120):
        hub.comment("stranger", "A long discussion.")
    run(DRIFTED)
    run()
    hub.review("reviewer")
    assert run().exit == 0
    [comment] = [one for one in hub.comments if one.login == account]
    assert "Drift Gate: passed" in comment.body


def test_state_in_someone_elses_comment_is_not_trusted(run, hub):
    run(DRIFTED)
    copied = hub.comments.pop().body
    hub.comment("author", copied)
    hub.review("reviewer")
    assert run().exit == 3
    assert [one.login for one in hub.comments] == ["author", "github-actions[bot]"]


@both_forges
def test_state_that_someone_else_edited_is_not_trusted(run, hub):
    run(DRIFTED)
    run()
    hub.review("reviewer")
    hub.edit_comment(hub.comments[0].id, hub.comments[0].body + "Edited.", by="author")
    assert run().exit == 3
    assert "approvals start again" in hub.comments[0].body
    hub.review("reviewer")
    assert run().exit == 0


def test_with_a_key_only_signed_state_is_trusted(run, hub):
    key = new_key()
    for earlier in ("", new_key()):
        run(DRIFTED, GATE_SIGNING_KEY=earlier)
        hub.review("reviewer")
        assert run(GATE_SIGNING_KEY=key).exit == 3
    hub.review("reviewer")
    assert run(GATE_SIGNING_KEY=key).exit == 0
    broken = run(GATE_SIGNING_KEY="CANARY")
    assert (broken.exit, hub.statuses[-1].state) == (2, "error")
    assert "CANARY" not in broken.everything
    assert "passed" not in hub.comments[0].body


def test_stored_state_of_format_1_keeps_its_approvals(run, hub):
    hub.comment("github-actions[bot]", (ROOT / "tests/samples/comment-v1.md").read_text())
    hub.review("reviewer")
    assert_decided(run(DRIFTED), 0, approvers={"reviewer"})


@both_forges
def test_a_run_for_an_older_commit_publishes_nothing(run, hub, tmp_path):
    slow = hub.environment(tmp_path)
    hub.push({"a.txt": "a"})
    run(DRIFTED)
    before = writes(hub)
    assert "has a newer commit" in run("untouched", env=slow).stderr
    assert run(b"", env=slow).exit == 2
    assert writes(hub) == before


def test_a_slower_run_on_the_same_commit_publishes_nothing(run, hub, tmp_path):
    slow = hub.environment(tmp_path)
    run(plan(resource("aws_vpc.a", live={"id": "a"}, planned=None), timestamp="2026-01-05T09:00:00Z"))
    assert "a newer run has already published" in run(plan(), env=slow).stderr
    assert hub.statuses.pop().state == "pending"
    run(plan(timestamp="2026-01-05T08:00:00Z"), env=slow, GITHUB_RUN_ATTEMPT="2")
    assert [one.state for one in hub.statuses] == ["pending"]
    # Running the old job again, with a new plan, is not old news.
    run(plan(timestamp="2026-01-05T10:00:00Z"), env=slow, GITHUB_RUN_ATTEMPT="2")
    assert hub.statuses[-1].state == "success"


def test_an_older_run_that_starts_second_gives_the_status_back(run, hub, tmp_path):
    slow = hub.environment(tmp_path)
    run(plan())
    hub.set_status(hub.head, "pending", "gate")
    assert "a newer run has already published" in run(plan(), env=slow).stderr
    assert hub.statuses[-1].state == "success"


def test_a_read_only_token_gives_a_summary_an_exit_code_and_one_line(run, hub):
    hub.writable.clear()
    result = run(DRIFTED)
    assert (result.exit, hub.comments, hub.statuses) == (3, [], [])
    assert "approval needed" in result.files["summary"]
    [line] = [line for line in result.stderr.splitlines() if not line.startswith("::")]
    assert "lacks pull-requests: write and statuses: write" in line


def test_no_publish_reads_and_writes_nothing(run, hub):
    hub.base_files[".gate/policy.yml"] = "version: 1\nmode: advisory"
    result = run(DRIFTED, "--no-publish")
    assert (result.exit, writes(hub), result.stderr, result.files["summary"]) == (0, [], "", "")


def test_without_a_token_a_pull_request_is_not_judged_by_its_own_policy(run):
    result = run("untouched", GITHUB_TOKEN="")
    assert result.exit == 2
    assert "GITHUB_TOKEN is not set" in result.stderr


def test_outside_a_pull_request_there_is_a_summary_and_no_call(run, hub, tmp_path):
    (tmp_path / "push.json").write_text('{"ref": "refs/heads/main"}')
    result = run(DRIFTED, GITHUB_EVENT_PATH=str(tmp_path / "push.json"))
    assert (result.exit, hub.requests) == (3, [])
    assert "approval needed" in result.files["summary"]


def test_an_error_replaces_a_green_status_and_costs_no_approval(run, hub):
    run(DRIFTED)
    hub.review("reviewer")
    run()
    for _ in range(2):
        result = run("plan-errored")
    assert (result.exit, hub.statuses[-1].state, result.files["outputs"]) == (2, "error", "decision=error\n")
    assert hub.comments[0].body.count("could not evaluate") == 1
    assert run(DRIFTED).exit == 0
    assert "could not evaluate" not in hub.comments[0].body


@pytest.mark.parametrize("fault", [502, "drop", "drop-after"])
@pytest.mark.parametrize(("method", "path"), [("POST", "/comments"), ("POST", "/statuses"), ("GET", "/reviews")])
def test_a_passing_fault_makes_no_second_comment(run, hub, method, path, fault):
    hub.fail(method, path, fault)
    assert (run(DRIFTED).exit, len(hub.comments), hub.statuses[-1].state) == (3, 1, "pending")


@both_forges
def test_a_second_comment_from_a_race_is_removed(run, hub):
    run(DRIFTED)
    hub.comment(hub.token_login, hub.comments[0].body)
    other = hub.comment(hub.token_login, "Another workflow's comment.")
    run()
    assert [one.id for one in hub.comments][1:] == [other]


def test_a_huge_report_fits_worst_first_and_says_what_is_left_out(run, hub):
    text = "🙂`|" * 500
    minor = [resource(f"acme_thing.n{n}", {f"a{n}": "x"}, {f"a{n}": text}, {f"a{n}": "x"}) for n in range(400)]
    worst = resource(f'acme_thing.z["{"🙂" * 200}"]', {"encrypted": True}, {"encrypted": False})
    hub.base_files[".gate/policy.yml"] = "version: 1\nrules: [{name: a, when: {min_severity: high}, block: No.}]"
    result = run(plan(*minor, worst))
    body = hub.comments[0].body
    assert len(body.encode()) <= 65_536
    assert body.index("encrypted turned off") < body.index("acme_thing.n0")
    left_out = int(re.search(r"\*\*(\d+) findings left out\*\* for size, none above medium", body)[1])
    assert body.count("**Changed outside Terraform:**") + left_out == 401
    assert "in [the job's own output](" in body
    assert "Decision record" in body
    assert len(result.files["summary"].encode()) < 1 << 20
    assert result.stderr.count("::warning") == 10
    run(b"")
    assert "could not evaluate" in hub.comments[0].body


def test_two_jobs_under_one_key_cannot_wipe_each_other_out(run, hub, tmp_path):
    matrix = hub.environment(tmp_path)
    run("import-replaces", "--stack", "prod", env=matrix)
    assert "give each job a key" in run("untouched", "--stack", "dev", env=matrix).stderr
    assert run(None, "--stack", "dev").exit == 2
    assert [one.state for one in hub.statuses] == ["failure", "error", "error"]


@both_forges
def test_a_key_gives_a_gate_its_own_comment_and_status(run, hub):
    for _ in range(2):
        run("import-replaces", "--key", "Prod")
        run(DRIFTED, "--key", "prod-eu")
        run(plan())
    assert [one.body.splitlines()[1].partition("Drift Gate")[2] for one in hub.comments] == [
        " `prod`: blocked",
        " `prod-eu`: approval needed",
        ": passed",
    ]
    if not on_gitlab(hub):
        assert {one.context: one.state for one in hub.statuses} == {
            "gate/prod": "failure",
            "gate/prod-eu": "pending",
            "gate": "success",
        }
    assert "a key may hold only" in run(None, "--key", "a -->").stderr


def test_plan_times_order_runs_where_their_numbers_cannot(run, hub, tmp_path):
    def planned(hour, *resources):
        return plan(*resources, timestamp=f"2026-01-05T{hour}:00:00Z")

    deleted = resource("aws_vpc.a", live={"id": "a"}, planned=None)
    first, second, third = (hub.environment(tmp_path) for _ in range(3))
    run(planned("09"), env=second)
    run(planned("10", deleted), env=first)
    assert hub.statuses[-1].state == "pending"
    run(planned("11", deleted), env=first, GITHUB_RUN_ATTEMPT="2")
    assert "a newer run" in run(planned("10"), env=third).stderr


def test_a_pass_does_not_release_another_pull_request_of_the_same_commit(run, hub, monkeypatch):
    twin = PullRequest("acme/infra", hub.open_pull().number, "author", "main", hub.head)
    monkeypatch.setattr(GitHubHistory, "pulls_with", lambda self, commit: [twin])
    hub.base = "staging"
    assert run("untouched").exit == 0
    assert (hub.statuses[-1].state, hub.statuses[-1].description) == (
        "pending",
        "Passed, but #8 has the same commit, and has not passed",
    )


@both_forges
def test_nothing_is_published_after_the_merge(run, hub, tmp_path):
    hub.push({"a.txt": "a"})
    run(DRIFTED)
    hub.review("reviewer")
    late = hub.environment(tmp_path)
    hub.merge()
    assert run(env=late).exit == 3
    assert "approval needed" in hub.comments[0].body


def test_a_comment_event_can_decide_but_not_check(run, hub, tmp_path):
    run("table-destroyed", "--output", "json=report.json")
    hub.review("reviewer")
    (tmp_path / "event.json").write_text('{"issue": {"number": 7, "pull_request": {}}}')
    commented = {"GITHUB_EVENT_PATH": str(tmp_path / "event.json")}
    assert "checks out the default branch" in run(**commented).stderr
    assert run(None, "report.json", command="decide", **commented).exit == 0


def test_what_holds_the_merge_is_on_the_first_screen(here):
    noted = [resource(f"acme_thing.n{n}", {f"a{n}": 1}, {f"a{n}": 2}) for n in range(8)]
    held = resource("aws_vpc.held", {"tags": {"a": "1"}}, {"tags": {"a": "2"}}, {"tags": {"a": "1"}})
    assert "aws_vpc.held" in here.check(plan(*noted, held)).files["markdown"].partition("### Details")[0]
