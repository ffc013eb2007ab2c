"""Only a line that starts with `Reason:` makes an approval an acceptance."""

import pytest

from gate.decision.acceptances import gives_reason
from tests.support.stories import opened


@pytest.mark.parametrize(
    "text", ["Reason: the migration", "LGTM\r\n\r\nreason:INC-7", "**Reason:** für die Migration", "Reason: 移行のため"]
)
def test_a_reason(text):
    assert gives_reason(text)


@pytest.mark.parametrize(
    "text",
    [
        *("LGTM 🚀 nice work", "Approved, thanks Bob", "No objections", "Sieht gut aus", "nit: typo in the README"),
        *("LGTM\n\n> Reason: quoted", "Reason:\nThanks", "Reason: 👍", "I see no reason: fine"),
        *("<!--\nReason: why\n-->", "```\nreason: Forbidden\n```"),
    ],
)
def test_no_reason(text):
    assert not gives_reason(text)


def test_the_comment_tells_the_rule_beforehand(team):
    assert "a line that starts with `Reason:`" in team.open(opened(22))[1].files["markdown"]
