"""GitLab's routes for a project's settings. Which role may read each follows GitLab's documentation and source."""

from dataclasses import dataclass, field
from fnmatch import filter as matching
from pathlib import Path

import yaml

from tests.simulators import gitlab_payloads as payloads
from tests.simulators.gitlab_api import PAGING, PROJECT, find_commit, invitations, not_found, paged, refusal, route
from tests.simulators.server import Reply

TEMPLATE = Path(__file__).parents[2] / ".gitlab-ci-template.yml"
MIRROR = "acme/drift-gate"
DEVELOPER, MAINTAINER, OWNER = 30, 40, 50


@dataclass
class Settings:
    """`role` is that of the person at the desk, whose token is the simulator's TEAM_TOKEN."""

    role: int = OWNER
    project: dict = field(
        default_factory=lambda: {
            "only_allow_merge_if_pipeline_succeeds": False,
            "allow_merge_on_skipped_pipeline": None,
            "ci_config_path": "",
        }
    )
    lowest_role_for_variables: str = "no_one_allowed"
    # By name, the fields that differ from a masked variable's.
    variables: dict = field(default_factory=dict)
    group_variables: dict = field(default_factory=dict)
    protected: dict = field(default_factory=lambda: {"main": {}})
    schedules: list = field(default_factory=list)
    scopes: tuple = ("api",)
    has_mirror: bool = True
    # The fields in which the mirror differs from the project.
    mirror: dict = field(default_factory=dict)
    allowlist: list = field(default_factory=list)
    group_allowlist: list = field(default_factory=list)
    # The files of other projects that the pipeline can include, by name.
    elsewhere: dict = field(default_factory=dict)


def needs(hub, role):
    if hub.settings.role < role:
        raise refusal(403, "403 Forbidden")


def listed_variables(hub, request, variables):
    usual = {"variable_type": "env_var", "protected": False, "masked": True, "environment_scope": "*"}
    return paged(hub, request, list(variables), lambda key: {"key": key} | usual | variables[key])


@route("GET", PROJECT + "/variables", PAGING)
def list_variables(hub, request):
    needs(hub, MAINTAINER)
    return listed_variables(hub, request, hub.settings.variables)


@route("GET", "/groups/{group}/variables", PAGING)
def list_group_variables(hub, request):
    needs(hub, OWNER)
    return listed_variables(hub, request, hub.settings.group_variables)


@route("GET", PROJECT + "/protected_branches", PAGING)
def list_protected_branches(hub, request):
    def described(name):
        rule = {"push": MAINTAINER, "merge": MAINTAINER} | hub.settings.protected[name]
        levels = {f"{what}_access_levels": [{"access_level": rule.pop(what)}] for what in ("push", "merge")}
        return {"name": name, "allow_force_push": False} | levels | rule

    needs(hub, MAINTAINER)
    return paged(hub, request, list(hub.settings.protected), described)


@route("GET", PROJECT + "/pipeline_schedules", PAGING)
def list_schedules(hub, request):
    return paged(hub, request, hub.settings.schedules, lambda schedule: {"id": 1, "active": True} | schedule)


@route("GET", "/personal_access_tokens/self")
def get_own_token(hub, request):
    return Reply({"id": 1, "active": True, "scopes": list(hub.settings.scopes), "expires_at": "2026-12-01"})


@route("GET", PROJECT + "/job_token_scope")
def get_job_token_scope(hub, request):
    needs(hub, MAINTAINER)
    return Reply({"inbound_enabled": True, "outbound_enabled": False})


@route("GET", PROJECT + "/job_token_scope/allowlist", PAGING)
def list_allowed_projects(hub, request):
    return paged(hub, request, hub.settings.allowlist, lambda id: payloads.project(hub) | {"id": id})


@route("GET", PROJECT + "/job_token_scope/groups_allowlist", PAGING)
def list_allowed_groups(hub, request):
    return paged(hub, request, hub.settings.group_allowlist, lambda path: payloads.group(hub, path))


def deep_merge(below, above):
    both = (key for key in above if isinstance(above[key], dict) and isinstance(below.get(key), dict))
    return below | above | {key: deep_merge(below[key], above[key]) for key in both}


def included(hub, files, text, seen):
    """Return the text merged over its includes, and add those of this project to `seen`."""
    content, merged = yaml.safe_load(text), {}
    entries = content.pop("include", [])
    for entry in entries if isinstance(entries, list) else [entries]:
        entry = {"local": entry} if isinstance(entry, str) else entry
        others = hub.settings.elsewhere | ({MIRROR: TEMPLATE.read_text()} if hub.settings.has_mirror else {})
        local = entry.get("local", "").lstrip("/")
        paths = matching(files, local) if "*" in local else [local] * bool(local)
        seen += ({"type": "local", "location": path, "context_project": hub.REPOSITORY} for path in paths)
        for text in [files[path] for path in paths] if local else [others[entry["project"]]]:
            merged = deep_merge(merged, included(hub, files, text, seen))
    return deep_merge(merged, content)


def extended(content, job):
    parents, merged = job.get("extends", []), {}
    for parent in [parents] if isinstance(parents, str) else parents:
        merged = deep_merge(merged, extended(content, content[parent]))
    return deep_merge(merged, job)


@route("GET", PROJECT + "/ci/lint", "sha")
def lint(hub, request):
    """The merged configuration has its includes and `extends` resolved, and keeps the hidden jobs."""
    files, includes = hub.git.files(find_commit(hub, request.query["sha"])), []
    try:
        content = included(hub, files, files[hub.settings.project["ci_config_path"] or ".gitlab-ci.yml"], includes)
        content = {name: extended(content, job) if isinstance(job, dict) else job for name, job in content.items()}
    except (KeyError, yaml.YAMLError) as error:
        return Reply({"valid": False, "errors": [f"{error} not found or access denied!"], "merged_yaml": None})
    merged = yaml.safe_dump(content, sort_keys=False)
    return Reply({"valid": True, "errors": [], "warnings": [], "merged_yaml": merged, "includes": includes})


def serve(hub):
    """Give a simulator settings, and a second project that holds the gate."""
    hub.settings, first = Settings(), hub.dialect

    def get_project(hub, request):
        settings = hub.settings
        own = {"issues_enabled": hub.has_issues} | settings.project
        if settings.role >= MAINTAINER:
            role = settings.lowest_role_for_variables
            own |= {"restrict_user_defined_variables": True, "ci_pipeline_variables_minimum_override_role": role}
        return Reply(payloads.project(hub) | invitations(hub, request, hub.REPOSITORY) | own)

    def get_mirror(hub, request):
        if not hub.settings.has_mirror:
            raise not_found("Project")
        return Reply(payloads.project(hub) | {"id": 43, "path_with_namespace": MIRROR} | hub.settings.mirror)

    class Dialect:
        def __getattr__(self, name):
            return getattr(first, name)

        def find_route(self, request):
            handler, is_project = first.find_route(request), request.template == "/api/v4" + PROJECT
            if request.params.get("project") == MIRROR:
                request.params["project"] = hub.REPOSITORY
                return get_mirror if is_project else handler
            return get_project if is_project else handler

    hub.dialect = Dialect()
    return hub.settings
