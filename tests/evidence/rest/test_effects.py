"""The general rules on many of Azure's and Google's types. Each change is also tried where it must name nobody."""

import json
from pathlib import Path

import pytest
import yaml

from tests.support.other_clouds import GROUP, azure_call, azure_change, drifted, google_call, named

CHANGES = yaml.load(Path(__file__).with_name("changes.yml").read_bytes(), yaml.CSafeLoader)


def filled(change, name):
    return json.loads(json.dumps(change).replace("OURS", name).replace("ARM/", f"{GROUP}/providers/Microsoft."))


def answers(here, change, live="live", called="ours", **options):
    ours, theirs = filled(change, "ours"), filled(change, called)
    path = theirs.get("at", theirs["own"]["id"] + theirs.get("child", ""))
    if "graph" in change:
        call = azure_change(path, theirs["graph"])
    elif change["type"].startswith("azurerm"):
        call = azure_call(path, f"Microsoft.{change['call']}", theirs.get("request"), **options)
    else:
        call = google_call(*change["call"].split(), path, theirs.get("request"), **options, **theirs.get("payload", {}))
    return named(here, drifted(ours["type"], ours["own"], ours.get("was", {}), ours.get(live)), call)


def cases(wanted):
    return pytest.mark.parametrize(
        "change",
        list(filter(wanted, CHANGES)),
        ids=lambda change: f"{change['type']} {' '.join(change.get('was', ['gone']))} {change.get('call', 'graph')}",
    )


def is_maker(change):
    return change.keys().isdisjoint(("not", "unclear"))


@cases(is_maker)
def test_the_call_that_made_a_change_is_named(here, change):
    assert answers(here, change) == {"ana@example.com"}


@cases(lambda change: "unclear" in change)
def test_a_call_that_cannot_be_compared_is_only_a_candidate(here, change):
    assert answers(here, change) == {"ambiguous"}


@cases(lambda change: "not" in change)
def test_a_call_about_something_else_is_not_even_a_candidate(here, change):
    assert answers(here, change) == {"unattributable"}


@cases(lambda change: "other" in change)
def test_a_call_with_another_value_names_nobody(here, change):
    assert "ana@example.com" not in answers(here, change, live="other")


@cases(is_maker)
def test_the_same_call_on_a_look_alike_names_nobody(here, change):
    assert answers(here, change, called="ours2") == {"unattributable"}
