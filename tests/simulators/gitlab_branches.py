"""GitLab's routes that write commits, branches and merge requests."""

import base64

from tests.simulators import branches
from tests.simulators import gitlab_api as api
from tests.simulators import gitlab_payloads as payloads
from tests.simulators.server import Reply, fields


@api.route("POST", api.REPOSITORY + "/commits")
def create_commit(hub, request):
    """Only with start_sha, which makes the commit the branch's first."""
    api.require_write(hub, "branches")
    body, changes = fields(request), {}
    branch, parent = api.required(body, "branch"), api.required(body, "start_sha")
    if branch in hub.git.branches() and not body.get("force"):
        raise api.refusal(400, f"A branch called '{branch}' already exists.")
    for action in api.required(body, "actions"):
        exists = action["file_path"] in hub.git.files(parent)
        if exists != {"create": False, "update": True}[action["action"]]:
            raise api.refusal(400, f"A file with this name {'already exists' if exists else 'does not exist'}")
        encoded = action.get("encoding") == "base64"
        changes[action["file_path"]] = base64.b64decode(action["content"]).decode() if encoded else action["content"]
    sha = branches.new_commit(hub, parent, changes, api.required(body, "commit_message"))
    branches.point(hub, branch, sha)
    return Reply(payloads.commit(hub, hub.git.objects[sha]), 201)


@api.route("POST", api.REPOSITORY + "/branches")
def create_branch(hub, request):
    api.require_write(hub, "branches")
    branch, sha = (api.required(fields(request), name) for name in ("branch", "ref"))
    if branch in hub.git.branches():
        raise api.refusal(400, "Branch already exists")
    branches.point(hub, branch, sha)
    return Reply({"name": branch, "commit": payloads.commit(hub, hub.git.objects[sha])}, 201)


@api.route("GET", api.PROJECT + "/events", f"action {api.PAGING}")
def list_events(hub, request):
    """Only the pushes that the API made, newest first."""

    def event(move):
        branch, before, after = move
        action = "removed" if after is None else "created" if before is None else "pushed"
        push = {"action": action, "ref_type": "branch", "ref": branch, "commit_from": before, "commit_to": after}
        return {"author_username": hub.token_login, "push_data": push}

    api.choice(request, "action", "pushed")
    return api.paged(hub, request, hub.branch_moves[::-1], event)


@api.route("DELETE", api.REPOSITORY + "/branches/{branch}")
def delete_branch(hub, request):
    api.require_write(hub, "branches")
    if request.params["branch"] not in hub.git.branches():
        raise api.not_found("Branch")
    branches.delete(hub, request.params["branch"])
    return Reply(status=204)


def texts(hub, request):
    api.require_write(hub, "pulls")
    title = api.required(fields(request), "title")
    if len(title) > 255:
        raise api.refusal(400, {"title": ["is too long (maximum is 255 characters)"]})
    return title, api.note_text(hub, request, "description")


@api.route("POST", api.PROJECT + "/merge_requests")
def create_merge_request(hub, request):
    title, description = texts(hub, request)
    branch, base = (api.required(fields(request), name) for name in ("source_branch", "target_branch"))
    if other := branches.open_pull_of(hub, branch):
        raise api.refusal(409, [f"Another open merge request already exists for this source branch: !{other.number}"])
    return Reply(payloads.merge_request(hub, branches.open_pull(hub, branch, base, title, description)), 201)


@api.route("PUT", api.MR)
def update_merge_request(hub, request):
    pull = api.find_pull(hub, request)
    pull.title, pull.description = texts(hub, request)
    if fields(request).get("state_event") == "close":
        pull.close()
    return Reply(payloads.merge_request(hub, pull))
