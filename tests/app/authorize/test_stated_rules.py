"""A stated network rule is understood or refused, and covers one change."""

import pytest

from gate.decision.authorizations.stated_values import Unit
from tests.support.emergencies import POLICY, VPN, added
from tests.support.plans import plan, resource, rule
from tests.support.stories import GROUP, group


@pytest.fixture
def team(team):
    team.policy(POLICY)
    return team


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("5432/tcp from 10.8.0.0/16", "tcp 5432 from 10.8.0.0/16"),
        ("10.8.0.0/16:5432", "tcp 5432 from 10.8.0.0/16"),
        ("TCP:5432 for 10.8.0.0/16 (the VPN)", "tcp 5432 from 10.8.0.0/16"),
        ("udp/53 from 192.0.2.7", "udp 53 from 192.0.2.7/32"),
        ("[2001:db8::/32]:22", "tcp 22 from 2001:db8::/32"),
        ("port 22 from anywhere", "tcp 22 from 0.0.0.0/0"),
        *(
            (text, text)
            for text in (
                "all traffic from 0.0.0.0/0",
                "all 50 from sg-0a1b removed",
                "deny tcp 1-1024 to anywhere for web, db (number 100) removed",
            )
        ),
    ],
)
def test_forms_that_state_a_rule_in_full(value, text):
    assert Unit(("mark",), (text,)).is_stated([value])


@pytest.mark.parametrize(
    "text",
    [
        "udp 5432 from 10.8.0.0/16",
        "tcp 5432 from 10.8.0.0/16 removed",
        "deny tcp 5432 from 10.8.0.0/16",
        "tcp 5432-5433 from 10.8.0.0/16",
        "all traffic from 10.8.0.0/16",
    ],
)
def test_other_rules_do_not_fit(text):
    assert not Unit(("mark",), (text,)).fits(["5432 from 10.8.0.0/16"])


@pytest.mark.parametrize("attribute", ["ingress", "*"])
@pytest.mark.parametrize("value", ["5432 to the VPN", "80,443 from 10.8.0.0/16", "5432 from 10.8.0/16"])
def test_what_can_match_no_rule_is_refused(team, attribute, value):
    result = team.authorize(f"--attribute={attribute}", f"--value={value}")
    assert (result.exit, "`tcp 5432 from 10.8.0.0/16`" in result.stderr) == (2, True)
    assert team.records("authorization") == []


def test_a_value_of_another_attribute_is_no_rule(team):
    assert team.authorize("--attribute=description", "--value=5432 to the VPN").exit == 0


def test_the_same_words_cover_no_second_rule(team):
    assert team.authorize("--attribute=ingress,egress", "--value=10.8.0.0/16:5432").exit == 0
    assert team.open(added(rule(5432, "10.8.0.0/16", protocol="udp")))[1].exit == 3
    assert team.open(added(VPN))[1].only["status"] == "authorized"
    outward = plan(resource(GROUP, group(egress=[]), group(egress=[VPN]), code={}))
    assert team.open(outward)[1].only["status"] != "authorized"
