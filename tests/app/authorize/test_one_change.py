"""An authorization names something that exists, covers one change, and can be ended."""

import pytest

from tests.support.emergencies import OFFICE, POLICY, VPN, WORLD, added
from tests.support.forges import both_forges
from tests.support.reasons import assert_decided
from tests.support.stories import GROUP, in_state, opened


@pytest.fixture
def team(team):
    team.policy(POLICY)
    return team


@pytest.mark.parametrize("value", ["", "5432", "5432 from 10.8.0.0/16"])
def test_it_covers_one_change(team, value):
    team.authorize(value=value)
    assert team.open(added(WORLD))[1].exit == 3
    assert team.open(added(VPN))[1].only["status"] == "authorized"
    assert [team.open(added(*rules))[1].exit for rules in ([VPN, WORLD], [VPN, OFFICE], [OFFICE], [VPN])] == [
        3,
        3,
        3,
        0,
    ]


def test_of_two_at_once_it_is_not_known_which_was_meant(team):
    team.authorize(value="")
    result = team.open(added(VPN, OFFICE))[1]
    assert_decided(result, 3, unmet={"serious-drift"}, notice="An authorization covers one change")
    team.authorize(value="3306 from 10.9.0.0/16")
    assert_decided(team.open(added(VPN, OFFICE))[1], 0, statuses={"drift": "authorized"})


@pytest.mark.parametrize(("value", "exit"), [("", 3), ("22", 3), ("22 from 10.0.0.0/8", 3), ("22 from 0.0.0.0/0", 0)])
def test_a_critical_opening_must_be_stated_in_full(team, value, exit):
    team.authorize(value=value)
    result = team.open(opened(22))[1]
    assert (result.exit, "state it as the value: tcp 22 from 0.0.0.0/0" in result.stdout) == (exit, exit == 3)


@both_forges
def test_the_same_form_ends_it(team):
    team.authorize()
    assert "may not authorize" in team.authorize("--end", by="admin").stderr
    assert "one that is: sg-0a1b" in team.authorize("--end", "--resource=sg-ffff").stderr
    assert "ended by reviewer" in team.authorize("--end").stdout
    assert team.open(opened(22))[1].exit == 3


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--stack=prod"], "no stack 'prod'. The nearest is ."),
        (["--resource=aws_security_group.wbe"], f"The nearest is {GROUP}."),
        ([f"--resource={GROUP}[0]"], f"The nearest is {GROUP}."),
        ([f"--resource={GROUP}", "--attribute=inbound"], "no attribute inbound"),
        (["--attribute=ingres"], "The nearest is ingress."),
    ],
)
@pytest.mark.parametrize("source", ["ledger", "code"])
def test_what_is_known_to_be_wrong_is_refused(team, source, arguments, said):
    if source == "ledger":
        team.open(in_state())
    else:
        team.here.write("main.tf", 'resource "aws_security_group" "web" {\n}\n')
    result = team.authorize(*arguments)
    # The code shows neither the instances nor all the attributes.
    known = source == "ledger" or not ("[0]" in arguments[-1] or "inbound" in said)
    assert (result.exit, said in result.stderr) == ((2, True) if known else (0, False))


def test_a_rule_is_covered_only_as_a_whole(team):
    result = team.authorize("--resource=aws_vpc_security_group_ingress_rule.a", "--attribute=cidr_ipv4")
    assert "only * covers" in result.stderr


def test_one_that_has_matched_nothing_is_shown(team):
    team.authorize("--resource=sg-0a1c")
    assert "has matched nothing" in team.open(opened(22))[1].files["markdown"]
    team.at("2026-01-08T09:00:00")
    assert "has matched nothing" not in team.open(opened(22))[1].files["markdown"]
    assert "has matched nothing" in team.job("scan", opened(22), "--out=out", format="markdown").stdout
