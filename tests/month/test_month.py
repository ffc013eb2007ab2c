"""A month of pull requests on modules in the community's style, recorded with real Terraform."""

import pytest

from tests.month import recordings
from tests.month.pulls import PULLS
from tests.support.plans import ROOT

# Its label says routine. But the import also sets tags, for which the built-in rules ask an approval.
NEEDLESS_STOPS = {"import-bucket-and-role": ["import_change"]}


def holding(here, name):
    recordings.write(name, here.root)
    result = here.check()
    assert (result.exit == 0) == all(one["status"] == "reported" for one in result.findings)
    return [one for one in result.findings if one["status"] != "reported"]


@pytest.mark.parametrize("name", [name for name, pull in PULLS.items() if not pull.dangerous])
def test_a_routine_pull_request_passes(here, name):
    assert [one["kind"] for one in holding(here, name)] == NEEDLESS_STOPS.get(name, [])


@pytest.mark.parametrize("name", [name for name, pull in PULLS.items() if pull.dangerous])
def test_a_dangerous_pull_request_is_stopped_for_what_it_does(here, name):
    found = [one for one in holding(here, name) if one["address"] in PULLS[name].addresses]
    assert found
    assert "not known" not in found[0]["summary"]


def test_the_manual_has_these_figures():
    dangerous = sum(pull.dangerous for pull in PULLS.values())
    page = (ROOT / "docs/accuracy.md").read_text()
    assert f"| {len(NEEDLESS_STOPS)} of {len(PULLS) - dangerous} " in page
    assert f"| 0 of {dangerous} " in page
