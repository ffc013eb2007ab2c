"""How GitLab routes, authenticates and fails, for the shared server."""

from http import HTTPStatus
from urllib.parse import unquote

from tests.simulators import gitlab_branches, gitlab_graphql, gitlab_issues  # noqa: F401 (they add their routes)
from tests.simulators.gitlab_api import FOR_JOBS, QUERIES, ROUTES, not_found, refusal, running_job
from tests.simulators.server import Reply

JSON = "application/json"


def find_route(request):
    if (request.method, request.path) == ("POST", "/api/graphql"):
        return gitlab_graphql.answer
    # Matched before decoding: a slash inside a project, group, branch or file name has to be escaped.
    handler = ROUTES.find(request, request.raw_path)
    request.params = {name: unquote(value) for name, value in request.params.items()}
    return handler


def admit(hub, request):
    headers = request.headers
    request.token = headers.get("PRIVATE-TOKEN") or headers.get("Authorization", "").removeprefix("Bearer ")
    is_job = headers.get("JOB-TOKEN") == hub.JOB_TOKEN or running_job(hub, request)
    as_job = is_job and (request.method, request.template) in FOR_JOBS
    if not as_job and request.token not in {hub.TOKEN, hub.TEAM_TOKEN}:
        raise refusal(401, "401 Unauthorized")
    if request.params.get("project", hub.REPOSITORY).lower() not in {hub.REPOSITORY, str(hub.PROJECT_ID)}:
        raise not_found("Project")


def check_request(hub, request):
    """GitLab ignores a parameter that it does not know, which would hide a misspelt filter."""
    known = QUERIES.get((request.method, request.template), set())
    return [f"query parameter {name} is not simulated" for name in request.query if name not in known]


def check_reply(hub, request, reply):
    return ()


def error(hub, status):
    if status == 429:
        return Reply(b"Retry later\n", 429, {"Content-Type": "text/plain", "Retry-After": 1})
    return refusal(status, f"{status} {HTTPStatus(status).phrase}").reply
