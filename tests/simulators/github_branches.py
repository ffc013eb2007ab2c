"""GitHub's routes that write commits, branches and pull requests."""

from tests.simulators import branches
from tests.simulators import github_payloads as payloads
from tests.simulators.github_api import PULL, REPO, Refusal, find_pull, invalid, not_found, require_write, route
from tests.simulators.repository import object_id
from tests.simulators.server import Reply, fields

GIT = REPO + "/git"


def git_commit(hub, sha):
    listed = payloads.commit(hub, hub.git.objects[sha])
    inner = {name: value for name, value in listed["commit"].items() if name != "comment_count"}
    unsigned = {"verified": False, "reason": "unsigned", "signature": None, "payload": None, "verified_at": None}
    parents = [parent | {"html_url": payloads.web(hub, f"/commit/{parent['sha']}")} for parent in listed["parents"]]
    ids = {name: listed[name] for name in ("sha", "node_id", "html_url")}
    return inner | ids | {"parents": parents, "verification": unsigned}


@route("GET", GIT + "/commits/{commit_sha}")
def get_git_commit(hub, request):
    if request.params["commit_sha"] not in hub.git.objects:
        raise not_found()
    return Reply(git_commit(hub, request.params["commit_sha"]))


@route("POST", GIT + "/trees")
def create_tree(hub, request):
    require_write(hub, "branches")
    body = fields(request)
    sha = object_id("new tree", body)
    hub.trees[sha] = body.get("base_tree"), {entry["path"]: entry["content"] for entry in body["tree"]}
    return Reply({"sha": sha, "url": payloads.api(hub, f"/git/trees/{sha}"), "tree": [], "truncated": False}, 201)


@route("POST", GIT + "/commits")
def create_commit(hub, request):
    require_write(hub, "branches")
    body = fields(request)
    [parent], (base_tree, changes) = body["parents"], hub.trees[body["tree"]]
    assert base_tree == object_id("tree", parent), "A tree that is not built on the parent's deletes or reverts files."
    return Reply(git_commit(hub, branches.new_commit(hub, parent, changes, body["message"])), 201)


@route("POST", GIT + "/refs")
def create_ref(hub, request):
    require_write(hub, "branches")
    name, sha = fields(request)["ref"].removeprefix("refs/"), fields(request)["sha"]
    if name in hub.git.refs():
        raise Refusal(422, "Reference already exists")
    branches.point(hub, name.removeprefix("heads/"), sha)
    return Reply(payloads.git_ref(hub, name, sha), 201)


def checked(hub, request):
    require_write(hub, "pulls")
    body = fields(request)
    for name, limit in (("title", 256), ("body", 65536)):
        if len(body.get(name, "")) > limit:
            raise invalid("PullRequest", name, f"{name} is too long (maximum is {limit} characters)")
    return body


@route("POST", REPO + "/pulls")
def create_pull(hub, request):
    body = checked(hub, request)
    if branches.open_pull_of(hub, body["head"]):
        raise invalid("PullRequest", "head", f"A pull request already exists for {hub.OWNER}:{body['head']}.")
    pull = branches.open_pull(hub, body["head"], body["base"], body["title"], body.get("body"))
    return Reply(payloads.pull(hub, pull), 201)


@route("PATCH", PULL)
def update_pull(hub, request):
    body, pull = checked(hub, request), find_pull(hub, request)
    pull.title, pull.description = body.get("title", pull.title), body.get("body", pull.description)
    if body.get("state") == "closed":
        pull.close()
    return Reply(payloads.pull(hub, pull))
