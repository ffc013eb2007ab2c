"""No part of a URL that can be a credential is shown or stored."""

import pytest

from gate.app.ledger.pending import Pending
from gate.app.ledger.records import new_record
from gate.app.run_context import RunContext


@pytest.mark.parametrize(
    "where",
    [
        "git:ssh://CANARY@127.0.0.1:1/r#b",
        "git:file://u:CANARY@/nowhere#b",
        "git:file:///nowhere?token=CANARY#b",
        "git:http://CANARY@127.0.0.1:1/r#b",
        "GIT:https://u:CANARY@127.0.0.1:1/r#b",
        "https://CANARY@127.0.0.1:1/r",
        "u:CANARY@127.0.0.1/r",
    ],
)
def test_no_error_shows_it(here, where):
    here.write(".gate/policy.yml", f"version: 1\nledger: {{store: '{where}'}}")
    for result in (here.gate("log"), here.gate("log", f"--ledger={where}")):
        assert (result.exit, "CANARY" in result.stderr) == (2, False), result.stderr


@pytest.mark.parametrize("url", ["ftp://u:CANARY@127.0.0.1", "ftp://127.0.0.1/?key=a@CANARY"])
def test_nor_does_a_mistake_in_the_policy(here, url):
    here.write(".gate/policy.yml", f"version: 1\nledger: {{store: a, timestamp_url: '{url}'}}")
    result = here.gate("policy", "validate")
    assert (result.exit != 0, "CANARY" in result.stdout + result.stderr) == (True, False)


def test_nor_does_a_record_that_waits(tmp_path):
    pending = Pending(tmp_path, "git:https://u:CANARY@127.0.0.1/r#b", RunContext({}))
    pending.keep(new_record("apply", "overridden", RunContext({})))
    assert ([*map(bool, pending)], "CANARY" in next(tmp_path.glob("*.json")).read_text()) == ([True], False)
