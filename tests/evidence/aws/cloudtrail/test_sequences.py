"""Several calls by several principals around one change: exactly those who made it are named."""

import json
import re
from pathlib import Path

import pytest
import yaml

from tests.support.plans import resource
from tests.support.trail import ACCOUNT, drifted, event, timed

TEXTS = (Path(__file__).with_name(name).read_text() for name in ("sequences.yml", "everyday.yml"))
SEQUENCES = [
    case for text in TEXTS for case in yaml.load(text.replace("HERE:", f"us-east-1:{ACCOUNT}:"), yaml.CSafeLoader)
]
SIGNED_IN = {
    "type": "AssumedRole",
    "arn": f"arn:aws:sts::{ACCOUNT}:assumed-role/AWSReservedSSO_Admin_1a2b/sso",
    "sessionContext": {
        "sessionIssuer": {
            "type": "Role",
            "arn": f"arn:aws:iam::{ACCOUNT}:role/aws-reserved/sso.amazonaws.com/AWSReservedSSO_Admin_1a2b",
        }
    },
}


def record(hour, call, request, fields=()):
    by, source, name = call.split()
    made = event(source, name, hour, SIGNED_IN if by == "sso" else by)
    return made | {"requestParameters": request, "responseElements": None} | dict(fields)


def named_in(value):
    """Yields each principal that a finding names, at any depth."""
    if isinstance(value, dict):
        if value.get("status") == "attributed" and value.get("principal"):
            yield "sso" if "AWSReservedSSO" in value["principal"] else re.split("[/:]", value["principal"])[-1]
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from named_in(item)


@pytest.mark.parametrize("case", SEQUENCES, ids=lambda case: f"{case['type']} {case['calls'][0][0].split()[2]}")
def test_only_those_who_made_the_change_are_named(here, case):
    recorded, live = case["own"] | case.get("was", {}), case["own"] | case["live"] if "live" in case else None
    changed = resource(f"aws_{case['type']}.a", recorded, live, recorded, marks=case.get("hidden"))
    here.write("trail.json", {"Records": [record(hour, *call) for hour, call in enumerate(case["calls"], 1)]})
    anchor = drifted("aws_vpc.anchor", {}, {"id": "a"}, {"id": "a"})
    findings = here.check(timed(changed, anchor), "--audit-log", "trail.json").findings
    [finding] = (each for each in findings if each["kind"] in ("drift", "orphaned"))
    wanted = case.get("named", [])
    assert sorted({*named_in(finding)}) == ([wanted] if isinstance(wanted, str) else wanted)
    assert finding["attribution"]["status"] == "attributed" or not isinstance(wanted, str)
    assert "CANARY" not in json.dumps(findings)
