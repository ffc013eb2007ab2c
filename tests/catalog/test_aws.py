"""The AWS catalog's own entries, through the real gate."""

import pytest

from tests.support.plans import plan, resource

OUTSIDER = "999999999999"
CLUSTER_POLICY = "arn:aws:eks::aws:cluster-access-policy/AmazonEKS{}Policy"


def at_path(path, value):
    block, _, rest = path.partition(".")
    return {block: [at_path(rest, value)] if rest else value}


def moves(type, path, safe, weak):
    return pytest.param(type, at_path(path, safe), at_path(path, weak), id=f"{type}.{path}")


def setting(type, block, name, safe, weak):
    return pytest.param(type, *({block: [{"name": name, "value": value}]} for value in (safe, weak)), id=name)


def waf_rule(name="a", action="block", limit=100):
    actions = {one: [{}] if one == action else [] for one in ("allow", "block", "count")}
    return {"name": name, "action": [actions], "statement": [{"rate_based_statement": [{"limit": limit}]}]}


def path_rule(path):
    return waf_rule() | {"statement": [{"byte_match_statement": [{"search_string": path}]}]}


def stops(here, type, before, after):
    findings = here.check(plan(resource(f"{type}.a", live=before, planned=after))).findings
    return any(one["status"] != "reported" for one in findings)


def by_hand(here, type, recorded, live):
    findings = here.check(plan(resource(f"{type}.a", recorded, live, code={}))).findings
    return [one["severity"] for one in findings if one["kind"] == "drift"]


@pytest.mark.parametrize(
    ("type", "safe", "weak"),
    [
        moves("aws_amplify_branch", "enable_basic_auth", True, False),
        moves("aws_appsync_graphql_api", "authentication_type", "AWS_IAM", "API_KEY"),
        moves("aws_cloudfront_distribution", "viewer_certificate.cloudfront_default_certificate", False, True),
        moves("aws_cloudtrail_event_data_store", "suspend", "false", "true"),
        moves("aws_cognito_user_pool_client", "allowed_oauth_flows", ["code"], ["code", "implicit"]),
        moves("aws_dms_endpoint", "ssl_mode", "verify-full", "require"),
        moves("aws_ec2_client_vpn_authorization_rule", "authorize_all_groups", False, True),
        moves("aws_efs_access_point", "root_directory.path", "/app", "/"),
        moves("aws_elb", "listener.lb_protocol", "https", "http"),
        moves("aws_guardduty_organization_configuration", "auto_enable_organization_members", "ALL", "NEW"),
        moves("aws_memorydb_cluster", "acl_name", "app", "open-access"),
        moves("aws_opensearch_domain", "advanced_security_options.anonymous_auth_enabled", False, True),
        moves("aws_organizations_organization", "enabled_policy_types", ["SERVICE_CONTROL_POLICY"], []),
        moves("aws_vpc_block_public_access_options", "internet_gateway_block_mode", "block-ingress", "off"),
        moves("aws_wafv2_web_acl", "rule", [waf_rule()], [waf_rule(action="count")]),
        moves("aws_wafv2_web_acl", "rule", [waf_rule()], [waf_rule(limit=100_000)]),
        moves("aws_wafv2_web_acl", "rule", [waf_rule(), waf_rule("b")], [waf_rule()]),
        moves("aws_wafv2_rule_group", "rule", [waf_rule()], [waf_rule(), waf_rule("b", "allow")]),
        setting("aws_db_parameter_group", "parameter", "local_infile", "0", "1"),
        setting("aws_rds_cluster_parameter_group", "parameter", "log_statement", "ddl", "none"),
        setting("aws_docdb_cluster_parameter_group", "parameter", "tls", "tls1.2+", "enabled"),
        setting("aws_elastic_beanstalk_environment", "setting", "DisableIMDSv1", "true", "false"),
        setting("aws_load_balancer_policy", "policy_attribute", "Protocol-TLSv1.1", "false", "true"),
    ],
)
def test_a_control_has_a_direction(here, type, safe, weak):
    assert by_hand(here, type, safe, weak) == ["high"]
    assert stops(here, type, safe, weak)
    assert not stops(here, type, weak, safe)


def test_what_a_waf_rule_matches_has_no_direction(here):
    assert stops(here, "aws_wafv2_web_acl", {"rule": [path_rule("/admin")]}, {"rule": [path_rule("/other")]})


@pytest.mark.parametrize(
    ("type", "path"),
    [
        ("aws_cloudfront_function", "code"),
        ("aws_glue_job", "command.script_location"),
        ("aws_instance", "user_data"),
        ("aws_sfn_state_machine", "definition"),
        ("aws_ssm_document", "content"),
    ],
)
def test_code_is_high_by_hand_and_routine_in_a_pull_request(here, type, path):
    old, new = at_path(path, "one"), at_path(path, "two")
    assert by_hand(here, type, old, new) == ["high"]
    assert not stops(here, type, old, new)


@pytest.mark.parametrize(
    ("type", "path", "severity"),
    [
        ("aws_cloudfront_function", "live_stage_etag", "high"),
        ("aws_iam_role", "unique_id", "medium"),
        ("aws_key_pair", "fingerprint", "high"),
    ],
)
def test_the_only_trace_of_a_change_is_no_noise(here, type, path, severity):
    assert by_hand(here, type, {path: "one"}, {path: "two"}) == [severity]


@pytest.mark.parametrize(
    ("type", "values"),
    [
        ("aws_cloudwatch_event_permission", {"principal": OUTSIDER}),
        ("aws_db_snapshot_copy", {"shared_accounts": [OUTSIDER]}),
        ("aws_ec2_transit_gateway_peering_attachment", {"peer_account_id": OUTSIDER}),
        ("aws_eks_access_policy_association", {"policy_arn": CLUSTER_POLICY.format("ClusterAdmin")}),
        ("aws_guardduty_organization_admin_account", {"admin_account_id": OUTSIDER}),
        ("aws_identitystore_group_membership", {"group_id": "admins", "member_id": "someone"}),
        ("aws_ram_principal_association", {"principal": OUTSIDER}),
    ],
)
def test_a_new_object_that_lets_someone_in_stops(here, type, values):
    assert stops(here, type, None, values)


@pytest.mark.parametrize(
    ("type", "before", "after"),
    [
        ("aws_eks_access_policy_association", None, {"policy_arn": CLUSTER_POLICY.format("View")}),
        ("aws_eks_cluster", {"access_config": []}, {"access_config": [{"authentication_mode": "API"}]}),
        ("aws_autoscaling_group", {"protect_from_scale_in": True}, {"protect_from_scale_in": False}),
        ("aws_db_instance", {"snapshot_identifier": "a"}, {"snapshot_identifier": None}),
        ("aws_db_subnet_group", {"subnet_ids": ["a", "b", "c"]}, {"subnet_ids": ["a", "b"]}),
        ("aws_ebs_volume", {"snapshot_id": "snap-1"}, {"snapshot_id": None}),
    ],
)
def test_a_routine_change_passes(here, type, before, after):
    assert not stops(here, type, before, after)
