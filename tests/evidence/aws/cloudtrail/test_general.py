"""The general rules and the catalog together, on many services. Each change is also tried where it must name nobody."""

import json
from pathlib import Path

import pytest
import yaml

from tests.support.trail import ACCOUNT, drifted, event, timed

CHANGES = yaml.load(Path(__file__).with_name("changes.yml").read_bytes(), yaml.CSafeLoader)
KINDS = ("drift", "orphaned")


def filled(value, source, name):
    text = json.dumps(value).replace("OURS", name).replace('"ARN:', f'"arn:aws:{source}:us-east-1:{ACCOUNT}:')
    return json.loads(text)


def answers(here, change, live="live", called="ours"):
    """Returns the status of each attribution of the change."""
    source, name = change["call"].split()
    ours = filled(change | {"own": {"id": "OURS", "arn": "ARN:thing/OURS"} | change["own"]}, source, "ours")
    request = filled(change["request"], source, called)
    made = timed(
        drifted(f"aws_{change['type']}.a", ours["own"], ours.get("was", {}), ours.get(live)),
        drifted("aws_vpc.anchor", {}, {"id": "a"}, {"id": "a"}),
    )
    here.write("trail.json", event(source, name, 8, **request) | {"responseElements": change.get("response")})
    [finding] = (each for each in here.check(made, "--audit-log", "trail.json").findings if each["kind"] in KINDS)
    return [each["attribution"]["status"] for each in (finding, *finding["attributes"])]


def cases(wanted):
    return pytest.mark.parametrize(
        "change", list(filter(wanted, CHANGES)), ids=lambda change: f"{change['type']} {change['call'].split()[1]}"
    )


@cases(lambda change: "unclear" in change)
def test_a_call_that_cannot_be_compared_is_only_a_candidate(here, change):
    assert set(answers(here, change)) == {"ambiguous"}


@cases(lambda change: change.keys().isdisjoint(("not", "unclear")))
def test_the_call_that_made_a_change_is_named(here, change):
    assert set(answers(here, change)) == {"attributed"}


@cases(lambda change: "not" in change)
def test_a_call_about_something_else_is_not_even_a_candidate(here, change):
    assert set(answers(here, change)) == {"unattributable"}


@cases(lambda change: "other" in change)
def test_a_call_with_another_value_names_nobody(here, change):
    assert "attributed" not in answers(here, change, live="other")


@cases(lambda change: "not" not in change and "OURS" in str(change["request"]))
def test_the_same_call_on_another_resource_names_nobody(here, change):
    assert set(answers(here, change, called="ours2")) == {"unattributable"}
