"""What the ledger knows of applies and emergencies."""

import json

import pytest

from tests.support.stories import closing, created, existing, in_state, opened


@pytest.fixture
def look(team):
    def look(made):
        result = team.job("scan", made, "--out=out", env=team.hub.schedule_environment(team.here.root.parent))
        return result.exit, json.loads(result.stdout)

    look.team = team
    return look


def ends(looked):
    exit, packet = looked
    return exit, [one["kind"] for one in packet["loose_ends"]], packet["halt_reasons"]


def test_an_apply_is_open_until_it_is_confirmed_and_reconciled(look):
    look.team.merge(created("a"))
    assert look.team.verify(created("a")).exit == 0
    assert ends(look(existing("a"))) == (3, ["no_outcome"], ["release_integrity"])
    look.team.confirm(created("a"))
    assert ends(look(created("a"))) == (3, ["failed", "unapplied"], ["release_integrity"])
    look.team.apply(created("a"), existing("a"))
    assert ends(look(existing("a"))) == (0, [], [])


def test_an_override_is_open_until_the_next_apply(look, hub):
    look.team.merge(created("a"))
    hub.fail("GET", ".", 503, times=None)
    assert look.team.verify(created("a"), "--override=Payments are down").exit == 0
    hub.faults.clear()
    look.team.confirm(existing("a"))
    assert ends(look(existing("a"))) == (3, ["override"], ["release_integrity"])
    assert "Payments are down" in hub.issues[0].body
    look.team.merge(created("b"))
    look.team.apply(created("b"), existing("b"))
    assert ends(look(existing("b"))) == (0, [], [])


def test_an_authorization_decides_for_its_window_and_a_revert_would_undo_it(look, hub):
    look.team.policy("approvers: {oncall: {users: [reviewer]}}\nemergency: {from: oncall, max_window: 12h}")
    assert look.team.authorize().exit == 0
    exit, packet = look(opened(22))
    assert (exit, packet["reconciliation"][0]["decided"]) == (0, True)
    assert packet["reconciliation"][0]["why"].startswith("Authorized by reviewer")
    exit, packet = look(closing(22))
    [remedy] = packet["reconciliation"]
    assert (exit, remedy["disposition"], remedy["decided"]) == (3, "codify", False)
    assert "The VPN is down" in remedy["revert_breaks"][0]
    hub.advance(5 * 3600)
    assert look(opened(22))[0] == 3


def test_drift_that_the_state_absorbed_stays_open(look):
    look(opened(22))
    exit, packet = look(in_state(22))
    assert (exit, [one["kind"] for one in packet["findings"]]) == (3, ["absorbed"])
    assert look(in_state())[0] == 0
