import pytest

from tests.support.finding import report
from tests.support.plans import document, plan, resource, rule

DECLARED = {"security_group_id": "sg-1", "ip_protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_ipv4": "0.0.0.0/0"}
RULE = "aws_vpc_security_group_ingress_rule.ssh"


def group(recorded, live, planned=None, code=None):
    sides = [{"id": "sg-1", "ingress": rules} for rules in (recorded, live, live if planned is None else planned)]
    return resource("aws_security_group.a", *sides, code=code or {})


OPENED = group([], [rule(22, "0.0.0.0/0")])


@pytest.mark.parametrize("address", [RULE, f'module.rules["a.b"].{RULE}'])
def test_a_declared_sibling_in_any_module_explains_an_element(here, address):
    result = here.check(plan(OPENED, resource(address, live=DECLARED)))
    assert (result.findings, result.noise) == ([], {"echo": 1})


@pytest.mark.parametrize(
    "other", [{"security_group_id": "sg-2"}, {"to_port": 23}, {"cidr_ipv4": "10.0.0.0/8"}, {"ip_protocol": "udp"}]
)
def test_a_look_alike_explains_nothing(here, other):
    assert here.check(plan(OPENED, resource(RULE, live=DECLARED | other))).only["effect"] == "keeps"


def test_a_sibling_that_is_only_a_deposed_object_still_explains_an_element(here):
    result = here.check(plan(OPENED, resource(RULE, live=DECLARED, planned=None, row={"deposed": "00000001"})))
    assert (result.kinds, result.noise) == ([("destroy", RULE)], {"echo": 1})


def test_an_egress_rule_does_not_explain_ingress(here):
    values = {"security_group_id": "sg-1", "type": "egress", **rule(22, "0.0.0.0/0")}
    assert here.check(plan(OPENED, resource("aws_security_group_rule.a", live=values))).only["severity"] == "critical"


def test_a_rule_that_names_its_own_group_explains_self(here):
    declared = resource(RULE, live=DECLARED | {"cidr_ipv4": None, "referenced_security_group_id": "sg-1"})
    assert here.check(plan(group([], [rule(22, self=True)]), declared)).findings == []


def test_importing_a_rule_made_by_hand_codifies_it(here):
    drift, exposure = here.check(plan(OPENED, resource(RULE, live=DECLARED, importing={"id": "sgr-1"}))).findings
    assert (drift["address"], drift["effect"]) == ("aws_security_group.a", "codifies")
    assert (exposure["kind"], exposure["address"]) == ("weakens", RULE)


def test_a_sibling_changed_by_hand_is_one_finding(here):
    private = DECLARED | {"cidr_ipv4": "10.0.0.0/16"}
    parent = group([rule(22, "10.0.0.0/16")], [rule(22, "0.0.0.0/0")])
    finding = here.check(plan(parent, resource(RULE, private, DECLARED, private))).only
    assert (finding["address"], finding["severity"], finding["effect"]) == (RULE, "critical", "reverts")


def test_an_inline_rule_that_left_is_real(here):
    rules = [rule(443, "10.0.0.0/16")]
    assert here.check(plan(group(rules, [], rules))).only["summary"] == "ingress: tcp 443 from 10.0.0.0/16 removed"
    dynamic = 'resource "aws_security_group" "a" {\n  dynamic "ingress" {\n    for_each = var.x\n  }\n}\n'
    assert here.check(plan(group(rules, [])), code=dynamic).only["effect"] == "keeps"


def test_an_inline_policy_beside_a_declared_one(here):
    declared = {"name": "read", "policy": document({"Action": "s3:GetObject", "Resource": "*"})}
    by_hand = {"name": "all", "policy": document({"Action": "*", "Resource": "*"})}
    sibling = resource("aws_iam_role_policy.a", live={"role": "app", **declared})

    def role(*policies):
        return resource("aws_iam_role.a", *({"name": "app", "inline_policy": list(p)} for p in ([], policies)), code={})

    assert here.check(plan(role(declared), sibling)).findings == []
    finding = here.check(plan(role(declared, by_hand), sibling)).only
    assert finding["severity"] == "critical"
    assert finding["summary"].startswith('inline_policy["all"].policy: Allow * on * added')


@pytest.mark.parametrize(("account", "count"), [("111111111111", 0), ("222222222222", 1)])
def test_a_sibling_in_another_account_explains_nothing(here, account, count):
    sides = ({"name": "app", "managed_policy_arns": arns} for arns in ([], ["arn:read"]))
    role = resource("aws_iam_role.a", *sides, code={}, before_identity={"account_id": "111111111111"})
    values = {"role": "app", "policy_arn": "arn:read"}
    attachment = resource("aws_iam_role_policy_attachment.a", live=values, before_identity={"account_id": account})
    assert len(here.check(plan(role, attachment)).findings) == count


def test_a_bucket_policy_that_nothing_declares_is_real(here):
    public = document({"Action": "s3:GetObject", "Resource": "*", "Principal": "*"})
    bucket = resource(
        "aws_s3_bucket.a", *({"id": "b", "bucket": "b", "policy": text} for text in ("", public)), code={}
    )
    assert here.check(plan(bucket)).only["severity"] == "critical"
    declared = resource("aws_s3_bucket_policy.a", live={"bucket": "b", "policy": public})
    assert here.check(plan(bucket, declared)).findings == []
    # With -target, the sibling was not refreshed, so it cannot vouch for the live value.
    targeted = plan(bucket, declared)
    del targeted["resource_changes"][1]
    assert [one["severity"] for one in here.check(targeted).findings if one["kind"] != "partial_plan"] == ["critical"]


def test_a_link_through_a_block(here):
    tag = {"key": "K", "value": "v", "propagate_at_launch": True}
    sides = ({"id": "app", "name": "app", "tag": tags} for tags in ([], [tag]))
    parent = resource("aws_autoscaling_group.a", *sides, code={})
    sibling = resource("aws_autoscaling_group_tag.a", live={"autoscaling_group_name": "app", "tag": [tag]})
    assert len(here.check(plan(parent)).findings) == 1
    assert here.check(plan(parent, sibling)).findings == []


def azure_rule(name, port, source, access="Allow", priority=100):
    return {
        "name": name,
        "access": access,
        "direction": "Inbound",
        "priority": priority,
        "protocol": "Tcp",
        "source_address_prefix": source,
        "source_port_range": "*",
        "destination_address_prefix": "*",
        "destination_port_range": port,
    }


def test_azure_rules_beside_their_group(here):
    declared, by_hand = azure_rule("web", "443", "*"), azure_rule("rdp", "3389", "Internet", priority=110)
    link = {"network_security_group_name": "nsg", "resource_group_name": "RG"}
    sibling = resource("azurerm_network_security_rule.a", live=declared | link)

    def nsg(*rules):
        sides = ({"name": "nsg", "resource_group_name": "rg", "security_rule": list(r)} for r in ([], rules))
        return resource("azurerm_network_security_group.a", *sides, code={})

    assert here.check(plan(nsg(declared), sibling)).findings == []
    finding = here.check(plan(nsg(declared, by_hand), sibling)).only
    assert (finding["severity"], finding["summary"]) == (
        "critical",
        "security_rule: tcp 3389 from Internet (number 110) added",
    )


def test_google_members_beside_their_binding(here):
    where = {"project": "p", "role": "roles/viewer"}
    sibling = resource("google_project_iam_member.a", live=where | {"member": "group:a@example.com"})

    def binding(*members):
        return resource("google_project_iam_binding.a", *(where | {"members": list(m)} for m in ([], members)))

    assert here.check(plan(binding("group:a@example.com"), sibling)).findings == []
    assert here.check(plan(binding("group:a@example.com", "allUsers"), sibling)).only["severity"] == "critical"


def test_a_sibling_that_spells_its_grant_differently(here):
    where = {"dataset_id": "d", "project": "p"}
    granted = {"role": "roles/bigquery.dataViewer", "member": "group:a@example.com"}
    sibling = resource("google_bigquery_dataset_iam_member.a", live=where | granted)

    def dataset(role):
        sides = ([], [{"role": role, "group_by_email": "a@example.com"}])
        return resource("google_bigquery_dataset.a", *(where | {"access": side} for side in sides), code={})

    assert here.check(plan(dataset("READER"), sibling)).findings == []
    assert here.check(plan(dataset("OWNER"), sibling)).only["severity"] == "high"


def test_a_new_owner_that_sets_another_value_overwrites(here):
    public = document({"Action": "s3:GetObject", "Resource": "*", "Principal": "*"})
    bucket = resource(
        "aws_s3_bucket.a", *({"id": "b", "bucket": "b", "policy": text} for text in ("", public)), code={}
    )

    def effect(policy):
        owner = resource("aws_s3_bucket_policy.a", planned={"bucket": "b", "policy": policy})
        return next(one["effect"] for one in here.check(plan(bucket, owner)).findings if one["kind"] == "drift")

    assert (effect(public), effect(document())) == ("codifies", "overwrites")


def test_a_sibling_that_was_not_refreshed_vouches_only_for_what_it_holds(here):
    declared = {"name": "read", "policy": document({"Action": "s3:GetObject", "Resource": "*"})}
    rewritten = declared | {"policy": document({"Action": "*", "Resource": "*"})}
    role = resource(
        "aws_iam_role.a", *({"name": "app", "inline_policy": [one]} for one in (declared, rewritten)), code={}
    )
    targeted = plan(role, resource("aws_iam_role_policy.a", live={"role": "app", **declared}))
    del targeted["resource_changes"][1]
    assert [one["severity"] for one in here.check(targeted).findings if one["kind"] != "partial_plan"] == ["critical"]


def test_a_sibling_in_another_stack_explains_an_echo(here):
    here.write("network/plan.json", plan(OPENED))
    here.write("app/plan.json", plan(resource(RULE, live=DECLARED)))
    assert here.check(None, "network").exit == 3
    assert here.check(None, "network", "app").findings == []


def test_another_environments_sibling_explains_nothing(here):
    role = resource("aws_iam_role.a", *({"name": "app", "managed_policy_arns": a} for a in ([], ["arn:a"])), code={})
    attachment = resource("aws_iam_role_policy_attachment.a", live={"role": "app", "policy_arn": "arn:a"})
    here.write("staging/plan.json", plan(role, attachment))
    here.write("prod/plan.json", plan(role))
    assert here.check(None, "*/plan.json").only["stack"] == "prod"


CATALOG = """catalog:
  acme_thing:
    controls: {users: {judge: grants}}
    echoes:
      users: [{of: acme_users, link: {thing: [id]}}]
      labels: [{of: acme_label, link: {thing: [id]}, value: label}]
      parts: [{of: acme_part, link: {thing: [id]}, value: name}]
"""


def thing(attribute, *sides, code=None):
    return resource("acme_thing.a", *({"id": "a", attribute: side} for side in sides), code=code or {})


def sibling(type, **values):
    return resource(f"{type}.a", live={"thing": "a", **values})


def summaries(made):
    return [one.summary for one in report(made, policy=CATALOG).findings]


@pytest.mark.parametrize(
    ("recorded", "live", "said"),
    [
        (None, {"ours": "1"}, []),
        ({"old": "1"}, {"old": "1", "ours": "1"}, []),
        ({"old": "1"}, {"old": "2", "ours": "1"}, ['labels.old changed from "1" to "2"']),
        ({"old": "1"}, {"old": "1", "ours": "1", "new": "1"}, ['labels.new set to "1"']),
    ],
)
def test_a_sibling_explains_only_its_own_key(recorded, live, said):
    assert summaries(plan(thing("labels", recorded, live), sibling("acme_label", label="ours"))) == said


def test_a_sibling_explains_only_the_block_of_its_name():
    old, ours = {"name": "old", "size": 1}, {"name": "ours", "size": 1}
    part = sibling("acme_part", name="ours")
    assert summaries(plan(thing("parts", [old], [old, ours]), part)) == []
    assert summaries(plan(thing("parts", [old], [old | {"size": 2}, ours]), part)) == [
        'parts["old"].size changed from 1 to 2'
    ]


@pytest.mark.parametrize(("size", "count"), [(1, 0), (2, 1)])
def test_a_block_must_be_what_a_sibling_that_was_not_refreshed_holds(size, count):
    made = plan(thing("parts", [], [{"name": "ours", "size": size}]), sibling("acme_part", name="ours", size=1))
    del made["resource_changes"][1]
    assert len([one for one in summaries(made) if "partial plan" not in one]) == count


@pytest.mark.parametrize(
    ("sides", "code", "count"),
    [((["a"], []), {}, 0), ((["a"], [], ["a"]), {}, 1), ((["a"], []), {"users": {}}, 1), ((["a"], ["b"]), {}, 1)],
    ids=["retired", "restored", "declared", "replaced"],
)
def test_what_left_is_an_echo_only_if_nothing_wants_it_back(sides, code, count):
    assert len(summaries(plan(thing("users", *sides, code=code)))) == count


@pytest.mark.parametrize(("users", "effect"), [(["a"], "codifies"), (["b"], "overwrites")])
def test_a_new_owner_codifies_only_the_live_value(users, effect):
    owner = resource("acme_users.a", planned={"thing": "a", "users": users})
    [finding] = report(plan(thing("users", [], ["a"]), owner), policy=CATALOG).findings
    assert finding.effect == effect


@pytest.mark.parametrize(
    ("ours", "theirs", "count"),
    [
        ({"region": "a"}, {"region": "a"}, 0),
        ({"region": "a"}, {"region": "b"}, 1),
        ({"region": "a"}, {"region": ""}, 0),
        ({}, {"region": "b"}, 0),
        ({"arn": "arn:aws:a::111111111111:a"}, {"arn": "arn:aws:a::111111111111:b"}, 0),
        ({"arn": "arn:aws:a::111111111111:a"}, {"arn": "arn:aws:a::222222222222:b"}, 1),
    ],
)
def test_a_sibling_must_not_be_somewhere_else(ours, theirs, count):
    parent = resource("acme_thing.a", *({"id": "a", "users": users} | ours for users in ([], ["a"])), code={})
    assert len(summaries(plan(parent, sibling("acme_users", **theirs)))) == count


def test_what_left_stays_an_echo_when_the_apply_changes_something_else():
    sides = ({"id": "a", "users": users, "size": size} for users, size in ((["a"], 1), ([], 1), ([], 2)))
    assert summaries(plan(resource("acme_thing.a", *sides, code={}))) == []


def test_a_sibling_can_explain_a_single_value():
    assert summaries(plan(thing("labels", "old", "ours"), sibling("acme_label", label="ours"))) == []


def test_a_rule_whose_type_says_egress_does_not_explain_ingress(here):
    outward = resource("aws_vpc_security_group_egress_rule.a", live=DECLARED)
    sides = ({"id": "sg-1", "ingress": rules, "egress": rules} for rules in ([], [rule(22, "0.0.0.0/0")]))
    finding = here.check(plan(resource("aws_security_group.a", *sides, code={}), outward)).only
    assert [one["path"] for one in finding["attributes"]] == ["ingress"]


@pytest.mark.parametrize(
    ("users", "effect"),
    [
        ('["b", aws_iam_user.a.name]', "codifies"),
        ("var.none", "keeps"),
        ("[aws_iam_user.a.name]", "keeps"),
        ("[aws_iam_user.a.name, data.other.b.name]", "keeps"),
        ('["b", aws_iam_user.a.name]\nlifecycle { ignore_changes = [users] }', "keeps"),
    ],
)
def test_a_list_in_which_siblings_echo_is_codified_only_if_its_references_give_the_live_value(here, users, effect):
    members = resource("aws_iam_group_membership.a", {"users": ["a"]}, {"users": ["a", "b"]})
    made = plan(members, resource("aws_iam_user.a", live={"name": "a"}), variables={"none": {"value": None}})
    code = f'variable "none" {{}}\nresource "aws_iam_group_membership" "a" {{\nusers = {users}\n}}\n'
    assert here.check(made, code=code).drift["effect"] == effect
