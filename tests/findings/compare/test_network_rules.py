import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.catalog.load import provider_catalog
from gate.findings.compare.network_rules import read_rules, rule_edits
from gate.model.plan import UNKNOWN
from tests.support.plans import plan, resource, rule


def compare(old, new):
    fields = provider_catalog("aws").rule_fields
    return {edit.phrase: edit.severity for edit in rule_edits(*(read_rules(x, fields, "ingress") for x in (old, new)))}


@pytest.mark.parametrize(
    ("added", "phrase", "severity"),
    [
        (rule(22, "0.0.0.0/0"), "tcp 22 from 0.0.0.0/0", "critical"),
        (rule(22, "::/0"), "tcp 22 from ::/0", "critical"),
        (rule(22, "128.0.0.0/1"), "tcp 22 from 128.0.0.0/1", "critical"),
        (rule(80, "0.0.0.0/0", to=443), "tcp 80-443 from 0.0.0.0/0", "critical"),
        (rule(0, "0.0.0.0/0", protocol="-1"), "all traffic from 0.0.0.0/0", "critical"),
        (rule(443, "0.0.0.0/0"), "tcp 443 from 0.0.0.0/0", "high"),
        (rule(22, "10.0.0.0/8"), "tcp 22 from 10.0.0.0/8", "high"),
        (rule(22, "203.0.113.7/32"), "tcp 22 from 203.0.113.7/32", "high"),
        (rule(22, security_groups=["sg-1"]), "tcp 22 from sg-1", "high"),
    ],
)
def test_a_new_rule_is_weighed_by_what_it_exposes(added, phrase, severity):
    assert compare([], [added]) == {f"{phrase} added": severity}
    assert compare([added], []) == {f"{phrase} removed": "medium"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([rule(22, "10.0.0.0/24"), rule(22, "10.1.0.0/24")], [rule(22, "10.1.0.0/24", "10.0.0.0/24")]),
        ([rule(22, "10.0.0.0/24", protocol="6")], [rule(22, "10.0.0.0/24")]),
        ([rule(22, "2001:db8:0:0::/64")], [rule(22, "2001:DB8::/64")]),
        ([rule(22, "10.0.0.0/23")], [rule(22, "10.0.0.0/24", "10.0.1.0/24")]),
        ([rule(80, "10.0.0.0/8", to=90)], [rule(80, "10.0.0.0/8", to=84), rule(85, "10.0.0.0/8", to=90)]),
    ],
)
def test_the_same_traffic_is_no_change(old, new):
    assert compare(old, new) == compare(new, old) == {}


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        (rule(22, "0.0.0.0/0"), rule(22, "10.0.0.0/8")),
        (rule(22, "::/0"), rule(22, "2001:db8::/32")),
        (rule(20, "10.0.0.0/8", to=30), rule(22, "10.0.0.0/8")),
        (rule(0, "10.0.0.0/8", protocol="-1"), rule(22, "10.0.0.0/8")),
    ],
)
def test_direction_follows_the_ranges(wide, narrow):
    assert set(compare([wide], [narrow]).values()) == {"medium"}
    assert {"high", "critical"} & set(compare([narrow], [wide]).values())


def test_ipv4_does_not_cover_ipv6():
    assert compare([rule(22, "0.0.0.0/0")], [rule(22, "0.0.0.0/0", "::/0")]) == {"tcp 22 from ::/0 added": "critical"}


def test_a_description_is_minor():
    assert set(compare([rule(22, "10.0.0.0/8")], [rule(22, "10.0.0.0/8", description="x")]).values()) == {"low"}


def acl(number, action, port=22):
    return {
        "rule_no": number,
        "action": action,
        "protocol": "6",
        "from_port": port,
        "to_port": port,
        "cidr_block": "::/0",
    }


def test_ordered_rules():
    assert compare([acl(90, "deny"), acl(100, "allow")], [acl(100, "allow")]) == {
        "deny tcp 22 from ::/0 (number 90) removed": "high"
    }
    jumped = compare([acl(90, "deny"), acl(100, "allow")], [acl(80, "allow"), acl(90, "deny")])
    assert jumped["tcp 22 from ::/0 (number 80) added"] == "critical"
    assert compare([acl(100, "allow")], [acl(110, "allow")]) == {}


small_rules = st.lists(
    st.tuples(st.integers(1, 5), st.integers(0, 3), st.integers(0, 3), st.integers(30, 32)), max_size=4
)


@given(small_rules, small_rules)
def test_a_weakening_is_exactly_new_traffic(old, new):
    def build(rules):
        return [rule(port, f"10.0.0.{host}/{bits}", to=port + more) for port, more, host, bits in rules]

    def packets(rules):
        return {
            (number, address)
            for port, more, host, bits in rules
            for number in range(port, port + more + 1)
            for address in range(4)
            if address >> (32 - bits) == host >> (32 - bits)
        }

    assert ("high" in compare(build(old), build(new)).values()) == bool(packets(new) - packets(old))


def test_a_google_firewall_is_one_rule(here):
    def firewall(ports, sources, **other):
        return {
            "direction": "INGRESS",
            "allow": [{"protocol": "tcp", "ports": ports}],
            "source_ranges": sources,
            **other,
        }

    def drift(old, new):
        return here.check(plan(resource("google_compute_firewall.a", old, new, old))).only

    web = firewall(["443"], ["0.0.0.0/0"], target_tags=["web"])
    opened = drift(web, firewall(["443", "22"], ["0.0.0.0/0"], target_tags=["web"]))
    assert (opened["severity"], opened["summary"]) == ("critical", "tcp 22 from 0.0.0.0/0 for web added")
    assert drift(web, firewall(["443"], ["0.0.0.0/0"]))["severity"] == "high"
    assert drift(web, web | {"disabled": True})["severity"] == "medium"


@pytest.mark.parametrize(
    ("provider", "element", "said"),
    [
        ("aws", rule(8, "0.0.0.0/0", to=0, protocol="icmp"), {"icmp 8 from 0.0.0.0/0": "high"}),
        ("aws", rule(-1, "0.0.0.0/0", protocol="icmp"), {"all icmp from 0.0.0.0/0": "high"}),
        ("aws", rule(0, "0.0.0.0/0"), {"tcp 0 from 0.0.0.0/0": "critical"}),
        ("aws", rule(53, "0.0.0.0/0", protocol="udp"), {"udp 53 from 0.0.0.0/0": "critical"}),
        ("aws", rule(22, "::/0", type="egress"), {"tcp 22 to ::/0": "high"}),
        ("aws", acl(1, "allow") | {"egress": True}, {"tcp 22 to ::/0 (number 1)": "high"}),
        ("aws", acl(1, "deny"), {"deny tcp 22 from ::/0 (number 1)": "medium"}),
        ("aws", rule(22, "::/0", type=UNKNOWN), {"tcp 22 from ::/0": "critical"}),
        ("aws", rule(22, "::/0", type="", egress=True), {"tcp 22 to ::/0": "high"}),
        ("aws", rule(443, "::/0") | {"to_port": UNKNOWN}, {"all tcp from ::/0": "critical"}),
        ("aws", rule(22, security_groups=["123456789012/sg-1"]), {"tcp 22 from sg-1": "high"}),
        ("aws", rule(22), {}),
        ("aws", UNKNOWN, {"all traffic from (known after apply)": "high"}),
        ("google", {"allow": [{"protocol": "tcp", "ports": ["20-30"]}]}, {"tcp 20-30 from anywhere": "critical"}),
        ("google", {"allow": [{"protocol": "tcp", "ports": ["ssh"]}]}, {"all tcp from anywhere": "critical"}),
        ("google", {"deny": [{"protocol": "all"}]}, {"deny all traffic from anywhere": "medium"}),
        (
            "google",
            {"allow": [{"protocol": "all"}], "source_tags": ["a"], "target_tags": ["c", "b"]},
            {"all traffic from a for b, c": "high"},
        ),
        (
            "azurerm",
            {"protocol": "*", "destination_port_range": "22", "destination_address_prefix": "*"},
            {"port 22 from anywhere": "critical"},
        ),
        (
            "azurerm",
            {"direction": "Outbound", "source_address_prefix": "a", "destination_address_prefix": "b"},
            {"all traffic to b for a": "high"},
        ),
        (
            "azurerm",
            {"start_ip_address": "1.0.0.0", "end_ip_address": "2.0.0.0"},
            {"all traffic from 1.0.0.0-2.0.0.0": "critical"},
        ),
    ],
)
def test_how_a_rule_is_read(provider, element, said):
    edits = rule_edits([], read_rules([element], provider_catalog(provider).rule_fields, "ingress"))
    assert {edit.new: edit.severity for edit in edits} == said


@pytest.mark.parametrize(
    ("old", "added", "severity"),
    [
        ([rule(20, security_groups=["sg-1"], to=30)], rule(22, security_groups=["sg-1"]), "medium"),
        ([rule(20, security_groups=["sg-1"], to=30)], rule(22, security_groups=["sg-2"]), "high"),
        ([rule(20, security_groups=[UNKNOWN], to=30)], rule(22, security_groups=[UNKNOWN]), "high"),
        ([rule(22, "10.0.0.0/8", protocol="udp")], rule(22, "10.0.0.0/8"), "high"),
        ([rule(22, "10.0.0.0/8", type="egress")], rule(22, "10.0.0.0/8"), "high"),
        ([acl(100, "allow"), acl(80, "deny")], acl(90, "allow"), "medium"),
        ([acl(90, "deny")], acl(80, "allow"), "critical"),
        ([acl(100, "allow"), acl(110, "deny")], acl(90, "allow"), "medium"),
        ([acl(100, "allow"), acl(90, "deny")], acl(90, "allow"), "medium"),  # of two with one number, the deny wins
        ([acl(100, "allow"), acl(100, "deny")], acl(90, "allow"), "critical"),
        ([acl(100, "allow"), acl(95, "deny") | {"egress": True}], acl(90, "allow"), "medium"),
    ],
)
def test_a_rule_opens_nothing_only_where_others_already_do(old, added, severity):
    assert list(compare(old, [*old, added]).values()) == [severity]


@pytest.mark.parametrize(
    ("old", "new", "severity"), [(["a", "b"], ["a"], "medium"), ([], ["a"], "medium"), (["a"], ["a", "b"], "critical")]
)
def test_a_rule_covers_only_its_own_targets(old, new, severity):
    fields = provider_catalog("google").rule_fields
    sides = (read_rules({"allow": [{"protocol": "all"}], "target_tags": tags}, fields, None) for tags in (old, new))
    assert rule_edits(*sides)[0].severity == severity


def test_a_denial_that_another_still_makes_may_go():
    assert list(compare([acl(80, "deny"), acl(90, "deny")], [acl(80, "deny")]).values()) == ["medium"]


@pytest.mark.parametrize(("field", "severity", "spelt"), [("description", "low", ""), ("novel", "medium", "novel=")])
def test_the_other_fields_of_a_rule_are_compared_and_reverted(here, field, severity, spelt):
    old, new = ({"ingress": [rule(22, "::/0", **{field: text})]} for text in "ab")
    [one] = here.check(plan(resource("aws_security_group.a", old, new, old))).only["attributes"]
    assert (one["severity"], one["effect"]) == (severity, "reverts")
    assert one["summary"] == f'ingress: tcp 22 from ::/0: "{spelt}a" changed to "{spelt}b"'
    assert [one["recorded"], one["live"]] == [[f"tcp 22 from ::/0 ({spelt}{text})"] for text in "ab"]


def test_what_changed_beside_a_rule_is_found_too(here):
    old, new = (rule(22, peer, tags={"a": peer}) for peer in ("10.0.0.0/8", "10.0.0.0/16"))
    finding = here.check(plan(resource("aws_security_group_rule.a", old, new))).only
    assert [one["path"] for one in finding["attributes"]] == ["rule", "tags.a"]


@pytest.mark.parametrize(
    "old",
    [
        [rule(20, "10.0.0.0/30", to=21), rule(23, "10.0.0.0/30")],
        [rule(20, "10.0.0.0/31", "10.0.0.3/32", to=23)],
    ],
    ids=["port", "address"],
)
def test_a_gap_of_one_is_new_traffic(old):
    assert compare(old, [rule(20, "10.0.0.0/30", to=23)])["tcp 20-23 from 10.0.0.0/30 added"] == "high"


def test_a_rule_from_an_audit_log_may_hold_half_of_a_surrogate_pair():
    fields = provider_catalog("aws").rule_fields
    [read] = read_rules([rule(22, "0.0.0.0/0", description="cut \ud83d")], fields, "ingress")
    assert (read.text, read.note) == ("tcp 22 from 0.0.0.0/0", "cut \ud83d")
