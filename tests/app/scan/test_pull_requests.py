"""The pull requests that codify a scan's drift, on both forges."""

import re
import shutil
from dataclasses import replace

import pytest

from tests.simulators.server import Reply
from tests.support.fixing import LOGS, drifted, with_variables
from tests.support.forges import both_forges, gitlab_only, on_gitlab
from tests.support.hostile_text import EVIL, outside_code
from tests.support.plans import plan, resource, rule
from tests.support.scanned_estate import changed, logs
from tests.support.snapshots import assert_snapshot
from tests.support.trail import event

MAIN = "envs/prod/main.tf"
CODE = f'resource "{LOGS}" "app" {{\n  retention_in_days = 365\n}}\n'


class Nightly:
    """A scheduled scan of a repository whose checkout and base branch have the same code."""

    def __init__(self, here, hub, tmp_path):
        self.here, self.hub, self._temp = here, hub, tmp_path
        self.commit(MAIN, CODE)

    def commit(self, path, text):
        self.here.write(path, text)
        self.hub.push_to_base({path: text})

    def __call__(self, made, *options, env=None, flag=("--pull-requests",), **variables):
        self.here.write("envs/prod/plan.json", made)
        environment = (env or self.hub.schedule_environment(self._temp)) | variables
        self.hub.requests.clear()
        self._moves = len(self.hub.branch_moves)
        return self.here.gate("scan", "envs", "--out=out", *flag, *options, env=environment)

    @property
    def pulls(self):
        return [pull for pull in self.hub.pulls.values() if pull.number != self.hub.NUMBER]

    @property
    def writes(self):
        calls = [call for call in self.hub.requests if call[0] != "GET" and not re.search("/issues|graphql", call[1])]
        return calls + self.hub.branch_moves[self._moves :]

    @property
    def branches(self):
        return [name for name in self.hub.git.branches() if name.startswith("drift-gate-fix/")]


@pytest.fixture
def nightly(here, hub, tmp_path):
    return Nightly(here, hub, tmp_path)


def files(pull):
    return {change.path: change.new for change in pull.source.diff()}


def days(number):
    return {MAIN: CODE.replace("365", str(number))}


@both_forges
def test_one_pull_request_is_opened_left_alone_updated_and_closed(nightly, hub):
    assert (nightly(plan(logs(7)), flag=()).exit, nightly.pulls) == (3, [])
    result = nightly(plan(logs(7)))
    [pull] = nightly.pulls
    assert (result.exit, files(pull), pull.base, pull.title) == (3, days(7), "main", "Codify the drift in envs/prod")
    assert "The pull request for envs/prod: Opened http" in result.stderr
    assert (nightly.here.root / MAIN).read_text() == CODE

    hub.push_to_base({"README.md": "Something else"})
    assert "is up to date" in nightly(plan(logs(7))).stderr
    assert nightly.writes == []

    nightly(plan(logs(14)))
    assert (nightly.pulls, files(pull), len(pull.source.commits)) == ([pull], days(14), 1)
    assert "from 365 to 14" in pull.description

    assert nightly(plan(logs())).exit == 0
    assert (bool(pull.closed_at), pull.merged, nightly.branches) == (True, None, [])
    assert "no more open drift" in pull.description
    nightly(plan(logs(14)))
    assert [bool(pull.closed_at) for pull in nightly.pulls] == [True, False]


@both_forges
def test_each_stack_has_its_own(nightly):
    for stack in ("envs/a-b", "envs/a/b"):
        nightly.commit(f"{stack}/main.tf", CODE)
        nightly.here.write(f"{stack}/plan.json", plan(logs(7)))
    nightly(plan(logs()))
    assert [list(files(pull)) for pull in nightly.pulls] == [["envs/a-b/main.tf"], ["envs/a/b/main.tf"]]


@both_forges
def test_the_description_has_the_evidence_and_keeps_it_while_the_log_is_unreachable(nightly, hub):
    nightly(plan(logs(7)))
    [pull] = nightly.pulls
    head, made = pull.head, event("logs", "PutRetentionPolicy", 3, "operator", logGroupName="/app", retentionInDays=7)
    nightly.here.write("trail/events.json", {"Records": [made | {"eventID": "event-1"}]})
    timed = plan(logs(7), timestamp="2026-01-05T10:00:00Z")
    nightly(timed, "--audit-log=trail")
    assert pull.head == head
    assert ("Approve workflows to run" in pull.description) != on_gitlab(hub)
    if not on_gitlab(hub):
        assert_snapshot("scan-pull-request.md", pull.description)
    nightly(timed, "--audit-log=nowhere")
    assert "operator" in pull.description


@both_forges
@pytest.mark.parametrize("work", ["push", "amend", "add a file", "merge the base"])
def test_a_persons_work_is_never_overwritten_or_closed(nightly, hub, work):
    nightly(plan(logs(7)))
    [pull] = nightly.pulls
    if work == "push":
        pull.push({"envs/prod/notes.md": "Why"}, by="reviewer")
    elif work == "merge the base":
        hub.push_to_base({"README.md": "Something else"})
        pull.merge_base("reviewer")
    else:
        # An amended commit keeps its author and its message.
        [commit] = pull.source.commits
        changes = commit.changes | (days(8) if work == "amend" else {"envs/prod/notes.md": "Why"})
        pull.source.commits = [replace(commit, sha="a" * 40, changes=changes)]
        hub.git.objects["a" * 40] = pull.source.commits[0]
    for made in (plan(logs(14)), plan(logs())):
        assert "so the scan leaves it alone" in nightly(made).stderr
        assert nightly.writes == []
    pull.close()
    assert "Delete it to get a new one" in nightly(plan(logs(14))).stderr
    assert nightly.writes == []


@both_forges
def test_a_push_during_the_scan_is_not_overwritten(nightly, hub):
    nightly(plan(logs(7)))
    [pull] = nightly.pulls
    hub.before("GET", "/compare", lambda: pull.push({"envs/prod/notes.md": "Why"}, by="reviewer"))
    assert "so the scan leaves it alone" in nightly(plan(logs(14))).stderr
    assert files(pull) == days(7) | {"envs/prod/notes.md": "Why"}


def push_at_the_write(hub, pull):
    """Push after the scan's last read, as its write of the branch arrives. Return a list that gets the commit."""
    pushed = []

    def intercept(request, answer):
        moves = request.method != "GET" and re.search("/git/refs/|/repository/(commits$|branches/)", request.path)
        if (moves or "updateRefs" in str(request.body)) and not pushed:
            pushed.append(pull.push({"envs/prod/notes.md": "Why"}, by="reviewer"))
        return answer()

    hub.intercept = intercept
    return pushed


@both_forges
def test_a_push_just_before_the_commit_is_replaced_is_kept(nightly, hub):
    nightly(plan(logs(7)))
    [pull] = nightly.pulls
    pushed = push_at_the_write(hub, pull)
    result = nightly(plan(logs(14)))
    [kept] = [name for name, tip in hub.git.branches().items() if [tip] == pushed]
    if on_gitlab(hub):
        assert (result.exit, f"Their work is on the branch {kept}" in result.stderr) == (2, True)
        assert pushed[0][:8] in hub.issues[0].body
        assert nightly(plan(logs(14))).exit == 3
        assert (hub.git.branches()[kept], "from 365 to 14" in pull.description) == (pushed[0], True)
    else:
        assert (result.exit, kept, "so the scan leaves it alone" in result.stderr) == (3, pull.branch, True)
        assert "from 365 to 7" in pull.description


@both_forges
def test_a_push_just_before_the_branch_is_deleted_is_kept(nightly, hub):
    # The first deletion must not be taken for the second.
    for made in (plan(logs(7)), plan(logs()), plan(logs(7))):
        nightly(made)
    pull = nightly.pulls[1]
    pushed = push_at_the_write(hub, pull)
    result = nightly(plan(logs()))
    assert (result.exit, [hub.git.branches().get(pull.branch)]) == (0, pushed)
    assert "has someone's work on it" in result.stderr


@gitlab_only
@pytest.mark.parametrize("late_by", [2, 100])
def test_the_scan_waits_a_while_for_gitlab_to_list_its_write(nightly, hub, monkeypatch, late_by):
    nightly(plan(logs(7)))
    pushed, waits = push_at_the_write(hub, nightly.pulls[0]), []
    racing = hub.intercept

    def late(request, answer):
        return Reply([]) if request.path.endswith("/events") and len(waits) < late_by else racing(request, answer)

    hub.intercept = late
    monkeypatch.setattr("gate.forge.gitlab.branches.sleep", waits.append)
    result = nightly(plan(logs(14)))
    assert (result.exit, pushed[0] in hub.git.branches().values()) == (2, late_by == 2)
    assert ("cannot tell whether" in result.stderr) == (late_by == 100)


def test_a_move_whose_reply_is_lost_is_not_taken_for_a_persons(nightly, hub):
    nightly(plan(logs(7)))
    lost = []

    def lose(request, answer):
        reply = answer()
        return lost.append(reply) if "updateRefs" in str(request.body) and not lost else reply

    hub.intercept = lose
    result = nightly(plan(logs(14)))
    assert (len(lost), result.exit, "Updated http" in result.stderr) == (1, 3, True)


@both_forges
def test_a_token_that_may_no_longer_delete_the_branch_is_told_so(nightly, hub):
    nightly(plan(logs(7)))
    hub.writable.remove("branches")
    assert "The token lacks" in nightly(plan(logs())).stderr


@both_forges
def test_a_fix_that_a_person_closed_is_not_offered_again(nightly):
    nightly(plan(logs(7)))
    nightly.pulls[0].close()
    assert "was closed with this same fix" in nightly(plan(logs(7))).stderr
    assert nightly.writes == []
    nightly(plan(logs(14)))
    assert [files(pull) for pull in nightly.pulls if not pull.closed_at] == [days(14)]


@both_forges
@pytest.mark.parametrize("method", ["merge", "squash"])
def test_after_a_merge_the_next_drift_gets_a_new_one(nightly, method):
    nightly(plan(logs(7)))
    nightly.pulls[0].push({"envs/prod/notes.md": "Why"}, by="reviewer")
    nightly.pulls[0].merge(method)
    assert "is not the same on the base branch" in nightly(plan(logs(7))).stderr
    assert nightly.writes == []
    nightly.here.write(MAIN, days(7)[MAIN])
    nightly(plan(drifted(f"{LOGS}.app", {"retention_in_days": 7}, {"retention_in_days": 3})))
    assert files(nightly.pulls[1]) == days(3)


@both_forges
def test_a_critical_opening_is_never_codified(nightly):
    nightly.commit("envs/prod/network.tf", 'resource "aws_security_group" "web" {\n}\n')

    def opened(*rules):
        return changed("aws_security_group.web", {"id": "sg-1"}, {"ingress": []}, *[{"ingress": [*rules]}] * 2, code={})

    world, office = rule(22, "0.0.0.0/0"), rule(22, "10.0.0.0/8")
    assert "can put none of its open drift" in nightly(plan(logs(), opened(world))).stderr
    assert nightly.pulls == []
    nightly(plan(logs(7), opened(office)))
    [pull] = nightly.pulls
    assert "10.0.0.0/8" in files(pull)["envs/prod/network.tf"]
    nightly(plan(logs(7), opened(office, world)))
    assert files(pull) == days(7)
    assert "`aws_security_group.web`: It is a critical opening" in pull.description


@both_forges
def test_a_file_that_the_job_wrote_is_never_committed(nightly):
    nightly.commit(MAIN, 'variable "days" {}\n' + CODE.replace("365", "var.days"))
    nightly.here.write("envs/prod/terraform.tfvars", 'password = "CANARY"\ndays = 365\n')
    result = nightly(with_variables(logs(7), days=365))
    assert "envs/prod/terraform.tfvars is not the same on the base branch" in result.stderr
    assert nightly.writes == []


@both_forges
def test_a_file_keeps_its_mark_and_its_line_ends(nightly):
    saved = "\ufeff" + CODE.replace("\n", "\r\n")
    nightly.commit(MAIN, saved)
    nightly(plan(logs(7)))
    assert files(nightly.pulls[0]) == {MAIN: saved.replace("365", "7")}
    assert "is up to date" in nightly(plan(logs(7))).stderr


@both_forges
def test_text_stays_text(nightly, hub):
    nightly.commit(MAIN, f'resource "{LOGS}" "app" {{\n  tags = {{ Note = "a" }}\n}}\n')
    nightly(plan(drifted(f"{LOGS}.app", {"tags": {"Note": "a"}}, {"tags": {"Note": f"Fixes #1 ${{x}} {EVIL}"}})))
    [pull] = nightly.pulls
    assert "EVIL" in pull.description
    assert "EVIL" not in outside_code(pull.description)
    assert "Fixes #1 $${x}" in files(pull)[MAIN]
    assert ("Fixes #1" in pull.description) != on_gitlab(hub)


@both_forges
@pytest.mark.parametrize("doubtful", ["{", plan(logs(), complete=False), plan(resource(f"{LOGS}.app", planned={}))])
def test_a_plan_that_cannot_be_relied_on_closes_nothing(nightly, doubtful):
    nightly(plan(logs(7)))
    nightly(doubtful)
    assert (nightly.writes, nightly.pulls[0].closed_at) == ([], None)


@both_forges
def test_only_a_scan_that_publishes_writes_any(nightly, hub, tmp_path):
    assert "because --no-publish was given" in nightly(plan(logs(7)), "--no-publish").stderr
    assert "because it ran in a pull request" in nightly(plan(logs(7)), env=hub.environment(tmp_path)).stderr
    assert nightly.pulls == []


@both_forges
@pytest.mark.parametrize("lacking", ["branches", "pulls"])
def test_a_token_that_may_not_write_makes_the_scan_incomplete_and_the_next_goes_on(nightly, hub, lacking):
    hub.writable.remove(lacking)
    result = nightly(plan(logs(7)))
    assert result.exit == 2
    assert "is out of date. The token lacks" in result.stderr
    assert "codifies drift is out of date" in hub.issues[0].body
    hub.writable.add(lacking)
    assert (nightly(plan(logs(7))).exit, list(map(files, nightly.pulls))) == (3, [days(7)])


@both_forges
@pytest.mark.parametrize("fault", [500, "drop-after", "garbage"])
@pytest.mark.parametrize("call", ["/git/refs$|/repository/commits$", "/pulls$|/merge_requests$"])
def test_a_write_that_fails_leaves_no_duplicate(nightly, hub, call, fault):
    hub.fail("POST", call, fault)
    result = nightly(plan(logs(7)))
    assert (result.exit, "codifies drift is out of date" in result.stderr) == (2, True)
    assert (nightly(plan(logs(7))).exit, list(map(files, nightly.pulls))) == (3, [days(7)])


@gitlab_only
def test_a_job_token_is_told_what_it_lacks(nightly, hub):
    result = nightly(plan(logs(7)), GATE_FIX_TOKEN=hub.JOB_TOKEN, CI_JOB_TOKEN=hub.JOB_TOKEN)
    assert (result.exit, "CI_JOB_TOKEN" in result.stderr, nightly.pulls) == (2, True, [])


@both_forges
def test_a_token_of_their_own_writes_them_and_not_the_issue(nightly, hub):
    tokens = {}

    def note(request, answer):
        reply = answer()
        tokens[request.method, request.path.rpartition("/")[2].replace("merge_requests", "pulls")] = request.token
        return reply

    hub.intercept = note
    nightly(plan(logs(7)), GATE_FIX_TOKEN=hub.TEAM_TOKEN)
    assert (tokens["POST", "pulls"], tokens["POST", "issues"]) == (hub.TEAM_TOKEN, hub.TOKEN)


@both_forges
def test_it_goes_through_the_gate_and_whoever_started_the_scan_may_approve(nightly, here, hub, run, tmp_path):
    nightly(plan(logs(7)), env=hub.schedule_environment(tmp_path, by="admin"))
    [pull] = nightly.pulls
    here.write(MAIN, files(pull)[MAIN])
    here.write("envs/prod/plan.json", plan(logs(7, planned=7)))

    def check():
        return run(None, "envs/prod/plan.json", env=pull.environment(tmp_path))

    assert (check().exit, check().only["effect"]) == (3, "codifies")
    pull.review(hub.token_login)
    assert check().why_not == {hub.token_login: "only a person can approve"}
    pull.review("admin", body="Reason: seven days are enough")
    assert check().exit == 0


def test_the_description_warns_that_the_maker_of_a_change_can_approve(nightly, here, hub, run, tmp_path):
    made = event("logs", "PutRetentionPolicy", 3, "reviewer", logGroupName="/app", retentionInDays=7)
    here.write("trail/events.json", {"Records": [made]})
    nightly(plan(logs(7), timestamp="2026-01-05T10:00:00Z"), "--audit-log=trail")
    [pull] = nightly.pulls
    assert ("user/reviewer" in pull.description, "would count their approval" in pull.description) == (True, True)
    here.write(MAIN, files(pull)[MAIN])
    here.write("envs/prod/plan.json", plan(logs(7, planned=7), timestamp="2026-01-05T10:00:00Z"))
    for expected in (3, 0):
        assert run(None, "envs/prod/plan.json", "--audit-log=trail", env=pull.environment(tmp_path)).exit == expected
        pull.review("reviewer")


def test_the_description_warns_that_declaring_absorbed_drift_needs_no_approval(nightly, team):
    def group(*recorded):
        sides = ({"id": "sg-1", "ingress": rules} for rules in (list(recorded), [office]))
        return resource("aws_security_group.web", *sides, code={})

    office = rule(22, "10.0.0.0/8")
    nightly.commit("main.tf", 'resource "aws_security_group" "web" {\n}\n')
    team.merge(plan(group()), "reviewer")
    team.apply(plan(group()), plan(group(office)))
    team.at("2026-02-20T09:00:00")
    team.job("scan", plan(group(office)), "--out=out", "--pull-requests")
    pull = nightly.pulls[-1]
    assert "no rule on drift asks for an approval" in pull.description
    nightly.here.write("main.tf", files(pull)["main.tf"])
    values = office | {"security_group_id": "sg-1", "type": "ingress"}
    adopted = resource("aws_security_group_rule.web_ingress_22", live=values, importing={"id": "sg-1_ingress"})
    result = team.check(plan(group(office), adopted), pull)
    assert (result.exit, result.findings) == (0, [])


@both_forges
@pytest.mark.parametrize("retired_by", ["the policy", "deleting its code", None])
def test_the_pull_request_of_a_retired_stack_is_closed(nightly, hub, retired_by):
    nightly.commit("envs/old/main.tf", CODE)
    nightly.here.write("envs/old/plan.json", plan(logs(7)))
    nightly(plan(logs(7)))
    shutil.rmtree(nightly.here.root / "envs/old")
    if retired_by == "the policy":
        nightly.commit(".gate/policy.yml", "version: 1\nstacks: {envs/prod: []}\n")
    elif retired_by:
        hub.push_to_base({"envs/old/main.tf": None})
    result = nightly(plan(logs(7)))
    closed = [pull.title for pull in nightly.pulls if pull.closed_at]
    assert (closed, len(nightly.branches)) == ((["Codify the drift in envs/old"], 1) if retired_by else ([], 2))
    assert ("no longer lists its stack" in result.stderr) == bool(retired_by)


@both_forges
def test_a_copy_of_another_resources_password_is_never_committed(nightly):
    nightly.commit(MAIN, CODE.replace("retention_in_days = 365", 'kms_key_id = "a"'))
    copy = drifted(f"{LOGS}.app", {"kms_key_id": "a"}, {"kms_key_id": "CANARY-9f3kQ"})
    result = nightly(plan(copy, resource("acme_db.a", live={"password": "CANARY-9f3kQ"})))
    assert (result.exit, nightly.pulls) == (3, [])
    assert "can put none of its open drift in the code" in result.stderr
