"""The entries for Kubernetes, Vault, GitHub, GitLab, Cloudflare, Entra ID and Datadog, through the real gate."""

import pytest

from tests.support.plans import UNKNOWN, plan, resource

POD = "spec.template.spec"
CONTAINER = f"{POD}.container.security_context"
HOST_PATH = f"{POD}.volume.host_path.path"
GLOBAL_ADMINISTRATOR = "62e90394-69f5-4237-9190-012177145e10"
BLOCK = {"ref": "a", "action": "block", "expression": 'ip.src.country eq "T1"', "enabled": True}
REDIRECT = {"ref": "b", "action": "redirect", "expression": "true", "enabled": True}
BYPASS = {"actor_id": 5, "actor_type": "RepositoryRole", "bypass_mode": "always"}
STAFF = {"email_domain": {"domain": "example.com"}, "everyone": None}


def nested(path, value):
    first, _, rest = path.partition(".")
    return {first: [nested(rest, value)] if rest else value}


def stops(here, *resources):
    return here.check(plan(*resources)).exit != 0


# A type, a path, a safe value and a weaker one.
CONTROLS = [
    ("kubernetes_deployment_v1", f"{CONTAINER}.run_as_group", "1000", "0"),
    ("kubernetes_deployment_v1", f"{POD}.security_context.windows_options.host_process", False, True),
    ("kubernetes_deployment_v1", f"{POD}.security_context.sysctl", [], [{"name": "kernel.msgmax", "value": "1"}]),
    ("kubernetes_role_binding_v1", "role_ref.kind", "Role", "ClusterRole"),
    ("kubernetes_labels", "labels", {"pod-security.kubernetes.io/enforce": "restricted"}, {}),
    ("github_repository", "visibility", "private", "internal"),
    ("github_repository", "security_and_analysis.secret_scanning.status", "enabled", "disabled"),
    ("github_branch_protection", "required_status_checks.contexts", ["lint", "test"], ["lint"]),
    ("github_branch_protection", "required_pull_request_reviews", [{"required_approving_review_count": 1}], []),
    ("github_branch_protection_v3", "enforce_admins", True, False),
    ("github_repository_ruleset", "enforcement", "active", "evaluate"),
    ("github_organization_ruleset", "bypass_actors", [], [BYPASS]),
    ("github_repository_ruleset", "rules.non_fast_forward", True, False),
    ("github_repository_environment", "reviewers", [{"teams": [7], "users": []}], []),
    ("github_team_repository", "permission", "push", "admin"),
    ("github_actions_organization_permissions", "allowed_actions", "selected", "all"),
    ("github_organization_settings", "default_repository_permission", "read", "write"),
    ("gitlab_branch_protection", "push_access_level", "no one", "developer"),
    ("gitlab_project", "push_rules.prevent_secrets", True, False),
    ("gitlab_project_level_mr_approvals", "merge_requests_author_approval", False, True),
    ("gitlab_group_membership", "access_level", "developer", "owner"),
    ("gitlab_project_variable", "protected", True, False),
    ("cloudflare_zone_settings_override", "settings.ssl", "strict", "flexible"),
    ("cloudflare_dns_record", "proxied", True, False),
    ("cloudflare_zone_dnssec", "status", "active", "disabled"),
    ("cloudflare_ruleset", "rules", [BLOCK, REDIRECT], [REDIRECT]),
    ("cloudflare_zero_trust_access_policy", "include", [STAFF], [STAFF, {"everyone": {}}]),
    ("azuread_conditional_access_policy", "conditions.users.excluded_users", [], ["a"]),
    ("datadog_role", "permission", [{"id": "a"}], [{"id": "a"}, {"id": "b"}]),
]


@pytest.mark.parametrize(("type", "path", "safe", "weak"), CONTROLS, ids=[f"{one[0]}.{one[1]}" for one in CONTROLS])
def test_a_weakening_is_serious_and_a_tightening_passes(here, type, path, safe, weak):
    address, safe, weak = f"{type}.a", nested(path, safe), nested(path, weak)
    assert here.check(plan(resource(address, safe, weak, safe))).only["severity"] in ("high", "critical")
    assert stops(here, resource(address, live=safe, planned=weak))
    assert not stops(here, resource(address, live=weak, planned=safe))


@pytest.mark.parametrize(
    ("type", "routine", "dangerous"),
    [
        ("github_repository", {"visibility": "private"}, {"visibility": "public"}),
        ("github_membership", {"role": "member"}, {"role": "admin"}),
        ("github_repository_deploy_key", {"repository": "shop", "read_only": True}, {"read_only": False}),
        ("github_team_repository", {"repository": "shop", "permission": "pull"}, {"permission": "admin"}),
        ("gitlab_project", {"visibility_level": "private"}, {"visibility_level": "public"}),
        ("gitlab_project_membership", {"project": "7", "access_level": "developer"}, {"access_level": "owner"}),
        ("cloudflare_r2_managed_domain", {"enabled": False}, {"enabled": True}),
        ("cloudflare_zero_trust_access_policy", {"decision": "allow", "include": [STAFF]}, {"decision": "bypass"}),
        ("kubernetes_daemon_set_v1", nested(HOST_PATH, "/var/log"), nested(HOST_PATH, "/var/run/docker.sock")),
        ("kubernetes_cluster_role_binding_v1", nested("role_ref.name", "view"), nested("role_ref.name", "edit")),
    ],
)
def test_a_new_object_stops_only_where_it_opens_something(here, type, routine, dangerous):
    assert not stops(here, resource(f"{type}.a", planned=routine))
    assert stops(here, resource(f"{type}.a", planned=routine | dangerous))


@pytest.mark.parametrize(
    ("type", "path", "before", "after"),
    [
        ("kubernetes_service_v1", "metadata.annotations", {}, {"prometheus.io/scheme": "https"}),
        ("kubernetes_deployment_v1", f"{CONTAINER}.capabilities.add", [], ["NET_BIND_SERVICE"]),
        ("cloudflare_ruleset", "rules", [BLOCK, REDIRECT], [BLOCK]),
        ("github_branch_protection", "required_linear_history", True, False),
    ],
)
def test_a_routine_change_passes(here, type, path, before, after):
    assert not stops(here, resource(f"{type}.a", live=nested(path, before), planned=nested(path, after)))


def test_a_new_repository_passes_with_its_team_and_its_protection(here):
    assert not stops(
        here,
        resource("github_repository.a", planned={"name": "shop", "visibility": "private", "node_id": UNKNOWN}),
        resource("github_team_repository.a", planned={"repository": "shop", "permission": "admin"}),
        resource("github_branch_protection.a", planned={"repository_id": UNKNOWN, "pattern": "main"}),
    )


@pytest.mark.parametrize("type", ["github_repository_ruleset", "gitlab_branch_protection", "cloudflare_ruleset"])
def test_to_delete_a_protection_is_a_weakening(here, type):
    result = here.check(plan(resource(f"{type}.a", live={"id": "1"}, planned=None)))
    assert ("weakens", f"{type}.a") in result.kinds


def test_a_wildcard_in_a_bound_claim_stops(here):
    narrow, wide = ({"bound_claims": {"sub": subject}} for subject in ("repo:acme/shop:ref:main", "repo:acme/*"))
    assert stops(here, resource("vault_jwt_auth_backend_role.a", live=narrow, planned=wide))


def test_a_new_global_administrator_is_critical(here):
    new = resource("azuread_directory_role_assignment.a", planned={"role_id": GLOBAL_ADMINISTRATOR})
    assert here.check(plan(new)).only["severity"] == "critical"


def test_the_status_of_a_health_check_is_noise(here):
    moved = resource("cloudflare_healthcheck.a", {"status": "healthy"}, {"status": "unhealthy"})
    assert here.check(plan(moved)).findings == []


@pytest.mark.parametrize(
    ("setting", "old", "exit"), [("always_use_https", "on", 3), ("ssl", "strict", 3), ("brotli", "on", 0)]
)
def test_a_zone_setting_is_judged_by_its_name(here, setting, old, exit):
    live, planned = ({"setting_id": setting, "value": value} for value in (old, "off"))
    result = here.check(plan(resource("cloudflare_zone_setting.a", live=live, planned=planned)))
    assert (result.exit, result.kinds) == (exit, [("weakens", "cloudflare_zone_setting.a")] if exit else [])


@pytest.mark.parametrize("live", [None, {"include": [{"everyone": None, "email": {"email": "a@acme.example"}}]}])
def test_an_access_policy_for_everyone(here, live):
    policy = resource(
        "cloudflare_zero_trust_access_policy.a", live=live, planned={"include": [{"everyone": {}, "email": None}]}
    )
    assert here.check(plan(policy)).only["severity"] == "critical"
