"""The simulator, driven through PyGithub, and proof that its validation can fail."""

import base64
import json
from datetime import timedelta
from pathlib import Path

import github
import pytest
import requests
from github.PaginatedList import PaginatedList

from tests.simulators import github_api, github_payloads
from tests.simulators.github import GitHub
from tests.simulators.github_contract import published_contract
from tests.simulators.server import Reply, Request

REPO = "/repos/acme/infra"
EDITOR = "query($id: ID!) { node(id: $id) { ... on IssueComment { editor { login } lastEditedAt } } }"
QUEUE = """{ repository(owner: "acme", name: "infra") { mergeQueue(branch: "main") { entries(first: 100) {
    nodes { position headCommit { oid } baseCommit { oid } pullRequest { number } } pageInfo { hasNextPage endCursor }
} } } }"""


@pytest.fixture(params=[pytest.param(True, marks=pytest.mark.tools, id="validated"), pytest.param(False, id="plain")])
def hub(request):
    with GitHub() as hub:
        hub.contract = request.getfixturevalue("contract") if request.param else None
        yield hub


@pytest.fixture
def contract():
    return published_contract() or pytest.skip("GitHub's API descriptions are not installed")


def client(hub, token=GitHub.TOKEN, **options):
    options = {"retry": None, "seconds_between_requests": 0, "seconds_between_writes": 0, **options}
    return github.Github(base_url=hub.url, auth=github.Auth.Token(token), **options)


def repo(hub, **options):
    return client(hub, **options).get_repo("acme/infra")


def pull(hub, **options):
    return repo(hub, **options).get_pull(7)


def activity(hub, ref="feature"):
    # PyGithub has no class for this listing; any plain one gives raw_data.
    rows = PaginatedList(github.CommitStatus.CommitStatus, client(hub).requester, f"{REPO}/activity", {"ref": ref})
    return [row.raw_data for row in rows]


def refused(status, call, *args, **kwargs):
    with pytest.raises(github.GithubException) as caught:
        call(*args, **kwargs)
    assert caught.value.status == status
    return caught.value


def test_pull_request_as_opened(hub):
    opened = pull(hub)
    assert (opened.user.login, opened.head.ref, opened.head.sha) == ("author", "feature", hub.head)
    assert (opened.base.ref, opened.base.repo.owner.type, opened.commits) == ("main", "Organization", 1)
    assert hub.requests == [("GET", REPO), ("GET", f"{REPO}/pulls/7")]
    assert hub.now.isoformat() == "2026-01-05T09:00:00+00:00"
    assert opened.raw_headers["date"] == "Mon, 05 Jan 2026 09:00:00 GMT"


def test_wrong_token_repository_or_number(hub):
    refused(401, repo, hub, token="wrong")
    refused(404, client(hub).get_repo, "acme/other")
    refused(404, repo(hub).get_pull, 8)


def test_files_follow_from_the_changes(hub):
    hub.base_files.update({"edit": "a\n", "gone": "b\n", "old": "c\n", "same": "d\n"})
    hub.push({"edit": "z", "gone": None, "same": "d\n", "binary": b"\0", "empty": ""})
    hub.rename("old", "between")
    hub.rename("between", "new")
    files = {file.filename: file for file in pull(hub).get_files()}
    assert {name: (file.status, file.patch) for name, file in files.items()} == {
        "binary": ("added", None),
        "edit": ("modified", "@@ -1 +1 @@\n-a\n+z\n\\ No newline at end of file"),
        "empty": ("added", None),
        "gone": ("removed", "@@ -1 +0,0 @@\n-b"),
        "new": ("renamed", None),
    }
    assert files["new"].previous_filename == "old"
    assert files["empty"].sha == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
    assert (files["edit"].additions, files["edit"].deletions) == (1, 1)


def test_listings_stop_short_of_the_true_counts(hub):
    for _ in range(250):
        hub.push()
    hub.push({f"file-{n}": "" for n in range(3001)})
    big = pull(hub, per_page=500)
    assert (big.commits, big.changed_files) == (252, 3001)
    assert len(list(big.get_commits())) == 250
    assert [len(big.get_files().get_page(page)) for page in (29, 30)] == [100, 0]


def test_commits_and_activity(hub):
    first = hub.head
    hub.push(by="reviewer", committer="admin", pusher="second-reviewer")
    hub.push(linked=False)
    hub.merge_base("reviewer")
    _, helped, unlinked, merge = pull(hub).get_commits()
    assert (helped.author.login, helped.committer.login, helped.parents[0].sha) == ("reviewer", "admin", first)
    assert (unlinked.author, unlinked.committer) == (None, None)
    assert [parent.sha for parent in merge.parents] == [unlinked.sha, repo(hub).get_git_ref("heads/main").object.sha]
    assert [row["actor"]["login"] for row in activity(hub)] == ["reviewer", "author", "second-reviewer", "author"]
    assert activity(hub, "main") == []


def test_activity_is_paged_by_cursor(hub):
    shas = [hub.head] + [hub.push() for _ in range(64)]
    hub.before("GET", "/activity", lambda: hub.before("GET", "/activity", hub.push))
    assert [row["after"] for row in activity(hub, "refs/heads/feature")] == shas[::-1]
    assert len(hub.requests) == 3


def test_rebase_keeps_the_diff_and_moves_reviews(hub):
    old = hub.push({"main.tf": "a\n"})
    hub.review("reviewer")
    submitted_at, files = hub.now, [(file.sha, file.patch) for file in pull(hub).get_files()]
    hub.rebase(by="admin")
    [review] = pull(hub).get_reviews()
    assert old != hub.head
    assert (review.commit_id, review.submitted_at) == (hub.head, submitted_at)
    assert [(file.sha, file.patch) for file in pull(hub).get_files()] == files
    assert {(c.author.login, c.committer.login) for c in pull(hub).get_commits()} == {("author", "admin")}
    assert (activity(hub)[0]["activity_type"], activity(hub)[0]["before"]) == ("force_push", old)


def test_reviews(hub):
    hub.dismiss(hub.review("reviewer"))
    hub.review("linter[bot]")
    hub.review(None)
    hub.review("admin", "PENDING")
    dismissed, bot, deleted, pending = pull(hub).get_reviews()
    assert (dismissed.state, bot.user.type, deleted.user, pending.submitted_at) == ("DISMISSED", "Bot", None, None)


def test_contents_by_branch_and_sha(hub):
    hub.base = "release/1"
    hub.base_files[".gate/policy.yml"] = "old"
    infra = repo(hub)
    tip = infra.get_git_ref("heads/release/1").object.sha
    hub.base_files[".gate/policy.yml"] = "new"
    hub.push({".gate/policy.yml": "proposed"})
    for ref, text in {tip: b"old", "release/1": b"new", hub.head: b"proposed"}.items():
        assert infra.get_contents(".gate/policy.yml", ref).decoded_content == text
    assert [(entry.path, entry.type) for entry in infra.get_contents("", tip)] == [(".gate", "dir")]
    assert pull(hub).base.ref == "release/1"
    refused(404, infra.get_contents, ".gate/policy.yml", "main")
    refused(404, infra.get_contents, ".gate/policy.yml", "absent")
    refused(404, infra.get_git_ref, "heads/absent")


def test_large_file_needs_the_blob(hub):
    hub.base_files["large"] = b"x" * (1024 * 1024 + 1)
    file = repo(hub).get_contents("large")
    assert (file.encoding, file.content) == ("none", "")
    assert base64.b64decode(repo(hub).get_git_blob(file.sha).content) == hub.base_files["large"]
    refused(404, repo(hub).get_git_blob, "0" * 40)


def test_comments(hub):
    opened = pull(hub)
    comment = opened.create_issue_comment("first")
    hub.advance(9)
    comment.edit("x" * 65536)
    assert opened.get_issue_comment(comment.id).updated_at == comment.created_at + timedelta(seconds=10)
    assert (hub.comments[0].login, hub.comments[0].editor) == ("github-actions[bot]",) * 2
    refused(422, comment.edit, "x" * 65537)
    refused(422, opened.create_issue_comment, "x" * 65537)
    comment.delete()
    refused(404, comment.edit, "gone")
    ids = [hub.comment("reviewer", "text") for _ in range(61)]
    hub.requests.clear()
    assert [comment.id for comment in opened.get_issue_comments()] == ids
    assert len(hub.requests) == 3


def test_statuses(hub):
    commit = repo(hub).get_commit(hub.head)
    commit.create_status("pending", "https://github.example/run", "x" * 140, "gate")
    refused(422, commit.create_status, "success", description="x" * 141)
    refused(422, commit.create_status, "success", description="\U0001f600")
    refused(422, repo(hub, lazy=True).get_commit("0" * 40).create_status, "success")
    assert [(status.sha, status.state, status.context) for status in hub.statuses] == [(hub.head, "pending", "gate")]


def test_read_only_token(hub):
    hub.writable.clear()
    assert refused(403, pull(hub).create_issue_comment, "text").data["message"] == github_api.FORBIDDEN
    refused(403, repo(hub).get_commit(hub.head).create_status, "success")
    assert hub.comments == hub.statuses == []


def test_permissions(hub):
    hub.permissions |= {"maintainer": "maintain", "triager": "triage"}
    found = map(repo(hub).get_collaborator_permission, ["Admin", "maintainer", "triager", "outsider", "linter[bot]"])
    assert list(found) == ["admin", "write", "read", "none", "none"]


def test_teams_are_hidden_from_the_workflow_token(hub):
    def team(**options):
        return client(hub, **options).get_organization("acme").get_team_by_slug("security")

    hub.teams["acme/security"] = {"reviewer": "active", "admin": "pending"}
    refused(404, team)
    refused(404, team(lazy=True).get_team_membership, "reviewer")
    assert team(token=hub.TEAM_TOKEN).get_team_membership("admin").state == "pending"
    hub.teams_readable = True
    assert team().get_team_membership("reviewer").state == "active"
    refused(404, team().get_team_membership, "author")


def test_who_the_token_is(hub):
    refused(403, lambda: client(hub).get_user().login)
    _, reply = client(hub).requester.graphql_query("query { viewer { login } }", {})
    assert reply == {"data": {"viewer": {"login": "github-actions[bot]"}}}
    hub.token_login = "admin"
    assert client(hub).get_user().login == "admin"


def test_who_edited_a_comment(hub):
    def node():
        return client(hub).requester.graphql_query(EDITOR, {"id": comment.node_id})[1]["data"]["node"]

    comment = pull(hub).create_issue_comment("first")
    assert node() == {"editor": None, "lastEditedAt": None}
    comment.edit("second")
    assert node() == {"editor": {"login": "github-actions"}, "lastEditedAt": "2026-01-05T09:00:02Z"}
    hub.edit_comment(comment.id, "third", by="author")
    assert node()["editor"] == {"login": "author"}
    comment.delete()
    refused(404, node)


def test_faults(hub):
    opened = pull(hub)
    for how, comments in (("drop", 0), ("drop-after", 1)):
        hub.fail("POST", "/comments$", how)
        with pytest.raises(requests.ConnectionError):
            opened.create_issue_comment("text")
        assert len(hub.comments) == comments
    hub.fail("GET", "/pulls/7$", 403)
    assert isinstance(refused(403, pull, hub), github.RateLimitExceededException)
    hub.fail("GET", "/pulls/7$", "garbage")
    assert pull(hub).head is None
    hub.fail("GET", "/pulls/7$", 502, times=2)
    assert pull(hub, retry=github.GithubRetry(total=2)).head.sha == hub.head
    hub.fail("GET", "/pulls/7$", 500, times=None)
    for _ in range(3):
        refused(500, pull, hub)


def test_a_hook_runs_once_and_may_use_the_api(hub):
    hub.before("POST", "/comments$", lambda: pull(hub).create_issue_comment("rival"))
    pull(hub).create_issue_comment("late")
    assert [comment.body for comment in hub.comments] == ["rival", "late"]


def test_environment(hub, tmp_path):
    old, first = hub.head, hub.environment(tmp_path)
    hub.push()
    hub.review("reviewer")
    second = hub.environment(tmp_path, "pull_request_review")
    opened, reviewed = (json.loads(Path(env["GITHUB_EVENT_PATH"]).read_text()) for env in (first, second))
    assert (opened["number"], opened["pull_request"]["head"]["sha"]) == (7, old)
    assert "number" not in reviewed
    assert (reviewed["pull_request"]["head"]["sha"], reviewed["review"]["state"]) == (hub.head, "approved")
    assert second["GITHUB_SHA"] not in {old, hub.head, first["GITHUB_SHA"]}
    assert int(first["GITHUB_RUN_ID"]) < int(second["GITHUB_RUN_ID"])
    assert hub.environment(tmp_path, run_id=3)["GITHUB_RUN_ID"] == "3"
    assert len(list(tmp_path.iterdir())) == 9


def test_pull_requests_are_kept_apart(hub, tmp_path):
    other = hub.open_pull(author="reviewer", title="Another")
    other.push({"b.tf": "b"})
    other.review("admin")
    second = repo(hub).get_pull(8)
    second.create_issue_comment("first").edit("second")
    assert (second.title, second.user.login, second.head.sha, second.changed_files) == (
        "Another",
        "reviewer",
        other.head,
        1,
    )
    assert ([comment.body for comment in other.comments], hub.comments) == (["second"], [])
    assert [len(list(one.get_reviews())) for one in (pull(hub), second)] == [0, 1]
    assert [row["actor"]["login"] for row in activity(hub, other.branch)] == ["reviewer"] * 2
    assert json.loads(Path(other.environment(tmp_path)["GITHUB_EVENT_PATH"]).read_text())["number"] == 8
    other.close()
    listed = {state: [one.number for one in repo(hub).get_pulls(state, base="main")] for state in ("open", "all")}
    assert listed == {"open": [7], "all": [8, 7]}


@pytest.mark.parametrize(("method", "count"), [("merge", 3), ("squash", 1), ("rebase", 2)])
def test_what_reached_the_base(hub, method, count):
    hub.base_files["kept.tf"] = "kept"
    hub.tag("v1")
    hub.push({"a.tf": "a"})
    direct = hub.push_to_base({"direct.tf": "d"}, "admin")
    sha = hub.merge(method)
    infra = repo(hub)
    assert hub.base_files == {"kept.tf": "kept", "direct.tf": "d", "a.tf": "a"}
    assert (pull(hub).merged, pull(hub).merge_commit_sha, infra.get_commit("main").sha) == (True, sha, sha)
    assert [file.filename for file in pull(hub).get_files()] == ["a.tf"]
    comparison = infra.compare("v1", "main", comparison_commits_per_page=1)
    pulls = {commit.sha: [one.number for one in commit.get_pulls()] for commit in comparison.commits}
    assert pulls.pop(direct) == []
    assert list(pulls.values()) == [[7]] * count
    assert (comparison.status, comparison.base_commit.sha) == ("ahead", infra.get_commit("v1").sha)


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_merge_queue(hub, tmp_path, method):
    def queued():
        return [ref.ref for ref in repo(hub).get_git_matching_refs("heads/gh-readonly-queue/main/")]

    tip, ahead = hub.tag("start"), hub.open_pull(changes={"b.tf": "b"})
    env = hub.merge_group_environment(tmp_path, [ahead, hub], method)
    group = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_text())["merge_group"]
    hub.token_login = "admin"
    entries = client(hub).requester.graphql_query(QUEUE, {})[1]["data"]["repository"]["mergeQueue"]["entries"]
    first, last = entries["nodes"]
    assert [(one["position"], one["pullRequest"]["number"]) for one in (first, last)] == [(1, 8), (2, 7)]
    assert group["base_sha"] == first["headCommit"]["oid"] == last["baseCommit"]["oid"]
    assert group["head_sha"] == last["headCommit"]["oid"] == env["GITHUB_SHA"]
    assert group["head_ref"] == f"refs/heads/gh-readonly-queue/main/pr-7-{group['base_sha']}"
    assert queued() == [group["head_ref"], f"refs/heads/gh-readonly-queue/main/pr-8-{tip}"]
    assert repo(hub).get_contents("b.tf", group["head_sha"]).decoded_content == b"b"
    if hub.contract:
        assert list(hub.contract.check_schema("merge-group", group)) == []
    assert ahead.merge(method) == group["base_sha"]
    assert queued() == [group["head_ref"]]


def send(method, path, **options):
    with GitHub() as hub:
        headers = {"Authorization": f"Bearer {hub.TOKEN}"}
        requests.request(method, hub.url + path, headers=headers, timeout=10, **options)


def test_an_unrouted_request_fails_the_test():
    with pytest.raises(AssertionError, match="no such route"):
        send("GET", f"{REPO}/labels")


def test_a_failing_hook_fails_the_test():
    hub = GitHub()
    hub.before("GET", REPO, lambda: 1 / 0)
    with pytest.raises(AssertionError, match="ZeroDivisionError"), hub:
        refused(500, repo, hub)


@pytest.mark.tools
@pytest.mark.parametrize(
    ("method", "path", "body", "complaint"),
    [
        ("GET", f"{REPO}/activity?page=2", None, "unknown query parameter page"),
        ("GET", f"{REPO}/activity?direction=up", None, "'up' is not one of"),
        ("GET", f"{REPO}/pulls/seven", None, "not of type 'integer'"),
        ("GET", REPO, {}, "none is documented"),
        ("POST", f"{REPO}/issues/7/comments", None, "not of type 'object'"),
        ("POST", f"{REPO}/issues/7/comments", {}, "'body' is a required property"),
        ("POST", f"{REPO}/statuses/abc", {"state": "passed"}, "'passed' is not one of"),
        ("POST", f"{REPO}/statuses/abc", {"state": "success", "url": ""}, "'url' was unexpected"),
        ("POST", "/graphql", {"query": "{ viewer { handle } }"}, "Cannot query field 'handle'"),
        ("POST", "/graphql", {"query": "{ viewer { bio } }"}, "not simulated"),
        ("POST", "/graphql", {"query": EDITOR}, r"\$id"),
    ],
)
def test_a_wrong_request_fails_the_test(contract, method, path, body, complaint):
    with pytest.raises(AssertionError, match=complaint):
        send(method, path, json=body)


@pytest.mark.tools
@pytest.mark.parametrize("wrong", [{"title": None}, {"state": "merged"}, {"invented": 1}, {"milestone": {}}])
def test_a_wrong_reply_fails_the_test(contract, monkeypatch, wrong):
    build = github_payloads.pull
    monkeypatch.setattr(github_payloads, "pull", lambda *args: build(*args) | wrong)
    with pytest.raises(AssertionError, match="reply body"):
        send("GET", f"{REPO}/pulls/7")


@pytest.mark.tools
def test_statuses_and_operations_must_be_documented(contract):
    request = Request("GET", REPO, template=github_api.REPO)
    assert list(contract.check_reply(request, Reply({}, 201))) == ["undocumented status 201"]
    assert list(contract.check_reply(request, Reply({"message": "Bad Gateway"}, 502))) == []
    assert list(contract.check_request(Request("PUT", REPO, template=github_api.REPO))) == ["no such operation"]
