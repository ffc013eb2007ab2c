"""The REST routes. Each lists the query parameters that it simulates, and says whether a job token may call it."""

import re
from functools import partial
from urllib.parse import urlencode

from tests.simulators import gitlab_payloads as payloads
from tests.simulators.repository import difference, raw
from tests.simulators.server import Refused, Reply, Routes, fields, lookup, positive

PROJECT = "/projects/{project}"
MR = PROJECT + "/merge_requests/{iid}"
NOTE = MR + "/notes/{note_id}"
REPOSITORY = PROJECT + "/repository"
PAGING = "page per_page"
LEVELS = {"guest": 10, "read": 20, "triage": 20, "write": 30, "maintain": 40, "admin": 50}
STATES = {"pending", "running", "success", "failed", "canceled", "skipped"}
NOTE_LIMIT = 1_000_000

ROUTES = Routes()
QUERIES = {}
FOR_JOBS = set()


def route(method, template, query="", job_token=False):
    template = "/api/v4" + template
    QUERIES[method, template] = set(query.split())
    if job_token:
        FOR_JOBS.add((method, template))
    return ROUTES.add(method, template)


def refusal(status, message):
    return Refused({"message": message}, status)


def not_found(what=None):
    return refusal(404, f"404 {what} Not Found" if what else "404 Not found")


def bad_parameter(text):
    return Refused({"error": text}, 400)


def required(values, name):
    if name not in values:
        raise bad_parameter(f"{name} is missing")
    return values[name]


def choice(request, name, default, *others):
    value = request.query.get(name, default)
    if value != default and value not in others:
        raise bad_parameter(f"{name} does not have a valid value")
    return value


def ordered(request, items):
    """Newest first, unless asked otherwise."""
    if choice(request, "order_by", "created_at", "updated_at") == "updated_at":
        items = sorted(items, key=lambda item: item.updated_at)
    return items if choice(request, "sort", "desc", "asc") == "asc" else items[::-1]


def require_write(hub, what):
    if what not in hub.writable:
        raise Refused({"error": "insufficient_scope", "scope": "api"}, 403)


def paged(hub, request, items, build):
    size, page = min(positive(request, "per_page", 20), 100), positive(request, "page", 1)
    last = max(-(-len(items) // size), 1)
    pages = {"prev": page > 1 and page - 1, "next": page < last and page + 1, "first": 1, "last": last}
    links = [
        f'<{hub.url}{request.raw_path}?{urlencode(request.query | {"page": number, "per_page": size})}>; rel="{name}"'
        for name, number in pages.items()
        if number
    ]
    headers = {
        "Link": ", ".join(links),
        "X-Page": page,
        "X-Per-Page": size,
        "X-Prev-Page": pages["prev"] or "",
        "X-Next-Page": pages["next"] or "",
        "X-Total": len(items),
        "X-Total-Pages": last,
    }
    return Reply([build(item) for item in items[(page - 1) * size : page * size]], headers=headers)


# People


def with_id(names, id):
    return next((name for name in names if str(payloads.numeric_id(name)) == id), None)


@route("GET", "/user")
def get_own_user(hub, request):
    return Reply(payloads.profile(hub, hub.token_login))


@route("GET", "/users", f"username {PAGING}")
def list_users(hub, request):
    logins = [login for login in hub.logins() if request.query.get("username", login).lower() == login.lower()]
    return paged(hub, request, logins, partial(payloads.user, hub))


@route("GET", "/users/{user_id}")
def get_user(hub, request):
    login = with_id(hub.logins(), request.params["user_id"])
    if login is None:
        raise not_found("User")
    return Reply(payloads.profile(hub, login))


def running_job(hub, request):
    """A job's token ends with the job."""
    token = request.headers.get("JOB-TOKEN")
    return next((run for run in hub.runs if run.running and hub.job_token(run) == token), None)


@route("GET", "/job", job_token=True)
def get_own_job(hub, request):
    if not (run := running_job(hub, request)):
        raise not_found("Job")
    return Reply(payloads.job(hub, run))


def lineage(path):
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]


def find_group(hub, request):
    paths = {path for team in [hub.OWNER, *hub.teams] for path in lineage(team.lower())}
    wanted = request.params["group"].lower()
    path = wanted if wanted in paths else with_id(paths, wanted)
    if path is None or not (hub.teams_readable or request.token == hub.TEAM_TOKEN):
        raise not_found("Group")
    return path


def group_states(hub, path, login):
    """Membership flows down from the groups above, never up from a subgroup."""
    return {lookup(lookup(hub.teams, one, {}), login) for one in lineage(path)} - {None}


def direct_level(hub, login):
    return LEVELS.get(lookup(hub.permissions, login, "write" if login == hub.token_login else "none"), 0)


def access_level(hub, login):
    """The members of an invited group get no role here, so that a test can give each one of them their own."""
    inherited = "write" if "active" in group_states(hub, hub.OWNER, login) else "none"
    return max(direct_level(hub, login), LEVELS.get(inherited, 0))


def invitations(hub, request, path):
    """Only the groups that the token may read are listed."""
    visible = hub.invited.get(path, {}).items() if hub.teams_readable or request.token == hub.TEAM_TOKEN else ()
    return {"shared_with_groups": [payloads.invitation(group, LEVELS[role]) for group, role in visible]}


def serve_project_members(path, level_of):
    @route("GET", path, PAGING)
    def list_members(hub, request):
        members = [(login, level) for login in hub.logins() if (level := level_of(hub, login))]
        return paged(hub, request, members, lambda member: payloads.member(hub, *member))

    @route("GET", path + "/{user_id}")
    def get_member(hub, request):
        login = with_id(hub.logins(), request.params["user_id"])
        if login is None or not (level := level_of(hub, login)):
            raise not_found()
        return Reply(payloads.member(hub, login, level))


# In this order, so that `all` is not taken for a user's id.
serve_project_members(PROJECT + "/members/all", access_level)
serve_project_members(PROJECT + "/members", direct_level)


@route("GET", "/groups/{group}", "with_projects")
def get_group(hub, request):
    path = find_group(hub, request)
    return Reply(payloads.group(hub, path) | invitations(hub, request, path))


@route("GET", "/groups/{group}/members", PAGING)
def list_direct_group_members(hub, request):
    members = sorted(lookup(hub.teams, find_group(hub, request), {}).items())
    return paged(hub, request, members, lambda one: payloads.member(hub, one[0], LEVELS["write"], one[1] == "active"))


@route("GET", "/groups/{group}/members/all", PAGING)
def list_group_members(hub, request):
    path = find_group(hub, request)
    members = [(login, states) for login in hub.logins() if (states := group_states(hub, path, login))]
    return paged(hub, request, members, lambda one: payloads.member(hub, one[0], LEVELS["write"], "active" in one[1]))


@route("GET", "/groups/{group}/members/all/{user_id}")
def get_group_member(hub, request):
    path, login = find_group(hub, request), with_id(hub.logins(), request.params["user_id"])
    if login is None or not (states := group_states(hub, path, login)):
        raise not_found()
    return Reply(payloads.member(hub, login, LEVELS["write"], "active" in states))


@route("GET", "/groups/{group}/members/{user_id}")
def get_direct_group_member(hub, request):
    members = lookup(hub.teams, find_group(hub, request), {})
    if (login := with_id(members, request.params["user_id"])) is None:
        raise not_found()
    return Reply(payloads.member(hub, login, LEVELS["write"], members[login] == "active"))


# The project and its merge requests


def find_pull(hub, request):
    iid = request.params["iid"]
    if not iid.isdecimal() or int(iid) not in hub.pulls:
        raise not_found()
    return hub.pulls[int(iid)]


def in_state(request, pulls):
    state = choice(request, "state", "all", "opened", "closed", "locked", "merged")
    return [pull for pull in pulls if state in {"all", payloads.state(pull)}]


@route("GET", PROJECT)
def get_project(hub, request):
    return Reply(payloads.project(hub) | invitations(hub, request, hub.REPOSITORY))


@route("GET", PROJECT + "/merge_requests", f"state source_branch target_branch order_by sort {PAGING}", job_token=True)
def list_merge_requests(hub, request):
    query = request.query
    pulls = [
        pull
        for pull in in_state(request, hub.pulls.values())
        if query.get("target_branch", pull.base) == pull.base and query.get("source_branch", pull.branch) == pull.branch
    ]
    return paged(hub, request, ordered(request, pulls), partial(payloads.listed_merge_request, hub))


@route("GET", MR, job_token=True)
def get_merge_request(hub, request):
    return Reply(payloads.merge_request(hub, find_pull(hub, request)))


@route("GET", MR + "/diffs", PAGING)
def list_diffs(hub, request):
    """Self-managed servers up to 17.9 at least fail on a larger page."""
    if positive(request, "per_page", 20) > 30:
        raise refusal(500, "500 Internal Server Error")
    changes = find_pull(hub, request).source.diff()[: payloads.MAX_FILES]
    return paged(hub, request, changes, partial(payloads.diff, hub))


@route("GET", MR + "/commits", PAGING)
def list_commits(hub, request):
    """These come from the database, which keeps no parents: a merge looks like any other commit."""
    commits = find_pull(hub, request).source.commits[::-1]
    return paged(hub, request, commits, lambda commit: payloads.commit(hub, commit) | {"parent_ids": []})


@route("GET", MR + "/versions", PAGING)
def list_versions(hub, request):
    pull = find_pull(hub, request)
    return paged(hub, request, pull.versions[::-1], partial(payloads.version, pull))


@route("GET", MR + "/approvals")
def get_approvals(hub, request):
    return Reply(payloads.approvals(hub, find_pull(hub, request)))


@route("GET", MR + "/reviewers", PAGING)
def list_reviewers(hub, request):
    def build(row):
        login, one = row
        return {"user": payloads.user(hub, login), "state": one.state, "created_at": payloads.stamp(one.created_at)}

    return paged(hub, request, list(find_pull(hub, request).reviewers.items()), build)


@route("GET", PROJECT + "/merge_trains/{branch}", f"scope sort {PAGING}")
def list_cars(hub, request):
    """Without a scope, cars that have long since merged are listed too."""
    scope = choice(request, "scope", None, "active", "complete")
    scopes = {"opened": {None, "active"}, "merged": {None, "complete"}, "closed": set()}
    cars = [
        car
        for car in hub.cars
        if car.pull.base == request.params["branch"] and scope in scopes[payloads.state(car.pull)]
    ]
    return paged(hub, request, ordered(request, cars), partial(payloads.car, hub))


# Notes


def find_note(hub, request):
    pull = find_pull(hub, request)
    for note in pull.notes:
        if str(note.id) == request.params["note_id"]:
            return pull, note
    raise not_found()


def note_to_change(hub, request):
    require_write(hub, "comments")
    pull, note = find_note(hub, request)
    if note.system or (note.login != hub.token_login and access_level(hub, hub.token_login) < LEVELS["maintain"]):
        raise refusal(403, "403 Forbidden")
    return pull, note


def note_text(hub, request, name="body"):
    text = required(fields(request), name)
    if not isinstance(text, str) or not text.strip():
        raise refusal(400, '400 Bad request - Note {:note=>["can\'t be blank"]}')
    if len(text) > NOTE_LIMIT:
        raise refusal(400, f'400 Bad request - Note {{:note=>["is too long (maximum is {NOTE_LIMIT} characters)"]}}')
    # Looking for quick actions also changes what is stored.
    text = text.replace("\r", "").rstrip()
    # Stricter than GitLab: fences exempt nothing, and any word may be a command in the next release.
    if command := re.search(r"^/\w.*", text, re.MULTILINE):
        hub.violations.append(f"{request.method} {request.path}: would run as a quick action: {command[0][:80]!r}")
    return text


@route("GET", MR + "/notes", f"order_by sort {PAGING}", job_token=True)
def list_notes(hub, request):
    pull = find_pull(hub, request)
    return paged(hub, request, ordered(request, pull.notes), partial(payloads.note, hub, pull))


@route("POST", MR + "/notes")
def create_note(hub, request):
    require_write(hub, "comments")
    pull = find_pull(hub, request)
    pull.comment(hub.token_login, note_text(hub, request))
    return Reply(payloads.note(hub, pull, pull.comments[-1]), 201)


@route("GET", NOTE, job_token=True)
def get_note(hub, request):
    return Reply(payloads.note(hub, *find_note(hub, request)))


@route("PUT", NOTE)
def update_note(hub, request):
    pull, note = note_to_change(hub, request)
    # Saving the same text again does not make one the last editor.
    if (text := note_text(hub, request)) != note.body:
        pull.edit_comment(note.id, text, by=hub.token_login)
    return Reply(payloads.note(hub, pull, note))


@route("DELETE", NOTE)
def delete_note(hub, request):
    pull, note = note_to_change(hub, request)
    pull.comments.remove(note)
    hub.advance(1)
    return Reply(status=204)


# The repository


def find_commit(hub, ref, what="Commit"):
    sha = hub.git.resolve(hub.DEFAULT_BRANCH if ref == "HEAD" else ref)
    if sha is None:
        raise not_found(what)
    return sha


def find_file(hub, request, ref):
    sha = find_commit(hub, ref)
    content = hub.git.files(sha).get(request.params["path"])
    if content is None:
        raise not_found("File")
    return sha, content


@route("GET", REPOSITORY + "/branches/{branch}")
def get_branch(hub, request):
    name = request.params["branch"]
    sha = hub.git.branches().get(name)
    if sha is None:
        raise not_found("Branch")
    default = name == hub.DEFAULT_BRANCH
    commit = payloads.commit(hub, hub.git.objects[sha])
    return Reply({"name": name, "commit": commit, "default": default, "protected": default})


@route("GET", REPOSITORY + "/files/{path}", "ref")
def get_file(hub, request):
    ref = required(request.query, "ref")
    sha, content = find_file(hub, request, ref)
    return Reply(payloads.file(ref, sha, request.params["path"], content))


@route("GET", REPOSITORY + "/files/{path}/raw", "ref", job_token=True)
def get_raw_file(hub, request):
    _, content = find_file(hub, request, request.query.get("ref", "HEAD"))
    return Reply(raw(content), headers={"Content-Type": "text/plain; charset=utf-8"})


@route("GET", REPOSITORY + "/commits", f"ref_name first_parent {PAGING}")
def list_repository_commits(hub, request):
    """A ref that names nothing gives an empty list."""
    line, sha = [], hub.git.resolve(request.query.get("ref_name", hub.DEFAULT_BRANCH))
    if sha and request.query.get("first_parent") != "true":
        ancestors = hub.git.ancestors(sha)
        line, sha = [commit for commit in reversed(hub.git.objects.values()) if commit.sha in ancestors], None
    while sha:
        line.append(hub.git.objects[sha])
        sha = next(iter(line[-1].parents), None)
    return paged(hub, request, line, partial(payloads.commit, hub))


@route("GET", REPOSITORY + "/commits/{ref}", "stats", job_token=True)
def get_commit(hub, request):
    return Reply(payloads.commit(hub, hub.git.objects[find_commit(hub, request.params["ref"])]))


@route("GET", REPOSITORY + "/commits/{ref}/merge_requests", f"state {PAGING}", job_token=True)
def list_merge_requests_of_commit(hub, request):
    sha = find_commit(hub, request.params["ref"])
    pulls = [pull for pull in in_state(request, hub.pulls.values()) if pull.holds(sha)]
    return paged(hub, request, pulls[::-1], partial(payloads.listed_merge_request, hub))


@route("GET", REPOSITORY + "/merge_base", "refs[]")
def get_merge_base(hub, request):
    one, other = (find_commit(hub, ref) for ref in required(request.query, "refs[]"))
    return Reply(payloads.commit(hub, hub.git.objects[hub.git.common_ancestor(one, other)]))


@route("GET", REPOSITORY + "/compare", "from to straight")
def compare(hub, request):
    """Not paged."""
    git = hub.git
    base, head = (find_commit(hub, required(request.query, side), "Ref") for side in ("from", "to"))
    straight = request.query.get("straight", "").lower() == "true"
    changes = difference(git.files(base), git.files(head)) if straight else git.compare(base, head)
    commits = [payloads.commit(hub, commit) for commit in git.between(base, head)]
    return Reply(
        {
            "commit": commits[-1] if commits else None,
            "commits": commits,
            "diffs": [payloads.diff(hub, change) for change in changes[: payloads.MAX_FILES]],
            "compare_timeout": len(changes) > payloads.MAX_FILES,
            "compare_same_ref": base == head,
            "web_url": payloads.web(hub, f"/-/compare/{base}...{head}"),
        }
    )


# Commit statuses


def pipeline_for(hub, sha, ref, id):
    for pipeline in reversed(hub.pipelines):
        if pipeline.sha == sha and ref in {None, pipeline.ref} and str(id or pipeline.id) == str(pipeline.id):
            return pipeline
    if id:
        raise not_found("Pipeline for pipeline_id, sha and ref")
    containing = (name for name, tip in hub.git.branches().items() if sha in hub.git.ancestors(tip))
    if not (ref := ref or next(containing, None)):
        raise not_found("References for commit")
    return hub.add_pipeline(hub.next_run(), sha, ref, "external")


@route("POST", PROJECT + "/statuses/{sha}")
def create_status(hub, request):
    require_write(hub, "statuses")
    if access_level(hub, hub.token_login) < LEVELS["write"]:
        raise refusal(403, "403 Forbidden")
    body = fields(request)
    state, name = required(body, "state"), body.get("name") or body.get("context") or "default"
    if state not in STATES:
        raise bad_parameter("state does not have a valid value")
    sha = find_commit(hub, request.params["sha"])
    for key in ("ref", "description", "target_url"):
        if len(body.get(key) or "") > 255:
            raise refusal(400, {key: ["is too long (maximum is 255 characters)"]})
    pipeline = pipeline_for(hub, sha, body.get("ref"), body.get("pipeline_id"))
    if name == pipeline.job_name:
        raise refusal(400, {"name": ["has already been taken"]})
    earlier = [one.state for one in hub.statuses if (one.pipeline_id, one.context) == (pipeline.id, name)]
    # A finished status is replaced by a new job, so only an unfinished one can refuse.
    if earlier and (earlier[-1], state) in {("pending", "pending"), ("running", "pending"), ("running", "running")}:
        event = "enqueue" if state == "pending" else "run"
        raise refusal(400, f"Cannot transition status via :{event} from :{earlier[-1]}")
    status = hub.set_status(sha, state, name, body.get("description"), body.get("target_url"), pipeline.id)
    return Reply(payloads.status(hub, status, pipeline.ref), 201)
