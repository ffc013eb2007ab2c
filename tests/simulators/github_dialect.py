"""How GitHub routes, authenticates and fails, for the shared server."""

from http import HTTPStatus

from tests.simulators import github_branches, github_graphql, github_issues  # noqa: F401 (they add their routes)
from tests.simulators.github_api import ROUTES, Refusal, not_found

JSON = "application/json; charset=utf-8"


def find_route(request):
    if (request.method, request.path) == ("POST", "/graphql"):
        return github_graphql.answer
    return ROUTES.find(request, request.path)


def admit(hub, request):
    scheme, _, request.token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() not in {"token", "bearer"} or request.token not in {hub.TOKEN, hub.TEAM_TOKEN}:
        raise Refusal(401, "Bad credentials")
    owner, repo = hub.REPOSITORY.split("/")
    known = {"owner": owner, "org": owner, "repo": repo}
    if any(request.params.get(name, value).lower() != value for name, value in known.items()):
        raise not_found()


# GraphQL has no template: executing a query checks it.


def check_request(hub, request):
    return hub.contract.check_request(request) if hub.contract and request.template else ()


def check_reply(hub, request, reply):
    return hub.contract.check_reply(request, reply) if hub.contract and request.template else ()


def error(hub, status):
    if status == 403:
        reset = int(hub.now.timestamp()) + 60
        headers = {"X-RateLimit-Limit": 1000, "X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset}
        return Refusal(403, "API rate limit exceeded for installation.", headers).reply
    if status == 429:
        return Refusal(429, "You have exceeded a secondary rate limit.", {"Retry-After": 1}).reply
    return Refusal(status, "Bad credentials" if status == 401 else HTTPStatus(status).phrase).reply
