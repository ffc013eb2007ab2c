"""The audit logs of two clouds, before the apply."""

import json

from tests.support.other_clouds import firewall, set_ranges, set_tls, storage_account
from tests.support.trail import timed


def test_each_maker_reaches_the_record_and_no_request_or_claim_does(team, here):
    here.write("azure.json", json.dumps(set_tls()))
    here.write("google.json", json.dumps(set_ranges(by="bo@example.com")))
    made = timed(storage_account(), firewall())
    team.merge(made, "reviewer", "admin")
    result = team.verify(made, "--audit-log=azure.json", "--audit-log=google.json")
    assert result.exit == 0, result.everything
    recorded = repr(team.records("apply"))
    assert "ana@example.com" in recorded
    assert "bo@example.com" in recorded
    assert "CANARY" not in result.everything + repr(team.records())
