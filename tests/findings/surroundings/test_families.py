"""Rules and grants that are resources of their own are judged together, before against after."""

import pytest

from tests.support.plans import SAME, document, plan, resource, rule

REPLACE = {"actions": ["delete", "create"]}


def aws(verdict, number, port):
    values = rule(port) | {"cidr_block": "0.0.0.0/0", "egress": False}
    return values | {"network_acl_id": "acl-1", "rule_action": verdict, "rule_number": number}


def azure(verdict, number, port):
    values = {
        "direction": "Inbound",
        "protocol": "Tcp",
        "source_address_prefix": "*",
        "destination_port_range": str(port),
    }
    return values | {"network_security_group_name": "web", "access": verdict.title(), "priority": number}


def google(verdict, number, port):
    network = "https://www.googleapis.com/compute/v1/projects/p/global/networks/web" if verdict == "deny" else "web"
    return {
        "network": network,
        "source_ranges": ["0.0.0.0/0"],
        verdict: [{"protocol": "tcp", "ports": [str(port)]}],
        "priority": number,
    }


CLOUDS = {"aws_network_acl_rule": aws, "azurerm_network_security_rule": azure, "google_compute_firewall": google}


def serious(here, *resources):
    found = here.check(plan(*resources)).findings
    return {
        one["address"].partition(".")[2]: one["summary"] for one in found if one["severity"] in ("high", "critical")
    }


@pytest.mark.parametrize("type", CLOUDS)
@pytest.mark.parametrize(
    ("deny", "allow", "port", "opened_by"),
    [
        (300, 200, 22, ["deny"]),
        (100, 50, 22, ["allow"]),
        (150, 200, 22, []),
        (10, 20, 22, []),
        (1000, 2000, 22, []),
        (300, 200, 8080, []),
    ],
)
def test_renumbering_opens_a_port_only_where_an_allow_overtakes_a_deny(here, type, deny, allow, port, opened_by):
    made = CLOUDS[type]
    rules = [
        resource(f"{type}.deny", live=made("deny", 100, 22), planned=made("deny", deny, 22)),
        resource(f"{type}.allow", live=made("allow", 200, port), planned=made("allow", allow, port)),
    ]
    assert list(serious(here, *rules)) == opened_by


@pytest.mark.parametrize("type", CLOUDS)
def test_a_deny_that_is_moved_by_hand(here, type):
    made = CLOUDS[type]
    deny = resource(f"{type}.deny", made("deny", 100, 22), made("deny", 300, 22))
    found = serious(here, deny, resource(f"{type}.allow", live=made("allow", 200, 22)))
    assert "moved behind a rule that allows it" in found["deny"]


def test_a_rule_that_nothing_declares_can_overtake_a_deny(here):
    entry = {"rule_no": 200, "action": "allow", "cidr_block": "0.0.0.0/0", "protocol": "-1"}
    acl = resource("aws_network_acl.a", live={"id": "acl-1", "ingress": [entry]}, code={})
    deny = resource("aws_network_acl_rule.deny", live=aws("deny", 100, 22), planned=aws("deny", 300, 22))
    assert "deny" in serious(here, acl, deny)


def opening(peer, group="sg-1"):
    return rule(5432, peer, type="ingress", security_group_id=group)


@pytest.mark.parametrize(("group", "opens"), [("sg-1", False), ("sg-2", True)])
def test_removing_the_first_of_two_counted_rules(here, group, opens):
    first = resource(
        "aws_security_group_rule.a[0]", live=opening("10.0.1.0/24"), planned=opening("10.0.2.0/24"), **REPLACE
    )
    second = resource("aws_security_group_rule.a[1]", live=opening("10.0.2.0/24", group), planned=None)
    assert bool(serious(here, first, second)) == opens


def test_a_rule_that_was_widened_by_hand_excuses_no_new_one(here):
    widened = resource("aws_security_group_rule.old", opening("10.0.1.0/24"), opening("10.0.0.0/8"))
    assert "new" in serious(here, widened, resource("aws_security_group_rule.new", planned=opening("10.0.2.0/24")))


def attached(name):
    return {"role": "app", "policy_arn": f"arn:aws:iam::aws:policy/{name}"}


@pytest.mark.parametrize(("second", "opens"), [("Two", False), ("Three", True)])
def test_removing_the_first_of_two_counted_attachments(here, second, opens):
    first = resource("aws_iam_role_policy_attachment.a[0]", live=attached("One"), planned=attached("Two"), **REPLACE)
    assert (
        bool(serious(here, first, resource("aws_iam_role_policy_attachment.a[1]", live=attached(second), planned=None)))
        == opens
    )


@pytest.mark.parametrize(("role", "found"), [("app", []), ("other", ["new", "old"])])
def test_statements_that_move_to_another_inline_policy(here, role, found):
    policy = document(
        {"Action": "s3:GetObject", "Resource": "*"}, {"Effect": "Deny", "Action": "iam:*", "Resource": "*"}
    )
    old = resource("aws_iam_role_policy.old", SAME, {"role": "app", "name": "old", "policy": policy}, None)
    new = resource("aws_iam_role_policy.new", planned={"role": role, "name": "new", "policy": policy})
    assert sorted(serious(here, old, new)) == found


def test_a_second_route_to_the_same_gateway_is_new(here):
    routes = [
        {"route_table_id": "rtb-1", "gateway_id": "igw-1", "destination_cidr_block": to}
        for to in ("192.0.2.1/32", "0.0.0.0/0")
    ]
    assert list(
        serious(here, resource("aws_route.old", live=routes[0]), resource("aws_route.new", planned=routes[1]))
    ) == ["new"]


@pytest.mark.parametrize(("deny", "allow", "opens"), [(500, 0, True), (0, 1000, False)])
def test_googles_priority_0_comes_first(here, deny, allow, opens):
    rules = [
        resource(f"google_compute_firewall.{verdict}", live=google(verdict, old, 22), planned=google(verdict, new, 22))
        for verdict, old, new in (("deny", 500, deny), ("allow", 1000, allow))
    ]
    assert bool(serious(here, *rules)) == opens


def test_a_deny_that_is_cut_down_to_one_source_port_uncovers_the_rest(here):
    deny = azure("deny", 100, 22) | {"source_port_range": "*"}
    narrowed = resource("azurerm_network_security_rule.deny", live=deny, planned=deny | {"source_port_range": "1"})
    assert serious(here, narrowed, resource("azurerm_network_security_rule.allow", live=azure("allow", 200, 22)))


def test_a_service_tag_is_narrower_than_anywhere(here):
    wide, narrow = azure("allow", 200, 22), azure("allow", 200, 22) | {"source_address_prefix": "VirtualNetwork"}
    assert not serious(here, resource("azurerm_network_security_rule.a", live=wide, planned=narrow))
    assert serious(here, resource("azurerm_network_security_rule.a", live=narrow, planned=wide))


def test_a_rule_may_move_to_the_newer_resource_type(here):
    old = rule(22, "10.0.0.0/8", type="ingress", security_group_id="sg-1")
    new = {"security_group_id": "sg-1", "ip_protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_ipv4": "10.0.0.0/8"}
    moved = (
        resource("aws_security_group_rule.a", live=old, planned=None),
        resource("aws_vpc_security_group_ingress_rule.a", planned=new),
    )
    assert not serious(here, *moved)
