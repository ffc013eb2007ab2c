"""GitHub's routes for a repository's settings. Which token may read each follows GitHub's REST documentation."""

from dataclasses import dataclass, field

from tests.simulators import github_payloads as payloads
from tests.simulators.github_api import FORBIDDEN, REPO, Refusal, get_contents, not_found, paged, route
from tests.simulators.server import Reply, positive

ROLES = ("pull", "triage", "push", "maintain", "admin")
RANKS = {"read": 0, "triage": 1, "write": 2, "maintain": 3, "admin": 4}
ENVIRONMENT = REPO + "/environments/{environment_name}"


@dataclass
class Ruleset:
    """`rules` gives each type's parameters."""

    branch: str
    rules: dict
    bypass: list = field(default_factory=list)
    active: bool = True


@dataclass
class Environment:
    # None for any branch.
    branches: list | None = None
    has_reviewers: bool = False
    variables: dict = field(default_factory=dict)
    secrets: dict = field(default_factory=dict)


@dataclass
class Settings:
    """`classic` holds, by branch, the fields of a classic protection rule."""

    is_admin: bool = True
    on_free_plan: bool = False
    rulesets: list = field(default_factory=list)
    classic: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    secrets: dict = field(default_factory=dict)
    organization_variables: dict = field(default_factory=dict)
    organization_secrets: dict = field(default_factory=dict)
    environments: dict = field(default_factory=dict)
    disabled: set = field(default_factory=set)
    default_permissions: str = "read"
    # The refs of the repository that holds the action, or None if there is no such repository.
    action_refs: tuple | None = ("main",)
    action_access: str = "organization"


def statuses(*names):
    checks = [{"context": name} for name in names]
    return {"required_status_checks": checks, "strict_required_status_checks_policy": False}


def reviews(*, by_code_owners):
    switches = "dismiss_stale_reviews_on_push require_last_push_approval required_review_thread_resolution"
    return payloads.each(switches, False) | {
        "require_code_owner_review": by_code_owners,
        "required_approving_review_count": 1,
    }


def for_admins(hub):
    if not hub.settings.is_admin:
        raise Refusal(403, FORBIDDEN)


def counted(hub, request, name, items, most=100):
    page = paged(hub, request, items, lambda item: item, min(positive(request, "per_page", 10), most))
    return Reply({"total_count": len(items), name: page.body}, headers=page.headers)


def permissions(role):
    return {name: RANKS[role] >= rank for rank, name in enumerate(ROLES)}


def is_for_the_action(hub, request):
    named = f"{request.params.get('owner')}/{request.params.get('repo')}"
    return named == f"{hub.OWNER}/drift-gate" and hub.settings.action_refs is not None


def of_the_action(hub, request):
    """The files of the repository that holds the action."""
    if request.query["ref"] not in hub.settings.action_refs or request.params["path"] != "action.yml":
        raise not_found()
    return Reply(payloads.file(hub, request.query["ref"], "action.yml", "name: Drift Gate"))


@route("GET", REPO + "/actions/permissions/access")
def get_access(hub, request):
    for_admins(hub)
    return Reply({"access_level": hub.settings.action_access})


@route("GET", REPO + "/actions/permissions/workflow")
def get_default_permissions(hub, request):
    for_admins(hub)
    level = hub.settings.default_permissions
    return Reply({"default_workflow_permissions": level, "can_approve_pull_request_reviews": False})


@route("GET", REPO + "/actions/workflows")
def list_workflows(hub, request):
    def workflow(path):
        state = "disabled_inactivity" if path in hub.settings.disabled else "active"
        urls = payloads.each("url html_url badge_url", payloads.web(hub))
        return payloads.identity("W", path) | payloads.dates(hub) | urls | {"name": path, "path": path, "state": state}

    paths = [path for path in hub.base_files if path.startswith(".github/workflows/")]
    return counted(hub, request, "workflows", list(map(workflow, paths)))


@route("GET", REPO + "/rules/branches/{branch}")
def list_rules(hub, request):
    if hub.settings.on_free_plan:
        raise Refusal(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
    rules = [
        {"type": type, "ruleset_id": id, "ruleset_source_type": "Repository", "ruleset_source": hub.REPOSITORY}
        | ({"parameters": parameters} if parameters else {})
        for id, ruleset in enumerate(hub.settings.rulesets, 1)
        if ruleset.active and ruleset.branch in ("*", request.params["branch"])
        for type, parameters in ruleset.rules.items()
    ]
    return paged(hub, request, rules, lambda rule: rule)


@route("GET", REPO + "/rulesets/{ruleset_id}")
def get_ruleset(hub, request):
    """The bypass list is shown only to those who may edit it."""
    id = int(request.params["ruleset_id"])
    actors = [{"actor_type": type, "actor_id": actor} for type, actor in hub.settings.rulesets[id - 1].bypass]
    ruleset = {"id": id, "name": "rules", "source": hub.REPOSITORY, "enforcement": "active"}
    return Reply(ruleset | ({"bypass_actors": actors} if hub.settings.is_admin else {}))


def required_statuses(rule):
    contexts = rule.get("contexts", [])
    level = "off" if not contexts else "everyone" if rule.get("binds_admins") else "non_admins"
    checks = [{"context": name, "app_id": None} for name in contexts]
    return {"enforcement_level": level, "contexts": contexts, "checks": checks}


@route("GET", REPO + "/branches/{branch}")
def get_branch(hub, request):
    """Any branch is taken to exist, because a ledger's is kept by real git."""
    name, url = request.params["branch"], payloads.api(hub)
    rule = hub.settings.classic.get(name)
    return Reply(
        {
            "name": name,
            "commit": payloads.commit(hub, hub.git.objects[hub.git.tip(hub.DEFAULT_BRANCH)]),
            "_links": {"self": url, "html": url},
            "protected": rule is not None or any(ruleset.branch == name for ruleset in hub.settings.rulesets),
            "protection": {"enabled": rule is not None, "required_status_checks": required_statuses(rule or {})},
            "protection_url": url,
        }
    )


@route("GET", REPO + "/branches/{branch}/protection")
def get_protection(hub, request):
    rule = hub.settings.classic.get(request.params["branch"])
    if rule is None or not hub.settings.is_admin:
        raise not_found()
    body = {name: {"enabled": rule.get(name, False)} for name in ("allow_force_pushes", "allow_deletions")}
    if rule.get("contexts"):
        body["required_status_checks"] = required_statuses(rule)
    if "by_code_owners" in rule:
        asked = {"dismiss_stale_reviews": False, "require_code_owner_reviews": rule["by_code_owners"]}
        body["required_pull_request_reviews"] = asked
    return Reply(body)


def environment(hub, request):
    if (found := hub.settings.environments.get(request.params["environment_name"])) is None:
        raise not_found()
    return found


def add_list(template, kind, values):
    @route("GET", template)
    def list_values(hub, request):
        for_admins(hub)
        entries = [
            {"name": name, **payloads.dates(hub)} | ({"value": value} if kind == "variables" else {})
            for name, value in values(hub, request).items()
        ]
        return counted(hub, request, kind, entries, 30 if kind == "variables" else 100)


for kind in ("variables", "secrets"):
    add_list(f"{REPO}/actions/{kind}", kind, lambda hub, _, kind=kind: getattr(hub.settings, kind))
    add_list(f"{ENVIRONMENT}/{kind}", kind, lambda *asked, kind=kind: getattr(environment(*asked), kind))
    shared = f"organization_{kind}"
    add_list(f"{REPO}/actions/organization-{kind}", kind, lambda hub, _, name=shared: getattr(hub.settings, name))


@route("GET", REPO + "/environments")
def list_environments(hub, request):
    def described(name, found):
        policy = None if found.branches is None else {"protected_branches": False, "custom_branch_policies": True}
        rules = [payloads.identity("R", name) | {"type": "required_reviewers", "reviewers": []}] * found.has_reviewers
        own = {"name": name, "deployment_branch_policy": policy, "protection_rules": rules}
        return payloads.identity("E", name) | payloads.dates(hub) | payloads.each("url html_url", hub.url) | own

    return counted(hub, request, "environments", [described(*pair) for pair in hub.settings.environments.items()])


@route("GET", ENVIRONMENT + "/deployment-branch-policies")
def list_branch_policies(hub, request):
    policies = [{"name": name, "type": "branch"} for name in environment(hub, request).branches]
    return counted(hub, request, "branch_policies", policies)


@route("GET", REPO + "/collaborators")
def list_collaborators(hub, request):
    def collaborator(login):
        role = hub.permissions[login]
        return payloads.user(hub, login) | {"role_name": role, "permissions": permissions(role)}

    return paged(hub, request, list(hub.permissions), collaborator)


@route("GET", "/orgs/{org}/teams")
def list_teams(hub, request):
    if not hub.teams_readable:
        raise Refusal(403, FORBIDDEN)

    def team(name):
        whole = payloads.team(hub, name.partition("/")[2], hub.teams[name])
        left_out = ("members_count", "repos_count", "created_at", "updated_at", "organization")
        return {key: value for key, value in whole.items() if key not in left_out} | {"parent": None}

    return paged(hub, request, list(hub.teams), team)


def serve(hub):
    """Give a simulator settings, an admin's token, and a second repository that holds the action."""
    hub.settings, first = Settings(), hub.dialect

    def get_repository(hub, request):
        role = "admin" if hub.settings.is_admin else "write"
        own = {"has_issues": hub.has_issues, "permissions": permissions(role)}
        return Reply(payloads.repository(hub) | {"subscribers_count": 0, "network_count": 0} | own)

    class Dialect:
        def __getattr__(self, name):
            return getattr(first, name)

        def find_route(self, request):
            handler = first.find_route(request)
            if is_for_the_action(hub, request):
                request.params["repo"] = hub.REPOSITORY.partition("/")[2]
                handler = of_the_action if handler is get_contents else handler
            return get_repository if request.template == REPO else handler

    hub.dialect = Dialect()
    return hub.settings
