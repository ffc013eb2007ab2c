"""The REST routes. Each is named by its path in GitHub's OpenAPI description, which is how it is validated."""

from datetime import datetime
from functools import partial
from urllib.parse import quote, urlencode

from tests.simulators import github_payloads as payloads
from tests.simulators.server import Refused, Reply, Routes, fields, lookup, positive

REPO = "/repos/{owner}/{repo}"
PULL = REPO + "/pulls/{pull_number}"
COMMENTS = REPO + "/issues/{issue_number}/comments"
COMMENT = REPO + "/issues/comments/{comment_id}"
TEAM = "/orgs/{org}/teams/{team_slug}"
FORBIDDEN = "Resource not accessible by integration"
ROUTES = Routes(with_slashes={"path", "ref", "basehead"})
route = ROUTES.add


class Refusal(Refused):
    def __init__(self, status, message, headers=None, **extra):
        body = {"message": message, "documentation_url": "https://github.example/docs", "status": str(status)}
        super().__init__(body | extra, status, headers)


def not_found():
    return Refusal(404, "Not Found")


def invalid(resource, name, message):
    error = {"resource": resource, "field": name, "code": "custom", "message": message}
    return Refusal(422, "Validation Failed", errors=[error])


def find_pull(hub, request):
    number = request.params.get("pull_number") or request.params["issue_number"]
    if not number.isdecimal() or int(number) not in hub.pulls:
        raise not_found()
    return hub.pulls[int(number)]


def require_write(hub, what):
    if what not in hub.writable:
        raise Refusal(403, FORBIDDEN)


# Paging


def page_size(request):
    return min(positive(request, "per_page", 30), 100)


def link_header(hub, request, relations):
    kept = {name: value for name, value in request.query.items() if name not in {"page", "before", "after"}}
    url = hub.url + quote(request.path)
    value = ", ".join(f'<{url}?{urlencode(kept | query)}>; rel="{name}"' for name, query in relations.items())
    return {"Link": value} if value else {}


def paged(hub, request, items, build, size=None):
    size, page = size or page_size(request), positive(request, "page", 1)
    last = -(-len(items) // size)
    relations = {}
    if page < last:
        relations |= {"next": {"page": page + 1}, "last": {"page": last}}
    if page > 1:
        relations |= {"prev": {"page": page - 1}, "first": {"page": 1}}
    body = [build(item) for item in items[(page - 1) * size : page * size]]
    return Reply(body, headers=link_header(hub, request, relations))


def cursor_paged(hub, request, items, build):
    """A cursor names an item, so a new one at the front does not shift later pages. There is no last link."""
    size, cursors = page_size(request), [f"cursor-{item.id}" for item in items]
    after, before = request.query.get("after"), request.query.get("before")
    if any(cursor and cursor not in cursors for cursor in (after, before)):
        raise Refusal(422, "Invalid cursor")
    if before:
        end = cursors.index(before)
        start = max(end - size, 0)
    else:
        start = cursors.index(after) + 1 if after else 0
        end = start + size
    relations = {}
    if start < end < len(items):
        relations["next"] = {"after": cursors[end - 1]}
    if 0 < start < len(items):
        relations["prev"] = {"before": cursors[start]}
    return Reply([build(item) for item in items[start:end]], headers=link_header(hub, request, relations))


# The repository and its pull requests


@route("GET", REPO)
def get_repository(hub, request):
    return Reply(payloads.repository(hub) | {"subscribers_count": 0, "network_count": 0})


@route("GET", REPO + "/pulls")
def list_pulls(hub, request):
    query = request.query
    pulls = [
        pull
        for pull in hub.pulls.values()
        if query.get("state", "open") in {"all", payloads.pull_state(pull)}
        and query.get("base", pull.base) == pull.base
        and query.get("head") in {None, f"{hub.OWNER}:{pull.branch}"}
    ]
    order = query.get("sort", "created")
    if order == "updated":
        pulls.sort(key=lambda pull: pull.updated_at)
    if query.get("direction", "desc" if order == "created" else "asc") == "desc":
        pulls.reverse()
    return paged(hub, request, pulls, partial(payloads.short_pull, hub))


@route("GET", PULL)
def get_pull(hub, request):
    return Reply(payloads.pull(hub, find_pull(hub, request)))


@route("GET", PULL + "/files")
def list_files(hub, request):
    pull = find_pull(hub, request)
    return paged(hub, request, pull.source.diff()[:3000], partial(payloads.changed_file, hub, pull.head))


@route("GET", PULL + "/commits")
def list_commits(hub, request):
    return paged(hub, request, find_pull(hub, request).source.commits[:250], partial(payloads.commit, hub))


@route("GET", PULL + "/reviews")
def list_reviews(hub, request):
    pull = find_pull(hub, request)
    return paged(hub, request, pull.reviews, partial(payloads.review, hub, pull))


@route("GET", REPO + "/activity")
def list_activity(hub, request):
    query = request.query
    branches = {push.id: pull.branch for pull in hub.pulls.values() for push in pull.activity}
    pushes = [
        push
        for pull in hub.pulls.values()
        for push in pull.activity
        if query.get("ref", pull.branch).removeprefix("refs/heads/") == pull.branch
        and query.get("actor", push.login) == push.login
        and query.get("activity_type", push.kind) == push.kind
    ]
    pushes.sort(key=lambda push: push.id, reverse=query.get("direction") != "asc")
    return cursor_paged(hub, request, pushes, lambda push: payloads.activity(hub, branches[push.id], push))


@route("GET", REPO + "/actions/runs/{run_id}")
def get_run(hub, request):
    if not hub.actions_readable:
        raise Refusal(403, FORBIDDEN)
    run = {str(run.id): run for run in hub.runs}.get(request.params["run_id"])
    if run is None:
        raise not_found()
    return Reply(payloads.workflow_run(hub, run))


# Git data


@route("GET", REPO + "/git/ref/{ref}")
def get_ref(hub, request):
    sha = hub.git.refs().get(request.params["ref"])
    if sha is None:
        raise not_found()
    return Reply(payloads.git_ref(hub, request.params["ref"], sha))


@route("GET", REPO + "/git/matching-refs/{ref}")
def list_matching_refs(hub, request):
    """By name, which is not a queue's order."""
    refs = sorted(hub.git.refs().items())
    return Reply([payloads.git_ref(hub, name, sha) for name, sha in refs if name.startswith(request.params["ref"])])


def find_commit(hub, ref):
    sha = hub.git.resolve(ref)
    if sha is None:
        raise Refusal(422, f"No commit found for SHA: {ref}")
    return sha


def pulls_of_commit(hub, sha):
    landed = sha in hub.git.ancestors(hub.git.tip(hub.DEFAULT_BRANCH))
    return [pull for pull in hub.pulls.values() if (pull.merged or not (landed or pull.closed_at)) and pull.holds(sha)]


@route("GET", REPO + "/commits/{commit_sha}/pulls")
def list_pulls_of_commit(hub, request):
    pulls = pulls_of_commit(hub, find_commit(hub, request.params["commit_sha"]))
    return paged(hub, request, pulls, partial(payloads.short_pull, hub))


@route("GET", REPO + "/commits/{ref}")
def get_commit(hub, request):
    """Without its files: nothing reads them."""
    return Reply(payloads.commit(hub, hub.git.objects[find_commit(hub, request.params["ref"])]))


@route("GET", REPO + "/compare/{basehead}")
def compare(hub, request):
    base, head = map(hub.git.resolve, request.params["basehead"].partition("...")[::2])
    if base is None or head is None:
        raise not_found()
    commits = hub.git.between(base, head)
    # Without a paging parameter the oldest commits are left out, and no link says so.
    shown = commits if request.query.keys() & {"page", "per_page"} else commits[-250:]
    page = paged(hub, request, shown, partial(payloads.commit, hub), min(positive(request, "per_page", 250), 1000))
    body = payloads.comparison(hub, request.params["basehead"], base, head) | {"commits": page.body}
    if positive(request, "page", 1) == 1:
        body["files"] = [payloads.changed_file(hub, head, change) for change in hub.git.compare(base, head)[:300]]
    return Reply(body, headers=page.headers)


@route("GET", REPO + "/contents/{path}")
def get_contents(hub, request):
    ref, path = request.query.get("ref", hub.DEFAULT_BRANCH), request.params["path"].strip("/")
    sha = hub.git.resolve(ref)
    if sha is None:
        raise Refusal(404, f"No commit found for the ref {ref}")
    files = hub.git.files(sha)
    if path in files:
        return Reply(payloads.file(hub, ref, path, files[path]))
    prefix = f"{path}/" if path else ""
    children = {prefix + name.removeprefix(prefix).split("/")[0] for name in files if name.startswith(prefix)}
    if not children:
        raise not_found()
    return Reply([payloads.entry(hub, ref, child, files.get(child)) for child in sorted(children)[:1000]])


@route("GET", REPO + "/git/blobs/{file_sha}")
def get_blob(hub, request):
    content = hub.git.blob(request.params["file_sha"])
    if content is None:
        raise not_found()
    return Reply(payloads.blob(hub, content))


# Comments and statuses


def find_comment(hub, request):
    for pull in hub.pulls.values():
        for comment in pull.comments:
            if str(comment.id) == request.params["comment_id"]:
                return pull, comment
    raise not_found()


def comment_text(request):
    text = fields(request).get("body")
    if not isinstance(text, str) or not text.strip():
        raise invalid("IssueComment", "body", "Body cannot be blank")
    if len(text) > 65536:
        raise invalid("IssueComment", "body", "Body is too long (maximum is 65536 characters)")
    return text


@route("GET", COMMENTS)
def list_comments(hub, request):
    since = datetime.fromisoformat(request.query["since"]) if "since" in request.query else None
    pull = find_pull(hub, request)
    comments = [comment for comment in pull.comments if since is None or comment.updated_at >= since]
    return paged(hub, request, comments, partial(payloads.comment, hub, pull))


@route("POST", COMMENTS)
def create_comment(hub, request):
    require_write(hub, "comments")
    pull = find_pull(hub, request)
    pull.comment(hub.token_login, comment_text(request))
    return Reply(payloads.comment(hub, pull, pull.comments[-1]), 201)


@route("GET", COMMENT)
def get_comment(hub, request):
    return Reply(payloads.comment(hub, *find_comment(hub, request)))


@route("PATCH", COMMENT)
def update_comment(hub, request):
    require_write(hub, "comments")
    pull, comment = find_comment(hub, request)
    pull.edit_comment(comment.id, comment_text(request), by=hub.token_login)
    return Reply(payloads.comment(hub, pull, comment))


@route("DELETE", COMMENT)
def delete_comment(hub, request):
    require_write(hub, "comments")
    pull, comment = find_comment(hub, request)
    pull.comments.remove(comment)
    hub.advance(1)
    return Reply(status=204)


@route("POST", REPO + "/statuses/{sha}")
def create_status(hub, request):
    require_write(hub, "statuses")
    sha, body = request.params["sha"], fields(request)
    description = body.get("description") or ""
    if hub.git.resolve(sha) != sha:
        raise Refusal(422, f"No commit found for SHA: {sha}")
    if body.get("state") not in {"error", "failure", "pending", "success"}:
        raise invalid("Status", "state", "state is not included in the list")
    if len(description) > 140:
        raise invalid("Status", "description", "description is too long (maximum is 140 characters)")
    if any(ord(character) > 0xFFFF for character in description):
        raise invalid("Status", "description", "description doesn't accept 4-byte Unicode")
    given = {name: body[name] for name in ("state", "context", "description", "target_url") if name in body}
    return Reply(payloads.status(hub, hub.set_status(sha, **given)), 201)


# People


@route("GET", REPO + "/collaborators/{username}/permission")
def get_permission(hub, request):
    login = request.params["username"]
    return Reply(payloads.permission(hub, login, lookup(hub.permissions, login, "none")))


@route("GET", "/orgs/{org}")
def get_organization(hub, request):
    return Reply(payloads.organization(hub))


def team_members(hub, request):
    members = lookup(hub.teams, f"{hub.OWNER}/{request.params['team_slug']}")
    if members is None or not (hub.teams_readable or request.token == hub.TEAM_TOKEN):
        raise not_found()
    return members


@route("GET", TEAM)
def get_team(hub, request):
    return Reply(payloads.team(hub, request.params["team_slug"], team_members(hub, request)))


@route("GET", TEAM + "/members")
def list_members(hub, request):
    logins = [login for login, state in team_members(hub, request).items() if state == "active"]
    return paged(hub, request, logins, partial(payloads.user, hub))


@route("GET", TEAM + "/memberships/{username}")
def get_membership(hub, request):
    state = lookup(team_members(hub, request), request.params["username"])
    if state is None:
        raise not_found()
    return Reply({"url": hub.url + quote(request.path), "role": "member", "state": state})


@route("GET", "/user")
def get_user(hub, request):
    if payloads.is_bot(hub.token_login):
        raise Refusal(403, FORBIDDEN)
    return Reply(payloads.profile(hub, hub.token_login))
